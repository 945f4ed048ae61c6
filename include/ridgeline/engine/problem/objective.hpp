#pragma once

#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/curvature.hpp>
#include <ridgeline/engine/problem/pool.hpp>
#include <ridgeline/engine/problem/row_loss.hpp>
#include <ridgeline/engine/stopping/monitor.hpp>
#include <ridgeline/losses/elastic_net_penalty.hpp>
#include <ridgeline/losses/soft_threshold.hpp>

namespace ridgeline::detail {

/// Rows in memory, or one chunk of a pool, with their scores at some parameters.
struct ScoredRows {
  const Design& design;
  const RowLoss& loss;
  const Matrix& scores;
};

/// Parameters, and the scores that they give to the rows in memory. A pool has no such rows, and computes its scores.
struct Iterate {
  const Vector& x;
  const Matrix& scores;
};

/// A penalty on the user's coefficients as one on the design's, with a last entry for the intercept. Multiplying the
/// target by `target_unit` multiplies the squared loss and the L2 term by its square, so the L1 term gains one factor.
inline PenaltyWeights in_design_units(const PenaltyWeights& penalty, const StandardizedMatrix& design,
                                      double target_unit = 1) {
  const Index p = design.features();
  const auto scale = design.scale().head(p).array();
  PenaltyWeights own{Vector::Zero(p + 1), Vector::Zero(p + 1)};
  constexpr double largest = std::numeric_limits<double>::max();
  own.l1.head(p) = ((target_unit * penalty.l1.array()).min(largest) * scale).min(largest);
  own.l2.head(p) = penalty.l2.array() * scale * scale;
  if (penalty.box.empty()) return own;
  // A dead column stays at zero, whatever its bounds.
  own.box = {with_last((scale > 0).select(target_unit * penalty.box.lower.array() / scale, -infinity), -infinity),
             with_last((scale > 0).select(target_unit * penalty.box.upper.array() / scale, infinity), infinity)};
  return own;
}

/// A linear model's objective in its design's coordinates:
///
///     sum_i s_i loss(z_i' U) + sum_jk l2_j U_jk^2 / 2 + sum_jk l1_j |U_jk|
///
/// U may also be held within a `box`. A vector x of parameters is U, column after column. `evaluate` covers the first
/// two terms, the smooth part, and keeps the scores, which the other members then refer to.
class Objective {
 public:
  /// `rows` is a `Design`, or a `Pool` with `loss` on its sufficient statistics. Both must outlive this object.
  Objective(const StandardizedMatrix& rows, const RowLoss& loss, const PenaltyWeights& penalty)
      : matrix_(rows),
        design_(rows.is_pooled() ? nullptr : static_cast<const Design*>(&rows)),
        pool_(rows.is_pooled() ? static_cast<const Pool*>(&rows) : nullptr),
        loss_(loss),
        scores_(large_zeros(rows.is_pooled() ? 0 : rows.rows(), loss.outputs())) {
    set_penalty(penalty);
  }

  /// Takes the penalty in the user's coordinates.
  void set_penalty(const PenaltyWeights& penalty) {
    PenaltyWeights own = in_design_units(penalty, matrix_, loss_.coding().unit);
    l1_ = std::move(own.l1);
    l2_ = std::move(own.l2);
    box_ = std::move(own.box);
    has_bounds_alone_ = false;
    free_features_.clear();
    for (Index j = 0; j < matrix_.features(); ++j) {
      if (matrix_.scale()[j] != 0 && is_free(j)) free_features_.push_back(j);
      has_bounds_alone_ = has_bounds_alone_ || (box_.bounds(j) && l1_[j] + l2_[j] == 0);
    }
  }

  /// By a power of two, this is exact, and can be undone.
  void multiply_penalty(double factor) {
    l1_ *= factor;
    l2_ *= factor;
  }

