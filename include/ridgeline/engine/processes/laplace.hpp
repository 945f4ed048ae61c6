#pragma once

#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/processes/process_tuning.hpp>
#include <ridgeline/engine/processes/row_sample.hpp>

namespace ridgeline::detail {

/// Laplace's approximation for a Gaussian process f under the logistic likelihood (Rasmussen and Williams, 2006,
/// sections 3.4 and 5.5). At the mode f = K alpha, with W the likelihood's curvatures there, the posterior is that of a
/// regression whose rows have the noises 1 / W. It refers to the kernel and to `data`, whose targets are 1 and -1.
class LaplaceMode {
 public:
  LaplaceMode(const ErasedKernel& kernel, const Observations& data)
      : alpha(Vector::Zero(data.size())), kernel_(kernel), data_(data), signs_(data.targets) {
    check_memory("the kernel matrix", data.size(), data.size(), 2,
                 ": fit LogisticRegression on Nystrom features instead");
    K_ = large_matrix(data.size(), data.size());
  }

  /// Newton's method under the kernel as it now is, from the last mode. A factor serves for several steps, each of
  /// which costs only O(n^2), but only the first step with a fresh one can end the search. It fails if K does not
  /// factor.
  [[nodiscard]] bool find() {
    constexpr int most_factors = 100;
    constexpr int most_reuses = 30;
    fill_lower(kernel_, data_.samples, K_);
    symmetrize(K_);
    latent = times_kernel(alpha);
    const Vector zeros = Vector::Zero(alpha.size());
    if (!(log_posterior(alpha, latent) > log_posterior(zeros, zeros))) alpha = latent = zeros;
    for (report = {.status = Status::max_iterations, .solver = "Newton"};; ++report.iterations) {
      // The floor is far below any effect on the evidence.
      curvatures = data_.weights.array() * (chance(latent) * chance(-latent)).max(1e-30);
      factor.lower = K_;
      if (!factor.factor(row_noises(1, curvatures))) return false;
      if (report.iterations == most_factors) break;
      const double size = std::max(latent.lpNorm<Eigen::Infinity>(), 1.0);
      rounding_ = 4 * epsilon * factor.largest * alpha.lpNorm<1>();
      const double goal = 1e-9 * size + rounding_;
      double move = step(goal);
      report.optimality = std::max(move, rounding_) / size;
      if (move <= goal) {
        report.status = report.optimality <= 1e-5 ? Status::converged : Status::stalled;
        break;
      }
      for (int reuse = 0; reuse < most_reuses && move > goal / 10; ++reuse) {
        const double before = std::exchange(move, step(0));
        if (move > 0.7 * before) break;
      }
    }
    report.objective = (factor.log_determinant() + curvatures.array().log().sum()) / 2 - log_posterior(alpha, latent);
    return true;
  }

  /// Of the evidence, by the logarithms of the kernel's parameters. It uses up the factor. The gradient is
  /// tr((alpha alpha' - R + u alpha' + alpha u') dK) / 2, where R = (K + 1 / W)^-1, and u is for the mode's own motion.
  [[nodiscard]] EvidenceSlope slope(Index parameters) {
    invert_factor(factor.lower);
    const Eigen::ArrayXd leverages = 1 - diagonal_of_inverse(factor.lower).array() / curvatures.array();
    const Vector u = inverse_times(factor.lower, leverages * (chance(latent) - 0.5) / curvatures.array());
    const Vector both = alpha + u;
    const Vector gradient = weighted_kernel_slopes(kernel_, parameters, data_.samples, [&](Range rows, Range cols) {
      Matrix W = -tile_of_inverse(factor.lower, rows, cols);
      for (Index k = 0; k < cols.size; ++k) {
        W.col(k) += alpha[cols.first + k] * both.segment(rows.first, rows.size) +
                    u[cols.first + k] * alpha.segment(rows.first, rows.size);
      }
      return W;
    });
    return {-report.objective, gradient, 1e-9 * std::abs(report.objective) + rounding_};
  }

  Vector alpha;
  Vector latent;
  Vector curvatures;
  KernelFactor factor;
  Report report;  ///< its objective is minus the log evidence

 private:
  static Eigen::ArrayXd chance(const Vector& scores) { return (1 + (-scores.array()).min(700).exp()).inverse(); }

  [[nodiscard]] Vector times_kernel(const Vector& v) const {
    Vector product(v.size());
    parallel_blocks(v.size(), 64, v.size(), [&](Range some) {
      product.segment(some.first, some.size).noalias() = K_.middleCols(some.first, some.size).transpose() * v;
    });
    return product;
  }

  [[nodiscard]] double log_posterior(const Vector& a, const Vector& f) const {
    const Eigen::ArrayXd margins = signs_.cwiseProduct(f);
    return data_.weights.dot((margins.min(0) - (-margins.abs()).exp().log1p()).matrix()) - a.dot(f) / 2;
  }

  /// Returns the most that the whole step moves a latent value, and takes it unless that is within `least`.
  double step(double least) {
    const Eigen::ArrayXd derivative = data_.weights.array() * signs_.array() * chance(-signs_.cwiseProduct(latent));
    const Vector change = factor.solve((derivative - alpha.array()) / curvatures.array());
    const Vector move = times_kernel(change);
    const double size = move.lpNorm<Eigen::Infinity>();
    if (!(size > least)) return size;
    const double before = log_posterior(alpha, latent);
    const auto search = backtracking_search(1, 40, [&](double share) {
      // So short a step cannot overshoot, and its gain may be lost in rounding.
      return !(share * size > 1e-3) || log_posterior(alpha + share * change, latent + share * move) >= before;
    });
    if (search) alpha += search.length * change;
    if (search) latent += search.length * move;
    return size;
  }

  const ErasedKernel& kernel_;
  const Observations& data_;
  Vector signs_;
  Matrix K_;
  double rounding_ = 0;  // of a latent value
};

/// Sets the kernel's `parameters` to those of greatest evidence. Many rows are first searched on samples of them, each
/// with both classes.
inline Report tune_classifier(const ErasedKernel& kernel, const Parameters& parameters, const Observations& data,
                              int restarts, std::uint64_t seed, const IterationCallback& on_iteration) {
  constexpr Index few_rows = 500;

  Indices order = random_rows(data.size(), data.size(), 0);
  const auto other = std::ranges::find_if(order, [&](Index i) { return data.targets(i) != data.targets(order[0]); });
  std::iter_swap(order.begin() + 1, other);
  Observations subset;
  std::optional<LaplaceMode> mode;
  const auto take = [&](Index rows) {
    subset = data.select({order.begin(), order.begin() + (2 * rows > data.size() ? data.size() : rows)});
    mode.emplace(kernel, subset);
    return subset.size();
  };
  take(few_rows);
  const auto prior_variance = [&] { return mean_prior_variance(kernel, subset); };
  const auto evidence = [&](bool with_gradient) -> std::optional<EvidenceSlope> {
    if (prior_variance() == infinity || !mode->find() || mode->report.status != Status::converged) return std::nullopt;
    return with_gradient ? mode->slope(std::ssize(parameters.list)) : EvidenceSlope{-mode->report.objective, {}, 0};
  };
  TuningProblem problem = tuning_problem(parameters, subset, prior_variance, evidence);
  problem.mean_square = problem.variance = 4;  // log odds of about 2 either way
  problem.share_of_chance = 1e-3;              // labels say little, so the evidence is flat
  problem.widen = [&] { return subset.size() < data.size() ? take(3 * subset.size()) : 0; };
  return Tuner(problem, on_iteration).run(restarts, seed);
}

}  // namespace ridgeline::detail
