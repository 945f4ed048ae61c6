#include <sys/stat.h>

#include <fstream>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/io/whole_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/scratch.hpp"
#include "support/test.hpp"

namespace writing {

namespace fs = std::filesystem;

TEST_CASE("a save is not blocked by leftovers, and spares a read-only file") {
  const test::Scratch folder;
  const fs::path file = folder.path / "model";
  for (int count = 0; count < 1000; ++count)
    std::ofstream(folder.path / rl::detail::concat(".ridgeline-", getpid(), "-", count));
  rl::write_file(file, "old");
  fs::permissions(file, fs::perms::owner_read);
  test::check_rejects<rl::Error>([&] { rl::write_file(file, "new"); }, "it is read-only");
  CHECK(rl::read_file(file) == "old");
  test::check_rejects<rl::Error>([&] { rl::check_writable(folder.path / "absent/model"); },
                                 "its folder does not exist");
  test::check_rejects<rl::Error>([&] { rl::check_writable(folder.path); }, "it is a folder");
}

TEST_CASE("a save keeps the old file's owner") {
  SKIP_UNLESS(geteuid() == 0, "the right to give a file away");
  const test::Scratch folder;
  const fs::path file = folder.path / "model";
  const auto owner = [&] {
    struct stat status{};
    stat(file.c_str(), &status);
    return std::pair(status.st_uid, status.st_gid);
  };
  rl::write_file(file, "the first text");
  REQUIRE(chown(file.c_str(), 1234, 2345) == 0);
  rl::write_file(file, "the second");
  CHECK(owner() == std::pair(1234U, 2345U));

  // Another user, who may write to it but cannot give a new file away.
  fs::permissions(folder.path, fs::perms::all);
  fs::permissions(file, fs::perms::all);
  REQUIRE(seteuid(4321) == 0);
  CHECK_NOTHROW(rl::write_file(file, "third"));
  REQUIRE(seteuid(0) == 0);
  CHECK(rl::read_file(file) == "third");
  CHECK(owner() == std::pair(1234U, 2345U));
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

TEST_CASE("a file of least squares grows with its levels, and not with their square") {
  constexpr Index levels = 150;
  const test::Data data = test::regression_data(6 * levels, 2, 5);
  Eigen::VectorXi codes(6 * levels);
  Eigen::VectorXi few(6 * levels);
  for (Index i = 0; i < codes.size(); ++i)
    std::tie(codes[i], few[i]) = std::pair(static_cast<int>(i / 6) - 1, static_cast<int>(i % 4) - 1);
  const rl::MixedMatrix X(data.X.array() + 1000, {{.codes = codes}, {.codes = few}});
  const rl::StandardErrors errors = GENERATE(rl::StandardErrors::classical, rl::StandardErrors::hc1);
  const rl::IntervalRegressor model = rl::LeastSquaresInference{.errors = errors}.fit(X, data.y).model();
  const std::string text = rl::to_json(model);
  CHECK(text.size() < 300 * levels);
  const auto loaded = rl::parse_model<rl::IntervalRegressor>(rl::to_json(rl::parse_model<rl::IntervalRegressor>(text)));
  CHECK(loaded.predict(X) == model.predict(X));
  CHECK(test::error(loaded.predict_marginal(X).variance, model.predict_marginal(X).variance) < 1e-10);

  MatrixXd row = MatrixXd::Zero(1, X.cols());
  row(0, 10) = 1;
  CHECK(test::error(loaded.predict_marginal(row).variance, model.predict_marginal(row).variance) < 1e-10);
  row(0, 11) = 1;
  CHECK_REJECTS(loaded.predict_marginal(row), "several levels of one categorical");
}

TEST_CASE("a file of a process grows with its rows, and not with their square") {
  const test::Data data = test::regression_data(300, 2, 5);
  const auto model =
      rl::GaussianProcess{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 0.1}.fit(data.X, data.y);
  const std::string text = rl::to_json(model);
  CHECK(text.size() < std::size_t{120} * 300);
  const rl::AnyModel loaded = rl::parse_model(text);
  CHECK(loaded.predict(data.X) == model.predict(data.X));
  CHECK(loaded.predict_marginal(data.X).variance == model.predict_marginal(data.X).variance);
}

TEST_CASE("a selection keeps the filled columns of a very wide X") {
  Eigen::SparseMatrix<double, Eigen::RowMajor> X(3, 2'000'000'000);
  X.resizeNonZeros(3);
  std::ranges::copy(std::array{0, 2, 2, 3}, X.outerIndexPtr());
  std::ranges::copy(std::array{7, 1'999'999'999, 7}, X.innerIndexPtr());
  std::ranges::copy(std::array{1.0, 2.0, 3.0}, X.valuePtr());
  const auto map = rl::parse_model<rl::SelectionMap>(rl::to_json(rl::SelectionMap::of_filled_columns(X)));
  CHECK(map.names() == rl::Names{"x7", "x1999999999"});
  CHECK(MatrixXd(map.transform(X)) == MatrixXd{{1, 2}, {0, 0}, {3, 0}});
  CHECK(rl::SelectionMap(3, {0, 2}).transform(MatrixXd{{1, 2, 3}}) == MatrixXd{{1, 3}});
  CHECK_REJECTS(rl::SelectionMap(3, {2, 0}), "in increasing order");
}

}  // namespace writing
