#pragma once

#include <ridgeline/core/labels.hpp>
#include <ridgeline/losses/expansion.hpp>

namespace ridgeline {

/// Minus the log likelihood of classes that have an order, where  P(y <= k) = logistic(threshold_k - score).  The
/// thresholds are its own parameters, and take the place of an intercept.
struct OrdinalLoss {
  static constexpr Task task = Task::ordinal;
  static constexpr Link link = Link::ordinal;

  [[no_unique_address]] detail::ByName by_name{};
  /// The classes, from the lowest. Text needs it; other labels are else in their own order.
  std::vector<std::string> order{};

  /// Those of the classes' shares.
  static Eigen::VectorXd first_parameters(const Eigen::VectorXd& targets, const Eigen::VectorXd& weights);
  /// A row uses the thresholds below and above its class. Its loss is not finite unless those are in order.
  static Expansion expand(const Eigen::ArrayXd& score, const Eigen::ArrayXd& target, const Eigen::VectorXd& thresholds);
  static double least_margin(const Eigen::VectorXd& direction, const Eigen::VectorXd& targets);

  /// Puts sorted classes into their order.
  template <class Label>
  void arrange(detail::Response<Label>& response) const {
    std::vector<std::string> names;
    names.reserve(response.classes.size());
    for (const Label& label : response.classes) names.push_back(detail::label_text<Label>(label, std::ssize(names)));
    const detail::Indices ranks = ranks_of(names, std::same_as<Label, std::string>);
    const std::vector<Label> sorted = response.classes;
    for (std::size_t k = 0; k < ranks.size(); ++k) response.classes[ranks[k]] = sorted[k];
    for (double& code : detail::flat(response.targets))
      code = static_cast<double>(ranks[static_cast<std::size_t>(code)]);
  }

 private:
  [[nodiscard]] detail::Indices ranks_of(const std::vector<std::string>& classes, bool are_text) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/ordinal_loss.ipp>
#endif
