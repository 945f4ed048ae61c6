#pragma once

#include <ridgeline/engine/classifiers/generative.hpp>
#include <ridgeline/engine/discriminant.hpp>
#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/general/statement.hpp>

namespace ridgeline::detail {

/// The Gaussian scores from the ridge regression B of the class indicators on X. That solver copes with any
/// units, rank and shape; and with E the residuals' covariance plus the penalty's share plus the outer product
/// of the class frequencies, Woodbury's identity makes the discriminants B E^-1.
inline Solution discriminant_scores(const std::shared_ptr<Design>& shared, const Vector& codes, const Vector& shares,
                                    double lambda, const IterationCallback& on_iteration) {
  const Design& design = *shared;
  const Index classes = shares.size();
  const Index p = design.features();
  Matrix indicators = Matrix::Zero(design.rows(), classes);
  for (Index i = 0; i < design.rows(); ++i) indicators(i, static_cast<Index>(codes[i])) = 1;
  using Ridge = L2Statement<SquaredLoss, Auto>;
  const Problem problem =
      Ridge{.penalty = {.lambda = lambda}, .sum_factor = 2}.erased().problem(shared, std::move(indicators), 0);
  const Auto tight{.tolerance = 1e-12};  // only conjugate gradients stop at it
  Solution solution = solve(problem, tight, {}, on_iteration);
  Matrix& W = solution.parameters;

  Matrix fitted = design.times(design.from_user(W)).transpose();
  Matrix terms = Matrix::Zero(classes, design.rows() + p + 1);
  Matrix class_means = Matrix::Zero(classes, classes);  // of the centred fitted values
  for (Index i = 0; i < design.rows(); ++i) {
    const auto k = static_cast<Index>(codes[i]);
    class_means.col(k) += design.weights()[i] / shares[k] * (fitted.col(i) - shares);
    fitted(k, i) -= 1;
    terms.col(i) += std::sqrt(design.weights()[i]) * fitted.col(i);
  }
  Matrix rows = W.transpose();
  terms.middleCols(design.rows(), p) = std::sqrt(lambda / design.total_weight()) * rows.leftCols(p);
  terms.col(design.rows() + p) = shares;
  Matrix E = Matrix::Zero(classes, classes);
  rank_update(E.data(), classes, 1, rows_in(terms));

  constexpr double no_spread = 1e-14;      // of the indicators' variance: the rounding of a perfect fit
  constexpr double little_spread = 1e-11;  // below it, dividing by E leaves under 6 digits
  const auto factor = [&](Matrix& L, double jitter) {
    L = E;
    for (Index k = 0; k < classes; ++k) L(k, k) += jitter * shares[k];
    return factor_cholesky(L);
  };
  Matrix L;
  if (!factor(L, -little_spread)) solution.report.status = Status::stalled;
  if (!factor(L, -no_spread)) {
    if (lambda == 0) solution.report.status = Status::separable;
    solution.report.jitter = 100 * no_spread;
  }
  if (!factor(L, solution.report.jitter)) reject("the within-class covariance is not finite");
  rows.col(p) -= shares;
  for (Index j = 0; j <= p; ++j) solve_cholesky(L, rows.col(j));
  for (Index k = 0; k < classes; ++k) {
    solve_cholesky(L, class_means.col(k));
    rows(k, p) -= class_means(k, k) / 2;
  }
  W = rows.transpose();
  return solution;
}

RIDGELINE_INLINE Solution solve_discriminant(const std::shared_ptr<Design>& design, const Vector& codes, Index classes,
                                             double lambda, const Vector& class_priors, const FitOptions& options) {
  checked_start(options.start, design->features(), classes);
  check_class_memory(classes, design->rows() + classes, 4, design->features(), 8);
  const Vector shares = class_totals(codes, design->weights(), classes);
  Solution solution = discriminant_scores(design, codes, shares, lambda, options.on_iteration);
  add_log_priors(solution.parameters, class_priors, shares);
  solution.report.objective = mean_log_loss(*design, codes, solution.parameters);
  return solution;
}

}  // namespace ridgeline::detail
