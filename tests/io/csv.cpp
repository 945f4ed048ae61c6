#include <clocale>
#include <ridgeline/io/csv.hpp>
#include <sstream>

#include "support/test.hpp"

namespace {

MatrixXd encoded(const std::string& text, const rl::ColumnEncoder& encoder = {}, const rl::CsvOptions& options = {}) {
  const rl::Table table = rl::parse_csv(text, options);
  return encoder.fit(table).transform(table);
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t c : text)
    bytes += {static_cast<char>(big_endian ? c >> 8U : c), static_cast<char>(big_endian ? c : c >> 8U)};
  return bytes;
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string text = GENERATE(
      as<std::string>(), "size,café\n1.5,a\n-1200,b\n", "size;café\r\n1,5;a\r\n-1200;b",
      "size\tcafé\r1.5\ta\r-1.2e3\tb\r", "\xEF\xBB\xBF\"size\",\"café\"\n\"1,5\",\"a\"\n\"-1.200,0\",b\n",
      "size,café\n1.5,a\n\"-1,200\",b\n", "sep=|\nsize|café\n+1.5|a\n−1 200|b\n",
      utf16(u"\uFEFFsize\tcafé\r\n1.5\ta\r\n-1200\tb\r\n", false), utf16(u"\uFEFFsize,café\n1.5,a\n-1200,b\n", true),
      "\n size , café \n\n 1.5 , a\xC2\xA0\n,\n-1200, \"b\" \n\n",
      "Sales report\nMade by hand, 2024, in May\n\nsize;café\n1,5;a\n-1200;b\n",
      "Sales;;\n;;\nsize;café;\n1,5;a;\n-1200;b;\n", ",size,café\n0,1.5,a\n1,-1200,b\n",
      "\"size\",\"café\"\n\"1\",1.5,\"a\"\n\"2\",-1200,\"b\"\n", "size café\n1.5 a\n-1200 b\n",
      "   size   café \n    1.5   \"a\"\r\n  -1200\t\"b\"  \n",
      "\"size\" \"café\"\n\"1\" 1.5 \"a\"\n\"2\" -1200 \"b\"\n", "size café\n1 1.5 a\n2 -1200 b\n",
      "size\tcafé\nu\t1.5\ta\nv\t-1200\tb\n", "size,café,\n1.5,a,\n-1200,b,\n", "size,café\n1.5,a,\n-1200,b,\n",
      "size,café,\n1.5,a\n-1200,b\n", "Sales of May by size\n\nsize café\n1,5 a\n-1200 b\n",
      "# a comment, with a comma\nsize,café\n1.5,a\n-1200,b\n");
  CAPTURE(text);
  const rl::Table table = rl::parse_csv(text);
  CHECK(table.names() == rl::Names{"size", "café"});
  CHECK(table.numbers("size") == VectorXd{{1.5, -1200}});
  CHECK(table.labels("café") == rl::Names{"a", "b"});
}

TEST_CASE("the cases of csv-spectrum read as published") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::source_file("tests/data/csv_spectrum"))) {
    if (entry.path().extension() != ".csv") continue;
    CAPTURE(entry.path());
    const rl::Table table = rl::read_csv(entry.path());
    const auto rows = test::Json(std::filesystem::path(entry.path()).replace_extension(".json")).items();
    REQUIRE(table.rows() == std::ssize(rows));
    CHECK(table.names().size() == rows[0].keys().size());
    for (const std::string& name : table.names()) {
      for (std::size_t i = 0; i < rows.size(); ++i) CHECK(table.text(name)[i] == rows[i][name].text());
    }
    ++count;
  }
  CHECK(count == 11);
}

