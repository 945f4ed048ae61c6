#pragma once

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/linalg/design.hpp>
#include <ridgeline/linalg/large_cholesky.hpp>

namespace ridgeline::detail {

/// Finds the prior precision and the noise of greatest evidence for a linear model. Given their product rho, which is
/// ridge's penalty, the best noise has a closed form, so the search is over one number. With Q the least value of
/// ridge's objective, minus twice the log evidence is  m log(noise) + Q / noise + log det(I + X' S X / rho)  plus a
/// constant, where m is the number of rows, less one for an intercept.
template <OnDemand = {}>
class LinearEvidence {
 public:
  /// `design` must be standardized without a penalty. `y` has an entry for each of its rows.
  LinearEvidence(const Design& design, Vector y, Bounds lambda, Bounds noise)
      : lambda_(lambda),
        noise_(noise),
        freedom_(static_cast<double>(design.rows() - (design.has_intercept() ? 1 : 0))) {
    const Index p = design.features();
    const Vector s = product(design.total_weight(), design.weights());
    if (design.has_intercept()) add_constant(y, -dot(y, design.weights()));
    total_ = dot(product(s, y), y);
    Vector units = zeros(p);
    for (Index j = 0; j < p; ++j) {
      if (design.scale()[j] == 0) continue;
      units[j] = 1 / design.scale()[j];
      least_ = std::min(least_, design.total_weight() * units[j] * units[j]);
      most_ += design.total_weight() * units[j] * units[j];
    }
    is_dual_ = design.rows() < p;
    if (is_dual_) {
      const Vector roots = s.cwiseSqrt();
      gram_ = design.outer_gram(units);
      for (Index i = 0; i < s.size(); ++i) multiply(column(gram_, i), product(roots[i], roots));
      right_ = product(roots, y);
      // Centring leaves a direction with nothing in it but rounding. It gets a known eigenvalue instead.
      if (design.has_intercept()) pinned_ = most_;
      for (Index i = 0; i < s.size(); ++i) add_scaled(column(gram_, i), pinned_ * roots[i] / sum_of(s), roots);
    } else {
      gram_ = copy_of(const_panel(design.gram(s, design.all_features()), {0, p}, {0, p}));
      for (Index j = 0; j < p; ++j) multiply(column(gram_, j), product(units[j], units));
      right_ = product(units, gather(design.transposed_times(to_matrix(product(s, y), s.size())), Range{0, p}));
    }
  }

  /// Sets both, unless the data says nothing about them.
  void tune(double& lambda, double& noise) const {
    constexpr double below = 1e-14;  // where the Gram matrix has no digits left
    constexpr double above = 1e8;    // where every coefficient is as good as zero
    constexpr double spacing = 1.5;  // of log rho; a peak of the evidence is wider
    if (freedom_ == 0 || total_ == 0) return;
    if (most_ == 0) {
      noise = std::clamp(total_ / freedom_, noise_.lower(), noise_.upper());
      return;
    }
    const auto allowed = [&](double rho) {
      return std::log(std::clamp(rho, lambda_.lower() * noise_.lower(), lambda_.upper() * noise_.upper()));
    };
    const double low = allowed(below * least_);
    const double high = allowed(above * most_);
    Trial best{high, infinity, noise};
    const auto consider = [&](double log_rho) {
      const Trial trial = evaluate(std::clamp(log_rho, low, high));
      if (trial.cost < best.cost) best = trial;
    };
    for (int i = 0; high - i * spacing > low - spacing; ++i) consider(high - i * spacing);
    for (int halvings = 1; halvings <= 22; ++halvings) {
      const double centre = best.log_rho;
      consider(centre - std::ldexp(spacing, -halvings));
      if (best.log_rho == centre) consider(centre + std::ldexp(spacing, -halvings));
    }
    noise = best.noise;
    lambda = std::clamp(std::exp(best.log_rho) / noise, lambda_.lower(), lambda_.upper());
  }

 private:
  struct Trial {
    double log_rho;
    double cost;
    double noise;
  };

  [[nodiscard]] Trial evaluate(double log_rho) const {
    const double rho = std::exp(log_rho);
    Matrix L = product_plus_identity(1 / rho);
    if (!factor_large_cholesky(L)) return {log_rho, infinity, 0};
    Vector z = right_;
    solve_lower(L, z);
    const double Q = is_dual_ ? dot(z, z) : std::max(total_ - dot(z, z) / rho, 64 * epsilon * total_);
    double noise = std::clamp(Q / freedom_, rho / lambda_.upper(), rho / lambda_.lower());
    noise = std::clamp(noise, noise_.lower(), noise_.upper());
    double cost = freedom_ * std::log(noise) + Q / noise - std::log1p(pinned_ / rho);
    for (Index j = 0; j < L.rows(); ++j) cost += 2 * std::log(L(j, j));
    return {log_rho, cost, noise};
  }

  [[nodiscard]] Matrix product_plus_identity(double factor) const {
    Matrix A = gram_;
    multiply(A, factor);
    for (Index j = 0; j < A.rows(); ++j) A(j, j) += 1;
    return A;
  }

  Bounds lambda_;
  Bounds noise_;
  double freedom_;
  double total_ = 0;
  double least_ = infinity;  // the least diagonal entry of X' S X, and their sum, roughly
  double most_ = 0;
  double pinned_ = 0;
  bool is_dual_ = false;
  Matrix gram_;
  Vector right_;
};

}  // namespace ridgeline::detail
