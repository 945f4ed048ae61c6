#pragma once

// What every kind of cross-validation does with its folds.

#include <atomic>
#include <exception>
#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/core/folds.hpp>
#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/warnings.hpp>
#include <ridgeline/views/erased_response.hpp>

namespace ridgeline::detail {

inline bool is_success(const Report& report) {
  return report.status == Status::converged || report.status == Status::completed;
}

struct MeanAndError {
  double mean;
  double standard_error;
};

/// Of at least one value. With one, the error is NaN.
inline MeanAndError summarize(const Vector& values, const Vector& weights) {
  const double mean = values.dot(weights) / weights.sum();
  const Vector centred = values.array() - mean;
  const double variance = centred.cwiseAbs2().dot(weights) / weights.sum();
  return {mean, values.size() > 1 ? std::sqrt(variance / static_cast<double>(values.size() - 1)) : std::nan("")};
}

/// Runs `body(split, warn)` on split `k`, and names the fold in errors and warnings. Returns false, and does nothing,
/// if its test rows have no weight.
inline bool run_split(const Splits& splits, Index k, const Vector& weights, const Warn& warn,
                      FunctionRef<void(const Split&, const Warn&)> body) {
  const Split split = splits[k];
  if (gather(weights, split.test).sum() == 0) return false;
  try {
    body(split, [&](const Message& message) {
      if (warn) warn(compose("in fold ", k, ", ", message));
    });
  } catch (const InvalidArgument& error) {
    // The fold's own rows are numbered anew, so they name no row of X.
    std::vector<MessagePart> parts = error.parts();
    for (MessagePart& part : parts) part.row.reset();
    reject("in fold ", k, ", ", parts);
  } catch (const ParseError& error) {
    fail_to_parse("in fold ", k, ", ", error.parts());
  }
  return true;
}

/// Runs `body(k, split, warn)` like that on each split. The first `together` of them share the threads, a fold each.
/// Their warnings and errors still reach the calling thread, in the order of the folds.
inline void for_splits(const Splits& splits, const Vector& weights, const Warn& warn, Index together,
                       FunctionRef<void(Index, const Split&, const Warn&)> body) {
  check_rows("the list of folds", splits.rows(), weights.size());
  std::atomic<bool> any = false;
  const auto run = [&](Index k, const Warn& told) {
    if (run_split(splits, k, weights, told, [&](const Split& split, const Warn& own) { body(k, split, own); }))
      any = true;
  };
  std::vector<std::vector<Message>> warnings(together);
  std::vector<std::exception_ptr> errors(together);
  constexpr Index cost_of_fold = 1 << 20;  // always worth a thread
  parallel_tasks(together, cost_of_fold, [&](Index k) {
    try {
      run(k, [&](const Message& message) { warnings[k].push_back(message); });
    } catch (...) {
      errors[k] = std::current_exception();
    }
  });
  for (Index k = 0; k < together; ++k) {
    for (const Message& message : warnings[k]) {
      if (warn) warn(message);
    }
    if (errors[k]) std::rethrow_exception(errors[k]);
  }
  for (Index k = together; k < splits.size(); ++k) run(k, warn);
  if (!any) reject("no fold has a test row with weight");
}

/// The classes, if any, are fixed before splitting, so that no fold fits a model of fewer.
inline void check_all_trained(const ErasedResponse& y, const Vector& weights, const Indices& train) {
  if (y.classes.empty()) return;
  const Vector totals = class_totals(gather_rows(y.targets, train), gather(weights, train), std::ssize(y.classes));
  for (Index k = 0; k < totals.size(); ++k) {
    if (totals[k] > 0) continue;
    reject("no training row is of class ", y.classes[k].text, ": ",
           advising("folds", "use stratified folds, and at least two rows a class"));
  }
}

}  // namespace ridgeline::detail
