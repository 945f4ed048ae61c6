#include "choose.hpp"

namespace cli {
namespace {

/// By leave-one-out, unless there are folds, or the data is so large that they are faster.
struct ValidatedRidge {
  std::optional<rl::Folds> folds;

  [[nodiscard]] auto fit(const auto& X, const Eigen::VectorXd& y, const rl::FitOptions& options) const {
    constexpr Index most_for_rows = 2000;
    rl::RidgeCV ridge{.folds = folds};
    if (!folds && std::min(X.rows(), X.cols()) > most_for_rows) ridge.folds = 5;
    return ridge.fit(X, y, options);
  }
};

}  // namespace

Fitters regressors() {
  return {{"least-squares", fit_by_flags<rl::LeastSquares>},
          {"ridge", fit_by_flags<rl::Ridge, ValidatedRidge>},
          {"lasso", fit_by_flags<rl::Lasso, rl::LassoCV<>>},
          {"elastic-net", fit_by_flags<rl::ElasticNet, rl::ElasticNetCV<>>},
          {"bayesian-linear", fit<rl::BayesianLinearRegression>}};
}

}  // namespace cli
