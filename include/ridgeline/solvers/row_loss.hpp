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
    bool is_smooth = true;
    bool has_curvature = true;  ///< Its own, or by differences.
  };

  RowLoss(const RowLoss&) = delete;
  RowLoss& operator=(const RowLoss&) = delete;
  virtual ~RowLoss() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Replaces the scores of the rows from `first` on by weighted derivatives; returns their weighted loss.
  virtual double differentiate(Index first, Matrix& block) const = 0;
  /// The same for the scores of row `i` alone, without the loss.
  virtual void differentiate_row(Index i, View scores) const {
    Matrix block = to_matrix(scores, 1);
    differentiate(i, block);
    assign(scores, block);
  }
  virtual void prefetch(Index /*row*/) const {}
  /// Replaces the scores of a block by weighted curvatures.
  virtual void curve(Index first, Matrix& block) const = 0;
  /// The least margin of any row along a direction in the scores; see `Loss`.
  [[nodiscard]] virtual double least_margin(const Matrix& direction) const = 0;

  /// `differentiate` and `curve` for the scores of all rows, in parallel.
  double differentiate_all(Matrix& scores) const {
    return Design::transform(scores, [&](Index first, Matrix& block) { return differentiate(first, block); });
  }
  [[nodiscard]] Matrix curve_all(Matrix scores) const {
    Design::transform(scores, [&](Index first, Matrix& block) {
      curve(first, block);
      return 0.0;
    });
    return scores;
  }

 protected:
  explicit RowLoss(Traits traits) : traits_(traits) {}

 private:
  Traits traits_;
};

template <Loss L>
class BoundLoss final : public RowLoss {
 public:
  /// `weights` must outlive this object.
  BoundLoss(const L& loss, const Vector& weights, Vector targets, Index outputs = 1)
      : RowLoss({outputs, std::same_as<L, SquaredLoss>, recedes(loss), !HasProx<L>, HasCurvature<L> || has_one_score}),
        loss_(loss),
        weights_(weights),
        targets_(std::move(targets)) {}

  double differentiate(Index first, Matrix& block) const override {
    const Scores scores = copy_of(block);
    const Eigen::ArrayXd targets = targets_from(first, block.rows());
    const Eigen::ArrayXd values = loss_.value(scores, targets);
    if (values.size() != block.rows())
      reject("the loss returned ", values.size(), " values for ", block.rows(), " rows");
    write_weighted(loss_.derivative(scores, targets), first, block);
    return dot(ConstView(values.data(), values.size()), ConstView(&weights_[first], block.rows()));
  }

  void differentiate_row(Index i, View scores) const override {
    if constexpr (has_one_score) {
      using One = Eigen::Array<double, 1, 1>;  // never allocates
      const One score(scores[0]);
      const One target(targets_[i]);
      scores[0] = weights_[i] * loss_.derivative(score, target).coeff(0);
    } else {
      RowLoss::differentiate_row(i, scores);
    }
  }

  void prefetch(Index row) const override {
    prefetch_address(&targets_[row]);
    prefetch_address(&weights_[row]);
  }

  void curve(Index first, Matrix& block) const override {
    const Scores scores = copy_of(block);
    const Eigen::ArrayXd targets = targets_from(first, block.rows());
    if constexpr (HasCurvature<L>) {
      write_weighted(loss_.curvature(scores, targets), first, block);
    } else if constexpr (has_one_score) {
      constexpr double share = 1e-7;  // of a score; leaves the difference 9 digits
      const double typical = scores.abs().mean();
      const Scores step = share * scores.abs().max(typical > 0 ? typical : 1.0);
      const Scores ahead = scores + step;
      const Scores behind = scores - step;
      const Scores change = Scores(loss_.derivative(ahead, targets)) - Scores(loss_.derivative(behind, targets));
      write_weighted((change / (ahead - behind)).max(0.0), first, block);
    } else {
      reject("this optimizer needs a multiclass loss to have a member `curvature`");
    }
  }

  /// Replaces the scores of the rows from `first` on by their proximal points; see `Loss`.
  void prox(Index first, Matrix& block, double step) const
    requires(task_of<L> != Task::multiclass)
  {
    const Scores scores = copy_of(block);
    const Eigen::ArrayXd targets = targets_from(first, block.rows());
    Scores nearest;
    if constexpr (HasProx<L>) {
      nearest = loss_.prox(scores, targets, step);
    } else {
      // v + step * derivative(v) rises with v, and passes the score within one gradient step of it.
      Scores width = -step * Scores(loss_.derivative(scores, targets));
      nearest = scores;
      for (int bit = 0; bit < 60; ++bit) {
        width /= 2;
        const Scores trial = nearest + width;
        const Scores excess = trial + step * Scores(loss_.derivative(trial, targets)) - scores;
        nearest = (excess * width.sign() <= 0).select(trial, nearest);
      }
    }
    assign(block, {nearest.data(), nearest.size()});
  }

  [[nodiscard]] double least_margin(const Matrix& direction) const override {
    if constexpr (has_margin) {
      const Scores scores = copy_of(direction);
      const Eigen::ArrayXd targets = targets_from(0, direction.rows());
      const Eigen::ArrayXd margins = loss_.margin(scores, targets);
      return *std::min_element(margins.data(), margins.data() + margins.size());
    } else if (task_of<L> == Task::binary && traits().can_recede) {
      const Vector margins = product(targets_, direction);
      return *std::min_element(margins.data(), margins.data() + margins.size());
    }
    return -infinity;
  }

 private:
  using Scores = ScoresOf<L>;
  static constexpr bool has_one_score = task_of<L> != Task::multiclass;
  static constexpr bool has_margin =
      requires(const L& loss, const Scores& z, const Eigen::ArrayXd& y) { loss.margin(z, y); };

  /// A binary loss that still falls at a wide margin is taken to fall forever.
  static bool recedes(const L& loss) {
    if constexpr (task_of<L> == Task::binary && !has_margin) {
      const Scores wide = Scores::Constant(1, 15);
      const Scores target = Scores::Constant(1, 1);
      return Scores(loss.derivative(wide, target))[0] < 0;
    }
    return has_margin;
  }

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
