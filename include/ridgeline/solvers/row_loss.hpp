#pragma once

#include <concepts>
#include <ridgeline/linalg/design.hpp>
#include <ridgeline/losses/squared_loss.hpp>

namespace ridgeline::detail {

/// A loss bound to its targets and weights, with its type erased so that a solver is compiled once.
class RowLoss {
 public:
  struct Traits {
    Index outputs;
    bool is_quadratic;
    bool can_recede;  ///< It may fall forever, so without a penalty there may be no optimum.
  };

  RowLoss(const RowLoss&) = delete;
  RowLoss& operator=(const RowLoss&) = delete;
  virtual ~RowLoss() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Replaces the scores of the rows from `first` on by weighted derivatives; returns their weighted loss.
  virtual double differentiate(Index first, Matrix& block) const = 0;
  /// Replaces them by weighted curvatures.
  virtual void curve(Index first, Matrix& block) const = 0;
  /// The least margin of any row along a direction in the scores; see `Loss`.
  [[nodiscard]] virtual double least_margin(const Matrix& direction) const = 0;

 protected:
  explicit RowLoss(Traits traits) : traits_(traits) {}

 private:
  Traits traits_;
};

template <Loss L>
class BoundLoss final : public RowLoss {
 public:
  /// `targets` has an entry for each row of the design.
  BoundLoss(const L& loss, const Design& design, Vector targets, Index outputs = 1)
      : RowLoss({outputs, std::same_as<L, SquaredLoss>, has_margin}),
        loss_(loss),
        weights_(design.weights()),
        targets_(std::move(targets)) {}

  double differentiate(Index first, Matrix& block) const override {
    const Scores scores = copy_of(block);
    const Eigen::ArrayXd targets = targets_from(first, block.rows());
    const Eigen::ArrayXd values = loss_.value(scores, targets);
    write_weighted(loss_.derivative(scores, targets), first, block);
    return dot(ConstView(values.data(), values.size()), ConstView(&weights_[first], block.rows()));
  }

  void curve(Index first, Matrix& block) const override {
    const Scores scores = copy_of(block);
    const Eigen::ArrayXd targets = targets_from(first, block.rows());
    write_weighted(loss_.curvature(scores, targets), first, block);
  }

  [[nodiscard]] double least_margin(const Matrix& direction) const override {
    if constexpr (has_margin) {
      const Scores scores = copy_of(direction);
      const Eigen::ArrayXd targets = targets_from(0, direction.rows());
      const Eigen::ArrayXd margins = loss_.margin(scores, targets);
      return *std::min_element(margins.data(), margins.data() + margins.size());
    }
    return -infinity;
  }

 private:
  using Scores = ScoresOf<L>;
  static constexpr bool has_margin =
      requires(const L& loss, const Scores& z, const Eigen::ArrayXd& y) { loss.margin(z, y); };

  static Scores copy_of(const Matrix& block) {
    Scores scores(block.rows(), block.cols());
    std::copy_n(block.data(), block.size(), scores.data());
    return scores;
  }

  [[nodiscard]] Eigen::ArrayXd targets_from(Index first, Index count) const {
    Eigen::ArrayXd targets(count);
    std::copy_n(&targets_[first], count, targets.data());
    return targets;
  }

  void write_weighted(const Scores& values, Index first, Matrix& block) const {
    if (values.rows() != block.rows() || values.cols() != block.cols()) {
      reject("the loss returned ", values.size(), " numbers for ", block.size(), " scores");
    }
    assign(block, {values.data(), values.size()});
    for (Index k = 0; k < block.cols(); ++k) multiply(column(block, k), {&weights_[first], block.rows()});
  }

  L loss_;
  const Vector& weights_;
  Vector targets_;
};

}  // namespace ridgeline::detail
