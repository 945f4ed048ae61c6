#pragma once

#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/probit_loss.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/views/open_scale.hpp>

namespace ridgeline::detail {

/// A loss that is a negative log likelihood, or a quasi-likelihood.
template <class L>
concept IsFamily =
    (HasVariance<L> && task_of<L> == Task::regression) || std::same_as<L, LogisticLoss> || std::same_as<L, ProbitLoss>;

/// What inference needs to know of a loss.
struct Family {
  std::shared_ptr<const LossFunction> function;
  std::shared_ptr<const ModelLoss> loss;

  /// The log likelihood of a row whose mean equals its target. Empty if the loss does not give it.
  std::function<double(double target, double weight, double dispersion)> saturated{};
  bool has_dispersion = false;
  /// If its scale is left out: the rule for that, and the family at a given one.
  std::optional<ScaleRule> scale_rule{};
  std::function<Family(double)> at_scale{};

  [[nodiscard]] bool classifies() const { return has_classes(properties().task); }
  [[nodiscard]] const LossProperties& properties() const { return function->properties(); }

  template <Loss L>
  static Family of(const L& own) {
    Family family{erased_loss(own), nullptr};
    if constexpr (task_of<L> != Task::multiclass && !IsCoupled<L>) family.loss = model_loss(own);

    if constexpr (requires { own.saturated_log_likelihood(1.0, 1.0, 1.0); })
      family.saturated = [own](double y, double weight, double phi) {
        return own.saturated_log_likelihood(y, weight, phi);
      };
    family.has_dispersion = requires { requires L::has_dispersion; };
    if (const auto open = open_scale(own)) {
      family.scale_rule = open->rule;
      family.at_scale = [own](double scale) { return of(detail::at_scale(own, scale)); };
    }
    return family;
  }
};

}  // namespace ridgeline::detail
