#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/merge.hpp>
#include <ridgeline/engine/problem/coupled_rows.hpp>

namespace ridgeline::detail {

/// The second derivatives of the weighted loss by the scores, given by `a` with a row a sample. A row's is
/// `diag(a)`. If its scores are those of classes, it is `diag(a) - a a' / sum(a)`, which ignores a shift of them all.
/// A coupled loss adds its `coupling` between the rows, which only a `Hessian` takes in. All else is then a bound.
class Curvature {
 public:
  explicit Curvature(Matrix a, bool of_classes = false, Coupling coupling = {})
      : a_(std::move(a)), of_classes_(of_classes), coupling_(std::move(coupling)) {
    if (!of_classes) return;
    Eigen::ArrayXd total = Eigen::ArrayXd::Zero(a_.rows());
    for (const auto column : a_.colwise()) total += column.array();
    inverse_total_ = (total > std::numeric_limits<double>::min()).select(total.inverse(), 0.0);
  }

  [[nodiscard]] Index outputs() const { return a_.cols(); }
  [[nodiscard]] const Matrix& a() const { return a_; }
  [[nodiscard]] bool is_of_classes() const { return of_classes_; }
  [[nodiscard]] const Coupling& coupling() const { return coupling_; }

  /// a(i, k) over its row's sum; zero unless the scores are those of classes.
  [[nodiscard]] double share(Index i, Index k) const { return of_classes_ ? a_(i, k) * inverse_total_[i] : 0.0; }

  /// The absolute value of entry (k, l) of each row's matrix. Off the diagonal the entry is negative.
  [[nodiscard]] Vector entry(Index k, Index l) const {
    if (!of_classes_ && k == l) return std::move(large_vector(a_.rows()) = a_.col(k));
    if (!of_classes_) return Vector::Zero(a_.rows());
    Vector entries = a_.col(k).cwiseProduct(inverse_total_);
    if (k != l) return entries.cwiseProduct(a_.col(l));
    for (Index i = 0; i < entries.size(); ++i) {
      // Where class k has nearly all of the row's sum, the rest must be added up, since a difference would cancel.
      const bool dominates = entries[i] > 0.999;
      entries[i] = dominates ? entries[i] * (a_.row(i).head(k).sum() + a_.row(i).tail(outputs() - k - 1).sum())
                             : a_(i, k) * (1 - entries[i]);
    }
    return (inverse_total_.array() > 0).select(entries, 0.0);
  }

  /// The sum of all rows' matrices, for classes.
  [[nodiscard]] Matrix total() const {
    const Matrix shares = inverse_total_.asDiagonal() * a_;
    Matrix sum = -products(columns_in(shares), columns_in(a_));
    // Each row sums to zero, and in this form nothing cancels.
    sum.diagonal().setZero();
    sum.diagonal() = -sum.colwise().sum().transpose().eval();
    return sum;
  }

  /// The mean of the diagonal entries of each row's matrix.
  [[nodiscard]] Vector mean_diagonal() const {
    Vector sum = entry(0, 0);
    for (Index k = 1; k < outputs(); ++k) sum += entry(k, k);
    return 1 / static_cast<double>(outputs()) * sum;
  }

  /// Multiplies each row of `block`, which starts at row `first`, by its matrix.
  void apply(Index first, Matrix& block) const {
    const auto a = a_.middleRows(first, block.rows()).array();
    if (of_classes_) {
      // Shares come first, so that a row with curvature for one output alone cancels, however large its scores are.
      const auto inverse_total = inverse_total_.segment(first, block.rows()).array();
      Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(block.rows());
      for (Index k = 0; k < outputs(); ++k) mean += a.col(k) * inverse_total * block.col(k).array();
      for (Index k = 0; k < outputs(); ++k) block.col(k).array() -= mean;
    }
    block.array() *= a;
  }

  /// Entry (k, l) of a matrix R with R' R equal to the matrix of row `i`.
  [[nodiscard]] double root(Index i, Index k, Index l) const {
    return std::sqrt(a_(i, k)) * ((k == l ? 1.0 : 0.0) - share(i, l));
  }

 private:
  Matrix a_;
  bool of_classes_;
  Coupling coupling_;
  Vector inverse_total_;
};

/// The rows of a design with a `Curvature` each, whether they are in memory or pooled. It is cheap to copy.
class CurvedRows {
 public:
  using Term = FunctionRef<Matrix(const Design&, const Curvature&)>;
  using Reduce = std::function<Matrix(Merge, Term)>;

  /// Rows in memory. A reference must outlive this object.
  CurvedRows(const Design& design, const Curvature& curvature)
      : matrix_(&design), outputs_(curvature.outputs()), design_(&design), curvature_(&curvature) {}
  CurvedRows(const Design& design, std::shared_ptr<const Curvature> curvature) : CurvedRows(design, *curvature) {
    owner_ = std::move(curvature);
  }

  CurvedRows(const StandardizedMatrix& pool, Index outputs, Reduce reduce)
      : matrix_(&pool), outputs_(outputs), reduce_(std::move(reduce)) {}

  [[nodiscard]] const StandardizedMatrix& matrix() const { return *matrix_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  /// A pool's rows have several scores only under a multiclass loss.
  [[nodiscard]] bool is_of_classes() const { return reduce_ ? outputs_ > 1 : curvature_->is_of_classes(); }
  [[nodiscard]] bool is_coupled() const { return !reduce_ && curvature_->coupling().point; }
  /// Only for rows in memory.
  [[nodiscard]] const Design& design() const { return *design_; }
  [[nodiscard]] const Curvature& curvature() const { return *curvature_; }

  [[nodiscard]] Matrix reduce(Merge merge, Term term) const {
    return reduce_ ? reduce_(merge, term) : term(*design_, *curvature_);
  }

  /// The same rows, each with `floor` times its weight added to its curvature.
  [[nodiscard]] CurvedRows raised_by(double floor) const {
    const auto raised = [floor](const Design& design, const Curvature& curvature) {
      return Curvature(curvature.a().colwise() + floor * design.weights(), curvature.is_of_classes(),
                       curvature.coupling());
    };
    if (!reduce_) return {*design_, std::make_shared<const Curvature>(raised(*design_, *curvature_))};
    return {*matrix_, outputs_, [raised, inner = reduce_](Merge merge, Term term) {
              return inner(
                  merge, [&](const Design& design, const Curvature& own) { return term(design, raised(design, own)); });
            }};
  }

 private:
  const StandardizedMatrix* matrix_;
  Index outputs_;
  const Design* design_ = nullptr;
  const Curvature* curvature_ = nullptr;
  std::shared_ptr<const Curvature> owner_;
  Reduce reduce_;
};

}  // namespace ridgeline::detail
