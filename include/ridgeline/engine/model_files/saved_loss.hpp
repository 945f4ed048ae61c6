#pragma once

// The loss that a regressor remembers, in its file.

#include <ridgeline/io/codecs/json.hpp>
#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/binomial_loss.hpp>
#include <ridgeline/losses/exponential_loss.hpp>
#include <ridgeline/losses/gamma_loss.hpp>
#include <ridgeline/losses/hinge_loss.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/negative_binomial_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/losses/probit_loss.hpp>
#include <ridgeline/losses/quantile_loss.hpp>
#include <ridgeline/losses/softmax_loss.hpp>
#include <ridgeline/losses/sparsemax_loss.hpp>
#include <ridgeline/losses/squared_loss.hpp>
#include <ridgeline/losses/squared_margin_loss.hpp>
#include <ridgeline/losses/tweedie_loss.hpp>
#include <ridgeline/models/origin.hpp>

namespace ridgeline::detail {

/// The only setting of a loss is under the key "setting", and several are under their names.
inline const char* key_of_setting(const char* name, std::size_t settings) { return settings == 1 ? "setting" : name; }

inline void write_loss(Writer out, const ModelLoss& loss) {
  out("type", loss.name);
  for (const auto& [name, value] : loss.settings) out(key_of_setting(name, loss.settings.size()), value);
}

/// Null unless the node holds an `L`.
template <Loss L>
std::shared_ptr<const ModelLoss> read_loss_as([[maybe_unused]] const Node& node) {
  if constexpr (requires { L::saved_as; }) {
    if (node.type() != L::saved_as) return nullptr;
    L loss{};
    const std::size_t count = model_loss(loss)->settings.size();
    for_each_setting(loss,
                     [&](const char* name, auto& value) { value = node[key_of_setting(name, count)].as<double>(); });
    return model_loss(loss);
  }
  return nullptr;
}

/// Null for a name that this release does not know. Predictions do not depend on it.
inline std::shared_ptr<const ModelLoss> read_loss(const Node& node) {
#define RIDGELINE_DETAIL_READ(L) \
  if (auto loss = read_loss_as<L>(node)) return loss;
  RIDGELINE_DETAIL_FOR_EACH_LOSS(RIDGELINE_DETAIL_READ)
#undef RIDGELINE_DETAIL_READ
  return nullptr;
}

}  // namespace ridgeline::detail
