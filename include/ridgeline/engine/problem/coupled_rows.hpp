#pragma once

#include <ridgeline/engine/coupled_loss.hpp>
#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>

namespace ridgeline::detail {

/// Where a loss is flat, as along a column that is constant within strata, its Hessian is a difference of equal terms.
/// This share of those is only their rounding.
inline constexpr double cancelled_share = 10 * gram_error;

/// The part  -R R'  of a coupled loss's Hessian by the scores.
struct Coupling {
  std::shared_ptr<const CoupledPoint> point{};
  /// Where a shift of all scores changes nothing, the intercept has no gradient. This curvature then keeps it still.
  double pin = 0;

  [[nodiscard]] Vector times(const Vector& v) const { return -point->spread(point->reduce(v)); }

  /// The same between some columns of the design, added to `G`, the Gram matrix of the diagonal.
  void add_to_gram(const Design& design, IndexSet features, Matrix& G) const {
    const Index p = features.size();
    const Vector before = G.diagonal();
    const Vector of_ones = point->reduce(Vector::Ones(design.rows()));
    const auto cost = static_cast<double>(of_ones.size() * p) / 8;
    const bool singly = design.is_sparse() && cost > static_cast<double>(10 * design.rows() + design.stored());
    check_memory("the Hessian", singly ? 0 : of_ones.size(), p + 1);
    Matrix reduced = large_matrix(singly ? 0 : of_ones.size(), p + 1);

    Vector centers(p + 1);  // what the design takes off each column
    for (Index j = 0; j < p; ++j) centers[j] = design.center()[features[j]] * design.scale()[features[j]];
    centers[p] = -design.scale()[design.features()];

    for_blocks({0, p}, design.is_sparse() ? p : 8, [&](Range some) {
      const Compressed lines = design.columns(features.slice(some));
      parallel_tasks(some.size, 4 * design.rows(), [&](Index at) {
        const Index j = some.first + at;

        const Vector own = point->reduce(lines[at]) - centers[j] * of_ones;
        if (!singly) return static_cast<void>(reduced.col(j) = own);
        const Vector image = point->spread(own);
        G.col(j) += image.sum() * centers;
        for (Index k = 0; k < p; ++k) G(k, j) -= lines[k].dot(image.data());
      });
    });
    if (singly) {
      G(p, p) += centers[p] * of_ones.squaredNorm();
    } else {
      reduced.col(p) = -centers[p] * of_ones;
      rank_update(G.data(), G.rows(), -1, columns_in(reduced));
    }
    symmetrize(G);
    for (Index j = 0; j <= p; ++j) {
      if (G(j, j) > cancelled_share * before[j]) continue;
      G.row(j).setZero();
      G.col(j).setZero();
    }
    G(p, p) += pin;
  }
};

/// A coupled loss on the rows of a problem, with their offsets.
class CoupledRows {
 public:
  /// `offsets` may be empty.
  CoupledRows(const LossFunction& function, const Matrix& targets, const Vector& weights, Vector offsets)
      : loss_(function.on_rows(targets, weights)),
        offsets_(offsets.size() > 0 ? std::move(offsets) : Vector(Vector::Zero(weights.size()))),
        ignores_shift_(ignores_shift(function.properties().task)) {}

  [[nodiscard]] const CoupledLoss& loss() const { return *loss_; }
  [[nodiscard]] const Vector& offsets() const { return offsets_; }

  /// Solvers ask several things of the same scores in turn.
  [[nodiscard]] const std::shared_ptr<const CoupledPoint>& at(const Matrix& scores) const {
    if (last_ && flat(scores) == last_scores_) return last_;
    last_ = loss_->at(flat(scores) + offsets_);
    last_scores_ = flat(scores);
    return last_;
  }

  /// It keeps the last point, from which a path goes on.
  [[nodiscard]] OwnParameters parameters_at(const Matrix& scores) const {
    return loss_->at(flat(scores) + offsets_)->parameters();
  }

  /// Replaces the scores by the derivatives, and returns the loss.
  double differentiate(Matrix& scores) const {
    const CoupledPoint& point = *at(scores);
    // Their sum is then only rounding, which a certificate would take for a slope in the intercept.
    const double excess = ignores_shift_ ? point.gradient.sum() / total_curvature(point) : 0.0;
    flat(scores) = point.gradient - excess * point.diagonal;
    return point.value;
  }

  [[nodiscard]] Coupling coupling(const Matrix& scores) const {
    return {at(scores), ignores_shift_ ? total_curvature(*at(scores)) : 0.0};
  }

 private:
  static double total_curvature(const CoupledPoint& point) { return std::max(point.diagonal.sum(), epsilon); }

  std::shared_ptr<const CoupledLoss> loss_;
  Vector offsets_;
  bool ignores_shift_;
  mutable std::shared_ptr<const CoupledPoint> last_;
  mutable Vector last_scores_;
};

}  // namespace ridgeline::detail
