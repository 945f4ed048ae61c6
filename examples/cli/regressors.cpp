#include <sstream>

#include "fitters.hpp"

namespace cli {
namespace {

template <class Loss>
struct With {
  template <class Method>
  using Estimator = rl::LinearEstimator<Loss, rl::ElasticNetPenalty, Method>;
};

/// With standard errors, where they exist.
Fitted fit_least_squares(const Flags& flags, const Problem& problem) {
  constexpr Eigen::Index most_terms = 1000;  // a longer table is of no use to a reader
  Fitted plain = fit_by_flags<rl::LeastSquares>(flags, problem);
  const auto* X = std::get_if<Eigen::MatrixXd>(&problem.X);
  if (X == nullptr || X->cols() > most_terms || flags.optimizer != "auto" || flags.standardize) {
    if (!flags.json && problem.options.warn)
      problem.options.warn(
          "standard errors need a CSV file of at most 1000 features, and no --standardize or --optimizer");
    return plain;
  }
  try {
    const auto summary = rl::LeastSquaresInference{.names = problem.features}.fit(
        *X, std::get<Eigen::VectorXd>(problem.y), problem.options);
    std::ostringstream table;
    table << summary;
    plain.json = rl::to_json(summary.model());
    plain.table = table.str();
  } catch (const rl::InvalidArgument& reason) {
    if (!flags.json && problem.options.warn)
      problem.options.warn(std::string("there are no standard errors: ") + reason.what());
  }
  return plain;
}

Fitted fit_ridge(const Flags& flags, const Problem& problem) {
  constexpr Eigen::Index most_for_rows = 2000;  // beyond it, folds are faster than leave-one-out
  const Eigen::Index size = std::visit([](const auto& X) { return std::min(X.rows(), X.cols()); }, problem.X);
  if (flags.lambda != "cv" || flags.optimizer != "auto" || size <= most_for_rows)
    return fit_by_flags<rl::Ridge, rl::RidgeCV>(flags, problem);
  return fit_with(configured(flags, rl::RidgeCV{.folds = 5}), flags, problem);
}

Fitted fit_bayesian(const Flags& flags, const Problem& problem) {
  const rl::BayesianLinearRegression estimator{
      .lambda_bounds = flags.lambda.empty() ? rl::Bounds() : rl::Bounds::fixed(), .tune = true};
  return fit_with(configured(flags, estimator), flags, problem);
}

}  // namespace

Fitters regressors() {
  return {{"least-squares", fit_least_squares},
          {"ridge", fit_ridge},
          {"lasso", fit_by_flags<rl::Lasso, rl::LassoCV<>>},
          {"elastic-net", fit_by_flags<rl::ElasticNet, rl::ElasticNetCV<>>},
          {"huber", fit_by_flags<With<rl::HuberLoss>::Estimator>},
          {"absolute", fit_by_flags<With<rl::AbsoluteLoss>::Estimator>},
          {"poisson", fit_by_flags<With<rl::PoissonLoss>::Estimator>},
          {"bayesian-linear", fit_bayesian}};
}

}  // namespace cli