  [[nodiscard]] const StandardizedMatrix& matrix() const { return matrix_; }
  /// Only for rows in memory.
  [[nodiscard]] const Design& design() const { return *design_; }
  [[nodiscard]] ProblemShape shape() const { return size_of(matrix_, outputs()); }
  [[nodiscard]] const RowLoss& loss() const { return loss_; }
  [[nodiscard]] Index outputs() const { return scores_.cols(); }
  [[nodiscard]] Index size() const { return matrix_.cols() * outputs(); }
  [[nodiscard]] const Vector& l1() const { return l1_; }
  [[nodiscard]] const Vector& l2() const { return l2_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] bool is_smooth() const { return l1_.sum() == 0 && box_.empty(); }
  /// Whether some feature has a bound and no penalty, which leaves no useful duality gap.
  [[nodiscard]] bool has_bounds_alone() const { return has_bounds_alone_; }
  /// Whether column `j` of the design has no penalty or bound; and the live features that have none.
  [[nodiscard]] bool is_free(Index j) const { return l1_[j] == 0 && l2_[j] == 0 && !box_.bounds(j); }
  [[nodiscard]] const Indices& free_features() const { return free_features_; }

  [[nodiscard]] Indices places_of(const Indices& features) const {
    return parameter_places(matrix_, outputs(), features);
  }

  [[nodiscard]] const Matrix& scores() const { return scores_; }
  [[nodiscard]] Iterate iterate() const { return {pool_x_, scores_}; }
  [[nodiscard]] double loss_value() const { return loss_value_; }

  /// In one pass over X. In single `precision` the point is only for finding the way.
  Point evaluate(Vector x, Precision precision = Precision::full) {
    const Matrix U = as_matrix(x, matrix_.cols());
    if (pool_ != nullptr) return evaluate_pool(std::move(x), U);
    if (loss_.coupled() != nullptr) return evaluate(std::move(x), design_->times(U));
    const auto differentiate = [&](Index first, Matrix& block) {
      scores_.middleRows(first, block.rows()) = block;
      return loss_.differentiate(first, block);
    };
    Matrix G;
    loss_value_ =
        precision == Precision::full ? design_->pass(U, differentiate, G) : design_->rough_pass(U, differentiate, G);
    return with_l2(std::move(x), G);
  }

  /// The same, for an `x` whose scores are known.
  Point evaluate(Vector x, Matrix scores) {
    if (pool_ != nullptr) return evaluate(std::move(x));
    scores_ = scores;
    loss_value_ = loss_.differentiate_all(scores);
    return with_l2(std::move(x), design_->transposed_times(scores));
  }

  /// `Design::times` on the rows in memory.
  [[nodiscard]] Matrix scores_of(IndexSet features, const Matrix& U) const {
    return pool_ != nullptr ? Matrix::Zero(0, outputs()) : design_->times(features, U);
  }

  /// Merges the results of `term` on all chunks of the rows. Rows in memory are one chunk.
  [[nodiscard]] Matrix reduce(Iterate at, Merge merge, FunctionRef<Matrix(const ScoredRows&)> term) const {
    if (pool_ == nullptr) return term({*design_, loss_, at.scores});
    const Matrix U = as_matrix(at.x, matrix_.cols());
    return pool_->reduce(
        merge, [&](const Design& chunk, const Matrix& Y) { return term({chunk, loss_.on(chunk, Y), chunk.times(U)}); });
  }

  /// The least margin of any row, with the scores at `at` as the direction; see `Loss`.
  [[nodiscard]] double least_margin(Iterate at) const {
    return -reduce(at, by_max,
                   [](const ScoredRows& some) { return as_column({-some.loss.least_margin(some.scores)}); })(0);
  }

