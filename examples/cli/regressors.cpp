#include "choose.hpp"

namespace cli {

Fitters regressors() {
  return {{"least-squares", fit_by_flags<rl::LeastSquares>},
          {"ridge", fit_by_flags<rl::Ridge, rl::RidgeCV>},
          {"lasso", fit_by_flags<rl::Lasso, rl::LassoCV<>>},
          {"elastic-net", fit_by_flags<rl::ElasticNet, rl::ElasticNetCV<>>},
          {"bayesian-linear", fit<rl::BayesianLinearRegression>}};
}

}  // namespace cli
