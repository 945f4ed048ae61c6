#include <fstream>
#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/libsvm_chunks.hpp>
#include <ridgeline/regression/least_squares.hpp>
#include <ridgeline/regression/ridge.hpp>

#include "support/in_chunks.hpp"
#include "support/scratch.hpp"

namespace {

struct TextFile : test::Scratch {
  explicit TextFile(const std::string& bytes) { std::ofstream(name, std::ios::binary) << bytes; }
  std::filesystem::path name = path / "file";
};

std::string numbered_rows(int count) {
  std::string text = "x,y\n";
  for (int i = 0; i < count; ++i) text += std::to_string(i) + "," + std::to_string(i % 7) + "\n";
  return text;
}

std::string in_utf16(const std::u16string& text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

}  // namespace

TEST_CASE("a CSV file gives the same rows in pieces of any size as whole") {
  const std::string bytes =
      GENERATE(as<std::string>{}, "x,kind,y\r\n1.5,a,2\r\n\r\n2,\"b\r\n\"\"c\",3\r\n4,a,5\r\n7,z,1",
               "\xEF\xBB\xBFSales\n\nx;kind;y\n1,5;é;2\n2;€;3\n4,25;é;5\n", "x,kind,y\r1,a,2\r2,b,3\r3,a,1\r4,café,5\r",
               ",x,kind,y\n0,1,a,2\n1,,b,3\n2,4,,5\n3,8,b,NA\n4,1,b,2\n",
               "# by hand\nx,kind,y,remark\nkg,-,m\n$1,30 Jan 2015,2\n$2.5,1 Feb 2015,3\n# a break\n$4,2 Feb "
               "2015,3\n\nSource: us\nNo rights are reserved\n",
               in_utf16(u"\uFEFFx\tkind\ty\n1\t😀\t2\n2\tb\t3\n"));
  CAPTURE(bytes);
  const TextFile file(bytes);
  const rl::Table table = rl::read_csv(file.name).complete_rows({"y"});
  const rl::ColumnMap columns = rl::ColumnEncoder{.drop = {"y"}, .impute = true}.fit(table, test::quiet);
  for (Index size = 1; size < 70; size += 3) {
    const rl::CsvChunks rows(file.name,
                             {.target = "y", .encoder = {.impute = true}, .drop_incomplete = true, .warn = nullptr}, {},
                             {.bytes = size});
    CAPTURE(size);
    REQUIRE(rows.columns().names() == columns.names());
    Index seen = 0;
    rows.for_each([&](const MatrixXd& X, const rl::Table& some) {
      REQUIRE(seen + X.rows() <= table.rows());
      CHECK(X == columns.transform(table).middleRows(seen, X.rows()));
      CHECK(some.numbers("y") == table.numbers("y").segment(seen, X.rows()));
      seen += X.rows();
    });
    CHECK(seen == table.rows());
  }
}

TEST_CASE("fits to a CSV file in chunks are the in-memory ones") {
  const std::string iris = test::source_file("examples/data/iris.csv");
  const rl::Table table = rl::read_csv(iris);
  std::vector<double> shares;
  const rl::ChunkOptions small{.bytes = 500, .on_read = [&](double share) { shares.push_back(share); }};
  const rl::CsvChunks<std::string> flowers(iris, {.target = "species"}, {}, small);
  test::check_same(rl::SoftmaxRegression{}.fit(flowers),
                   rl::SoftmaxRegression{}.fit(flowers.columns().transform(table), table.labels("species")), 1e-7);

  shares.clear();
  const rl::CsvChunks widths(iris, {.target = "petal_width", .weights = "sepal_length"}, {}, small);
  test::check_same(rl::Ridge{}.fit(widths),
                   rl::Ridge{}.fit(widths.columns().transform(table), table.numbers("petal_width"),
                                   {.weights = table.numbers("sepal_length")}),
                   1e-12);
  CHECK(std::count(shares.begin(), shares.end(), 1.0) == 2);  // one pass for the categories, and one to fit
  CHECK(std::is_sorted(shares.begin(), shares.begin() + std::ssize(shares) / 2));
}

TEST_CASE("a fault late in a CSV file names its line") {
  const auto [row, message] =
      GENERATE(table<std::string, std::string>({{"5,five\n", "line 300002, column 2: \"five\""},
                                                {"1,2,3\n", "line 300002, column 3: the row has 3 fields"},
                                                {"1,\"2\n3,4\n", "line 300002, column 2: a quote is never closed"},
                                                {std::string("1,\0\n", 4), "line 300002: this is not text"}}));
  const TextFile file(numbered_rows(300000) + row + "1,2\n");
  const rl::CsvChunks rows(file.name, {.target = "y"});
  CHECK_UNREADABLE(rl::Ridge{}.fit(rows), message);
}

TEST_CASE("pieces of a CSV file may not differ in their decimal mark") {
  const TextFile file("x;y\n1.5;1\n" + std::string(3000000, '\n') + "2,5;2\n3,5;2\n4,5;2\n");
  CHECK_UNREADABLE(rl::Ridge{}.fit(rl::CsvChunks(file.name, {.target = "y"})),
                   "from line 3000003 on change the decimal mark of \"x\"");
}

TEST_CASE("a late piece of a CSV file takes its decimal mark from the earlier ones") {
  const std::string text = "x\ty\n1\t1,5\n" + std::string(3000000, '\n') + "1.234\t5,678\n";
  const TextFile file(text);
  VectorXd last;
  rl::CsvChunks(file.name, {.target = "y"}).for_each([&](const MatrixXd& X, const rl::Table& rows) {
    last = Eigen::Vector2d(X(0), rows.numbers("y")[0]);
  });
  CHECK(last == Eigen::Vector2d(1234, 5.678));
}

TEST_CASE("a CSV column whose first rows mislead about its type is refused") {
  const auto [early, late, message] = GENERATE(
      table<std::string, std::string, std::string>({{"1,1\n", "A,1\nB,2\n", "starts as numbers but is mostly text"},
                                                    {"-,1\n", "1,1\n2,2\n", "starts as text but is mostly numbers"}}));
  const TextFile file("x,y\n" + early + std::string(3000000, '\n') + late);
  CHECK_UNREADABLE(
      rl::Ridge{}.fit(rl::CsvChunks(file.name, {.target = "y", .drop_incomplete = true}, {.header = true})), message);
  std::ofstream(file.name) << "x,y\n\"1\"a,2\n" << numbered_rows(300000);
  CHECK_UNREADABLE(rl::CsvChunks(file.name, {.target = "y"}).head(), "line 2, column 1: text follows a closing quote");
}

TEST_CASE("a LIBSVM file in chunks has the columns of the whole file") {
  const std::string text = "1 1:2 2:1\n# none\n0 2:-1\r\n1\n0 1:1 7:0.5\n1 0:3\n0 1:-4";
  const TextFile file(text);
  const rl::LibsvmData whole = rl::parse_libsvm(text);
  for (const Index size : {1, 20, 1000}) {
    const rl::LibsvmChunks rows(file.name, {}, {.bytes = size});
    CHECK(rows.features() == 8);
    CHECK(rows.first_index() == 0);
    test::check_same(rl::LogisticRegression{.lambda = 0.1}.fit(rows),
                     rl::LogisticRegression{.lambda = 0.1}.fit(whole.X, whole.y), 1e-8);
  }
  std::ofstream(file.name, std::ios::app) << "\n1 2:x\n";
  CHECK_UNREADABLE(rl::LibsvmChunks(file.name, {}, {.bytes = 10}).features(), "line 8: \"2:x\"");
}

TEST_CASE("a file that changes between or during passes is an error") {
  const std::string text = "kind,y\na,1\nb,2\na,3\nb,5\na,1\nb,2\na,3\nb,5\n";
  const std::string later =
      GENERATE_COPY(text.substr(0, 23), text.substr(0, 21), text + "a,9\n", text.substr(0, 37) + "7\n");
  const double share = GENERATE(0.0, 0.3);
  CAPTURE(later, share);
  const TextFile file(text);
  const auto written = std::filesystem::last_write_time(file.name);
  int passes = 0;
  const auto change = [&](double done) {
    passes += done == 0 ? 1 : 0;
    if (passes < 2 || done < share) return;
    std::ofstream(file.name) << later;
    std::filesystem::last_write_time(file.name, written);
  };
  const rl::CsvChunks rows(file.name, {.target = "y"}, {}, {.bytes = 16, .on_read = change});
  // The stream has the whole of so small a file already, so a change in place comes too late to matter.
  if (later.size() != text.size() || share == 0)
    CHECK_UNREADABLE(rl::Ridge{}.fit(rows), "changed while it was being read");
}

TEST_CASE(
    "a late piece of a CSV file may not change a unit, a date's order or a label's case, or fill a vacant column") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"x,y\n1 kg,a\n2 kg,b\n@3 g,a\n", "another unit"},
       {"x,y\n30/01/2015,a\n31/01/2015,b\n@01/30/2015,a\n", "no date in the format %d/%m/%Y"},
       {"x,y\n1,yes\n2,no\n@3,Yes\n", "letter case"},
       {"x,y,z\n1,a,\n2,b,\n@3,a,7\n", "empty at first"},
       {"x,y\n1,a\n2,b\n3,a\n@Source: us\n4,b\n", "more rows follow"}}));
  const TextFile file(std::string(text).replace(text.find('@'), 1, 3000000, '\n'));
  CHECK_UNREADABLE(
      rl::LogisticRegression{}.fit(rl::CsvChunks<std::string>(file.name, {.target = "y", .warn = nullptr})), message);
}

TEST_CASE("many categories in chunks give the in-memory fit") {
  std::string text = "kind,x,y\n";
  for (int i = 0; i < 1500; ++i)
    text += rl::detail::concat("k", i % 300, ",", 1000 + i % 7, ",", i % 11 < 4 ? 1 : 0, "\n");
  const TextFile file(text);
  const rl::Table table = rl::parse_csv(text);
  const rl::CsvChunks rows(file.name, {.target = "y"}, {}, {.bytes = 4000});
  const MatrixXd X = rows.columns().transform(table);
  CHECK(MatrixXd(rows.columns().transform_sparse(table)) == X);
  test::check_same(rl::LeastSquares{}.fit(rows), rl::LeastSquares{}.fit(X, table.numbers("y")), 1e-8);
  test::check_same(rl::Ridge{}.fit(rows), rl::Ridge{}.fit(X, table.numbers("y")), 1e-5);
  test::check_same(rl::LogisticRegression{.lambda = 0.01}.fit(rows),
                   rl::LogisticRegression{.lambda = 0.01}.fit(X, table.numbers("y")), 1e-5);
}
