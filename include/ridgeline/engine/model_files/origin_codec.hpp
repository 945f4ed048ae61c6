#pragma once

// What a linear model remembers of its fit, as further keys of its object in a file.

#include <ridgeline/engine/model_files/json_node.hpp>
#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/binomial_loss.hpp>
#include <ridgeline/losses/gamma_loss.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/negative_binomial_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/losses/quantile_loss.hpp>
#include <ridgeline/losses/squared_loss.hpp>
#include <ridgeline/losses/tweedie_loss.hpp>
#include <ridgeline/models/origin.hpp>

namespace ridgeline::detail {

/// Null for a name that this release does not know. Predictions do not depend on it.
inline std::shared_ptr<const ModelLoss> read_loss(const Node& node) {
  const std::string type = node.type();
  const auto setting = [&] { return node["setting"].as<double>(); };
  if (type == "squared") return model_loss(SquaredLoss{});
  if (type == "absolute") return model_loss(AbsoluteLoss{});
  if (type == "huber") return model_loss(HuberLoss{.delta = setting()});
  if (type == "quantile") return model_loss(QuantileLoss{.quantile = setting()});
  if (type == "poisson") return model_loss(PoissonLoss{});
  if (type == "gamma") return model_loss(GammaLoss{});
  if (type == "tweedie") return model_loss(TweedieLoss{.power = setting()});
  if (type == "negative_binomial") return model_loss(NegativeBinomialLoss{.theta = setting()});
  return type == "binomial" ? model_loss(BinomialLoss{}) : nullptr;
}

inline void write_origin(const Origin& origin, Json& model) {
  if (origin.input.has_offset) model["offset"] = true;
  if (!origin.input.levels.empty()) model["levels"] = origin.input.levels;
  if (!origin.loss || origin.loss->name.name.empty()) return;
  const LossName& loss = origin.loss->name;
  model["loss"] = {{"type", loss.name}};
  if (loss.setting) model["loss"]["setting"] = *loss.setting;
}

/// Of a model with these coefficients and this link.
inline Origin read_origin(const Node& model, const Matrix& coef, Link link) {
  Origin origin{{model.get("offset", false), model.get("levels", Indices{})}};
  if (origin.input.has_offset) check_offset_suits(coef.cols());
  Index left = coef.rows();
  for (const Index levels : origin.input.levels) {
    if (levels < 0 || levels > left) model["levels"].fail("do not suit the number of coefficients");
    left -= levels;
  }
  if (model.has("loss")) origin.loss = read_loss(model["loss"]);
  if (origin.loss) origin.loss->check({});
  if (origin.loss && origin.loss->link != link) model["loss"].fail("does not suit the link");
  return origin;
}

}  // namespace ridgeline::detail
