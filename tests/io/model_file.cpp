#include <sys/resource.h>

#include <csignal>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "saved.hpp"
#include "support/scratch.hpp"
#include "support/test.hpp"

namespace {

/// The model predicts the same bits from its text, typed or not, and writes that text again. And its old files still
/// load.
template <class Model, class Data>
void check_round_trip(const std::string& name, const Model& model, const Data& X) {
  CAPTURE(name);
  const std::string text = rl::to_json(model);
  const auto loaded = rl::parse_model<Model>(text);
  const rl::AnyModel any = rl::parse_model(text);
  CHECK(rl::to_json(loaded) == text);
  CHECK(rl::to_json(any) == text);
  CHECK(loaded.predict(X) == model.predict(X));
  const auto old = test::saved_in_version(1, name, model);
  const auto later = test::saved_in_version(2, name == "columns" ? "imputed_columns" : name, model);
  if constexpr (requires { model.classes(); }) {
    CHECK(old.predict(X) == model.predict(X));
    CHECK(later.predict(X) == model.predict(X));
    CHECK(any.decision_function(X) == model.decision_function(X));
    if (model.link() != rl::Link::none) CHECK(any.predict_proba(X) == model.predict_proba(X));
  } else {
    const MatrixXd want = model.predict(X).template cast<double>();
    CHECK(test::error(old.predict(X).template cast<double>(), want) < 1e-5);
    CHECK(test::error(later.predict(X).template cast<double>(), want) < 1e-5);
    CHECK(any.predict_outputs(X) == want);
    if constexpr (requires { model.predict_marginal(X); }) {
      CHECK(loaded.predict_marginal(X).variance == model.predict_marginal(X).variance);
      CHECK(any.predict_marginal(X).variance == model.predict_marginal(X).variance);
    }
  }
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("every linear model survives a file") {
  const auto [X, y] = test::regression_data(14, 2, 1);
  const VectorXd two = test::binary_data(14, 2, 1).y;
  rl::Names words;
  for (const double code : two) words.emplace_back(code > 0 ? "spam \"é\"" : "ham");
  check_round_trip("ridge_float", rl::Ridge{}.fit(Eigen::MatrixXf(X.cast<float>()), y), X);
  check_round_trip("two_outputs", rl::Ridge{}.fit(X, MatrixXd(X.array().square())), X);
  check_round_trip("ridge_cv", rl::RidgeCV{.lambdas = {1, 2}}.fit(X, y), test::Csr(X.sparseView()));
  check_round_trip("poisson", rl::LinearRegressor<double>(VectorXd{{0.1, 0.2}}, 1, rl::Link::log), X);
  check_round_trip("bayesian", rl::BayesianLinearRegression{.lambda = 1, .noise = 1}.fit(X, y), X);
  check_round_trip("intervals", rl::LeastSquaresInference{}.fit(X, y).model(), X);
  check_round_trip("logistic", rl::LogisticRegression{.threshold = 0.7}.fit(X, words), X);
  check_round_trip("bayesian_logistic", rl::BayesianLogisticRegression{}.fit(X, two), X);
  const rl::LinearClassifier<double, int> three({-1, 2, 10}, MatrixXd{{1, 0, -1}, {0, 1, 0}}, VectorXd{{0, 0.1, 0}});
  check_round_trip("svm", rl::SVMClassifier(three, {{1}, {}, {2, 3}}), X);
  CHECK(rl::AnyModel(three).predict(MatrixXd{{-5, 0}})[0] == 10);
  CHECK(rl::AnyModel(rl::LogisticRegression{}.fit(X, words)).predict_labels(X) ==
        rl::LogisticRegression{}.fit(X, words).predict(X));
  const auto path = rl::lasso_path(X, y, {.count = 2});
  CHECK(rl::parse_model<rl::ModelPath<rl::LinearRegressor<double>>>(rl::to_json(path)).model(1).coef() ==
        path.model(1).coef());
  for (const int version : {1, 2})
    CHECK(test::error(test::saved_in_version(version, "path", path).model(1).coef(), path.model(1).coef()) < 1e-9);
  for (const rl::Link link : {rl::Link::softmax, rl::Link::sparsemax}) {
    check_round_trip(link == rl::Link::softmax ? "softmax" : "sparsemax",
                     rl::LinearClassifier<double, int>(three.classes(), three.coef(), three.intercept(), link), X);
  }
}

TEST_CASE("every kernel model and feature map survives a file") {
  const auto [X, y] = test::regression_data(8, 2, 1);
  const rl::Names words{"ab ra", "cad", "abra", "ra ra", "dab", "cab", "a", "bra"};
  const auto kernel = rl::GaussianKernel{.length_scale = {1, 2}} *
                          rl::PeriodicKernel{.period_bounds = rl::Bounds::fixed(), .length_scale = 1} +
                      2 * rl::MaternKernel{.length_scale = 1} + rl::LinearKernel{.A = MatrixXd{{1, 2}}} +
                      rl::PolynomialKernel{} + rl::RationalQuadraticKernel{.alpha_bounds = {1, 3}, .length_scale = 1};
  const rl::GaussianKernel unit{.length_scale = 1};
  const rl::Ridge ridge{.lambda = 1};
  const auto process = rl::GaussianProcess{.kernel = kernel, .noise = 1e-2, .mean = 2}.fit(X, y);
  check_round_trip("gaussian_process", process, X);
  CHECK(rl::parse_model<std::remove_const_t<decltype(process)>>(rl::to_json(process)).updated(X, y).predict(X) ==
        process.updated(X, y).predict(X));
  const test::Csr thin = test::sparse_matrix(8, 40, 2, 1);
  check_round_trip("kernel_ridge_sparse",
                   rl::KernelRidge{.kernel = unit, .lambda = 1, .fit_intercept = true}.fit(thin, y), thin);
  check_round_trip(
      "kernel_ridge_strings",
      rl::KernelRidge{.kernel = rl::SpectrumKernel{} + rl::AllSubstringsKernel{}, .lambda = 1}.fit(words, y), words);
  const std::vector<std::set<int>> sets{{1, 2}, {2}};
  const auto on_sets = rl::KernelRidge{.kernel = rl::IntersectionKernel{}, .lambda = 1}.fit(sets, VectorXd{{1, 2}});
  CHECK(rl::parse_model<std::remove_const_t<decltype(on_sets)>>(rl::to_json(on_sets)).predict(sets) ==
        on_sets.predict(sets));
  const rl::ProjectionMap kinks = rl::RandomReLUFeatures{.count = 2, .length_scale = 1}.fit(X);
  const double width = 1.5 * (X.rowwise() - X.row(0)).rowwise().norm().maxCoeff();
  const rl::RadialMap plates =
      rl::RadialFeatures{.basis = rl::RadialBasis::thin_plate, .count = 2, .widths = {width}}.fit(X);
  for (const int version : {1, 2}) {
    const auto saved = [&](const char* name, const auto& own) { return test::saved_in_version(version, name, own); };
    CHECK(test::error(saved("kernel_ridge_sets", on_sets).predict(sets), on_sets.predict(sets)) < 1e-12);
    CHECK(test::error(saved("relu_map", kinks).transform(X), kinks.transform(X)) < 1e-12);
    CHECK(test::error(saved("thin_plate_map", plates).transform(X), plates.transform(X)) < 1e-12);
  }

  rl::Pipeline maps{rl::Standardizer{},
                    rl::PolynomialFeatures{},
                    rl::LegendreFeatures{.degree = 2},
                    rl::RadialFeatures{.count = 3},
                    rl::SplineFeatures{.knots = 2},
                    rl::RandomFourierFeatures{.count = 3, .length_scale = 1},
                    rl::Nystrom{.kernel = unit, .count = 3},
                    ridge};
  std::get<3>(maps.steps).widths = {test::saved_in_version(1, "maps", maps.fit(X, y)).step<3>().widths()[0]};
  check_round_trip("maps", maps.fit(X, y), X);
  const MatrixXd codes = (X.array() > 0).cast<double>();
  check_round_trip("one_hot", rl::Pipeline{rl::OneHot{.columns = {1}}, rl::Ridge{}}.fit(codes, y), codes);
  check_round_trip("categories", rl::Pipeline{rl::OneHot{}, rl::Ridge{}}.fit(words, y), words);
  check_round_trip("terms",
                   rl::Pipeline{rl::BagOfWords{.max_ngram = 2, .weight = rl::TermWeight::tf_idf}, ridge}.fit(words, y),
                   words);
  const rl::Table table = rl::parse_csv("x,kind\n1,b\nNA,b\n5,\n2,a\n");
  check_round_trip(
      "columns",
      rl::Pipeline{rl::ColumnEncoder{.drop_first = true, .impute = true}, ridge}.fit(table, VectorXd(y.head(4))),
      table);
}

TEST_CASE("a model that scikit-learn wrote predicts as it did, with columns matched by name") {
  const rl::AnyModel model = rl::load_any(test::source_file("tests/data/models/scikit_learn.json"));
  const rl::Table row = rl::parse_csv("petal_width,petal_length,sepal_width,sepal_length\n1.8,5.1,3.0,5.9");
  CHECK(test::error(model.predict_proba(row),
                    MatrixXd{{0.003053286225641344, 0.29364973897493124, 0.7032969747994274}}) < 1e-13);
  CHECK(model.predict_labels(row) == rl::Names{"virginica"});
}

TEST_CASE("a truncated, inconsistent or newer file gets a clear error") {
  const rl::PipelineModel model(rl::ScalingMap(VectorXd{{0, 0}}, VectorXd{{1, 2}}),
                                rl::LinearRegressor<double>(VectorXd{{3, 4}}, 5));
  const std::string text = rl::to_json(model, {.features = {"a", "b"}});
  for (std::size_t size = 0; size + 1 < text.size(); ++size)
    CHECK_THROWS_AS(rl::parse_model(text.substr(0, size)), rl::ParseError);
  CHECK_UNREADABLE(rl::parse_model(text.substr(0, 100)), "cut short");
  CHECK_UNREADABLE(rl::parse_model(replaced(text, "\"version\":3", "\"version\":4")), "has format version 4");
  CHECK_UNREADABLE(rl::parse_model(replaced(text, "3.0,4.0", "3.0")), "model.steps[1] takes 1 columns, but is given 2");
  CHECK_UNREADABLE(rl::parse_model(replaced(text, "4.0", "null")), "model.steps[1].coef[0][1] is not a finite number");
  CHECK_UNREADABLE(rl::parse_model(replaced(text, "4.0", "4e999")), "too large");
  CHECK_UNREADABLE(rl::parse_model(replaced(text, "[5.0]", "[5,6]")), "intercept has 2 entries");
  CHECK_UNREADABLE(rl::parse_model(replaced(text, "1.0,2.0", "1,0")), "scale must be > 0");
  CHECK_UNREADABLE(rl::parse_model(replaced(text, ",\"b\"", "")), "takes 2 columns, but is given 1");
  CHECK_UNREADABLE(rl::parse_model("{}"), "is not a Ridgeline model");
  CHECK_UNREADABLE(rl::parse_model(std::string(100000, '[')), "nested more than 128 deep");
  CHECK_UNREADABLE(rl::parse_model<rl::LinearRegressor<double>>(text), "is of type \"pipeline\"");
  CHECK_UNREADABLE(rl::parse_model<rl::LinearRegressor<float>>(rl::to_json(model.model())), "would lose digits");
}

TEST_CASE("a save that fails leaves the old file whole, and nothing else") {
  const test::Scratch scratch;
  const auto path = scratch.path / "model.json";
  rl::save(path, rl::LinearRegressor<double>(VectorXd{{1}}, 2));
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{1000, limit.rlim_max};  // as on a disk that fills up
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    rl::save(path, rl::LinearRegressor<double>(VectorXd::Ones(1000), 3));
  } catch (const rl::Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &limit);
  CHECK(message.starts_with("cannot write"));
  CHECK(rl::load<rl::LinearRegressor<double>>(path).intercept() == 2);
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path), {}) == 1);
}

