#pragma once

// The library's metrics, for a model whose type the program does not know.

#include <ridgeline/selection/score.hpp>

#include "program.hpp"

namespace cli {

inline Names as_labels(const std::variant<Eigen::VectorXd, Names>& y) {
  if (const auto* labels = std::get_if<Names>(&y)) return *labels;
  Names labels;
  for (const double number : std::get<Eigen::VectorXd>(y)) labels.push_back(concat(number + 0.0));
  return labels;
}

/// Among the model's classes.
inline Eigen::VectorXd positions_of(const Names& labels, const rl::AnyModel& model) {
  const Names known = model.class_names();
  Eigen::VectorXd found(labels.size());
  for (Index i = 0; const std::string& label : labels) {
    const auto place = std::ranges::find(known, label);
    if (place == known.end())
      throw rl::InvalidArgument("the label " + in_quotes(label) + " is not one of the model's classes");
    found[i++] = static_cast<double>(place - known.begin());
  }
  return found;
}

/// A classifier whose labels are the names of its classes.
struct ByName {
  const rl::AnyModel& model;

  using Options = const rl::PredictOptions&;

  [[nodiscard]] Names classes() const { return model.class_names(); }
  [[nodiscard]] rl::Link link() const { return model.link(); }
  [[nodiscard]] bool needs_offset() const { return model.needs_offset(); }
  [[nodiscard]] auto predict(const auto& X, Options how) const { return model.predict_labels(X, how); }
  [[nodiscard]] auto decision_function(const auto& X, Options how) const { return model.decision_function(X, how); }
  [[nodiscard]] auto predict_log_proba(const auto& X, Options how) const { return model.predict_log_proba(X, how); }
};

template <class Data>
rl::Score score_of(const rl::AnyModel& model, const Data& X, const std::variant<Eigen::VectorXd, Names>& y,
                   rl::Metric metric, const rl::FitOptions& rows, const std::optional<std::string>& positive = {}) {
  const rl::PredictOptions how{.offset = rows.offset};
  if (!model.is_classifier()) return rl::score(model, X, std::get<Eigen::VectorXd>(y), metric, rows.weights, how);
  const Names labels = as_labels(y);
  positions_of(labels, model);  // checks them
  return rl::score(ByName{model}, X, labels, metric, rows.weights, how,
                   positive ? rl::PositiveClass(*positive) : rl::PositiveClass());
}

}  // namespace cli
