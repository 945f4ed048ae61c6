#include <ridgeline/io/libsvm.hpp>

#include "support/scratch.hpp"
#include "support/test.hpp"

TEST_CASE("LIBSVM rows may be unordered, empty or narrow, and keep the training file's base") {
  const rl::LibsvmData train = rl::parse_libsvm("1 0:5 2:7");
  CHECK(MatrixXd(rl::parse_libsvm("1 1:6 2:7", {.first_index = train.first_index, .features = 3}).X) ==
        MatrixXd{{0, 6, 7}});
  const rl::LibsvmData data = rl::parse_libsvm("# note\r\n+1 3:1\t2:4 # why\r\n\r\n-1 \r\n", {.features = 4});
  CHECK(MatrixXd(data.X) == MatrixXd{{0, 4, 1, 0}, {0, 0, 0, 0}});
  CHECK(data.y == VectorXd{{1, -1}});
  CHECK(rl::parse_libsvm("1 qid:7 1:1\n0 qid:9 1:2").groups == std::vector<std::int64_t>{7, 9});
  CHECK(MatrixXd(rl::parse_libsvm("1 1:6 9:7", {.features = 2, .ignore_extra = true}).X) == MatrixXd{{6, 0}});
}

TEST_CASE("a bad LIBSVM line is named") {
  for (const char* line : {"1 4294967297:1", "1 2:1 2:4", "1 -1:2", "1 2:", "1 2:nan", "1 2", "a 1:1", "1,2 1:1",
                           "1 99999999999999999999:1"}) {
    CHECK_UNREADABLE(rl::parse_libsvm(std::string("1 1:1\r\n\n") + line), "line 3: ");
  }
  CHECK_UNREADABLE(rl::parse_libsvm("1 3:1", {.features = 2}), "beyond the 2 features");
  CHECK_UNREADABLE(rl::parse_libsvm("1 0:1 2:1", {.features = 2}), "beyond the 2 features");
  CHECK_UNREADABLE(rl::parse_libsvm("1 0:1", {.first_index = 1}), "is not from 1");
  CHECK_UNREADABLE(rl::parse_libsvm("\n"), "is empty");
}

TEST_CASE("a LIBSVM file large enough for threads reads back exactly") {
  const test::Scratch scratch;
  const test::Csr X = test::sparse_matrix(3000, 50, 4, 1);
  const VectorXd y = test::uniform(3000, -1, 1, 2);
  rl::write_libsvm(scratch.path / "data", X, y);
  const rl::LibsvmData data = rl::read_libsvm(scratch.path / "data");
  CHECK(MatrixXd(data.X) == MatrixXd(X));
  CHECK(data.y == y);
}