TEST_CASE("a float model in an AnyModel refuses a prediction beyond float, as the model itself does") {
  const rl::LinearRegressor<float> model(Eigen::VectorXf::Ones(1), 0);
  const MatrixXd X{{1.0}, {1e39}};
  CHECK_REJECTS(model.predict(X), "row 1 overflows");
  CHECK_REJECTS(rl::AnyModel(model).predict(X), "row 1 overflows");
}

TEST_CASE("saving through links creates the file that they lead to, and keeps them") {
  namespace fs = std::filesystem;
  const test::Scratch folder;
  fs::create_directory(folder.path / "store");
  fs::create_symlink("second", folder.path / "first");
  fs::create_symlink("store/model.json", folder.path / "second");
  const rl::LinearRegressor<double> model(VectorXd::Ones(2), 3);
  rl::save(folder.path / "first", model);
  CHECK((fs::is_symlink(folder.path / "first") && fs::is_symlink(folder.path / "second")));
  CHECK(rl::load<rl::LinearRegressor<double>>(folder.path / "store/model.json").intercept() == 3);
  fs::create_symlink("loop", folder.path / "loop");
  test::check_rejects<rl::Error>([&] { rl::save(folder.path / "loop", model); }, "symbolic links");
}

TEST_CASE("a model's columns and names can be changed to suit another table") {
  const rl::Table table = rl::parse_csv("x,kind\n1,b\n3,b\n5,a\n2,a\n");
  const auto fitted = rl::Pipeline{rl::MixedEncoder{}, rl::Ridge{}}.fit(table, VectorXd{{1, 2, 4, 3}});
  const rl::AnyModel model(fitted, {.target = "y"});
  std::vector<rl::InputColumn> columns = model.columns();
  REQUIRE(columns.size() == 2);
  columns[0].name = "X";
  columns[0].fill = 3;
  columns[1].typical = 1;
  const rl::AnyModel changed = rl::parse_model(rl::to_json(model.with_columns(columns)));
  CHECK(changed.predict_one(rl::parse_csv("kind,X\nb,NA\n")) == fitted.predict(table)[1]);
  CHECK(changed.columns()[1].typical == 1);
  CHECK(changed.info().target == "y");
  CHECK(changed.with_info({.target = "z"}).info().target == "z");
  CHECK(changed.loss_name() == "squared");
  CHECK(!changed.takes_text());
  CHECK_REJECTS(model.with_columns({columns[0]}), "encodes 2 columns");
  CHECK_REJECTS(model.with_info({.features = {"a"}}), "1 names for 2 columns");
  CHECK(rl::AnyModel(fitted.model()).columns().empty());
  CHECK_REJECTS(rl::AnyModel(fitted.model()).after(rl::PolynomialMap(2, 2, false)), "a step takes 3 columns");
}

TEST_CASE("an error in a model file has the file and the line as fields") {
  const auto error_in = [](const std::string& text) {
    try {
      static_cast<void>(rl::parse_model(text, "model.json"));
    } catch (const rl::ParseError& error) {
      return error;
    }
    return rl::ParseError("none");
  };
  CHECK(error_in("{\n,").line() == 2);
  CHECK(error_in("{\n,").file() == "model.json");
  CHECK(error_in("{}").file() == "model.json");
}
