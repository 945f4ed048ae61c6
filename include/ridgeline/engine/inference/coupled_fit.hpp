#pragma once

#include <ridgeline/engine/inference/sample.hpp>
#include <ridgeline/engine/linalg/independent_columns.hpp>

namespace ridgeline::detail {

/// The fit of a coupled loss without a penalty, and its covariance. Terms that the earlier ones explain are left out.
class CoupledFit {
 public:
  /// `request` must outlive this object.
  CoupledFit(const InferenceRequest& request, const FitOptions& options) : sample(checked(request), options) {
    if (sample.errors().needs_leverages()) reject("this model has no leverages for hc2 and hc3: use hc0 or hc1");
    for (Indices dependent; dependent = fit(), !dependent.empty();) sample.leave_out(dependent, true);
  }

  InferenceSample sample;
  Solution solution;
  Matrix scores;       ///< without their offsets
  Matrix information;  ///< the mean over the rows, between the columns of the design

  [[nodiscard]] const CoupledRows& rows() const { return *sample.problem().coupled; }
  [[nodiscard]] const Design& design() const { return sample.problem().design(); }

  [[nodiscard]] Matrix hessian(const std::shared_ptr<const CoupledPoint>& point) const {
    Matrix H = design().gram(point->diagonal, design().all_features());
    Coupling{point}.add_to_gram(design(), design().all_features(), H);
    return H;
  }

  /// The loss's own parameters come first, if it has `names` for them.
  [[nodiscard]] TableParts table(const Names& names) {
    const Index p = design().features();
    const Index q = std::ssize(names);
    const Indices kept = sample.kept_terms();
    const Wald all = wald();
    const Index terms = std::ssize(kept) + q - 1;  // one stands in for the intercept
    if (sample.errors().kind() != StandardErrors::classical) sample.check_spare_rows(terms);
    const Matrix root = sample.root(all, terms, 1, [] { return Vector(); });
    sample.check_clusters_suffice(root, all.to_user(all.root()), kept);

    TableParts table = sample.empty_table(sample.test_freedom(terms, false));
    table.has_intercept = table.has_mean = false;
    table.names = names;
    table.columns.assign(q, -1);
    Vector estimates = Vector::Zero(q + std::ssize(kept) + 1);
    Matrix shown = Matrix::Zero(estimates.size(), root.cols());
    estimates.head(q) = solution.own->values.head(q).array() - solution.parameters(p);
    shown.topRows(q) = root.bottomRows(q);
    for (const Index j : kept) {
      estimates[std::ssize(table.names)] = solution.parameters(j);
      shown.row(std::ssize(table.names)) = root.row(j);
      table.names.push_back(sample.names()[j]);
      table.columns.push_back(j);
    }
    table.estimates = {std::move(estimates), std::move(shown)};
    table.parameters = static_cast<double>(terms + 1);
    return table;
  }

 private:
  static const InferenceRequest& checked(const InferenceRequest& request) {
    if (!request.absorb.empty())
      reject("this model cannot ", at_setting("absorb", "absorb effects"), ": keep them as categories",
             request.statement.classifies() ? "" : ", or make them strata");
    return request;  // NOLINT(bugprone-return-const-ref-from-parameter): the constructor's own argument
  }

  /// Returns the terms that must be left out first.
  Indices fit() {
    const Problem& problem = sample.problem();
    solution = solve(problem, exact_fit, checked_start(sample.options().start, problem.features(), 1),
                     sample.options().on_iteration);
    if (solution.report.status == Status::separable)
      reject(sample.request().statement.classifies() ? "the classes are" : "the events are", " in perfect order along ",
             describe_columns(solution.separating, sample.names()),
             ", so the data are separable and there is no finite estimate");
    scores = problem.scores_at(solution.parameters);
    information = hessian(rows().at(scores));
    const Indices independent = independent_columns(information);
    Indices dependent = sample.kept_terms();
    std::erase_if(dependent, [&](Index j) { return std::ranges::binary_search(independent, j); });
    return dependent;
  }

  /// Its parameters are those of the design, and then the loss's own less what follows from those, in standard errors.
  [[nodiscard]] Wald wald() const {
    const CoupledPoint& point = *rows().at(scores);
    const Matrix U = point.parameter_root();
    const Index p = design().features();
    const Index q = U.rows();
    const Indices kept = sample.kept_terms();
    const Index count = std::ssize(kept);
    Matrix L = gather_rows(gather_rows(information, kept).transpose(), kept);
    if (!factor_large_cholesky(L)) reject_nearly_dependent();
    Matrix T = Matrix::Identity(count + q, count + q);
    T.topLeftCorner(count, count) = inverse_root(L);

    const bool is_classical = sample.errors().kind() == StandardErrors::classical;
    check_memory("the rows' gradients", is_classical ? 0 : count + q, design().rows());
    Matrix gradients = large_matrix(is_classical ? 0 : count + q, design().rows());
    Matrix to_user = Matrix::Zero(p + q, count + q);
    for (Index at = 0; at < count; ++at) {
      const Matrix user = design().to_user(Vector::Unit(p + 1, kept[at]));
      to_user.col(at).head(p) = user.col(0).head(p);
      if (is_classical && q == 0) continue;
      const Vector column = design().times(Range{kept[at], 1}, as_column({1, 0}));
      if (q > 0) to_user.col(at).tail(q) = -(U * point.reduce(column)).array() - user(p);
      if (!is_classical) gradients.row(at) = point.shares(column);
    }
    to_user.bottomRightCorner(q, q) = U;
    if (!is_classical && q > 0) gradients.bottomRows(q) = point.parameter_shares();
    for (Index i = 0; !is_classical && i < gradients.cols(); ++i) gradients.col(i) /= design().weights()[i];
    return {design(), T / std::sqrt(design().total_weight()), std::move(gradients), std::move(to_user)};
  }
};

}  // namespace ridgeline::detail
