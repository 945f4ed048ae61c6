#pragma once

#include <ridgeline/engine/linalg/rounding.hpp>
#include <ridgeline/engine/linalg/strided.hpp>
#include <ridgeline/views/dense_view.hpp>
#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

/// A checked copy of the rows of X, in double, for work on pairs of rows. A sparse X stays sparse, unless its
/// rows are so short or so full that dense ones are faster and take little more room.
class Points {
 public:
  Points() = default;
  explicit Points(Compressed rows) : rows_(std::move(rows)) {}

  /// `input_epsilon` is the rounding of the user's numbers.
  Points(const DenseView& X, double input_epsilon)
      : rows_{.length = X.cols(), .dense = true}, input_epsilon_(input_epsilon) {
    check_memory("X", X.rows(), X.cols());
    reserve_large(rows_.value, X.rows() * X.cols());
    rows_.value.resize(X.rows() * X.cols());
    for (Index i = 1; i <= X.rows(); ++i) rows_.start.push_back(i * X.cols());
    parallel_blocks(X.rows(), block_rows, X.cols(), [&](Range some) {
      X.copy(some, Range{0, X.cols()}, &rows_.value[some.first * X.cols()], X.cols(), 1);
    });
    if (!std::isfinite(as_vector(rows_.value).sum())) X.check_finite(Range{0, X.rows()});
  }

  Points(Compressed rows, double input_epsilon) : Points(in_best_form(std::move(rows))) {
    input_epsilon_ = input_epsilon;
  }

  template <DesignMatrix Data>
  explicit Points(const Data& X) {
    if (X.cols() == 0) check_not_empty(X.rows(), 0);
    if constexpr (Dense<Data>) {
      *this = Points(DenseView(X), std::numeric_limits<ScalarOf<Data>>::epsilon());
    } else {
      *this = Points(rows_of(X), std::numeric_limits<ScalarOf<Data>>::epsilon());
    }
  }

  /// From sparse rows.
  static Points in_best_form(Compressed rows) {
    if (rows.length > 16 && 8 * rows.entries() < rows.lines() * rows.length) return Points(std::move(rows));
    Points dense = no_rows(rows.length, true);
    for (Index i = 0; i < rows.lines(); ++i) dense.push_back(rows[i]);
    return dense;
  }

  static Points no_rows(Index features, bool dense) { return Points(Compressed{.length = features, .dense = dense}); }

  [[nodiscard]] Index size() const { return rows_.lines(); }
  [[nodiscard]] Index features() const { return rows_.length; }
  [[nodiscard]] bool is_dense() const { return rows_.dense; }
  [[nodiscard]] const Compressed& lines() const { return rows_; }
  [[nodiscard]] Line operator[](Index i) const { return rows_[i]; }

  [[nodiscard]] Vector vector(Index i) const {
    Vector x = Vector::Zero(features());
    rows_[i].add_to(1, x.data());
    return x;
  }

  /// Some points, one in each column: a view of dense ones, and a copy of any.
  [[nodiscard]] Eigen::Map<const Matrix> view(Range some) const {
    return {rows_.value.data() + some.first * features(), features(), some.size};
  }
  [[nodiscard]] Strided strided(Range some) const { return {view(some).data(), some.size, features(), features(), 1}; }
  [[nodiscard]] Matrix columns(Range some) const {
    Matrix block = Matrix::Zero(features(), some.size);
    for (Index i = 0; i < some.size; ++i) rows_[some.first + i].add_to(1, &block(0, i));
    return block;
  }

  void push_back(const Line& point) {
    if (is_dense()) {
      rows_.value.resize(rows_.value.size() + features());
      point.add_to(1, rows_.value.data() + rows_.entries());
    } else {
      point.for_each([&](Index j, double x) {
        if (x != 0) rows_.push(j, x);
      });
    }
    rows_.end_line();
  }

  /// Makes each feature that is constant up to rounding on these rows exactly so, at its largest value there.
  void flatten_constants(const Indices& rows) {
    struct Span {
      Index feature;
      double least, most;
    };
    std::vector<Span> constants;
    rows_[rows[0]].for_each([&](Index j, double x) { constants.push_back({j, x, x}); });
    for (std::size_t at = 1; at < rows.size() && !constants.empty(); ++at) {
      for (Span& span : constants) {
        const double* x = entry(rows[at], span.feature);
        span.least = std::min(span.least, x != nullptr ? *x : 0.0);
        span.most = std::max(span.most, x != nullptr ? *x : 0.0);
      }
      std::erase_if(constants,
                    [&](const Span& span) { return !equal_but_for_rounding(span.least, span.most, input_epsilon_); });
    }
    for (const Span& span : constants) {
      for (std::size_t at = 0; span.least < span.most && at < rows.size(); ++at)
        *entry(rows[at], span.feature) = span.most;
    }
  }

 private:
  static constexpr Index block_rows = 64;  // transposes within the cache

  /// Null if it is not stored.
  double* entry(Index i, Index j) {
    const Line line = rows_[i];
    const Index at = is_dense() ? j : std::lower_bound(line.index, line.index + line.size, j) - line.index;
    return is_dense() || (at < line.size && line.index[at] == j) ? &rows_.value[rows_.start[i] + at] : nullptr;
  }

  Compressed rows_;
  double input_epsilon_ = epsilon;
};

/// The points in the columns of `A`.
inline Points points_in_columns(const Matrix& A) {
  Points points = Points::no_rows(A.rows(), true);
  for (Index i = 0; i < A.cols(); ++i) points.push_back({A.data() + i * A.rows(), nullptr, A.rows()});
  return points;
}

/// The weighted standard deviation of each feature.
inline Vector deviations(const Points& points, const Vector& weights) {
  const double total = weights.sum();
  Vector mean = Vector::Zero(points.features());
  for (Index i = 0; i < points.size(); ++i) {
    for_both(points[i], points[0],
             [&](Index j, double x, double first) { mean[j] += weights[i] / total * (x - first); });
  }
  const Vector first = points.vector(0);
  Vector variance = Vector::Zero(points.features());
  Vector on_zeros = Vector::Ones(points.features());
  for (Index i = 0; i < points.size(); ++i) {
    points[i].for_each([&](Index j, double x) {
      variance[j] += weights[i] / total * (x - first[j] - mean[j]) * (x - first[j] - mean[j]);
      on_zeros[j] -= weights[i] / total;
    });
  }
  for (Index j = 0; j < variance.size(); ++j) {
    const double centre = points.is_dense() ? 0.0 : first[j] + mean[j];
    variance[j] = std::sqrt(variance[j] + (on_zeros[j] > 1e-12 ? on_zeros[j] * centre * centre : 0.0));
  }
  return variance;
}

}  // namespace ridgeline::detail
