#pragma once

#include <Eigen/Core>
#include <limits>
#include <optional>
#include <ostream>
#include <ridgeline/core/build_checks.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace ridgeline {

/// Why a fit ended. Later releases may add values.
enum class Status {
  converged,       ///< The optimality test passed.
  completed,       ///< Ran the epochs asked for; makes no claim about the optimum.
  max_iterations,  ///< Ran out of iterations.
  stalled,         ///< Rounding stopped progress short of the tolerance.
  diverged,        ///< The objective blew up.
  separable,       ///< There is no finite optimum: the coefficients can grow forever.
  cancelled,       ///< `on_iteration` or `on_progress` returned false.
  inseparable,     ///< A hard margin was asked for, and no hyperplane separates the classes.
};

/// The name of a status.
constexpr std::string_view to_string(Status status) {
  switch (status) {
    case Status::converged: return "converged";
    case Status::completed: return "completed";
    case Status::max_iterations: return "max_iterations";
    case Status::stalled: return "stalled";
    case Status::diverged: return "diverged";
    case Status::separable: return "separable";
    case Status::cancelled: return "cancelled";
    case Status::inseparable: return "inseparable";
  }
  return "unknown";
}

/// Prints the name of a status.
inline std::ostream& operator<<(std::ostream& out, Status status) { return out << to_string(status); }

/// What a fit used for a setting that was left out. It prints as a line of text.
struct UsedSetting {
  std::string name;
  /// One number, or one for each column or output. Empty for a setting that is a word.
  std::vector<double> values{};
  std::string word{};
  /// Where it came from, for people to read: "assumed", "by cross-validation", and so on.
  std::string source{};

  friend std::ostream& operator<<(std::ostream& out, const UsedSetting& setting);
};

/// How a fit went.
struct Report {
  Status status = Status::completed;
  int iterations = 0;
  /// The estimator's documented objective at the result. An `OnlineLearner` gives its `average_loss()`.
  double objective = std::numeric_limits<double>::quiet_NaN();
  /// What the optimizer compares with its tolerance; under `Auto`, the relative duality gap or decrement.
  double optimality = std::numeric_limits<double>::quiet_NaN();
  /// The method that ran, for people to read.
  std::string solver{};
  /// What was added to a matrix's diagonal to factor it, if that changed the answer.
  double jitter = 0;
  /// The rank of X, centred if there is an intercept. `LeastSquares` sets it when it can tell.
  std::optional<Eigen::Index> rank{};
  /// The number of updates that a `Perceptron` made.
  std::optional<Eigen::Index> mistakes{};
  /// Each setting that was estimated or assumed.
  std::vector<UsedSetting> settings{};

  /// The one of those with this name. It throws if there is none.
  [[nodiscard]] UsedSetting setting(std::string_view name) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/report.ipp>
#endif
