// Programs that must not compile. misuse.cmake picks one at a time.

#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;

int main() {
#if defined(INTEGER_X)
  auto model = rl::Ridge{}.fit(Eigen::MatrixXi(3, 2), Eigen::VectorXd(3));
#elif defined(POSITIONAL_SETTINGS)
  rl::Ridge<> ridge{0.5};
#elif defined(SETTINGS_OUT_OF_ORDER)
  rl::Ridge<> ridge{.fit_intercept = false, .lambda = 2};
#elif defined(CLASSIFIER_ON_ACCUMULATOR)
  auto model = rl::LogisticRegression{}.fit(rl::Accumulator{});
#elif defined(SGD_ON_CHUNKS)
  auto model = rl::Ridge<rl::SGD>{}.fit(rl::Chunks<>([](const auto&) {}));
#elif defined(LASSO_WITH_NEWTON)
  rl::Lasso<rl::Newton> lasso;
#elif defined(HINGE_WITH_LBFGS)
  rl::LinearEstimator<rl::HingeLoss, rl::ElasticNetPenalty, rl::LBFGS> hinge;
#endif
}
