#include <cstdlib>

#include "sample.hpp"
#include "support/scratch.hpp"

namespace {

using rl::detail::concat;

/// Headers, and a C program that prints their predictions.
class CProgram {
 public:
  /// `rows` has the members of each input, as C designates them. `@` stands for the model's name.
  void add(const rl::AnyModel& model, bool use_float, const rl::Names& rows, Index outputs) {
    const std::string name = concat("m", count_++);
    headers_ += rl::to_c(model, {.name = name, .use_float = use_float});
    body_ += concat("{ static const ", name, "_input rows[] = {\n");
    for (const std::string& row : rows) {
      body_ += '{';
      for (const char c : row) body_ += c == '@' ? name : std::string(1, c);
      body_ += "},\n";
    }
    body_ += concat(
        "};\n", use_float ? "float" : "double", " out[", outputs, "];\nfor (int i = 0; i < ", rows.size(), "; ++i) {\n",
        outputs > 1 ? concat(name, "_predict(rows + i, out);") : concat("out[0] = ", name, "_predict(rows + i);"),
        "\nfor (int k = 0; k < ", outputs, "; ++k) printf(\"%.17g\\n\", (double)out[k]);\n}}\n");
  }

  /// Everything that it prints.
  std::vector<double> run() const {
    const std::string folder = scratch_.path.string();
    rl::write_file(scratch_.path / "main.c",
                   concat(headers_, "#include <stdio.h>\nint main(void) {\n", body_, "return 0;\n}\n"));
    const std::string flags = " -std=c99 -pedantic -Wall -Wextra -Wshadow -Werror main.c ";

    const auto succeeds = [&](const std::string& command) {
      // NOLINTNEXTLINE(bugprone-command-processor): the paths are the test's own
      return std::system(concat("cd '", folder, "' && ", command).c_str()) == 0;
    };
    REQUIRE(succeeds("cc" + flags + "-o main -lm && ./main >out"));
    if (succeeds("command -v arm-none-eabi-gcc >out2"))
      CHECK(succeeds("arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -c" + flags));
    std::vector<double> values;
    std::istringstream lines(rl::read_file(scratch_.path / "out"));
    for (std::string line; std::getline(lines, line);) values.push_back(std::stod(line));
    return values;
  }

 private:
  test::Scratch scratch_;
  std::string headers_;
  std::string body_;
  int count_ = 0;
};

MatrixXd wanted_of_c(const rl::AnyModel& model, const auto& X) {
  if (!model.is_classifier()) return model.predict_outputs(X);
  const MatrixXd values = model.link() == rl::Link::none ? model.decision_function(X) : model.predict_proba(X);
  return values.cols() == 2 ? values.rightCols(1) : values;
}

struct Expected {
  std::string name;
  MatrixXd values;
  double tolerance;
};

void check_printed(const CProgram& program, const std::vector<Expected>& all) {
  const std::vector<double> printed = program.run();
  Index at = 0;
  for (const auto& one : all) {
    CAPTURE(one.name, one.tolerance);
    REQUIRE(at + one.values.size() <= std::ssize(printed));
    CHECK(test::error(test::RowMatrix::Map(&printed[at], one.values.rows(), one.values.cols()), one.values) <
          one.tolerance);
    at += one.values.size();
  }
}

}  // namespace

TEST_CASE("every model's C header compiles strictly, and predicts as the model does") {
  const service::Policies data;
  CProgram program;
  std::vector<Expected> all;
  for (const auto& [name, model] : service::every_model(data)) {
    const rl::Record fields = model.record();
    rl::Names rows;
    for (Index i = 0; i < service::Policies::rows; ++i) {
      std::string& row = rows.emplace_back(
          concat(".age = ", std::isnan(data.age[i]) ? "NAN" : concat(data.age[i]), ", .value = ", data.value[i]));
      if (fields.has("zone"))
        row += concat(", .zone = @_", data.zone[i].empty() ? "missing_zone" : "zone_" + data.zone[i],
                      ", .fuel = @_fuel_", data.fuel[i]);
      if (fields.has("years")) row += concat(", .years = ", data.years[i]);
    }
    const MatrixXd want = wanted_of_c(model, data.table());
    for (const bool use_float : {false, true}) {
      program.add(model, use_float, rows, want.cols());
      all.push_back({name, want, use_float ? 1e-5 : 1e-12});
    }
  }
  check_printed(program, all);
}