TEST_CASE("a header is told from data, and what is ambiguous names the option that settles it") {
  CHECK(rl::parse_csv("u,v\n1,2\n3,4\n").rows() == 2);
  CHECK(rl::parse_csv("1,2\n3,4\n").numbers("2") == VectorXd{{2, 4}});
  CHECK(encoded("1,5;2,5\n3,5;4,5\n") == MatrixXd{{1.5, 2.5}, {3.5, 4.5}});
  CHECK_UNREADABLE(encoded("x,2020\n1,2\n3,4\n"), "set the option \"header\"");
  CHECK(rl::parse_csv("x,2020\n1,2\n3,4\n", {.header = true}).numbers("2020") == VectorXd{{2, 4}});
  CHECK_UNREADABLE(
      encoded("a;b\n1,250;1\n"),
      "line 2, column 1: \"1,250\" in \"a\" may have a decimal mark or a thousands mark: set the option \"decimal\"");
  CHECK_UNREADABLE(encoded("a;b\n1.250;1\n"), "\"decimal\"");
  CHECK(encoded("a;b\n1.250;1\n", {}, {.decimal = ','}) == MatrixXd{{1250, 1}});
  CHECK(encoded("a;b\n1.250;0,5\n") == MatrixXd{{1250, 0.5}});
  CHECK(encoded("a,b\n1.250,1\n") == MatrixXd{{1.25, 1}});
  CHECK_UNREADABLE(encoded("a,b\n$12,1\n€15,2\n"), "\"$12\" in \"a\" is not a plain number");
  CHECK_UNREADABLE(encoded("a,b\n01/02/2024,1\n01/03/2024,2\n"), R"("date_format" to "%d/%m/%Y" or "%m/%d/%Y")");
  CHECK(encoded("a,b\n2024-01-02,1\n2024-01-03,2\n", {.categorical = {"a"}}) == MatrixXd{{0, 1}, {1, 2}});
}

TEST_CASE("a malformed file is an error that names its line") {
  CHECK_UNREADABLE(encoded("1,2,3\n4,5;6\n"), "line 2, column 3: the row has 2 fields");
  CHECK_UNREADABLE(encoded("a,b\n\"x\ny\",1\nz,2,3\n"), "line 4, column 3");
  CHECK_UNREADABLE(encoded("a,b\n1,\"2\n3,4\n"), "line 2, column 2: a quote is never closed");
  CHECK_UNREADABLE(encoded("a,b\n1,\"2\" 3\n"), "\"quotes\"");
  CHECK_UNREADABLE(encoded("a,a\n1,2\n"), "the name \"a\" is used twice");
  CHECK_UNREADABLE(encoded("a,b\n"), "no rows");
  CHECK_UNREADABLE(encoded(" \n"), "is empty");
  CHECK_UNREADABLE(encoded(std::string("PK\3\4\0\0", 6)), "not text");
  CHECK_UNREADABLE(encoded("a\n" + std::string(1U << 24U, 'x')), "a field may have 16777215 bytes");
  CHECK_UNREADABLE(encoded(std::string(1U << 21U, ',')), "a row may have 1048576 fields");
  CHECK_UNREADABLE(rl::read_csv(test::source_file("absent.csv")), "cannot open");
}

TEST_CASE("a gap or a stray word is an error, unless its row is dropped or it is imputed") {
  const std::string text = "x,kind\n1,b\nNA,b\n5,\n\nten,a\n6,a\n3,b\n";
  const rl::Table table = rl::parse_csv(text);
  CHECK_UNREADABLE(table.numbers("x"), "line 3, column 1: \"NA\" in \"x\" is a missing value");
  CHECK_UNREADABLE(table.take_rows({0, 3}).numbers("x"), "line 6, column 1: \"ten\" in \"x\" is not a finite number");
  CHECK_UNREADABLE(table.labels("kind"), "line 4, column 2");
  CHECK_UNREADABLE(encoded("x\n1\n\n2\n"), "line 3, column 1");
  CHECK_UNREADABLE(encoded("x,y\n1,2\ninf,3\n4,1e999\n"), "\"inf\"");
  CHECK_UNREADABLE(encoded("x,y\n1,2\n-999,3\n", {}, {.missing = {"-999"}}), "is a missing value");
  CHECK(table.complete_rows(table.names()).numbers("x") == VectorXd{{1, 6, 3}});
  CHECK(encoded(text, {.impute = true}) == MatrixXd{{1, 1}, {3.75, 1}, {5, 1}, {3.75, 0}, {6, 0}, {3, 1}});
}

