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

/// A problem of the squared loss whose rows are cut into parts, each known by its sums alone. On a table of some
/// hundred thousand rows, paths on those are over ten times as fast as paths on the rows.
class SummedParts {
 public:
  /// `parts` have each row of the problem once, by its number among the `rows` of X. `problem` must outlive this
  /// object.
  SummedParts(const Problem& problem, const std::vector<Indices>& parts, Index rows)
      : design_(standardized(problem.design())),
        loss_(problem.standardized_loss()),
        penalty_(in_design_units(problem.penalty, design_, loss_.coding().unit)),
        mean_(design_.has_intercept() ? loss_.targets().dot(design_.weights()) : 0.0),
        weights_(parts.size()),
        all_{Matrix::Zero(design_.cols(), design_.cols()), Vector::Zero(design_.cols())} {
    const Vector y = loss_.targets().array() - mean_;
    Matrix weighted = large_matrix(design_.rows(), weights_.size());
    for (Index k = 0; k < weights_.size(); ++k) {
      Vector is_in = Vector::Zero(rows);
      for (const Index i : parts[k]) is_in[i] = 1;
      const Vector h = gather(is_in, design_.kept_rows()).cwiseProduct(design_.weights());
      weights_[k] = h.sum();
      weighted.col(k) = h.cwiseProduct(y);
      sums_.push_back({design_.gram(h, design_.all_features()), {}, weighted.col(k).dot(y)});
    }
    const Matrix rights = design_.transposed_times(weighted);
    for (Index k = 0; k < weights_.size(); ++k) {
      sums_[k].right = rights.col(k);
      all_.add(1, sums_[k]);
    }
  }

  /// Each part's share of the weight.
  [[nodiscard]] const Vector& weights() const { return weights_; }

  /// The mean squared errors on part `k` of the path on all others. Nothing if rounding would spoil them.
  [[nodiscard]] std::optional<Vector> errors_on(Index k, const std::vector<double>& lambdas) const {
    constexpr double least = 1e-8;  // of the target's variance; a smaller error is a difference of nearly equal sums
    RowSums train = all_;
    train.add(-1, sums_[k]);
    if (weights_[k] == 0 || !train.resolve(all_, (1 - weights_[k]) * lambdas.back() * penalty_.l1)) return std::nullopt;
    const auto path = follow_gram_path(train, 1 - weights_[k], penalty_, lambdas);
    if (!path) return std::nullopt;
    const Vector errors = sums_[k].squared_errors(*path) / weights_[k];
    if (!(errors.array() > least * all_.square).all()) return std::nullopt;
    return errors / loss_.coding().unit / loss_.coding().unit;
  }

  /// The path on all rows, as `FoldErrors` has it.
  [[nodiscard]] Matrix whole_path(const std::vector<double>& lambdas) const {
    Matrix path = follow_gram_path(all_, 1, penalty_, lambdas).value_or(Matrix());
    if (path.size() == 0) return path;
    path.row(design_.features()).array() += mean_;
    path = design_.to_user(path);
    for (Index l = 0; l < path.cols(); ++l) loss_.coding().to_user(path, l);
    return path;
  }

 private:
  static const Design& standardized(Design& design) {
    design.standardize(Vector::Zero(design.features()));
    return design;
  }

  const Design& design_;
  RowLoss loss_;
  PenaltyWeights penalty_;
  double mean_;  // of the coded target
  Vector weights_;
  RowSums all_;
  std::vector<RowSums> sums_;
};

RIDGELINE_INLINE std::optional<FoldErrors> fold_errors_by_gram(const Problem& problem, const Splits& splits,
                                                               const std::vector<double>& lambdas) {
  constexpr Index most_folds = 20;  // each keeps a Gram matrix
  const Index folds = splits.size();
  if (!is_tall(size_of(problem.design())) || folds > most_folds) return std::nullopt;
  std::vector<Indices> tests;
  Index tested = 0;
  for (Index k = 0; k < folds; ++k) {
    Split split = splits[k];
    if (std::ssize(split.train) + std::ssize(split.test) != splits.rows()) return std::nullopt;
    tested += std::ssize(tests.emplace_back(std::move(split.test)));
  }
  if (tested != splits.rows()) return std::nullopt;

  const SummedParts parts(problem, tests, splits.rows());
  FoldErrors result{Matrix::Zero(folds, std::ssize(lambdas)), parts.weights(), {}};
  parallel_tasks(folds + 1, problem.design().cols() * problem.design().cols(), [&](Index k) {
    if (k == folds) {
      result.path = parts.whole_path(lambdas);
    } else if (const auto errors = parts.errors_on(k, lambdas)) {
      result.errors.row(k) = *errors;
    }
  });
  if (!(result.errors.array() > 0).all()) return std::nullopt;
  return result;
}

RIDGELINE_INLINE std::optional<Vector> split_errors_by_gram(const Problem& problem, const Split& split, Index rows,
                                                            const std::vector<double>& lambdas) {
  if (!is_tall(size_of(problem.design()))) return std::nullopt;
  return SummedParts(problem, {split.test, split.train}, rows).errors_on(0, lambdas);
}

}  // namespace ridgeline::detail
