#pragma once

#include <ridgeline/classification/generative.hpp>
#include <ridgeline/solvers/squares.hpp>

namespace ridgeline {
namespace detail {

/// The Gaussian scores from the ridge regression B of the class indicators on X. That solver copes with any
/// units, rank and shape; and with E the residuals' covariance plus the penalty's share plus the outer product
/// of the class frequencies, Woodbury's identity makes the discriminants B E^-1.
template <bool sparse>
Solution solve_discriminant(Design& design, const Vector& codes, const Vector& shares, double lambda, Index all_rows,
                            const FitOptions& options) {
  const Index classes = shares.size();
  const Index p = design.features();
  Matrix indicators = zeros(all_rows, classes);
  for (Index i = 0; i < design.rows(); ++i) indicators(design.kept_rows()[i], static_cast<Index>(codes[i])) = 1;
  const Auto tight{.tolerance = 1e-12};  // only conjugate gradients stop at it
  Solution solution = solve_squares<sparse>(design, indicators, lambda, tight, {.on_iteration = options.on_iteration});
  Matrix& W = solution.parameters;

  Matrix fitted = transposed(design.times(design.from_user(W)));
  Matrix terms = zeros(classes, design.rows() + p + 1);
  Matrix class_means = zeros(classes, classes);  // of the centred fitted values
  for (Index i = 0; i < design.rows(); ++i) {
    const auto k = static_cast<Index>(codes[i]);
    add_scaled(column(class_means, k), design.weights()[i] / shares[k], plus(column(fitted, i), -1, shares));
    fitted(k, i) -= 1;
    add_scaled(column(terms, i), std::sqrt(design.weights()[i]), column(fitted, i));
  }
  Matrix rows = transposed(W);
  for (Index j = 0; j < p; ++j) {
    add_scaled(column(terms, design.rows() + j), std::sqrt(lambda / design.total_weight()), column(rows, j));
  }
  assign(column(terms, design.rows() + p), shares);
  Matrix E = zeros(classes, classes);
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
  add_scaled(column(rows, p), -1, shares);
  for (Index j = 0; j <= p; ++j) solve_cholesky(L, column(rows, j));
  for (Index k = 0; k < classes; ++k) {
    solve_cholesky(L, column(class_means, k));
    rows(k, p) -= class_means(k, k) / 2;
  }
  W = transposed(rows);
  return solution;
}

}  // namespace detail

/// Linear discriminant analysis: Gaussian classes with one covariance, (within-class scatter + lambda I) / S,
/// where S is the sum of the weights.
///
///     auto model = ridgeline::LinearDiscriminant{}.fit(X, labels);
///
/// Where some direction parts the classes and has no spread within them, as with more columns than rows, the
/// likelihood is unbounded and the status is `separable`. The report's objective is the mean log loss.
struct LinearDiscriminant {
  [[no_unique_address]] detail::ByName by_name{};
  /// Zero is maximum likelihood, and more is the mode under a prior on the covariance.
  double lambda = 0;
  /// In the order of `classes()`, up to a factor; empty for the classes' frequencies.
  Eigen::VectorXd class_priors{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_nonnegative("lambda", lambda);
    return fit_classifier(
        X, y, true, {}, Link::softmax, options, [&](Design& design, const Vector& codes, Index classes) {
          checked_start(options.start, design.features(), classes);
          const Vector shares = class_totals(codes, design.weights(), classes);
          Solution solution = solve_discriminant<Sparse<Data>>(design, codes, shares, lambda, X.rows(), options);
          add_log_priors(solution.parameters, class_priors, shares);
          solution.report.objective = mean_log_loss(design, codes, solution.parameters);
          return solution;
        });
  }
};

}  // namespace ridgeline
