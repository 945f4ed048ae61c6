#pragma once

// The elastic net's path from sums over rows alone, which lets the folds of tall data share one reading of X.

#include <optional>
#include <ridgeline/solvers/gram_descent.hpp>

namespace ridgeline::detail {

/// The weighted sums of z z', z y and y^2 over some rows of a standardized design.
struct RowSums {
  Matrix gram;
  Vector right;
  double square = 0;

  void add(double factor, const RowSums& other) {
    add_scaled(gram, factor, other.gram);
    add_scaled(right, factor, other.right);
    square += factor * other.square;
  }

  /// The weighted sum of squared residuals for each column of parameters in `U`.
  template <OnDemand = {}>
  [[nodiscard]] Vector squared_errors(const Matrix& U) const {
    const Matrix images = products(rows_in(gram), columns_in(U));
    Vector errors(U.cols());
    for (Index l = 0; l < U.cols(); ++l) errors[l] = square + dot(column(U, l), plus(column(images, l), -2, right));
    return errors;
  }

  /// Whether these sums, about the centre of `all`, keep 10 digits of each column's variation and of the target's.
  [[nodiscard]] bool resolves(const RowSums& all) const {
    constexpr double least = 1e-6;
    const Index p = right.size() - 1;
    const auto variation = [&](double squares, double sum) {
      return squares - (gram(p, p) > 0 ? sum * sum / gram(p, p) : 0.0);
    };
    for (Index j = 0; j < p; ++j) {
      if (variation(gram(j, j), gram(p, j)) < least * all.gram(j, j)) return false;
    }
    return variation(square, right[p]) > least * all.square;
  }
};

/// Whether the support's factor leaves about 8 digits, since no pass over X will refine the result.
inline bool keeps_digits(const SubsetCholesky& factor, const Matrix& H) {
  constexpr double least_pivot = 1e-7;
  for (Index at = 0; at < std::ssize(factor.order); ++at) {
    const Index j = factor.order[at];
    if (factor.lower(at, at) * factor.lower(at, at) < least_pivot * H(j, j)) return false;
  }
  return true;
}

/// The parameters that minimize  (squared error) / (2 `weight`) + lambda * `unit`'s penalty, in a column for each of
/// the falling `lambdas`. `unit` is in the design's coordinates, with an entry for the intercept. Nothing if the Gram
/// matrix is not enough.
template <OnDemand = {}>
std::optional<Matrix> follow_gram_path(const RowSums& sums, double weight, const PenaltyWeights& unit,
                                       const std::vector<double>& lambdas) {
  const Index size = sums.right.size();
  Matrix H = sums.gram;
  Matrix path = allocate(size, std::ssize(lambdas));
  QuadraticModel model{zeros(size), {}, {}, zeros(size)};
  SubsetCholesky factor;
  for (Index l = 0; l < path.cols(); ++l) {
    model.l1 = product(weight * lambdas[l], unit.l1);
    if (max_abs(unit.l2) > 0) {
      model.l2 = product(weight * lambdas[l], unit.l2);
      for (Index j = 0; j < size; ++j) H(j, j) = sums.gram(j, j) + model.l2[j];
      factor.order.clear();
    }
    model.gradient = plus(times(H, model.x), -1, sums.right);
    ModelSolution solution = GramDescent(H, {}, model, factor).solve(0);
    if (!solution.reached || solution.ill_conditioned || !keeps_digits(factor, H)) return std::nullopt;
    model.x = std::move(solution.x);
    assign(column(path, l), model.x);
  }
  return path;
}

}  // namespace ridgeline::detail
