// The workloads of kernel methods; see workloads.cpp.

#include <ridgeline/classification/gaussian_process_classification.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/regression/gaussian_process.hpp>
#include <ridgeline/regression/kernel_ridge.hpp>
#include <ridgeline/regression/sparse_gaussian_process.hpp>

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

/// One output for each class. The objective is the share of the test images that it gets wrong.
void kernel_ridge_centers(State& state) {
  const auto& X = data::images();
  Eigen::MatrixXd Y(X.rows(), 10);
  for (int k = 0; k < 10; ++k) Y.col(k) = (data::image_labels().array() == k).cast<double>();
  const rl::KernelRidge estimator{.kernel = {.length_scale = 8}, .lambda = 0.1, .centers = 5000};
  measure(
      state, [&] { return estimator.fit(X, Y); },
      [&](const auto& model) {
        const Eigen::MatrixXd scores = model.predict(data::test_images());
        Eigen::ArrayXi best(scores.rows());
        for (Eigen::Index i = 0; i < best.size(); ++i) scores.row(i).maxCoeff(&best[i]);
        return (best.cast<double>() != data::test_labels().array()).cast<double>().mean();
      });
}

/// Tuned exactly on a sample. The objective is the test rows' root mean squared error.
void sparse_gp_tuned(State& state) {
  const data::RowMatrix table = data::kin40k();
  const Eigen::MatrixXd X = table.topLeftCorner(36'000, 8);
  const Eigen::VectorXd y = table.col(8).head(36'000);
  const auto fit = [&] {
    const rl::GaussianProcess exact{.kernel = {.length_scale = Eigen::VectorXd::Ones(8)}, .mean = 0.0, .tune = true};
    const auto tuned = exact.fit(X.topRows(1500), y.head(1500));
    return rl::SparseGaussianProcess{.kernel = tuned.kernel(), .noise = tuned.noise(), .inducing = 2500}.fit(X, y);
  };
  measure(state, fit, [&](const auto& model) {
    const auto [mean, variance] = model.predict_marginal(table.bottomLeftCorner(4000, 8), rl::Noise::included);
    const Eigen::ArrayXd squares = (mean - table.col(8).tail(4000)).cwiseAbs2();
    const Eigen::ArrayXd standard = squares / variance.array();
    state.counters["log_density"] = -(standard + (2 * std::numbers::pi * variance.array()).log()).mean() / 2;
    state.counters["coverage"] = (standard < 1.96 * 1.96).template cast<double>().mean();
    return std::sqrt(squares.mean());
  });
}

/// Untuned, on the sum of the sines of 8 normal features. The objective is minus the bound, for each row.
template <int rows>
void sparse_gp(State& state) {
  const Eigen::MatrixXd X = rl::detail::Random(1).normal(rows, 8);
  const Eigen::VectorXd y = X.array().sin().rowwise().sum();
  const rl::SparseGaussianProcess process{.kernel = {.length_scale = 3}, .noise = 1e-2, .inducing = 1000};
  measure(state, [&] { return process.fit(X, y); }, [](const auto& model) { return -model.log_evidence() / rows; });
}
void sparse_gp_250k(State& state) { sparse_gp<250'000>(state); }
void sparse_gp_million(State& state) { sparse_gp<1'000'000>(state); }

/// Shirts against the rest, on the pixels of `gp_gradient`. The objective is minus the log evidence.
void gp_classifier(State& state) {
  const Eigen::MatrixXd X = data::images()(Eigen::seqN(0, 3000), Eigen::seqN(174, 8, 58));
  const Eigen::VectorXd y = (data::image_labels().head(3000).array() == 6).cast<double>();
  measure(
      state, [&] { return rl::GaussianProcessClassification{.kernel = {.length_scale = 1}, .tune = true}.fit(X, y); },
      [](const auto& model) { return -model.log_evidence(); });
}

}  // namespace

WORKLOAD(kernel_ridge);
WORKLOAD(gp_gradient);
WORKLOAD(kernel_ridge_centers)->Repetitions(1);
WORKLOAD(sparse_gp_tuned)->Repetitions(1);
WORKLOAD(sparse_gp_250k)->Repetitions(1);
WORKLOAD(sparse_gp_million)->Repetitions(1);
WORKLOAD(gp_classifier)->Repetitions(1);
