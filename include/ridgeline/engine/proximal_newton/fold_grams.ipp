#pragma once

#include <ridgeline/engine/fold_grams.hpp>
#include <ridgeline/engine/proximal_newton/gram_descent.hpp>

namespace ridgeline::detail {

/// The weighted sums of z z', z y and y^2 over some rows of a standardized design.
struct RowSums {
  Matrix gram;
  Vector right;
  double square = 0;

  void add(double factor, const RowSums& other) {
    gram += factor * other.gram;
    right += factor * other.right;
    square += factor * other.square;
  }

  /// The weighted sum of squared residuals for each column of parameters in `U`.
  [[nodiscard]] Vector squared_errors(const Matrix& U) const {
    const Matrix images = products(rows_in(gram), columns_in(U));
    return square + U.cwiseProduct(images.colwise() - 2 * right).colwise().sum().array();
  }

  /// Whether these sums, about the centre of `all`, keep 10 digits of the target's variation and of each column's. A
  /// column with less is cleared if its gradient must stay under its penalty `l1`, as when no row here has its
  /// category.
  [[nodiscard]] bool resolve(const RowSums& all, const Vector& l1) {
    constexpr double least = 1e-6;
    const Index p = right.size() - 1;
    const auto variation = [&](double squares, double sum) {
      return squares - (gram(p, p) > 0 ? sum * sum / gram(p, p) : 0.0);
    };
    for (Index j = 0; j < p; ++j) {
      const double own = variation(gram(j, j), gram(p, j));
      if (own >= least * all.gram(j, j)) continue;
      if (!(std::sqrt((std::abs(own) + gram_error * all.gram(j, j)) * square) < l1[j])) return false;
      gram.row(j).setZero();
      gram.col(j).setZero();
      right[j] = 0;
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
inline std::optional<Matrix> follow_gram_path(const RowSums& sums, double weight, const PenaltyWeights& unit,
                                              const std::vector<double>& lambdas) {
  const Index size = sums.right.size();
  Matrix H = sums.gram;
  Matrix path = large_matrix(size, std::ssize(lambdas));
  QuadraticModel model{Vector::Zero(size), {}, {}, Vector::Zero(size), unit.box};
  SubsetCholesky factor;
  for (Index l = 0; l < path.cols(); ++l) {
    if (!Heartbeat::pulse()) return std::nullopt;
    model.l1 = weight * lambdas[l] * unit.l1;
    if (unit.l2.lpNorm<Eigen::Infinity>() > 0) {
      model.l2 = weight * lambdas[l] * unit.l2;
      for (Index j = 0; j < size; ++j) H(j, j) = sums.gram(j, j) + model.l2[j];
      factor.order.clear();
    }
    model.gradient = H * model.x - sums.right;
    ModelSolution solution = GramDescent(H, {}, model, factor).solve(0);
    if (!solution.reached || solution.ill_conditioned || !keeps_digits(factor, H)) return std::nullopt;
    model.x = std::move(solution.x);
    path.col(l) = model.x;
  }
  return path;
}

/// Whether `fold_errors_by_gram` is the cheap way: the data is tall, and a few folds test each row once. On a table
/// of some hundred thousand rows it is over ten times as fast as a path for each fold.
inline bool fold_grams_suit(const Design& design, const Splits& splits) {
  constexpr Index most_folds = 20;  // each keeps a Gram matrix
  if (!is_tall(size_of(design)) || splits.size() > most_folds) return false;
  Index tested = 0;
  for (Index k = 0; k < splits.size(); ++k) {
    const Split split = splits[k];
    tested += std::ssize(split.train) + std::ssize(split.test) == splits.rows() ? std::ssize(split.test) : 0;
  }
  return tested == splits.rows();
}

RIDGELINE_INLINE std::optional<FoldErrors> fold_errors_by_gram(const Problem& problem, const Splits& splits,
                                                               const std::vector<double>& lambdas) {
  constexpr double least_error = 1e-8;  // of the target's variance; a smaller one is a difference of nearly equal sums
  Design& design = problem.design();
  if (!fold_grams_suit(design, splits)) return std::nullopt;
  design.standardize(Vector::Zero(design.features()));
  const RowLoss loss = problem.standardized_loss();
  const double unit = loss.coding().unit;
  const PenaltyWeights penalty = in_design_units(problem.penalty, design, unit);
  const double mean = design.has_intercept() ? loss.targets().dot(design.weights()) : 0.0;
  const Vector y = loss.targets().array() - mean;

  const Index folds = splits.size();
  FoldErrors result{Matrix::Zero(folds, std::ssize(lambdas)), Vector(folds), {}};
  std::vector<RowSums> tests;
  Matrix weighted = large_matrix(design.rows(), folds);

  for (Index k = 0; k < folds; ++k) {
    const Indices test = splits[k].test;
    Vector is_tested = Vector::Zero(splits.rows());
    for (const Index i : test) is_tested[i] = 1;
    const Vector h = gather(is_tested, design.kept_rows()).cwiseProduct(design.weights());
    result.weights[k] = h.sum();
    weighted.col(k) = h.cwiseProduct(y);
    tests.push_back({design.gram(h, design.all_features()), {}, weighted.col(k).dot(y)});
  }
  const Matrix rights = design.transposed_times(weighted);
  RowSums all{Matrix::Zero(design.cols(), design.cols()), Vector::Zero(design.cols())};
  for (Index k = 0; k < folds; ++k) {
    tests[k].right = rights.col(k);
    all.add(1, tests[k]);
  }

  parallel_tasks(folds + 1, all.gram.size(), [&](Index k) {
    if (k == folds) {
      result.path = follow_gram_path(all, 1, penalty, lambdas).value_or(Matrix());
      return;
    }
    RowSums train = all;
    train.add(-1, tests[k]);
    if (result.weights[k] == 0 || !train.resolve(all, (1 - result.weights[k]) * lambdas.back() * penalty.l1)) return;
    if (const auto path = follow_gram_path(train, 1 - result.weights[k], penalty, lambdas)) {
      result.errors.row(k) = tests[k].squared_errors(*path).transpose() / result.weights[k];
    }
  });
  if (!(result.errors.array() > least_error * all.square).all()) return std::nullopt;
  result.errors = result.errors / unit / unit;
  if (result.path.size() == 0) return result;
  result.path.row(design.features()).array() += mean;
  result.path = design.to_user(result.path);
  for (Index l = 0; l < result.path.cols(); ++l) loss.coding().to_user(result.path, l);
  return result;
}

}  // namespace ridgeline::detail
