// Dates, units, marks and the lines around a table.

#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/regression/least_squares.hpp>

#include "support/test.hpp"

namespace ordinary_files {

/// A table of the column "x" and a plain one.
rl::Table table_of(const rl::Names& cells, const rl::CsvOptions& options = {}) {
  std::string text = "x,y\n";
  for (const std::string& cell : cells) text += rl::detail::concat("\"", cell, "\",", text.size(), "\n");
  return rl::parse_csv(text, options);
}

rl::ColumnMap map_of(const rl::Table& table, const std::string& date_format = "") {
  return rl::ColumnEncoder{.drop = {"y"}, .date_format = date_format}.fit(table, test::quiet);
}

VectorXd values_of(const rl::Names& cells, const std::string& date_format = "", const rl::CsvOptions& options = {}) {
  const rl::Table table = table_of(cells, options);
  return map_of(table, date_format).transform(table).col(0);
}

/// The same map after a way through a model file.
rl::ColumnMap saved(const rl::ColumnMap& map) { return rl::parse_model<rl::ColumnMap>(rl::to_json(map)); }

// date -u -d 2015-01-30 +%s gives 1422576000, which is this many days.
constexpr double january_30 = 16465;

TEST_CASE("dates read the same however they are spelled") {
  const rl::Names cells = GENERATE(
      rl::Names{"2015-01-30", "2015-02-01"}, rl::Names{"2015/1/30", "2015/2/1"}, rl::Names{"2015.01.30", "2015.02.01"},
      rl::Names{"30.01.2015", "01.02.2015"}, rl::Names{"30/01/2015", "1/2/2015"}, rl::Names{"1/30/2015", "2/1/2015"},
      rl::Names{"30-01-2015", "01-02-2015"}, rl::Names{"30 Jan 2015", "1 February 2015"},
      rl::Names{"30JAN2015", "01feb2015"}, rl::Names{"30-Jan-2015", "1-Feb-2015"},
      rl::Names{"January 30, 2015", "Feb 1, 2015"}, rl::Names{"Fri, 30 Jan 2015", "Sun, 01 Feb 2015"},
      rl::Names{"Friday, January 30, 2015", "Sunday, February 1, 2015"});
  CAPTURE(cells);
  CHECK(values_of(cells) == VectorXd{{january_30, january_30 + 2}});
  const auto [time, hours] = GENERATE(table<std::string, double>({{" 18:00", 18},
                                                                  {"T06:00:00Z", 6},
                                                                  {" 6:00 PM", 18},
                                                                  {" 12:00:00 am", 0},
                                                                  {", 09:00:00.000+03:00", 6},
                                                                  {" 03:00 -0300", 6},
                                                                  {" 6:00 GMT", 6},
                                                                  {" 6:00\u202FPM", 18},
                                                                  {" 06:00:00,000", 6},
                                                                  {"T06:00:00.000000000000Z", 6}}));
  CAPTURE(time);
  CHECK(values_of({cells[0] + time, cells[1]}) == VectorXd{{january_30 + hours / 24, january_30 + 2}});
}

TEST_CASE("months and times of day are numbers, and seasons and scores are not") {
  CHECK(values_of({"Jan 2015", "February 2015"}) == VectorXd{{january_30 - 29, january_30 + 2}});
  CHECK(values_of({"2015-01", "2015-02"}) == VectorXd{{january_30 - 29, january_30 + 2}});
  CHECK(values_of({"2:30 PM", "00:15", "12:00:36 AM"}).isApprox(VectorXd{{14.5, 0.25, 0.01}}));
  CHECK(map_of(table_of({"2010-11", "2011-12", "2012-13"})).names() == rl::Names{"x=2011-12", "x=2012-13"});
  CHECK_UNREADABLE(values_of({"2:1", "0:3"}), "not a plain number");
}

TEST_CASE("dates that leave a doubt name the formats that settle it") {
  CHECK_UNREADABLE(values_of({"01.02.2015", "02.02.2015"}), R"("date_format" to "%d.%m.%Y" or "%m.%d.%Y")");
  CHECK(values_of({"01.02.2015", "02.02.2015"}, "%d.%m.%Y") == VectorXd{{january_30 + 2, january_30 + 3}});
  CHECK_UNREADABLE(values_of({"1/30/15", "2/1/15"}), R"("date_format" to "%m/%d/%y")");
  CHECK(values_of({"1/30/15", "2/1/15"}, "%m/%d/%y") == VectorXd{{january_30, january_30 + 2}});
  CHECK(values_of({"20150130", "20150201"}, "%Y%m%d") == VectorXd{{january_30, january_30 + 2}});
  CHECK(values_of({"18h 30/01/2015", "06h 01/02/2015"}, "%Hh %d/%m/%Y") ==
        VectorXd{{january_30 + 0.75, january_30 + 2.25}});
  CHECK_UNREADABLE(values_of({"30/01/2015", "31/01/2015", "01/30/2015"}),
                   "line 4, column 1: \"01/30/2015\" in \"x\" has the day and the month in another order");
  CHECK_UNREADABLE(values_of({"2015-01-30", "2015-01-31", "2015-02-30"}), "\"2015-02-30\" in \"x\" is not a date");
  CHECK_UNREADABLE(values_of({"January 4th, 2024", "May 1st, 2024"}), "nor a date in a usual format");
  CHECK_UNREADABLE(values_of({"2024-01-01 12:00 CET", "2024-01-02 12:00 CET"}), "nor a date in a usual format");
  CHECK_UNREADABLE(values_of({"30. März 2015", "1. Mai 2015"}), "nor a date in a usual format");
  const rl::Table two = rl::parse_csv("from,to\n01/02/2015,13/02/2015\n");
  CHECK(rl::ColumnEncoder{}.fit(two, test::quiet).transform(two) == MatrixXd{{january_30 + 2, january_30 + 14}});
}

TEST_CASE("a model remembers the order of its dates") {
  const rl::Table open = table_of({"01/02/2015"});
  const rl::ColumnMap day_first = saved(map_of(table_of({"30/01/2015", "01/02/2015"})));
  CHECK(day_first.transform(open)(0) == january_30 + 2);
  CHECK(saved(map_of(table_of({"01/30/2015", "02/01/2015"}))).transform(open)(0) == january_30 - 28);
  CHECK(saved(map_of(open, "%m/%d/%Y")).transform(open)(0) == january_30 - 28);
  CHECK(day_first.transform(table_of({"2015-01-30"}))(0) == january_30);
  const rl::Table reversed = table_of({"01/30/2015", "02/01/2015"});
  CHECK_UNREADABLE(day_first.transform(reversed), "is no date in the format %d/%m/%Y");
  CHECK(day_first.transform(reversed.read_as({.date_formats = {"%m/%d/%Y"}}))(1) == january_30 + 2);
  // New Year's Days show no order.
  CHECK_UNREADABLE(map_of(table_of({"01/01/2015", "01/01/2016"})).transform(open),
                   "may have the day or the month first");
}

TEST_CASE("one currency or unit in every cell leaves numbers, and a model takes no other") {
  const rl::Names cells =
      GENERATE(rl::Names{"$1,200.50", "-$3"}, rl::Names{"$ 1200.5", "$-3.00"}, rl::Names{"£1,200.50", "(£3)"},
               rl::Names{"1.200,50 €", "−3 €"}, rl::Names{"1\u202F200,5\u00A0zł", "-3\u00A0zł"},
               rl::Names{"USD 1200.5", "USD -3"}, rl::Names{"1200.5kg", "-3kg"},
               rl::Names{"1.2005e3 kg/m2", "-3 kg/m2"}, rl::Names{"1200.5%", "-3 %"}, rl::Names{"1200.5 °C", "-3°C"});
  CAPTURE(cells);
  CHECK(values_of(cells) == VectorXd{{1200.5, -3}});
  CHECK(table_of(cells).numbers("x") == VectorXd{{1200.5, -3}});
  const rl::ColumnMap map = saved(map_of(table_of(cells)));
  CHECK(map.transform(table_of({cells[1]}))(0) == -3);
  CHECK_UNREADABLE(map.transform(table_of({"5 lb"})), "is not written as the model's numbers were");
  if (cells[0].ends_with('%')) {
    CHECK_UNREADABLE(map.transform(table_of({"0.5"})), "in \"%\"");
  } else {
    CHECK(map.transform(table_of({"5"}))(0) == 5);
  }
}

TEST_CASE("codes and classes with digits stay categories") {
  for (const rl::Names& cells : {rl::Names{"Q1", "Q2"},
                                 {"1st", "2nd"},
                                 {"01A", "02A"},
                                 {"3G", "4G"},
                                 {"9am", "10am"},
                                 {"2001-02", "2002-03"},
                                 {"3 stars", "4 stars", "none"},
                                 {"<25", "25-64", "65+"}}) {
    CAPTURE(cells);
    CHECK(map_of(table_of(cells, {.flagged = rl::Flagged::number})).columns()[0].categories.has_value());
  }
}

TEST_CASE("a flagged number is neither read nor taken for missing unasked") {
  const std::string flagged = GENERATE("40.5#", "40.5*", "<40.5", "40.5 (p)", "~40.5", "40.5†", "$40.5");
  CAPTURE(flagged);
  const rl::Names cells{"10", flagged, "20"};
  const rl::ColumnEncoder imputer{.drop = {"y"}, .impute = true};
  CHECK_UNREADABLE(imputer.fit(table_of(cells)), "to read it as 40.5 or as missing");
  CHECK_UNREADABLE(table_of(cells).complete_rows({"x"}), "\"flagged\"");
  const rl::Table kept = table_of(cells, {.flagged = rl::Flagged::number});
  CHECK(saved(map_of(kept)).transform(table_of(cells)) == MatrixXd{{10}, {40.5}, {20}});
  const rl::Table lost = table_of(cells, {.flagged = rl::Flagged::missing});
  CHECK(saved(imputer.fit(lost, test::quiet)).transform(table_of({"1", "77#"})) == MatrixXd{{1}, {15}});
  CHECK(imputer.fit(table_of(cells, {.missing = {flagged}}), test::quiet).columns()[0].fill == 15);
}

TEST_CASE("categories and classes in two Unicode forms are one, and in two letter cases need a decision") {
  const rl::Table forms = table_of({"K\u00F6ln", "Ko\u0308ln", "Bern"});
  CHECK(map_of(forms).transform(forms) == MatrixXd{{1}, {1}, {0}});
  CHECK(forms.labels("x") == rl::Names{"K\u00F6ln", "K\u00F6ln", "Bern"});
  const rl::ColumnMap decomposed(
      {{.name = "x", .categories = rl::CategoryMap<std::string>({"Bern", "Ko\u0308ln"}, true, rl::Unseen::reject)}});
  CHECK(decomposed.transform(forms) == MatrixXd{{1}, {1}, {0}});

  const rl::Names cases{"Évora", "ÉVORA", "Braga"};
  CHECK_UNREADABLE(map_of(table_of(cases)), "\"ignore_case\"");
  CHECK_UNREADABLE(table_of(cases).labels("x"), "\"ignore_case\"");
  CHECK(table_of(cases, {.ignore_case = true}).labels("x") == rl::Names{"évora", "évora", "braga"});
  CHECK(saved(map_of(table_of(cases, {.ignore_case = true}))).transform(table_of({"éVORA", "BRAGA"})) ==
        MatrixXd{{1}, {0}});
  CHECK(map_of(table_of(cases, {.ignore_case = false})).outputs() == 2);
  const rl::ColumnMap lenient = rl::ColumnEncoder{.drop = {"y"}}.under_penalty().fit(table_of({"a", "b"}));
  CHECK_UNREADABLE(lenient.transform(table_of({"B"})), "differs from the model's \"b\" in letter case");
  CHECK(lenient.transform(table_of({"B"}, {.ignore_case = true})) == MatrixXd{{0, 1}});
  CHECK(lenient.transform(table_of({"B"}, {.ignore_case = false})) == MatrixXd{{0, 0}});
}

TEST_CASE("comments, units and notes around a table change nothing") {
  const char delimiter = GENERATE(',', ';', '\t', ' ');
  const bool starts_with_text = GENERATE(false, true);
  std::string long_comment;
  for (int line = 0; line < 150; ++line) long_comment += "# line 3, of many; more 4\n";
  const std::string above =
      GENERATE_COPY(as<std::string>(), "", "# means\n", "#a@b@c\n\n# made in 2020\n", long_comment);
  const std::string units = GENERATE(as<std::string>(), "", "[mm]@[kg]@[m/s2]\n");
  const std::string below = GENERATE(as<std::string>(), "", "\nCopyright 2020 Some Office\n", "# end\n",
                                     "@@\nSource: the office@@\n* provisional, to be revised@@\n");
  std::string text = above + "a@b@c\n" + units;
  for (const char* row : {"1@2@5\n", "2@4@6\n", "3@8@7\n"}) text += (starts_with_text ? "r" : "") + std::string(row);
  text += below;
  std::ranges::replace(text, '@', delimiter);
  CAPTURE(text.substr(text.size() - std::min<std::size_t>(text.size(), 200)));
  const rl::Table table = rl::parse_csv(text);
  CHECK(table.names() == rl::Names{"a", "b", "c"});
  CHECK(table.matrix({"b", "c"}) == MatrixXd{{2, 5}, {4, 6}, {8, 7}});
}

TEST_CASE("rows that start with a hash or lack their values stay rows") {
  for (const char* text :
       {"x,y\n1,3\n#DIV/0!,4\n4,8\n#REF!,9\n", "id,y\n#1,1\n#2,3\nD-3,4\n#4,5\n", "g,h\na,u\nb,v\na,v\n\nb,\n",
        "k,y\na,1\nb,2\na,3\n\nb,\n", "x,y\n1,3\n2,5\n\nERR,ERR\n5,9\n", "x,y\n1,3\n2,5\n\nEurope,\n5,9\n",
        "| x | y |\n|---|---|\n| 1 | 3 |\n| 2 | 3 |\n| 3 | 4 |\n| 4 | 3 |\n"}) {
    CAPTURE(text);
    CHECK(rl::parse_csv(text).rows() == 4);
  }
}

TEST_CASE("what changes a number's value is no mere mark") {
  CHECK(values_of({"–5", "3"}) == VectorXd{{-5, 3}});
  CHECK_UNREADABLE(values_of({"900", "950", "1.2k"}, "", {.flagged = rl::Flagged::number}), "another scale");
  CHECK_UNREADABLE(values_of({"900 €", "1.200 €"}), "\"decimal\"");
}

TEST_CASE("a cut row is no note, and an unnamed first column is kept if it holds data") {
  for (const char* text :
       {"x,y\n1,2\n3,4\n5", "x,y\n1,2\n3,4\n\n5", "k,y\nBern,2\nBasel,4\nNew Yo", "k,x,y\na,1,2\nb,3,4\n\nc,5"})
    CHECK_UNREADABLE(rl::parse_csv(text), "fields, but the first has");
  for (const char* text : {",y\n0.5,1\n1.5,2\n", ",y\na,1\nb,2\na,4\n", ",y\n7,1\n2,2\n7,4\n"})
    CHECK(rl::parse_csv(text).names() == rl::Names{"unnamed", "y"});
  for (const char* text :
       {",y\n5,1\n2,2\n", ",y\na,1\nb,2\n", ",y\n0,1\n1,1\n2,1\n3,1\n4,1\n0,1\n1,1\n2,1\n3,1\n4,1\n"})
    CHECK(rl::parse_csv(text).names() == rl::Names{"y"});
  CHECK(map_of(rl::parse_csv(",y\na,1\nb,2\na,4\n")).transform(rl::parse_csv(",y\nb,0\n"))(0) == 1);
}

TEST_CASE("text is UTF-8 unless its mark or the options say otherwise") {
  const std::string latin = "caf\xE9,y\n1,2\n";
  CHECK_UNREADABLE(rl::parse_csv(latin), "line 1: the text is not UTF-8");
  CHECK(rl::parse_csv(latin, {.encoding = "WINDOWS-1252"}).has("café"));
  CHECK(rl::parse_csv("\xEF\xBB\xBFy,café\n1,2\n", {.encoding = "WINDOWS-1252"}).has("café"));
  const std::u32string wide = U"\uFEFFcafé,y\n1,2\n";
  CHECK(rl::parse_csv({reinterpret_cast<const char*>(wide.data()), 4 * wide.size()}).has("café"));
  CHECK_UNREADABLE(rl::parse_csv("k,y\nKöln,1\nbad\xFF,2\n"),
                   "line 3: the text is not UTF-8. Correct it. The text before");
  CHECK_UNREADABLE(rl::parse_model("\x1F\x8B\x08"), "gzip");
}

}  // namespace ordinary_files
