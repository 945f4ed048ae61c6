#pragma once

#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/general/solvers.hpp>
#include <ridgeline/linalg/cholesky.hpp>
#include <ridgeline/linalg/qr.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {

/// `classical` takes all rows to have one noise. The others are White's sandwich: as it is, times n / (n - k), and with
/// each squared residual divided by 1 - its leverage, or by the square of that.
enum class StandardErrors { classical, hc0, hc1, hc2, hc3 };

/// What a weight s says of a row: that it was seen s times, or that its noise has variance sigma^2 / s.
enum class Weighting { frequency, precision };

namespace detail {

/// Wald's F for the hypothesis that all p slopes are zero: w' V^-1 w / p, with V their covariance. NaN if V is
/// singular.
inline double wald_statistic(const LinearPosterior& estimates) {
  constexpr double least_pivot = 1e-10;  // relative; a row that the model fits exactly leaves only its rounding
  const Index p = estimates.mean().size() - 1;
  Matrix root = gather_rows(estimates.root(), Range{0, p});
  Vector z = estimates.mean().head(p);
  for (Index j = 0; j < p; ++j) {
    const double error = root.row(j).stableNorm();
    root.row(j) /= error;
    z[j] /= error;
  }
  Matrix L = Matrix::Zero(p, p);
  absorb_vectors(L, root);
  if (!(L.diagonal().array().abs() > least_pivot).all()) return std::nan("");
  solve_lower(L, z);
  return z.squaredNorm() / static_cast<double>(p);
}

/// The sampling covariance of an unpenalized fit with one score a row, for any smooth loss. With H the Hessian of the
/// summed loss and g_i the gradient of row i, it is a multiple of H^-1, or the sandwich H^-1 (sum_i g_i g_i') H^-1.
template <class Solvers>
class Wald {
 public:
  /// Rejects by name a feature whose coefficient the data leaves open. The arguments must outlive this object.
  Wald(const Problem& problem, const Solution& solution, const Names& names)
      : design_(problem.design()), parameters_(solution.parameters) {
    constexpr double cholesky_error = 1e-4;  // leaves it the problems where it keeps 12 digits
    const RowLoss loss = problem.row_loss();
    const Matrix scores = problem.scores_at(parameters_);
    h_ = design_.total_weight() * loss.curvatures(scores);
    slopes_ = loss.derivatives(scores).col(0).cwiseQuotient(design_.weights());
    T_ = Solvers::inverse_hessian_root(design_, h_, 0, cholesky_error);
    const auto& rank = solution.report.rank;
    check_identified(names, rank ? *rank == design_.features() : Solvers::hessian_has_full_rank(design_, h_));
  }

  /// Of each row that has weight.
  [[nodiscard]] Vector leverages() const { return Solvers::leverages(design_, h_, T_); }

  /// The estimates, with the covariance `dispersion` times H^-1.
  [[nodiscard]] LinearPosterior classical(double dispersion) const { return estimates(std::sqrt(dispersion) * T_); }

  /// The estimates, with a sandwich. `small_sample` is n / (n - k).
  [[nodiscard]] LinearPosterior sandwich(StandardErrors errors, Weighting weighting, const Vector& leverage,
                                         double small_sample) const {
    const bool repeats = weighting == Weighting::frequency;
    Vector spreads = slopes_;
    for (Index i = 0; i < spreads.size(); ++i) {
      const double weight = design_.total_weight() * design_.weights()[i];
      double factor = repeats ? weight : weight * weight;
      if (errors == StandardErrors::hc1) factor *= small_sample;
      if (errors == StandardErrors::hc2 || errors == StandardErrors::hc3) {
        const double rest = 1 - (repeats ? leverage[i] / weight : leverage[i]);  // each copy of a row has its share
        if (!(rest > 1e-10))
          reject("row ", design_.kept_rows()[i], " has a leverage of 1, which leaves hc2 and hc3 undefined: use hc1");
        factor /= errors == StandardErrors::hc2 ? rest : rest * rest;
      }
      spreads[i] *= std::sqrt(factor);
    }
    return estimates(Solvers::sandwich_root(design_, T_, spreads));
  }

 private:
  [[nodiscard]] LinearPosterior estimates(const Matrix& root) const {
    return {flat(parameters_), design_.to_user(root)};
  }

  /// The feature with the largest variance given the earlier ones is the one that they explain.
  void check_identified(const Names& names, bool is_full_rank) const {
    Index worst = 0;
    for (Index j = 0; j < design_.features(); ++j) {
      if (design_.spread()[j] == 0) reject("\"", names[j], "\" is constant, so it has no standard error: drop it");
      if (std::isfinite(T_(worst, worst)) && !(std::abs(T_(j, j)) <= std::abs(T_(worst, worst)))) worst = j;
    }
    if (!is_full_rank)
      reject("\"", names[worst], "\" is a combination of other columns, so it has no standard error: drop it");
  }

  const Design& design_;
  const Matrix& parameters_;
  Vector h_;       // each row's weight times its curvature
  Vector slopes_;  // each row's derivative by its score
  Matrix T_;       // T T' is H^-1, in the design's coordinates
};

}  // namespace detail
}  // namespace ridgeline
