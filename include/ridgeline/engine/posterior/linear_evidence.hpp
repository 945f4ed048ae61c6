#pragma once

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/core/progress.hpp>
#include <ridgeline/engine/processes/centred_gram.hpp>

namespace ridgeline::detail {

/// Finds the prior precision and the noise of greatest evidence for a linear model. Given their product rho, which is
/// ridge's penalty, the best noise has a closed form, so the search is over one number. With Q the least value of
/// ridge's objective, minus twice the log evidence is  m log(noise) + Q / noise + log det(I + X' S X / rho)  plus a
/// constant, where m is the number of rows, less one for an intercept.
class LinearEvidence {
 public:
  LinearEvidence(CentredGram problem, Bounds lambda, Bounds noise)
      : problem_(std::move(problem)),
        lambda_(lambda),
        noise_(noise),
        freedom_(static_cast<double>(problem_.design.rows() - (problem_.design.has_intercept() ? 1 : 0))),
        total_(problem_.s.cwiseProduct(problem_.y).dot(problem_.y)) {}

  struct Tuned {
    double lambda;
    double noise;
    Status status = Status::converged;
    double cost = infinity;  ///< minus twice the log evidence, but for a constant
  };

  /// What the data says nothing about stays as it is given.
  [[nodiscard]] Tuned tune(double lambda, double noise, const IterationCallback& on_iteration) const {
    constexpr double below = 1e-14;  // where the Gram matrix has no digits left
    constexpr double above = 1e8;    // where every coefficient is as good as zero
    constexpr double spacing = 1.5;  // of log rho; a peak of the evidence is wider
    lambda = std::clamp(lambda, lambda_.lower(), lambda_.upper());
    noise = std::clamp(noise, noise_.lower(), noise_.upper());
    if (freedom_ == 0 || total_ == 0) return {lambda, noise};
    const double least = problem_.least_squares;
    const double most = problem_.most_squares;
    if (most == 0) return {lambda, std::clamp(total_ / freedom_, noise_.lower(), noise_.upper())};
    const auto allowed = [&](double rho) {
      constexpr double widest = 700;  // keeps the search within the range of a double
      return std::clamp(std::log(std::clamp(rho, lambda_.lower() * noise_.lower(), lambda_.upper() * noise_.upper())),
                        -widest, widest);
    };
    const double low = allowed(below * least);
    const double high = allowed(above * most);
    Trial best{high, infinity, noise};
    bool wanted = true;
    int count = 0;
    const auto consider = [&](double log_rho) {
      if (!wanted) return;
      const Trial trial = evaluate(std::clamp(log_rho, low, high));
      if (trial.cost < best.cost) best = trial;
      wanted =
          show_iteration(on_iteration, {.iteration = ++count, .objective = best.cost / 2, .optimality = std::nan("")});
    };
    for (int i = 0; high - i * spacing > low - spacing; ++i) consider(high - i * spacing);
    for (int halvings = 1; halvings <= 22; ++halvings) {
      const double centre = best.log_rho;
      consider(centre - std::ldexp(spacing, -halvings));
      if (best.log_rho == centre) consider(centre + std::ldexp(spacing, -halvings));
    }
    if (best.cost == infinity) return {lambda, noise, wanted ? Status::stalled : Status::cancelled};
    noise = best.noise;
    lambda = std::clamp(std::exp(best.log_rho) / noise, lambda_.lower(), lambda_.upper());
    // Q is a difference, and a noise this small is its rounding.
    const bool is_rounding = !problem_.is_dual() && noise > noise_.lower() && freedom_ * noise < 1e3 * epsilon * total_;
    return {lambda, noise, !wanted ? Status::cancelled : is_rounding ? Status::stalled : Status::converged, best.cost};
  }

 private:
  struct Trial {
    double log_rho;
    double cost;
    double noise;
  };

  [[nodiscard]] Trial evaluate(double log_rho) const {
    const double rho = std::exp(log_rho);
    Matrix L = 1 / rho * problem_.gram;
    L.diagonal().array() += 1;
    if (!factor_large_cholesky(L)) return {log_rho, infinity, 0};
    Vector z = problem_.right;
    solve_lower(L, z);
    const double Q =
        problem_.is_dual() ? z.squaredNorm() : std::max(total_ - z.squaredNorm() / rho, 64 * epsilon * total_);
    double noise = std::clamp(Q / freedom_, rho / lambda_.upper(), rho / lambda_.lower());
    noise = std::clamp(noise, noise_.lower(), noise_.upper());
    double cost = freedom_ * std::log(noise) + Q / noise - std::log1p(problem_.pinned / rho);
    for (Index j = 0; j < L.rows(); ++j) cost += 2 * std::log(L(j, j));
    return {log_rho, cost, noise};
  }

  CentredGram problem_;
  Bounds lambda_;
  Bounds noise_;
  double freedom_;
  double total_;
};

}  // namespace ridgeline::detail
