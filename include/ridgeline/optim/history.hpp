#pragma once

#include <ridgeline/core/progress.hpp>

namespace ridgeline {

/// Records a run, with an entry for each iteration or epoch.
///
///     ridgeline::History history;
///     auto model = ridgeline::Lasso{}.fit(X, y, {.on_iteration = history.recorder()});
///     history.objective.back();
struct History {
  [[no_unique_address]] detail::ByName by_name{};
  /// Whether to fill `iterates`, which takes a vector an iteration. `Auto` shows none.
  bool keep_iterates = false;
  std::vector<double> objective{};
  std::vector<double> optimality{};
  std::vector<Eigen::VectorXd> iterates{};

  /// A callback that appends to this history, which must outlive the run.
  [[nodiscard]] IterationCallback recorder() & {
    return [this](const Progress& progress) {
      objective.push_back(progress.objective);
      optimality.push_back(progress.optimality);
      if (keep_iterates) iterates.emplace_back(Eigen::VectorXd::Map(progress.x.data(), std::ssize(progress.x)));
    };
  }
};

}  // namespace ridgeline
