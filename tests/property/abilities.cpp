// The manual's table of estimators against abilities. Each cell is found by trying it.

#include <fstream>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

/// Shares for a regression and labels for a classifier, on rows that suit every estimator.
struct Sample {
  static constexpr Index rows = 40;
  rl::MixedMatrix mixed{test::uniform(rows, 0, 3, 1).array().round().matrix(),
                        {{.codes = test::uniform(rows, 0, 3, 2).cast<int>().array() - 1}}};
  MatrixXd X{rows, 3};
  VectorXd shares = test::uniform(rows, 0.1, 0.5, 3) + mixed.numbers() / 8;
  VectorXd labels = (shares.array() > 0.5).cast<double>();

  Sample() {
    const auto codes = mixed.categoricals()[0].codes.array();
    X << mixed.numbers(), (codes == 0).cast<double>(), (codes == 1).cast<double>();
  }
};

MatrixXd answers(const auto& model, const auto& X, const auto&... options) {
  if constexpr (requires { model.classes(); }) {
    const MatrixXd scores = model.decision_function(X, options...).template cast<double>();
    return scores.cols() == 2 ? MatrixXd(scores.col(1) - scores.col(0)) : scores;  // softmax may shift both
  } else {
    return model.predict(X, options...).template cast<double>();
  }
}

/// "yes" or "wrong" as `works` says, and empty if it is refused.
std::string cell(const std::function<bool()>& works) {
  try {
    return works() ? "yes" : "wrong";
  } catch (const rl::InvalidArgument&) {
    return "";
  }
}

template <class Estimator>
concept HasKink = requires(const Estimator& e) {
  requires rl::detail::properties_of_loss<decltype(e.loss)>.smoothness == rl::detail::Smoothness::kinked;
};

template <class Estimator>
concept CouplesRows = requires(const Estimator& e) { requires rl::detail::IsCoupled<decltype(e.loss)>; };

template <class Estimator>
concept Streams = !HasKink<Estimator> && !CouplesRows<Estimator> &&
                  requires(const Estimator& e, const rl::Chunks<>& rows) { e.fit(rows); };

template <class Estimator>
class Trial {
  using Y = std::conditional_t<std::same_as<Estimator, rl::LinearEstimator<rl::CoxLoss>>, rl::Survival, VectorXd>;
  using Model = decltype(std::declval<const Estimator&>().fit(MatrixXd(), Y()));
  static constexpr bool classifies = requires(const Model& model) { model.classes(); };

 public:
  explicit Trial(Estimator estimator) : estimator_(std::move(estimator)) {}

  /// `errors` is the cell of the standard errors.
  [[nodiscard]] rl::Names cells(const std::string& errors) const {
    return {cell([&] { return !agrees(fit(data_.X, {.weights = test::uniform(Sample::rows, 0.1, 3, 4)})); }),
            cell([&] { return takes_offset(); }),
            cell([&] { return agrees(fit(test::Csr(data_.X.sparseView()))) && agrees(fit(data_.mixed), data_.mixed); }),
            cell([&] { return agrees(fit(Eigen::MatrixXf(data_.X.cast<float>()))); }),
            path(),
            has_posterior ? "posterior" : errors,
            streaming(),
            online(),
            cell([&] { return agrees(rl::parse_model<Model>(rl::to_json(model_))); })};
  }

  /// The same, where `inference` gives this estimator's model with standard errors.
  [[nodiscard]] rl::Names cells(const std::string& name, const auto& inference) const {
    return cells(agrees(inference.fit(data_.X, y()).model()) ? name : "wrong");
  }

 private:
  static constexpr bool has_posterior = requires(const Model& model, const MatrixXd& X) { model.predict_marginal(X); };

  [[nodiscard]] Y y() const {
    if constexpr (std::same_as<Y, rl::Survival>)
      return {.time = data_.shares, .event = VectorXd(VectorXd::Ones(Sample::rows))};
    else
      return classifies ? data_.labels : data_.shares;
  }

  [[nodiscard]] auto fit(const auto& X, rl::FitOptions options = {}) const {
    options.warn = nullptr;
    return estimator_.fit(X, y(), options);
  }

  [[nodiscard]] bool agrees(const auto& model, const auto& X) const {
    return test::error(answers(model, X), answers(model_, data_.X)) < 1e-3;
  }
  [[nodiscard]] bool agrees(const auto& model) const { return agrees(model, data_.X); }

  [[nodiscard]] bool takes_offset() const {
    const Model model = fit(data_.X, {.offset = test::uniform(Sample::rows, 0, 1, 5)});
    if constexpr (rl::detail::TakesOffset<Model>)
      return model.needs_offset() &&
             answers(model, data_.X, rl::PredictOptions{.offset = VectorXd::Zero(Sample::rows)}) !=
                 answers(model_, data_.X);
    else
      return false;
  }

  [[nodiscard]] std::string path() const {
    if constexpr (rl::detail::HasPath<Estimator>) {
      const auto models = rl::fit_path(estimator_, data_.X, y(), {.count = 2}, test::quiet);
      return models.model(1).coef().norm() > models.model(0).coef().norm() ? "yes" : "wrong";
    } else {
      return requires { model_.curve(); } ? "built in" : "";
    }
  }

  [[nodiscard]] std::string streaming() const {
    if constexpr (Streams<Estimator>)
      return cell([&] { return agrees(estimator_.fit(rl::Chunks<>([&](const auto& add) { add(data_.X, y()); }))); });
    else
      return "";
  }

