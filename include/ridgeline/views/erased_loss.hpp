#pragma once

#include <ridgeline/engine/built_in_losses.hpp>
#include <ridgeline/engine/coupled_loss.hpp>
#include <ridgeline/engine/loss_function.hpp>
#include <ridgeline/losses/squared_loss.hpp>

namespace ridgeline::detail {

/// The properties that the type alone shows.
template <Loss L>
inline constexpr LossProperties properties_of_loss{.task = task_of<L>,
                                                   .smoothness = HasProx<L> ? Smoothness::kinked
                                                                 : HasCurvature<L> || IsCoupled<L>
                                                                     ? Smoothness::smooth
                                                                     : Smoothness::unknown,
                                                   .allows_newton = HasCurvature<L> || task_of<L> != Task::multiclass,
                                                   .is_quadratic = std::same_as<L, SquaredLoss>,
                                                   .dual = std::same_as<L, HingeLoss>          ? DualForm::hinge
                                                           : std::same_as<L, SquaredHingeLoss> ? DualForm::squared_hinge
                                                           : std::same_as<L, LogisticLoss>     ? DualForm::logistic
                                                           : std::same_as<L, SquaredLoss>      ? DualForm::squared
                                                                                               : DualForm::none,
                                                   .has_check = HasCheck<L>,
                                                   .link = link_of<L>,
                                                   .is_coupled = IsCoupled<L>};

/// The `LossFunction` of a `Loss`. It supplies the members that the loss leaves out, and checks the shapes it returns.
template <Loss L>
class ErasedLoss final : public LossFunction {
 public:
  explicit ErasedLoss(const L& loss) : LossFunction(all_properties(loss)), loss_(loss) {}

  void check([[maybe_unused]] const Vector& targets) const override {
    if constexpr (HasCheck<L>) loss_.check(targets);
  }

  double differentiate(RowBlock rows, Matrix& scores) const override {
    auto [z, y] = arguments(rows, scores);
    Eigen::ArrayXd values;
    if constexpr (HasJointForm<L>) {
      values = JointForm<L>::differentiate(z, y);
      write_weighted(z, rows, scores);
    } else {
      values = loss_.value(std::as_const(z), std::as_const(y));
      if (values.size() != y.size()) reject("the loss returned ", values.size(), " values for ", y.size(), " rows");
      write_weighted(loss_.derivative(std::as_const(z), std::as_const(y)), rows, scores);
    }
    return ConstVectorMap(values.data(), y.size()).dot(ConstVectorMap(rows.weights, y.size()));
  }

  void differentiate_row(RowBlock row, double* scores, [[maybe_unused]] Index count) const override {
    if constexpr (has_one_score) {
      using One = Eigen::Array<double, 1, 1>;  // never allocates
      const One z(row.offsets != nullptr ? *scores + *row.offsets : *scores);
      const One y(*row.targets);
      *scores = *row.weights * loss_.derivative(z, y).coeff(0);
    } else if constexpr (HasOneRowForm<L>) {
      OneRowForm<L>::differentiate({scores, count}, static_cast<Index>(*row.targets));
      VectorMap(scores, count) *= *row.weights;
    } else {
      LossFunction::differentiate_row(row, scores, count);
    }
  }

  void curve(RowBlock rows, Matrix& scores) const override {
    [[maybe_unused]] const auto [z, y] = arguments(rows, scores);
    if constexpr (HasCurvature<L>) {
      write_weighted(loss_.curvature(z, y), rows, scores);
    } else if constexpr (has_one_score) {
      constexpr double relative_step = 1e-7;  // leaves the central difference 9 digits
      const double typical = z.abs().mean();
      const Scores step = relative_step * z.abs().max(typical > 0 ? typical : 1.0);
      const Scores ahead = z + step;
      const Scores behind = z - step;
      const Scores change = Scores(loss_.derivative(ahead, y)) - Scores(loss_.derivative(behind, y));
      write_weighted((change / (ahead - behind)).max(0.0), rows, scores);
    } else {
      reject("this optimizer needs a multiclass loss to have a member `curvature`");
    }
  }

  void prox([[maybe_unused]] RowBlock rows, [[maybe_unused]] Matrix& scores,
            [[maybe_unused]] double step) const override {
    if constexpr (has_one_score && properties_of_loss<L>.smoothness != Smoothness::smooth) {
      const auto [z, y] = arguments(rows, scores);
      Scores nearest = z;
      if constexpr (HasProx<L>) {
        nearest = loss_.prox(z, y, step);
      } else {
        // Bisection: v + step * derivative(v) rises with v, and passes z within one gradient step of it.
        Scores width = -step * Scores(loss_.derivative(z, y));
        for (int bit = 0; bit < 60; ++bit) {
          width /= 2;
          const Scores trial = nearest + width;
          const Scores excess = trial + step * Scores(loss_.derivative(trial, y)) - z;
          nearest = (excess * width.sign() <= 0).select(trial, nearest);
        }
      }
      if (nearest.size() != y.size())
        reject("the loss's prox returned ", nearest.size(), " numbers for ", y.size(), " scores");
      flat(scores) = nearest.matrix();
      if (rows.offsets != nullptr) flat(scores) -= ConstVectorMap(rows.offsets, y.size());
    }
  }

