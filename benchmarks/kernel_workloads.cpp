// The workloads of kernel methods; see workloads.cpp.

#include <ridgeline/regression/gaussian_process.hpp>
#include <ridgeline/regression/kernel_ridge.hpp>

#include "data.hpp"
#include "measure.hpp"

namespace rl = ridgeline;
using benchmark::State;

namespace {

/// The objective is the mean squared error on the next 1,000 images.
void kernel_ridge(State& state) {
  const auto& X = data::images();
  const auto& y = data::image_labels();
  const rl::KernelRidge estimator{.kernel = {.length_scale = 8}, .lambda = 0.1};
  measure(
      state, [&] { return estimator.fit(X.topRows(8000), y.head(8000)).predict(X.middleRows(8000, 1000)); },
      [&](const Eigen::VectorXd& predicted) { return (predicted - y.segment(8000, 1000)).squaredNorm() / 1000; });
}

/// On eight pixels of a diagonal. The objective is minus the log evidence, plus the norm of its gradient.
void gp_gradient(State& state) {
  const Eigen::MatrixXd X = data::images()(Eigen::seqN(0, 2000), Eigen::seqN(174, 8, 58));
  const Eigen::VectorXd y = data::image_labels().head(2000);
  const rl::GaussianProcess process{.kernel = {.length_scale = Eigen::VectorXd::LinSpaced(8, 0.5, 1.2)}, .noise = 1};
  measure(
      state, [&] { return process.evidence(X, y); },
      [](const rl::Evidence& evidence) { return evidence.gradient.norm() - evidence.value; });
}

}  // namespace

WORKLOAD(kernel_ridge);
WORKLOAD(gp_gradient);