  [[nodiscard]] std::string online() const {
    const VectorXd& targets = classifies ? data_.labels : data_.shares;
    const auto learn = [&](auto learner) {
      learner.update(data_.X.topRows(20).eval(), targets.head(20).eval());
      learner.update(data_.X.bottomRows(20).eval(), targets.tail(20).eval());
      return agrees(learner.model()) ? "exact" : answers(learner.model(), data_.X).isZero() ? "wrong" : "yes";
    };
    if constexpr (CouplesRows<Estimator> ||
                  (!rl::detail::LearnsBySteps<Estimator> && !rl::detail::UpdatesExactly<Estimator, double>))
      return "";
    else if constexpr (classifies)
      return learn(rl::OnlineLearner(estimator_, std::vector{0.0, 1.0}));
    else
      return learn(rl::OnlineLearner(estimator_));
  }

  Sample data_;
  Estimator estimator_;
  Model model_ = fit(data_.X);
};

/// The rows of the table, as they are written, by their first cell.
std::map<std::string, std::string> rows_of_manual() {
  std::ifstream page(test::source_file("docs/choosing.md"));
  std::string line;
  while (std::getline(page, line) && !line.starts_with("| Estimator | Weights")) {
  }
  std::getline(page, line);
  std::map<std::string, std::string> rows;
  while (std::getline(page, line) && !line.empty()) {
    const std::size_t end = line.find(" |", 1);
    rows[line.substr(2, end - 2)] = line.substr(end + 1);
  }
  return rows;
}

}  // namespace

TEST_CASE("the manual's table of abilities is true") {
  const auto written = rows_of_manual();
  std::set<std::string> tried;
  const auto check = [&](const std::string& row, const rl::Names& cells) {
    std::string found = "|";
    for (const std::string& one : cells) found += one.empty() ? " |" : " " + one + " |";
    CAPTURE(row);
    CHECK(found == (written.contains(row) ? written.at(row) : "no row"));
    tried.insert(row);
  };
  const auto plain = [&](const std::string& row, const auto& estimator) { check(row, Trial(estimator).cells("")); };
  const auto generalized = [&]<class L>(const L& loss, const std::string& name = "[a deviance](glm.md#losses)") {
    check("`LinearEstimator` with " + name,
          Trial(rl::LinearEstimator{.loss = loss}).cells("`GLMInference`", rl::GLMInference{.loss = loss}));
  };
  check("`LeastSquares`", Trial(rl::LeastSquares{}).cells("`LeastSquaresInference`", rl::LeastSquaresInference{}));
  plain("`Ridge`, `Lasso`, `ElasticNet`", rl::Ridge{});
  plain("`Ridge`, `Lasso`, `ElasticNet`", rl::Lasso{.lambda = 0.001});
  plain("`Ridge`, `Lasso`, `ElasticNet`", rl::ElasticNet{.lambda = 0.001});
  generalized(rl::PoissonLoss{});
  generalized(rl::GammaLoss{});
  generalized(rl::ProbitLoss{}, "`ProbitLoss`");
  generalized(rl::OrdinalLoss{}, "`OrdinalLoss`");
  generalized(rl::CoxLoss{}, "`CoxLoss`");
  plain("`LinearEstimator` with another smooth loss", rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 1}});
  check("`LinearEstimator` with a quantile or absolute loss",
        Trial(rl::LinearEstimator{.loss = rl::QuantileLoss{.quantile = 0.41}})
            .cells("`GLMInference`", rl::GLMInference{.loss = rl::QuantileLoss{.quantile = 0.41}}));
  plain("`Additive`", rl::Additive{.smooths = {{.column = 0}}});
  check("`LogisticRegression`",
        Trial(rl::LogisticRegression{.lambda = 0}).cells("`LogisticInference`", rl::LogisticInference{}));
  check("`SoftmaxRegression`",
        Trial(rl::SoftmaxRegression{.lambda = 0}).cells("`GLMInference`", rl::GLMInference{.loss = rl::SoftmaxLoss{}}));
  plain("`SparsemaxRegression`", rl::SparsemaxRegression{});
  plain("`LinearSVM` with the hinge", rl::LinearSVM{.lambda = 0.1});
  plain("`LinearSVM` with the squared hinge", rl::LinearSVM{.lambda = 0.1, .loss = rl::SVMLoss::squared_hinge});
  plain("`Perceptron`", rl::Perceptron{});
  plain("`LinearDiscriminant`, naive Bayes", rl::LinearDiscriminant{});
  plain("`LinearDiscriminant`, naive Bayes", rl::MultinomialNaiveBayes{});
  plain("`PathCV`, `RidgeCV` and the like", rl::RidgeCV{});
  plain("`PathCV`, `RidgeCV` and the like", rl::PathCV{.estimator = rl::Lasso{}, .count = 3});
  plain("`BayesianLinearRegression`", rl::BayesianLinearRegression{.lambda = 1, .noise = 1});
  plain("`BayesianLogisticRegression`", rl::BayesianLogisticRegression{});
  plain("`KernelRidge`", rl::KernelRidge{});
  plain("`GaussianProcess`", rl::GaussianProcess{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 1e-2});
  plain("`SparseGaussianProcess`", rl::SparseGaussianProcess{});
  plain("`GaussianProcessClassification`", rl::GaussianProcessClassification{});
  CHECK(tried.size() == written.size());
}