  [[nodiscard]] double least_margin(RowBlock rows, const Matrix& direction) const override {
    [[maybe_unused]] const auto [d, y] = arguments({rows.first, rows.targets, rows.weights}, direction);
    if constexpr (HasMargin<L>) {
      return Eigen::ArrayXd(loss_.margin(d, y)).minCoeff();
    } else if constexpr (task_of<L> == Task::binary) {
      return Eigen::ArrayXd(y * d).minCoeff();
    } else if constexpr (task_of<L> == Task::multiclass) {
      return lead_of_own_class(d, y).minCoeff();
    } else {
      // A row gains from a move if its loss has not begun to rise even at the end of that road.
      const Scores end = far_score * d.sign();
      const Scores slopes = loss_.derivative(end, y);
      return Eigen::ArrayXd((slopes * d.sign() <= std::numeric_limits<double>::min()).select(d.abs(), -d.abs()))
          .minCoeff();
    }
  }

 private:
  using Scores = ScoresOf<L>;
  static constexpr bool has_one_score = task_of<L> != Task::multiclass;
  static constexpr double far_score = 1e100;

  /// Those that the type does not show come from the derivative at a few scores.
  static LossProperties all_properties([[maybe_unused]] const L& loss) {
    LossProperties properties = properties_of_loss<L>;
    [[maybe_unused]] const auto slope = [&](double score, double target) {
      Scores scores = Scores::Zero(1, has_one_score ? 1 : 2);
      scores(0) = score;
      const Eigen::ArrayXd targets = Eigen::ArrayXd::Constant(1, target);
      const Scores slopes = loss.derivative(std::as_const(scores), targets);
      return slopes.size() > 0 ? slopes(0) : 0.0;
    };
    constexpr double wide = 15;  // a margin; a loss that still falls there is taken to fall forever
    if constexpr (HasMargin<L>) {
      properties.may_be_unbounded = true;
    } else if constexpr (task_of<L> != Task::regression) {
      properties.may_be_unbounded = slope(wide, task_of<L> == Task::binary ? 1 : 0) < 0;
    } else if constexpr (!properties_of_loss<L>.is_quadratic) {
      for (const double side : {-1.0, 1.0}) {
        // It can at the end of the targets' range: a count of 0, or a share of 0 or 1.
        const double target = std::max(side, 0.0);
        const double descent = -side * slope(side * wide, target);
        properties.may_be_unbounded |= descent > 0 && descent < 1e-3 * -side * slope(0, target);
        const double tail = slope(side * far_score, 1);
        properties.has_straight_tail |=
            link_of<L> == Link::none && std::isfinite(tail) && tail == slope(side * far_score / 2, 1);
      }
    }
    return properties;
  }

  /// The scores with their offsets, and the targets, as plain arrays, which is what a loss is promised.
  static std::pair<Scores, Eigen::ArrayXd> arguments(RowBlock rows, const Matrix& scores) {
    Scores z = Eigen::Map<const Scores>(scores.data(), scores.rows(), scores.cols());
    if (rows.offsets != nullptr) z.col(0) += Eigen::Map<const Eigen::ArrayXd>(rows.offsets, z.rows());
    return {std::move(z), Eigen::Map<const Eigen::ArrayXd>(rows.targets, scores.rows())};
  }

  static void write_weighted(const Scores& values, RowBlock rows, Matrix& scores) {
    if (values.rows() != scores.rows() || values.cols() != scores.cols()) {
      reject("the loss returned ", values.size(), " numbers for ", scores.size(), " scores");
    }
    const Eigen::Map<const Eigen::ArrayXd> weights(rows.weights, scores.rows());
    for (Index k = 0; k < scores.cols(); ++k) scores.col(k) = (weights * values.col(k)).matrix();
  }

  L loss_;
};

template <class L>
std::shared_ptr<const CoupledLoss> coupled_loss(const L& loss, const Matrix& targets, const Vector& weights) {
  if constexpr (HasOwnParameters<L>) {
    static_assert(task_of<L> == Task::regression || (task_of<L> == Task::ordinal && link_of<L> == Link::ordinal),
                  "a loss with parameters of its own is for a regression, or for the ordinal link");
    ParametricLoss members{
        [loss](const Vector& y, const Vector& s) -> Vector { return loss.first_parameters(y, s); },
        [loss](const Eigen::ArrayXd& z, const Eigen::ArrayXd& y, const Vector& own) { return loss.expand(z, y, own); }};
    if constexpr (HasLeastMargin<L>)
      members.least_margin = [loss](const Vector& d, const Vector& y) { return loss.least_margin(d, y); };
    return profiled(std::move(members), targets.col(0), weights);
  } else {
    return loss.on_rows(targets, weights);
  }
}

template <class L>
std::shared_ptr<const LossFunction> erased_loss(const L& loss) {
  if constexpr (IsCoupled<L>) {
    LossProperties properties = properties_of_loss<L>;
    properties.may_be_unbounded = !HasOwnParameters<L> || HasLeastMargin<L>;
    return std::make_shared<const CoupledFunction>(properties, [loss](const Matrix& targets, const Vector& weights) {
      return coupled_loss(loss, targets, weights);
    });
  } else {
    return std::make_shared<const ErasedLoss<L>>(loss);
  }
}

#ifdef RIDGELINE_PRECOMPILED
#define RIDGELINE_DETAIL_EXTERN(L) extern template std::shared_ptr<const LossFunction> erased_loss(const L&);
RIDGELINE_DETAIL_FOR_EACH_LOSS(RIDGELINE_DETAIL_EXTERN)
#undef RIDGELINE_DETAIL_EXTERN
#endif

}  // namespace ridgeline::detail
