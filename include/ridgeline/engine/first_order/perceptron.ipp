#pragma once

#include <ridgeline/classification/perceptron.hpp>
#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/first_order/perceptron_rule.hpp>
#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline {

RIDGELINE_INLINE detail::Solution Perceptron::train(const detail::Design& design, const Eigen::VectorXd& codes,
                                                    Eigen::Index outputs, const FitOptions& options) const {
  using namespace detail;
  check_at_least("epochs", epochs, 0);
  check_seed(seed, shuffle, "shuffle = true");
  Matrix start = checked_start(options.start, design.features(), outputs);
  start = start.size() > 0 ? design.from_user(start) : large_zeros(design.cols(), outputs);
  PerceptronRule rule(start, margin, fit_intercept, average);
  const auto offset = [&](Index i) { return options.offset.size() > 0 ? options.offset[design.kept_rows()[i]] : 0.0; };
  Indices order = identity_order(design.rows());
  Random random(seed);
  Vector buffer;
  Report report{.solver = "perceptron"};
  while (report.iterations < epochs && report.status == Status::completed && !rule.has_diverged()) {
    if (shuffle) random.shuffle(order.data(), design.rows());
    double wrong = 0;
    for (std::size_t at = 0; at < order.size(); ++at) {
      design.prefetch(order, at, nullptr);
      const Index i = order[at];
      const double weight = options.weights.size() > 0 ? options.weights[design.kept_rows()[i]] : 1.0;
      wrong += rule.visit(design.row(i, buffer), static_cast<Index>(codes[i]), weight, offset(i)) ? 1 : 0;
    }
    if (!show_iteration(options.on_iteration,
                        {.iteration = ++report.iterations, .objective = wrong, .optimality = wrong}))
      report.status = Status::cancelled;
    if (wrong > 0) continue;
    rule.idle(static_cast<double>(epochs - report.iterations) * static_cast<double>(design.rows()));
    break;
  }
  const auto count_wrong = [&](const Matrix& parameters) {
    double wrong = 0;
    for (Index i = 0; i < design.rows(); ++i) {
      wrong +=
          rule.strongest_rival(parameters, design.row(i, buffer), static_cast<Index>(codes[i]), offset(i)) >= 0 ? 1 : 0;
    }
    return wrong;
  };
  Matrix W = rule.result();
  report.objective = count_wrong(W);
  if (rule.has_diverged() || !std::isfinite(W.lpNorm<1>())) {
    W = start;
    report.objective = count_wrong(W);
    report.status = Status::diverged;
  }
  report.optimality = report.objective;
  report.mistakes = rule.mistakes();
  if (report.objective == 0 && report.status == Status::completed) report.status = Status::converged;
  return {std::move(W), std::move(report)};
}

}  // namespace ridgeline