TEST_CASE("columns are found by name, and an unseen category or an identifier is named") {
  const auto map = rl::ColumnEncoder{.drop = {"y"}}.fit(rl::parse_csv("x,code,y\n1,07,0\n2,A,0\n3,B,1\n"));
  CHECK(map.names() == rl::Names{"x", "code=A", "code=B"});
  CHECK(map.transform(rl::parse_csv("other,code,x\n?,07,9\n")) == MatrixXd{{9, 0, 0}});
  CHECK_UNREADABLE(map.transform(rl::parse_csv("x,code\n1,C\n")),
                   "\"C\" in \"code\" is a category that the model has not seen");
  CHECK_UNREADABLE(map.transform(rl::parse_csv("x\n1\n")), "has no column \"code\"");
  std::string warning;
  static_cast<void>(rl::ColumnEncoder{}.fit(rl::parse_csv("town,x\nÉvora,1\nÉvora.,2\n"),
                                            {.warn = [&](std::string_view text) { warning = text; }}));
  CHECK(warning == "\"town\" has the separate categories \"Évora\" and \"Évora.\"");
  std::string people = "id,x\n";
  for (int i = 0; i < 30; ++i) people += "p" + std::to_string(i) + ",1\n";
  CHECK_REJECTS(encoded(people), "like an identifier");
}

TEST_CASE("written CSV reads back exactly, in a locale with a decimal comma, and holds no formula") {
  struct Comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8");
  const VectorXd numbers{{0.1, -1e-300, 1.0 / 3, 5e-324, 1e22}};
  std::stringstream file;
  rl::write_csv(file, {{"x", numbers}, {"=y", rl::Names{"a,\"b\"", "=1+1", "-2", "@c", " d"}}});
  const rl::Table table = rl::read_csv(file);
  std::locale::global(before);
  CHECK(table.numbers("x") == numbers);
  CHECK(table.text("'=y") == rl::Names{"a,\"b\"", "'=1+1", "-2", "'@c", " d"});
}

TEST_CASE("text does not decide a decimal mark, and placeholders, units and years are not taken for data") {
  CHECK(encoded("a,note\n1.250,fine\n2.125,\"3,5\"\n3.375,bad\n", {.drop = {"note"}}) ==
        MatrixXd{{1.25}, {2.125}, {3.375}});
  CHECK_UNREADABLE(encoded("a,b\n1.250,\"1,5\"\n"), "\"decimal\"");
  std::string doses = "dose,y\n";
  for (int i = 0; i < 12; ++i) doses += std::to_string(i) + ".5,1\n-,2\n-,3\n";
  CHECK_UNREADABLE(encoded(doses), "\"-\" in \"dose\" is not a finite number");
  CHECK_UNREADABLE(encoded("mass,y\n1.5 kg,1\n2 lb,2\n"), "is not a plain number");
  CHECK_UNREADABLE(encoded("country,2019,2020\nA,1,2\nB,2,4\n"), "\"header\"");
  CHECK(encoded(",Report,\n,,\n,a,y\n,\" 1\",2\n,3,4\n") == MatrixXd{{1, 2}, {3, 4}});
  CHECK(rl::parse_csv("a,b\n1,2\n,\n3,4\n,\n").notes() == rl::Names{"rows of empty cells were skipped, from line 3"});
  std::string warning;
  static_cast<void>(rl::ColumnEncoder{.impute = true}.fit(rl::parse_csv("a,b\n1,2\nthree,4\n5,6\n"),
                                                          {.warn = [&](std::string_view text) { warning = text; }}));
  CHECK(warning == "imputed 1 of the values of \"a\", such as \"three\" on line 3");
}

TEST_CASE("an encoding that waits for accents keeps the last letter") {
  CHECK(rl::parse_csv("n,word\n1,ba", {.encoding = "CP1258"}).text("word") == rl::Names{"ba"});
}

