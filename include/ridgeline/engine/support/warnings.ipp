#pragma once

#include <cstdio>
#include <ridgeline/engine/warnings.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void warn_on_stderr(std::string_view message) {
  std::fprintf(stderr, "ridgeline: %.*s\n", static_cast<int>(message.size()), message.data());
}

inline bool ran_one_of(const Report& report, std::initializer_list<std::string_view> solvers) {
  return std::find(solvers.begin(), solvers.end(), report.solver) != solvers.end();
}

RIDGELINE_INLINE Advice advice_on_function(const Report& report) {
  Advice advice{"raise max_iterations or the tolerance",
                "check the gradient with check_gradient; if it is right and smooth, raise the tolerance",
                "the objective seems to have no lower bound; check it, and its gradient with check_gradient"};
  if (ran_one_of(report, {"SGD", "Momentum", "AdaGrad", "RMSProp", "Adam"}))
    advice.diverged = "lower the learning rate";
  if (ran_one_of(report, {"GradientDescent", "ProximalGradient"}))
    advice.diverged = "shorten the step, and check that the objective has a lower bound";
  return advice;
}

RIDGELINE_INLINE Advice advice_on_fit(const Report& report) {
  Advice advice{"raise max_iterations or the tolerance",
                "progress stopped short; standardize, raise the tolerance or the penalty, or check the derivative of a "
                "loss of your own",
                "the objective has no lower bound; check a loss of your own"};
  if (ran_one_of(report, {"SGD", "Momentum", "AdaGrad", "RMSProp", "Adam"})) {
    advice.diverged = "lower the learning rate, or standardize the features";
    advice.stalled = "it is worse than the model with no features; standardize them, or lower the learning rate";
  } else if (ran_one_of(report, {"GradientDescent", "ProximalGradient", "LBFGS"})) {
    advice.max_iterations = "standardize the features, or raise max_iterations or the tolerance";
    advice.stalled =
        "the result could not be shown to be the optimum; standardize the features, and drop nearly equal ones";
    if (report.solver != "LBFGS") advice.diverged = "shorten the step, or standardize the features";
  } else if (report.solver == "perceptron") {
    advice.diverged = "the coefficients overflow; rescale the features";
  } else if (report.solver == "Cholesky") {
    advice.stalled = "the kernel matrix is nearly singular; raise lambda or the noise";
  } else if (report.solver.ends_with("on the evidence")) {
    advice.max_iterations = advice.stalled =
        "the evidence has no clear maximum; bound the noise and the other parameters";
  }
  return advice;
}

RIDGELINE_INLINE Message describe_columns(const Indices& columns, const std::vector<std::string>& names,
                                          std::size_t most) {
  std::vector<MessagePart> parts;
  for (std::size_t at = 0; at < std::min(columns.size(), most); ++at) {
    const Index j = columns[at];
    if (at > 0) parts.push_back({.text = at + 1 == columns.size() ? " and " : ", "});
    const char* noun = at > 0 ? "" : columns.size() == 1 ? "column " : "columns ";
    parts.push_back({.text = names.empty() ? concat(noun, j) : '"' + names[j] + '"', .column = j});
  }
  if (columns.size() > most) parts.push_back({.text = concat(" and ", columns.size() - most, " more")});
  return parts;
}

RIDGELINE_INLINE void warn_with(const Advice& advice, const Report& report, const Warn& warn,
                                const Indices& separating) {
  Message remedy;
  switch (report.status) {
    case Status::max_iterations: remedy = advice.max_iterations; break;
    case Status::stalled: remedy = advice.stalled; break;
    case Status::diverged: remedy = advice.diverged; break;
    case Status::inseparable: remedy = "no hyperplane separates the classes; give lambda > 0"; break;
    case Status::separable:
      remedy = separating.empty()
                   ? "no finite model is best; add a penalty, and check that y is not all at the end of its range"
                   : compose("no finite coefficient is best for ", describe_columns(separating), "; ",
                             advising("lambda", "add a penalty there"));
      break;
    default: return;
  }
  if (warn)
    warn(compose(std::string_view(report.solver), " ended as ", to_string(report.status), " after ", report.iterations,
                 " iterations: ", remedy));
}

RIDGELINE_INLINE void warn_if_unfinished(const Report& report, const Warn& warn, const Indices& separating) {
  warn_with(advice_on_fit(report), report, warn, separating);
}

}  // namespace ridgeline::detail
