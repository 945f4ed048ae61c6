#pragma once

#include <ridgeline/core/input_form.hpp>
#include <ridgeline/engine/built_in_losses.hpp>
#include <ridgeline/engine/own_parameters.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/squared_loss.hpp>
#include <ridgeline/views/settings.hpp>

namespace ridgeline::detail {

/// The loss that a regressor was fitted with, for the metrics that depend on it.
struct ModelLoss {
  /// Its type in a model file, which a loss of ours gives as `saved_as`, and its settings. A user's has neither.
  std::string name;
  std::vector<std::pair<const char*, double>> settings;
  Link link;
  std::function<void(const Vector& targets)> check;
  /// The loss of each row.
  std::function<Eigen::ArrayXd(const Eigen::ArrayXd& scores, const Eigen::ArrayXd& targets)> values;
  /// The standard deviation of a target with each of these means. Empty if the loss has no variance.
  std::function<Eigen::ArrayXd(const Eigen::ArrayXd& means)> deviation{};
};

template <Loss L>
std::shared_ptr<const ModelLoss> new_model_loss(const L& loss) {
  const auto check = [loss]([[maybe_unused]] const Vector& targets) {
    static_cast<void>(loss);
    if constexpr (HasCheck<L>) loss.check(targets);
  };
  const auto values = [loss](const Eigen::ArrayXd& z, const Eigen::ArrayXd& y) -> Eigen::ArrayXd {
    return loss.value(z, y);
  };
  ModelLoss own{{}, {}, link_of<L>, check, values};
  if constexpr (HasVariance<L>) {
    own.deviation = [loss](const Eigen::ArrayXd& means) -> Eigen::ArrayXd {
      if constexpr (requires { loss.deviation(means); })
        return loss.deviation(means);
      else
        return loss.variance(means).sqrt();
    };
  }
  if constexpr (is_built_in_loss<L> && requires { L::saved_as; }) {
    own.name = L::saved_as;
    for_each_setting(loss, [&](const char* name, double value) { own.settings.emplace_back(name, value); });
  }
  return std::make_shared<const ModelLoss>(std::move(own));
}

/// All models of a loss without settings share one.
template <class L>
std::shared_ptr<const ModelLoss> model_loss(const L& loss) {
  if constexpr (std::is_empty_v<L>) {
    static const std::shared_ptr<const ModelLoss> shared = new_model_loss(loss);
    return shared;
  } else {
    return new_model_loss(loss);
  }
}

#ifdef RIDGELINE_PRECOMPILED
#define RIDGELINE_DETAIL_EXTERN(L) extern template std::shared_ptr<const ModelLoss> model_loss(const L&);
RIDGELINE_DETAIL_FOR_EACH_LOSS(RIDGELINE_DETAIL_EXTERN)
#undef RIDGELINE_DETAIL_EXTERN
#endif

/// What a linear model remembers of its fit.
struct Origin {
  InputForm input{};
  std::shared_ptr<const ModelLoss> loss{};  ///< null if it is not known, or is no function of one score
  std::shared_ptr<const OwnParameters> own{};

  /// Empty if the loss has none.
  [[nodiscard]] const Vector& own_values() const {
    static const Vector none;
    return own ? own->values : none;
  }
};

/// Whether an observation is its mean plus a noise, as under the squared loss. An early file does not name that loss.
inline bool has_noise(const Origin& origin, Link link) {
  return link == Link::none && (!origin.loss || origin.loss->name == SquaredLoss::saved_as);
}

/// That of a fit by the squared loss.
inline Origin squared_origin(InputForm input = {}) { return {std::move(input), model_loss(SquaredLoss{})}; }

/// Rejects rows to predict whose categoricals or offset do not suit a linear model.
template <class Model, DesignMatrix Data>
void check_input(const Model& model, const Data& X, const Vector& offset) {
  const InputForm& input = Access::origin(model).input;
  input.check_levels(X);
  input.check_prediction(offset, X.rows(), model.coef().cols());
}

/// The offset of a single row, checked.
inline double offset_of_one(const InputForm& input, const Vector& offset, Index scores) {
  input.check_prediction(offset, 1, scores);
  return offset.size() > 0 ? offset[0] : 0.0;
}

}  // namespace ridgeline::detail
