#pragma once

#include <ridgeline/engine/kernels/kernel_factor.hpp>
#include <ridgeline/io/codecs/processes.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void write_posterior(Writer out, const ProcessPosterior& state) {
  if (state.mean.function) reject("a model file cannot hold a mean function: subtract it from the targets");
  const bool is_sparse = state.precision_root.size() > 0;
  out("noise", state.noise)("mean", state.mean.constant);
  if (!is_sparse) {
    write_numbers(out["residuals"], state.data.targets.data(), state.data.targets.size());
    out("weights", state.data.weights);
  }
  write_numbers(out["dual_coef"], state.alpha.data(), state.alpha.size());
  if (is_sparse || state.is_updated) write_triangle(out["factor"], state.factor().lower);
  if (is_sparse) write_triangle(out["precision_factor"], state.precision_root);
  if (state.given > state.data.size())
    out("given", state.given)("positions", state.data.rows)("has_repeats", state.has_repeats);
  out("report", state.report);
}

/// A list with a number for each of `n` samples, for one output after the other.
inline Vector read_per_sample(const Node& list, Index n, Index outputs = 1) {
  if (list.size() != n * outputs) list.fail("has ", list.size(), " entries for ", n * outputs, " samples");
  return list.as<Vector>();
}

/// What the exact and the sparse process have alike, without the solution.
inline ProcessPosterior read_prior(const Node& node, KernelAndSamples basis) {
  const auto noise = node["noise"].as<double>();
  check_nonnegative("noise", noise);
  return {std::move(basis.kernel), noise, {node.get("mean", 0.0)}, {std::move(basis.samples)}};
}

/// Reads the factor of the kernel plus `added`, and checks its diagonal to within `slack`.
inline void read_factor(const Node& node, ProcessPosterior& state, const Vector& added, double slack) {
  const Vector own = kernel_diagonal(state.kernel, state.data.samples, {0, added.size()});
  KernelFactor factor{read_triangle(node["factor"], added.size()), own + added, state.report.jitter,
                      own.lpNorm<Eigen::Infinity>()};
  const Vector squares = factor.lower.rowwise().squaredNorm();
  for (Index i = 0; i < squares.size(); ++i) {
    if (!(std::abs(squares[i] - factor.diagonal[i]) <= 1e-6 * factor.diagonal[i] + slack))
      node["factor"].fail("is not that of the kernel and the noise");
  }
  state.set_factor(std::move(factor));
}

RIDGELINE_INLINE ProcessPosterior read_unsolved_process(const Node& node, KernelAndSamples basis, Index outputs) {
  ProcessPosterior state = read_prior(node, std::move(basis));
  const Index n = state.data.samples.size();
  const Vector weights = node.has("weights") ? read_per_sample(node["weights"], n) : Vector(Vector::Ones(n));
  const Vector residuals = read_per_sample(node["residuals"], n, outputs);
  state.data = observations_of(std::move(state.data.samples), as_matrix(residuals, n), weights);
  if (state.data.size() != n) node["weights"].fail("must be positive");
  state.given = node.get("given", n);
  state.has_repeats = node.get("has_repeats", false);
  const Indices& rows = state.data.rows = node.get("positions", state.data.rows);
  if (std::ssize(rows) != n || !strictly_increase(rows) || rows[0] < 0 || rows.back() >= state.given ||
      state.given > Index{1} << 53)
    node.fail("needs a position for each sample, in order and below the number given");
  return state;
}

RIDGELINE_INLINE ProcessPosterior read_exact_process(const Node& node, KernelAndSamples basis, Index outputs) {
  ProcessPosterior state = read_unsolved_process(node, std::move(basis), outputs);
  const Index n = state.data.size();
  state.report = node["report"].as<Report>();
  state.alpha = as_matrix(read_per_sample(node["dual_coef"], n, outputs), n);
  state.is_updated = node.has("factor");
  if (state.is_updated) {
    read_factor(node, state, row_noises(state.noise, state.data.weights).array() + state.report.jitter, 0);
  } else {
    state.put_off_factor();
  }
  return state;
}

RIDGELINE_INLINE ProcessPosterior read_sparse_process(const Node& node, KernelAndSamples basis) {
  ProcessPosterior state = read_prior(node, std::move(basis));
  const Index m = state.data.samples.size();
  state.report = node["report"].as<Report>();
  state.alpha = read_per_sample(node["dual_coef"], m);
  read_factor(node, state, Vector::Zero(m), 2 * state.report.jitter);
  state.precision_root = read_triangle(node["precision_factor"], m);
  return state;
}

}  // namespace ridgeline::detail
