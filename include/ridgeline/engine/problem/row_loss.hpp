#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/loss_function.hpp>
#include <ridgeline/engine/problem/coupled_rows.hpp>
#include <ridgeline/engine/target_coding.hpp>

namespace ridgeline::detail {

/// A loss together with the targets, weights and offsets of some rows: a function of their scores alone.
class RowLoss {
 public:
  /// `function` and `weights` must outlive this object. Each row has `outputs` scores.
  RowLoss(const LossFunction& function, const Vector& weights, const Matrix& Y, TargetCoding coding = {},
          Index outputs = 1, std::shared_ptr<const CoupledRows> coupled = nullptr)
      : function_(&function),
        weights_(&weights),
        targets_(coding(Y)),
        coding_(coding),
        outputs_(outputs),
        coupled_(std::move(coupled)) {
    if (coding.offset_column >= 0) offsets_ = Y.col(coding.offset_column);
  }

  /// For a `JointLoss`, with a score for each of these codings.
  RowLoss(const LossFunction& function, const Vector& weights, const Matrix& Y, std::vector<TargetCoding> joined)
      : function_(&function),
        weights_(&weights),
        targets_(Y.rows() * std::ssize(joined)),
        outputs_(std::ssize(joined)),
        joined_(std::move(joined)) {
    for (Index k = 0; k < outputs_; ++k) targets_.segment(k * Y.rows(), Y.rows()) = joined_[k](Y);
  }

  /// As `TargetCoding`'s, for the columns of `W` that belong to this loss, which is that of part `k`.
  void to_user(Matrix& W, Index k) const {
    coding_.to_user(W, k);
    for (Index own = 0; own < std::ssize(joined_); ++own) joined_[own].to_user(W, own);
  }
  void from_user(Matrix& W, Index k) const {
    coding_.from_user(W, k);
    for (Index own = 0; own < std::ssize(joined_); ++own) joined_[own].from_user(W, own);
  }

  /// The same loss on other rows; and another loss on the same rows.
  [[nodiscard]] RowLoss on(const Design& design, const Matrix& Y) const {
    RowLoss other(*function_, design.weights(), Y, coding_, outputs_);
    if (properties().link == Link::log) other.response_unit_ = response_unit();
    if (radius_ < infinity) other.clip(design, reference_, radius_);
    return other;
  }
  [[nodiscard]] RowLoss with(const LossFunction& function) const {
    RowLoss other = *this;
    other.function_ = &function;
    return other;
  }

  [[nodiscard]] RowLoss without_offsets() const {
    RowLoss other = *this;
    other.offsets_.resize(0);
    return other;
  }

  /// The same loss on a row for each class, with these `weights`.
  [[nodiscard]] RowLoss on_classes(const Vector& weights) const {
    const auto last = static_cast<double>(weights.size() - 1);
    return {*function_, weights, Vector::LinSpaced(weights.size(), is_multiclass() ? 0 : -1, last), {}, outputs_};
  }

  /// The total weight of each class. Empty unless the rows differ in nothing else.
  [[nodiscard]] Vector class_weights() const {
    if (properties().task == Task::regression || !joined_.empty() || has_offsets() || coupled_) return {};
    Vector totals = Vector::Zero(is_multiclass() ? outputs_ : 2);
    for (Index i = 0; i < targets_.size(); ++i)
      totals[std::max<Index>(static_cast<Index>(targets_[i]), 0)] += (*weights_)[i];
    return totals;
  }

  /// The size of a typical row's derivative. Only under the log link does that depend on the units of y.
  [[nodiscard]] double response_unit() const {
    if (response_unit_ || properties().link != Link::log || outputs_ > 1 || coupled_) return response_unit_.value_or(1);
    const double zero = 0;
    const double one = 1;
    double slope = std::log(targets_.dot(*weights_));
    function_->differentiate_row({0, &zero, &one}, &slope, 1);
    return slope > 0 && slope < infinity ? slope : 1.0;
  }

