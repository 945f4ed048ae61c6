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

/// A classifier whose labels are the positions of its classes.
struct ByPosition {
  static constexpr Index first = 2;  // so that no class is taken for the positive one by being 1

  const rl::AnyModel& model;

  [[nodiscard]] std::vector<double> positions(const Names& labels) const {
    const Names known = model.class_names();
    std::vector<double> found;
    for (const std::string& label : labels) {
      const auto place = std::find(known.begin(), known.end(), label);
      if (place == known.end())
        throw rl::InvalidArgument("the label " + in_quotes(label) + " is not one of the model's classes");
      found.push_back(static_cast<double>(place - known.begin() + first));
    }
    return found;
  }

  using Options = const rl::PredictOptions&;

  [[nodiscard]] std::vector<double> classes() const { return positions(model.class_names()); }
  [[nodiscard]] rl::Link link() const { return model.link(); }
  [[nodiscard]] bool needs_offset() const { return model.needs_offset(); }
  [[nodiscard]] auto predict(const auto& X, Options how) const { return positions(model.predict_labels(X, how)); }
  [[nodiscard]] auto decision_function(const auto& X, Options how) const { return model.decision_function(X, how); }
  [[nodiscard]] auto predict_log_proba(const auto& X, Options how) const { return model.predict_log_proba(X, how); }
};

template <class Data>
rl::Score score_of(const rl::AnyModel& model, const Data& X, const std::variant<Eigen::VectorXd, Names>& y,
                   rl::Metric metric, const rl::FitOptions& rows, const std::optional<std::string>& positive = {}) {
  const rl::PredictOptions how{.offset = rows.offset};
  if (!model.is_classifier()) return rl::score(model, X, std::get<Eigen::VectorXd>(y), metric, rows.weights, how);
  const ByPosition classifier{model};
  return rl::score(classifier, X, classifier.positions(as_labels(y)), metric, rows.weights, how,
                   positive ? rl::PositiveClass(classifier.positions({*positive})[0]) : rl::PositiveClass());
}

}  // namespace cli
