// Statements that must not compile. misuse.cmake looks for each one's "error:" comment among the compiler's errors.

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/inference/glm_inference.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/losses/constraint.hpp>
#include <ridgeline/losses/cox_loss.hpp>
#include <ridgeline/losses/hinge_loss.hpp>
#include <ridgeline/online/online_learner.hpp>
#include <ridgeline/optim/lbfgs.hpp>
#include <ridgeline/optim/minimize.hpp>
#include <ridgeline/optim/newton.hpp>
#include <ridgeline/optim/sgd.hpp>
#include <ridgeline/regression/kernel_ridge.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/ridge.hpp>
#include <ridgeline/selection/fit_path.hpp>
#include <ridgeline/streaming/accumulator.hpp>
#include <ridgeline/streaming/chunks.hpp>

namespace rl = ridgeline;

// error: X must hold float or double
auto integer_x() { return rl::Ridge{}.fit(Eigen::MatrixXi(3, 2), Eigen::VectorXd(3)); }

// error: ByName
rl::Ridge<> positional_settings{0.5};

// error: designator
rl::Ridge<> settings_out_of_order{.fit_intercept = false, .lambda = 2};

// error: serves only regression
auto classifier_on_accumulator() { return rl::LogisticRegression{}.fit(rl::Accumulator{}); }

// error: need the optimizer Auto
auto sgd_on_chunks(const rl::Chunks<>& rows) { return rl::Ridge<rl::SGD>{}.fit(rows); }

// error: need a smooth loss
auto hinge_on_chunks(const rl::Chunks<>& rows) { return rl::LinearEstimator<rl::HingeLoss>{}.fit(rows); }

// error: need all rows in memory
auto cox_on_chunks(const rl::Chunks<>& rows) { return rl::LinearEstimator<rl::CoxLoss>{}.fit(rows); }

// error: need an ElasticNetPenalty
auto constraint_on_chunks(const rl::Chunks<>& rows) {
  return rl::LinearEstimator<rl::SquaredLoss, rl::Constraint>{}.fit(rows);
}

// error: an L1 penalty is not smooth
rl::Lasso<rl::Newton> lasso_with_newton;

// error: this loss has a kink
rl::LinearEstimator<rl::HingeLoss, rl::ElasticNetPenalty, rl::LBFGS> hinge_with_lbfgs;

// error: no matching function for call to [^ ]*minimize
auto gradient_by_value() {
  return rl::minimize([](const Eigen::VectorXd& x, Eigen::VectorXd gradient) { return (gradient = x).sum(); },
                      Eigen::VectorXd(2));
}

// error: prox must change W
struct CopyingPenalty {
  double value(const Eigen::MatrixXd& W) const { return W.norm(); }
  void prox(Eigen::MatrixXd W, double /*step*/) const { W.setZero(); }
};
auto penalty_by_value() {
  return rl::LinearEstimator{.penalty = CopyingPenalty{}}.fit(Eigen::MatrixXd(3, 2), Eigen::VectorXd(3));
}

// error: must be const or static
struct ForgetfulLoss : rl::HingeLoss {
  void check(const Eigen::VectorXd& /*targets*/) {}
};
auto member_not_const() {
  return rl::LinearEstimator{.loss = ForgetfulLoss{}}.fit(Eigen::MatrixXd(3, 2), Eigen::VectorXd(3));
}

// error: must name them in list_settings
struct UnlistedLoss : rl::SquaredLoss {
  double setting = 1;
};
auto save_unlisted() { return rl::to_json(rl::OnlineLearner(rl::LinearEstimator{.loss = UnlistedLoss{}})); }

// error: has no online form
rl::OnlineLearner online_kernel_ridge(rl::KernelRidge{});

// error: a path needs a linear estimator with a penalty
auto path_of_kernel_ridge() { return rl::fit_path(rl::KernelRidge{}, Eigen::MatrixXd(3, 2), Eigen::VectorXd(3)); }

// error: GLMInference needs a regression loss
rl::GLMInference<rl::HingeLoss> inference_on_the_hinge;