  /// An intercept from which Newton's method has little way to go, whatever the units of y and the size of the offsets.
  [[nodiscard]] double first_intercept() const {
    if (properties().link == Link::log && outputs_ == 1 && !coupled_ && targets_.dot(*weights_) > 0) {
      const double log_mean = std::log(targets_.dot(*weights_));
      if (!has_offsets()) return log_mean;
      const double largest = offsets_.maxCoeff();
      return log_mean - largest - std::log(weights_->dot((offsets_.array() - largest).exp().matrix()));
    }
    return has_offsets() && properties().link != Link::none ? -offsets_.dot(*weights_) : 0.0;
  }

  /// Moves each target to within `radius` of the score that `reference` gives its row: parameters for the user's
  /// features. A pool's rows are clipped as `on` meets them.
  void clip(const StandardizedMatrix& rows, Matrix reference, double radius) {
    reference_ = std::move(reference);
    radius_ = radius;
    if (rows.is_pooled()) return;
    const Matrix scores = static_cast<const Design&>(rows).times(rows.from_user(reference_));
    for (Index i = 0; i < targets_.size(); ++i)
      targets_[i] = std::clamp(targets_[i], scores(i) + offset(i) - radius, scores(i) + offset(i) + radius);
  }

  [[nodiscard]] bool is_multiclass() const { return properties().task == Task::multiclass; }
  [[nodiscard]] const LossFunction& function() const { return *function_; }
  [[nodiscard]] const LossProperties& properties() const { return function_->properties(); }
  [[nodiscard]] const TargetCoding& coding() const { return coding_; }
  [[nodiscard]] const Vector& targets() const { return targets_; }
  /// Null unless the loss is coupled. Then only the members that take the scores of all rows serve.
  [[nodiscard]] const CoupledRows* coupled() const { return coupled_.get(); }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] bool has_offsets() const { return offsets_.size() > 0; }
  [[nodiscard]] double offset(Index i) const { return has_offsets() ? offsets_[i] : 0.0; }

  /// Replaces the scores of the rows from `first` on by weighted derivatives, and returns their weighted loss.
  double differentiate(Index first, Matrix& block) const { return function_->differentiate(from(first), block); }
  /// The same for the scores of all rows, in parallel.
  double differentiate_all(Matrix& scores) const {
    if (coupled_) return coupled_->differentiate(scores);
    return Design::transform(scores, [&](Index first, Matrix& block) { return differentiate(first, block); });
  }

  [[nodiscard]] double value(Matrix scores) const { return differentiate_all(scores); }
  [[nodiscard]] Matrix derivatives(Matrix scores) const {
    differentiate_all(scores);
    return scores;
  }
  /// Those of a coupled loss leave out its `Coupling`.
  [[nodiscard]] Matrix curvatures(Matrix scores) const {
    if (coupled_) return coupled_->at(scores)->diagonal;
    Design::transform(scores, [&](Index first, Matrix& block) {
      function_->curve(from(first), block);
      return 0.0;
    });
    return scores;
  }
  [[nodiscard]] double least_margin(const Matrix& direction) const {
    return coupled_ ? coupled_->loss().least_margin(direction) : function_->least_margin(from(0), direction);
  }

  /// Of a single score that moves by `move`.
  [[nodiscard]] double margin_of_row(Index i, double move) const {
    return function_->least_margin(from(i), Matrix::Constant(1, 1, move));
  }

  [[nodiscard]] RowBlock from(Index first) const {
    return {first, targets_.data() + first, weights_->data() + first,
            has_offsets() ? offsets_.data() + first : nullptr};
  }

 private:
  const LossFunction* function_;
  const Vector* weights_;
  Vector targets_;
  Vector offsets_;
  TargetCoding coding_;
  Index outputs_;
  std::shared_ptr<const CoupledRows> coupled_;
  std::vector<TargetCoding> joined_;
  Matrix reference_;
  double radius_ = infinity;
  std::optional<double> response_unit_;  // a chunk has that of all rows
};

}  // namespace ridgeline::detail
