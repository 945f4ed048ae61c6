#pragma once

#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/inference/glm_summary.hpp>

namespace ridgeline::detail {

/// For the scores of all classes but the first. Between two, a row's information is  p_k (1 - p_k)  or  -p_k p_l.
inline Wald softmax_wald(const InferenceSample& sample, const Matrix& W) {
  const Design& design = sample.problem().design();
  const Matrix p = probabilities(Link::softmax, sample.problem().scores_at(W));
  const Vector weights = sample.weights();
  const Index size = design.cols();
  const Index others = p.cols() - 1;
  check_memory("the covariance", others * size, others * size, 4);
  Matrix H(others * size, others * size);
  for (Index k = 0; k < others; ++k) {
    for (Index l = 0; l <= k; ++l) {
      const Vector partner = l == k ? Vector(1 - p.col(k + 1).array()) : Vector(p.col(l + 1));
      H.block(k * size, l * size, size, size) =
          (l == k ? 1 : -1) *
          design.gram(weights.cwiseProduct(p.col(k + 1)).cwiseProduct(partner), design.all_features());
    }
  }
  for (Index j = 0; j < H.rows(); ++j) H(j, j) += design.scale()[j % size] == 0 ? 1 : 0;
  const Vector diagonal = H.diagonal();
  if (!factor_large_cholesky(H) || (H.diagonal().array().square() < 1e-10 * diagonal.array()).any())
    reject_nearly_dependent();
  Matrix slopes = p;
  for (Index i = 0; i < p.rows(); ++i) slopes(i, static_cast<Index>((*sample.problem().targets)(i))) -= 1;
  return {design, inverse_root(H), slopes.rightCols(others)};
}

RIDGELINE_INLINE GLMSummary GLMSummaries::of_softmax(const InferenceRequest& request, const Names& classes,
                                                     const FitOptions& options) {
  if (!request.absorb.empty())
    reject("softmax regression cannot ", at_setting("absorb", "absorb effects"), ": keep them as categories");
  InferenceSample sample(request, options);
  if (sample.errors().needs_leverages()) reject("softmax regression has no leverages for hc2 and hc3: use hc1");
  const Estimation fit(sample, false, even_rows);
  Matrix W = fit.solution().parameters;
  W.colwise() -= Vector(W.col(0));
  const Matrix root = sample.root(softmax_wald(sample, W), fit.terms(), 1, [] { return Vector(); });

  TableParts table = sample.empty_table(sample.test_freedom(fit.terms(), false));
  Indices shown = sample.kept_terms();
  if (std::exchange(table.has_intercept, false)) shown.insert(shown.begin(), -1);
  Indices rows;
  for (Index k = 1; k < W.cols(); ++k) {
    for (const Index j : shown) {
      table.names.push_back(classes[k] + ": " + (j < 0 ? "(intercept)" : sample.names()[j]));
      table.columns.push_back(j);
      table.outputs.push_back(k);
      rows.push_back((k - 1) * W.rows() + (j < 0 ? W.rows() - 1 : j));
    }
  }
  Matrix own = Matrix::Zero(std::ssize(rows) + 1, root.cols());
  own.topRows(std::ssize(rows)) = gather_rows(root, rows);
  table.estimates = {with_last(gather(flat(W).tail(root.rows()), rows), 0), std::move(own)};
  const double twice_weight = 2 * fit.problem().rows->total_weight();
  table.log_likelihood = -twice_weight * fit.solution().report.objective / 2;
  table.parameters = fit.parameters();

  GLMSummary summary(std::move(table));
  summary.solution_ = sample.finished({std::move(W), fit.solution().report});
  summary.origin_ = request.origin;
  summary.deviance_ = -2 * summary.log_likelihood();
  summary.null_deviance_ = twice_weight * fit.solution().null_value;
  summary.residual_freedom_ = fit.residual_freedom();
  return summary;
}

}  // namespace ridgeline::detail
