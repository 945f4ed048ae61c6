#pragma once

// What a user is told when a fit ends short of its goal.

#include <ridgeline/core/report.hpp>
#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/message.hpp>

namespace ridgeline::detail {

using Warn = std::function<void(const Message&)>;

void warn_on_stderr(std::string_view message);

/// What to try after each way of falling short.
struct Advice {
  const char* max_iterations;
  const char* stalled;
  const char* diverged;
};

/// For `minimize`, whose objective is the user's own.
Advice advice_on_function(const Report& report);

/// For an estimator.
Advice advice_on_fit(const Report& report);

/// Such as "columns 3, 7 and 8": by their `names`, if there are any.
Message describe_columns(const Indices& columns, const std::vector<std::string>& names = {}, std::size_t most = 10);

/// Calls `warn` if the run ended short of what was asked. `separating` has the columns whose coefficients run off.
void warn_with(const Advice& advice, const Report& report, const Warn& warn, const Indices& separating = {});

void warn_if_unfinished(const Report& report, const Warn& warn, const Indices& separating = {});

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/warnings.ipp>
#endif