TEST_CASE("text with any delimiter that the reader knows comes back as one cell") {
  const rl::Names cells{"a|b", "c|d", "e|f"};
  std::stringstream file;
  rl::write_csv(file, {{"x|y", cells}});
  CHECK(rl::read_csv(file, {.header = true}).text("x|y") == cells);
}

TEST_CASE("aligned columns are split at runs of spaces, and a column of phrases is not") {
  const rl::Table cars = rl::parse_csv(
      "18.0   8   307.0      70  1\t\"chevrolet chevelle, malibu\"\n25.0   4   ?          71  1\t\"ford pinto\"\n"
      " 9.0   8   304.0      70  1\t\"hi 1200d\"\n");
  CHECK(cars.names().size() == 6);
  CHECK(cars.numbers("1") == VectorXd{{18, 25, 9}});
  CHECK(cars.text("6") == rl::Names{"chevrolet chevelle, malibu", "ford pinto", "hi 1200d"});
  CHECK(rl::parse_csv("1,2,\n3,4,\n").matrix({"1", "2"}) == MatrixXd{{1, 2}, {3, 4}});
  CHECK(rl::parse_csv("a b c\n1  3\n4 5 6\n7 8 9\n", {.delimiter = ' '}).text("b") == rl::Names{"", "5", "8"});
  CHECK(rl::parse_csv("town\nNew York\nSan Jose\nLa Paz\n").text("town")[0] == "New York");
  CHECK(rl::parse_csv("y\tage in years\n1\t10 to 19\n2\t20 to 29\n").text("age in years")[0] == "10 to 19");
  CHECK(rl::parse_csv("x,Sale Date,Unit Price\n1,1 Jan 2020,3\n2,2 Jan 2020,4\n").has("Sale Date"));
  CHECK(rl::parse_csv("# x y\n1 2\n2 3\n4 7\n").numbers("y") == VectorXd{{2, 3, 7}});
  CHECK_UNREADABLE(rl::parse_csv("town size y\nNew York 5 1\nLos Angeles 3 2\n"), "the row has 4 fields");
  CHECK_UNREADABLE(rl::parse_csv("\"k\",\"y\"\n\"a\",1,200\n\"b\",2,300\n\"a\",4,700\n"), "the row has 3 fields");
  CHECK(rl::parse_csv("size\n1 200\n3 400\n").numbers("size") == VectorXd{{1200, 3400}});
  CHECK(rl::parse_csv("the town\tx\nNew York\t1\nSan Jose\t2\n").names() == rl::Names{"the town", "x"});
  CHECK(rl::parse_csv("\"a\" \"b\"\n\"1\" \"u\" \"v\"\n\"2\" \"w\" \"v\"\n").text("a") == rl::Names{"u", "w"});
}

TEST_CASE("a table shows its cells unchecked, and where they stand in the file") {
  const rl::Table whole = rl::parse_csv(
      "x,day,price\n1,2024-01-01,$5\n,,\nNA,1970-01-03,£6\n\n\"two\",1970-01-04,$7\n4,,$8\n", {}, "a.csv");
  const rl::Table table = whole.take_rows({2, 1, 0});
  const rl::Table::Column x = table.column("x");
  CHECK((x.is_numeric() && x.raw(0) == "two" && !x.is_missing(0) && x.is_missing(1) && x.value(2) == 1));
  CHECK((std::isnan(x.value(0)) && std::isnan(x.value(1)) && !x.doubt()));
  CHECK(x.describe(0).text() == R"(line 6, column 1: "two" in "x")");
  CHECK(table.column("day").notation() == rl::Notation::date);
  CHECK(table.column("day").value(1, rl::Notation::date) == 2);
  CHECK(table.column("price").doubt().value_or("").text().starts_with(
      R"(line 2, column 3: "$5" in "price" is not a plain)"));
  CHECK((table.source() == "a.csv" && table.line(1) == 4));
  CHECK((table.empty_rows_above(0) == 1 && table.empty_rows_above(2) == 0));
  CHECK_REJECTS(x.value(3), "there is no row 3 among 3");
  CHECK(rl::parse_csv("a b\n1 2\n3 4\n").detailed_notes().at(0).parts().at(0).setting == "delimiter");
}