TEST_CASE("a header in float keeps a timestamp's digits, and is otherwise all in float") {
  const VectorXd start = 1.7e9 + test::uniform(200, 0, 4e5, 1).array().round();
  const VectorXd load = test::uniform(200, 1, 2, 2);
  const VectorXd y = 5 + ((start.array() - 1.7e9) / 1e5).sin() + load.array() + test::uniform(200, 0, 0.1, 3).array();
  const rl::Table table({{"start", start}, {"load", load}});
  rl::Names rows;
  for (Index i = 0; i < y.size(); ++i) rows.push_back(concat(".start = ", start[i], ", .load = ", load[i]));
  CProgram program;
  std::vector<Expected> all;
  const auto add = [&](const char* name, const auto&... steps) {
    const rl::AnyModel model(rl::Pipeline{steps...}.fit(table, y));
    for (const bool use_float : {false, true}) {
      program.add(model, use_float, rows, 1);
      all.push_back({name, model.predict(table), use_float ? 1e-5 : 1e-12});
    }
  };
  add("unknown sizes", rl::ColumnEncoder{}, rl::LeastSquares{});
  add("product", rl::ColumnEncoder{.impute = true, .interactions = {{"start", "load"}}}, rl::LeastSquares{});
  add("scaled", rl::ColumnEncoder{}, rl::Standardizer{}, rl::Ridge{});
  add("curve", rl::ColumnEncoder{}, rl::Additive{.smooths = {{.column = 0}}});
  add("process", rl::ColumnEncoder{}, rl::GaussianProcess{.noise = 0.1});
  add("constant", rl::ColumnEncoder{}, rl::KernelRidge{.kernel = rl::ConstantKernel{}, .lambda = 1});
  const rl::Pipeline of_load{rl::ColumnEncoder{.columns = {"load"}}, rl::Standardizer{}, rl::Ridge{}};
  const rl::AnyModel shifted(of_load.fit(table, y, {.offset = start}), {.offset = "start"});
  program.add(shifted, true, rows, 1);
  all.push_back({"offset", shifted.predict(table), 1e-5});
  check_printed(program, all);
  const auto light =
      rl::Pipeline{rl::ColumnEncoder{.columns = {"load"}}, rl::Standardizer{}, rl::Ridge{}}.fit(table, y);
  CHECK(rl::to_c(light, {.use_float = true}).find("double") == std::string::npos);
}

TEST_CASE("any name becomes a safe and distinct identifier in C, and a bad input gives NAN") {
  const rl::Names odd{"a b",
                      "a_b",
                      "a-b",
                      "*/ #error",
                      "/*",
                      "?\?/",
                      "x\\",
                      "int",
                      "NAN",
                      "M_PI",
                      "missing",
                      "other",
                      "3",
                      "<25",
                      ">25",
                      "żółć",
                      "\u202Eevil",
                      "a\nb",
                      "input",
                      "predict",
                      "m0_included",
                      std::string(99, 'z'),
                      std::string(100, 'z')};
  const auto n = static_cast<Index>(odd.size());
  std::vector<rl::CsvColumn> columns{{"zone", odd}};
  for (const std::string& name : odd)
    columns.push_back({name, name == "input" || name == "predict" ? rl::CsvColumn{"", odd}.values
                                                                  : test::uniform(n, 0, 1, columns.size())});
  const rl::Table table(columns);
  const rl::ColumnEncoder encoder{
      .categorical = {"zone", "input", "predict"}, .impute = true, .unseen = rl::Unseen::reject};
  const rl::AnyModel model(rl::Pipeline{encoder, rl::Ridge{}}.fit(table, test::uniform(n, 0, 1, 99), test::quiet),
                           {.target = "*/ y"});
  CProgram program;
  program.add(model, false,
              {".zone = @_zone_other, .a_b = 2", ".zone = @_unseen_zone", ".a_b = INFINITY", ".zone = 99"}, 1);
  rl::Record record = model.record();
  for (const std::string& name : odd) {
    if (name != "input" && name != "predict") record.set(name, 0);
  }
  const std::vector<double> printed = program.run();
  CHECK(test::error(printed[0], model.predict_one(record.set("zone", "other").set("a_b", 2))) < 1e-12);
  CHECK((std::isnan(printed[1]) && std::isnan(printed[2]) && std::isnan(printed[3])));
  for (const char* name : {"", "2x", "a b", "a;"}) CHECK_REJECTS(rl::to_c(model, {.name = name}), "name must be");
}
