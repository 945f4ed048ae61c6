#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/losses/elastic_net_penalty.hpp>
#include <ridgeline/solvers/curvature.hpp>
#include <ridgeline/solvers/pool.hpp>
#include <ridgeline/solvers/tracker.hpp>

namespace ridgeline::detail {

/// A penalty on the user's coefficients as one on the design's, with a last entry for the intercept.
inline PenaltyWeights in_design_units(const PenaltyWeights& penalty, const Frame& design) {
  PenaltyWeights own{zeros(design.cols()), zeros(design.cols())};
  for (Index j = 0; j < design.features(); ++j) {
    const double scale = design.scale()[j];
    own.l1[j] = std::min(penalty.l1[j] * scale, std::numeric_limits<double>::max());
    own.l2[j] = penalty.l2[j] * scale * scale;
  }
  return own;
}

/// A linear model's objective in its design's coordinates:
///
///     sum_i s_i loss(z_i' U) + sum_jk l2_j U_jk^2 / 2 + sum_jk l1_j |U_jk|
///
/// A vector x of parameters is U, column after column. `evaluate` covers the first two terms, the smooth
/// part, and keeps the scores, which the other members then refer to.
class Risk {
 public:
  /// `design` and `loss` must outlive this object.
  Risk(const Design& design, const RowLoss& loss, const PenaltyWeights& penalty)
      : frame_(design), design_(&design), loss_(loss), scores_(zeros(design.rows(), loss.traits().outputs)) {
    set_penalty(penalty);
  }

  /// The same for a pool, whose parts have losses like `loss`.
  Risk(const Pool& pool, const RowLoss& loss, const PenaltyWeights& penalty)
      : frame_(pool), pool_(&pool), loss_(loss), scores_(zeros(0, loss.traits().outputs)) {
    set_penalty(penalty);
  }

  /// Takes the penalty in the user's coordinates.
  void set_penalty(const PenaltyWeights& penalty) {
    PenaltyWeights own = in_design_units(penalty, frame_);
    l1_ = std::move(own.l1);
    l2_ = std::move(own.l2);
    free_features_.clear();
    for (Index j = 0; j < frame_.features(); ++j) {
      if (frame_.scale()[j] != 0 && is_free(j)) free_features_.push_back(j);
    }
  }

  [[nodiscard]] const Frame& frame() const { return frame_; }
  /// Only for rows at hand.
  [[nodiscard]] const Design& design() const { return *design_; }
  [[nodiscard]] const RowLoss& loss() const { return loss_; }
  [[nodiscard]] Index outputs() const { return scores_.cols(); }
  [[nodiscard]] Index size() const { return frame_.cols() * outputs(); }
  [[nodiscard]] const Vector& l1() const { return l1_; }
  [[nodiscard]] const Vector& l2() const { return l2_; }
  [[nodiscard]] bool is_smooth() const { return sum_of(l1_) == 0; }
  /// Whether column `j` of the design has no penalty; and the live features that have none.
  [[nodiscard]] bool is_free(Index j) const { return l1_[j] == 0 && l2_[j] == 0; }
  [[nodiscard]] const Indices& free_features() const { return free_features_; }

  [[nodiscard]] const Matrix& scores() const { return scores_; }
  [[nodiscard]] Position position() const { return {pool_x_, scores_}; }
  [[nodiscard]] double loss_value() const { return loss_value_; }

  /// In one pass over X.
  Point evaluate(Vector x) {
    const Matrix U = to_matrix(x, frame_.cols());
    if (pool_ != nullptr) return evaluate_pool(std::move(x), U);
    const auto differentiate = [&](Index first, Matrix& block) {
      for (Index k = 0; k < block.cols(); ++k) std::copy_n(&block(0, k), block.rows(), &scores_(first, k));
      return loss_.differentiate(first, block);
    };
    Matrix G;
    loss_value_ = design_->pass(U, differentiate, G);
    return with_l2(std::move(x), G);
  }

  /// The same, for an `x` whose scores are known.
  Point evaluate(Vector x, Matrix scores) {
    if (pool_ != nullptr) return evaluate(std::move(x));
    scores_ = scores;
    loss_value_ = loss_.differentiate_all(scores);
    return with_l2(std::move(x), design_->transposed_times(scores));
  }

  /// `Design::times` on the rows at hand.
  [[nodiscard]] Matrix scores_of(Selection features, const Matrix& U) const {
    return pool_ != nullptr ? zeros(0, outputs()) : design_->times(features, U);
  }

  /// Merges the results of `term` on all parts of the rows. Rows at hand are one part.
  [[nodiscard]] Matrix reduce(Position at, Merge merge, FunctionRef<Matrix(const Part&)> term) const {
    if (pool_ == nullptr) return term({*design_, loss_, at.scores});
    const Matrix U = to_matrix(at.x, frame_.cols());
    return pool_->reduce(
        merge, [&](const Design& design, const RowLoss& loss) { return term({design, loss, design.times(U)}); });
  }

  /// The rows with the curvatures that `rule` gives them. Those at hand get them now; a pool's get them in each pass.
  [[nodiscard]] CurvedRows curved(Position at, std::function<Matrix(const Part&)> rule) const {
    if (pool_ == nullptr) return {*design_, std::make_shared<const Curvature>(rule({*design_, loss_, at.scores}))};
    return {frame_, outputs(), [this, x = at.x, rule = std::move(rule)](Merge merge, CurvedRows::Term term) {
              return reduce({x, scores_}, merge,
                            [&](const Part& part) { return term(part.design, Curvature(rule(part))); });
            }};
  }

  [[nodiscard]] double l1_value(const Vector& x) const {
    double sum = 0;
    for (Index at = 0; at < x.size(); at += l1_.size()) {
      for (Index j = 0; j < l1_.size(); ++j) sum += l1_[j] * std::abs(x[at + j]);
    }
    return sum;
  }

  [[nodiscard]] double l2_value(const Vector& x) const {
    double sum = 0;
    for (Index at = 0; at < x.size(); at += l2_.size()) {
      for (Index j = 0; j < l2_.size(); ++j) sum += l2_[j] * x[at + j] * x[at + j];
    }
    return sum / 2;
  }

  /// The subgradient of least size at one parameter, given the smooth part's gradient there.
  static double violation(double x, double gradient, double l1) {
    return x == 0 ? shrink(gradient, l1) : gradient + std::copysign(l1, x);
  }

 private:
  Point evaluate_pool(Vector x, const Matrix& U) {
    const Matrix sums = pool_->reduce(by_sum, [&](const Design& design, const RowLoss& loss) {
      Matrix G;
      const double value =
          design.pass(U, [&](Index first, Matrix& block) { return loss.differentiate(first, block); }, G);
      return with_last(G, value);
    });
    pool_x_ = x;
    loss_value_ = sums(U.size());
    return with_l2(std::move(x), {sums.data(), U.size()});
  }

  [[nodiscard]] Point with_l2(Vector x, ConstView G) const {
    Point at{.x = std::move(x), .gradient = to_vector(G)};
    for (Index k = 0; k < at.x.size(); k += l2_.size()) {
      for (Index j = 0; j < l2_.size(); ++j) at.gradient[k + j] += l2_[j] * at.x[k + j];
    }
    at.value = loss_value_ + l2_value(at.x);
    return at;
  }

  const Frame& frame_;
  const Design* design_ = nullptr;
  const Pool* pool_ = nullptr;
  const RowLoss& loss_;
  Vector l1_;
  Vector l2_;
  Indices free_features_;
  Vector pool_x_;
  Matrix scores_;
  double loss_value_ = 0;
};

}  // namespace ridgeline::detail