  /// The rows with the curvatures that `rule` gives them. Those in memory get them now; a pool's get them in each pass.
  [[nodiscard]] CurvedRows curved(Iterate at, std::function<Matrix(const ScoredRows&)> rule) const {
    if (pool_ == nullptr)
      return {*design_, std::make_shared<const Curvature>(rule({*design_, loss_, at.scores}), loss_.is_multiclass())};
    return {matrix_, outputs(), [this, x = at.x, rule = std::move(rule)](Merge merge, CurvedRows::Term term) {
              return reduce({x, scores_}, merge, [&](const ScoredRows& some) {
                return term(some.design, Curvature(rule(some), loss_.is_multiclass()));
              });
            }};
  }

  /// The same with the loss's own curvatures, or a `rule` that only raises them, and with any coupling between the
  /// rows.
  [[nodiscard]] CurvedRows curved_by_loss(Iterate at, std::function<Matrix(const ScoredRows&)> rule = {}) const {
    if (!rule) rule = [](const ScoredRows& some) { return some.loss.curvatures(some.scores); };
    if (loss_.coupled() == nullptr) return curved(at, std::move(rule));
    return {*design_, std::make_shared<const Curvature>(rule({*design_, loss_, at.scores}), false,
                                                        loss_.coupled()->coupling(at.scores))};
  }

  [[nodiscard]] double l1_value(const Vector& x) const {
    double sum = 0;
    for (Index at = 0; at < x.size(); at += l1_.size()) sum += l1_.dot(x.segment(at, l1_.size()).cwiseAbs());
    return sum;
  }

  [[nodiscard]] double l2_value(const Vector& x) const {
    double sum = 0;
    for (Index at = 0; at < x.size(); at += l2_.size())
      sum += l2_.cwiseProduct(x.segment(at, l2_.size())).dot(x.segment(at, l2_.size()));
    return sum / 2;
  }

  /// The subgradient of least size at one parameter, given the smooth part's gradient there.
  static double violation(double x, double gradient, double l1) {
    return x == 0 ? soft_threshold(gradient, l1) : gradient + std::copysign(l1, x);
  }

  /// The same for a parameter of column `j`, which is zero where a bound stops it.
  [[nodiscard]] double violation_in(Index j, double x, double gradient) const {
    const double slope = violation(x, gradient, l1_[j]);
    return box_.blocks(j, x, slope) ? 0.0 : slope;
  }

  /// The nearest point within the bounds.
  [[nodiscard]] Vector clamped(Vector x) const {
    for (Index at = 0; !box_.empty() && at < x.size(); ++at) x[at] = box_.clamp(at % l1_.size(), x[at]);
    return x;
  }

 private:
  Point evaluate_pool(Vector x, const Matrix& U) {
    const Matrix sums = pool_->reduce(by_sum, [&](const Design& design, const Matrix& Y) {
      const RowLoss loss = loss_.on(design, Y);
      Matrix G;
      const double value =
          design.pass(U, [&](Index first, Matrix& block) { return loss.differentiate(first, block); }, G);
      return with_last(G, value);
    });
    pool_x_ = x;
    loss_value_ = sums(U.size());
    return with_l2(std::move(x), sums);
  }

  /// Adds the L2 term to the loss, whose gradient is the first entries of `G`.
  [[nodiscard]] Point with_l2(Vector x, const Matrix& G) const {
    Point at{.x = std::move(x)};
    at.gradient = ConstVectorMap(G.data(), at.x.size());
    const Index m = l2_.size();
    for (Index k = 0; k < outputs(); ++k) at.gradient.segment(k * m, m) += l2_.cwiseProduct(at.x.segment(k * m, m));
    at.value = loss_value_ + l2_value(at.x);
    return at;
  }

  const StandardizedMatrix& matrix_;
  const Design* design_;
  const Pool* pool_;
  const RowLoss& loss_;
  Vector l1_;
  Vector l2_;
  Box box_;
  bool has_bounds_alone_ = false;
  Indices free_features_;
  Vector pool_x_;
  Matrix scores_;
  double loss_value_ = 0;
};

}  // namespace ridgeline::detail
