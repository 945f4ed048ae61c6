#include "choose.hpp"

namespace cli {

Fitters generalized_models() {
  return {{"huber", fit_by_flags<With<rl::HuberLoss>::Estimator>},
          {"absolute", fit_by_flags<With<rl::AbsoluteLoss>::Estimator>},
          {"quantile", fit_by_flags<With<rl::QuantileLoss>::Estimator>},
          {"cox", fit_on_path<rl::CoxLoss>},
          {"poisson", fit_by_flags<With<rl::PoissonLoss>::Estimator>},
          {"gamma", fit_by_flags<With<rl::GammaLoss>::Estimator>},
          {"tweedie", fit_by_flags<With<rl::TweedieLoss>::Estimator>},
          {"negative-binomial", fit_by_flags<With<rl::NegativeBinomialLoss>::Estimator>}};
}

}  // namespace cli
