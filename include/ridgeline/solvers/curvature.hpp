#pragma once

#include <functional>
#include <memory>
#include <ridgeline/linalg/design.hpp>
#include <ridgeline/linalg/merge.hpp>

namespace ridgeline::detail {

/// The second derivatives of the weighted loss by the scores, given by `a` with a row a sample. With one
/// output, a row's is its `a`. With several it is `diag(a) - a a' / sum(a)`, which ignores a shift of all
/// the row's scores.
class Curvature {
 public:
  explicit Curvature(Matrix a) : a_(std::move(a)) {
    if (outputs() == 1) return;
    inverse_total_ = zeros(a_.rows());
    for (Index k = 0; k < outputs(); ++k) add_scaled(inverse_total_, 1, column(a_, k));
    for (Index i = 0; i < a_.rows(); ++i) {
      inverse_total_[i] = inverse_total_[i] > std::numeric_limits<double>::min() ? 1 / inverse_total_[i] : 0.0;
    }
  }

  [[nodiscard]] Index outputs() const { return a_.cols(); }
  [[nodiscard]] double a(Index i, Index k) const { return a_(i, k); }
  /// a(i, k) over its row's sum; zero with one output.
  [[nodiscard]] double share(Index i, Index k) const { return outputs() > 1 ? a_(i, k) * inverse_total_[i] : 0.0; }

  /// The absolute value of entry (k, l) of each row's matrix. Off the diagonal the entry is negative.
  [[nodiscard]] Vector entry(Index k, Index l) const {
    if (outputs() == 1) return to_vector(a_);
    Vector others = zeros(a_.rows());
    for (Index m = 0; m < outputs(); ++m) {
      if (k == l ? m != k : m == l) add_scaled(others, 1, column(a_, m));
    }
    for (Index i = 0; i < others.size(); ++i) others[i] *= share(i, k);
    return others;
  }

  /// The mean of the diagonal entries of each row's matrix.
  [[nodiscard]] Vector mean_diagonal() const {
    Vector sum = entry(0, 0);
    for (Index k = 1; k < outputs(); ++k) add_scaled(sum, 1, entry(k, k));
    return product(1 / static_cast<double>(outputs()), sum);
  }

  /// Multiplies each row of `block`, which starts at row `first`, by its matrix.
  void apply(Index first, Matrix& block) const {
    for (Index i = 0; outputs() > 1 && i < block.rows(); ++i) {
      double mean = 0;
      for (Index k = 0; k < outputs(); ++k) mean += share(first + i, k) * block(i, k);
      for (Index k = 0; k < outputs(); ++k) block(i, k) -= mean;
    }
    for (Index k = 0; k < outputs(); ++k) multiply(column(block, k), {&a_(first, k), block.rows()});
  }

  /// Entry (k, l) of a matrix R with R' R equal to the matrix of row `i`.
  [[nodiscard]] double root(Index i, Index k, Index l) const {
    return std::sqrt(a_(i, k)) * ((k == l ? 1.0 : 0.0) - share(i, l));
  }

 private:
  Matrix a_;
  Vector inverse_total_;
};

/// The rows of a design with a `Curvature` each, whether they are at hand or pooled. It is cheap to copy.
class CurvedRows {
 public:
  using Term = FunctionRef<Matrix(const Design&, const Curvature&)>;
  using Reduce = std::function<Matrix(Merge, Term)>;

  /// Rows at hand. A reference must outlive this object.
  CurvedRows(const Design& design, const Curvature& curvature)
      : frame_(&design), outputs_(curvature.outputs()), design_(&design), curvature_(&curvature) {}
  CurvedRows(const Design& design, std::shared_ptr<const Curvature> curvature) : CurvedRows(design, *curvature) {
    owner_ = std::move(curvature);
  }

  CurvedRows(const Frame& pool, Index outputs, Reduce reduce)
      : frame_(&pool), outputs_(outputs), reduce_(std::move(reduce)) {}

  [[nodiscard]] const Frame& frame() const { return *frame_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  /// Only for rows at hand.
  [[nodiscard]] const Curvature& curvature() const { return *curvature_; }

  [[nodiscard]] Matrix reduce(Merge merge, Term term) const {
    return reduce_ ? reduce_(merge, term) : term(*design_, *curvature_);
  }

 private:
  const Frame* frame_;
  Index outputs_;
  const Design* design_ = nullptr;
  const Curvature* curvature_ = nullptr;
  std::shared_ptr<const Curvature> owner_;
  Reduce reduce_;
};

}  // namespace ridgeline::detail
