#pragma once

#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/general/fit.hpp>
#include <ridgeline/inference/coefficient_table.hpp>
#include <ridgeline/inference/fixed_effects.hpp>
#include <ridgeline/inference/wald.hpp>
#include <unordered_map>

namespace ridgeline::detail {

/// The settings that all kinds of inference have.
struct InferenceRequest {
  Names names;
  StandardErrors errors;
  Indices absorb;
  Weighting weighting;
  double level;
};

/// The tolerance of the fits that inference rests on.
inline constexpr Auto exact_fit{.tolerance = 1e-12};

/// An end for the message on dependent columns, if some categorical's indicators add up to the intercept or to those of
/// another.
inline std::string advice_on_bases(const MixedMatrix& X, bool has_intercept) {
  bool has_ones = has_intercept;
  for (std::size_t c = 0; c < X.categoricals().size(); ++c) {
    const Categorical& one = X.categoricals()[c];
    if (one.values.size() == 0 && one.codes.minCoeff() >= 0 && std::exchange(has_ones, true))
      return concat(". Categorical ", c, " has no base level: number its levels from -1");
  }
  return "";
}

/// The steps of every summary: fit without a penalty, count the degrees of freedom, and find the covariance that was
/// asked for. The arguments must outlive this object.
template <class Stated, DesignMatrix Data, class Y>
class Estimation {
 public:
  using Rows = Wald::Rows;

  /// If it `needs_residuals` for a dispersion, there must be more observations than parameters.
  Estimation(const Stated& statement, const Data& X, const Y& y, FitOptions options, InferenceRequest request,
             bool needs_residuals)
      : options_(std::move(options)), request_(std::move(request)) {
    if (request_.absorb.empty()) {
      fit_.emplace(statement, X, y, options_);
      check_memory("the covariance", X.cols() + 1, X.cols() + 1, 4);
      if constexpr (Mixed<Data>) advice_ = advice_on_bases(X, statement.fit_intercept);
    } else if constexpr (Mixed<Data>) {
      absorb(statement, X, y);
    } else {
      reject("absorb needs a MixedMatrix as X");
    }
    if (problem().outputs() > 1) check_one_output(*problem().targets, "inference needs");
    name_terms(X.cols());
    if (options_.groups.size() > 0) check_rows("groups", options_.groups.size(), X.rows());
    if (request_.errors == StandardErrors::clustered)
      find_clusters();
    else if (options_.groups.size() > 0 && options_.warn)
      options_.warn("these standard errors make no use of the groups: for that, set errors to clustered");
    parameters_ = count_parameters({});
    if (needs_residuals || request_.errors != StandardErrors::classical) check_spare_rows();
    if constexpr (Stated::loss_properties.is_quadratic && Mixed<Data>) {
      solution_ = effects_ ? solve_within_effects() : fit_->solve();
    } else {
      solution_ = fit_->solve();
    }
    if (solution_.report.status == Status::separable) {
      reject(Stated::classifies ? "a hyperplane separates the classes"
                                : "the loss falls forever, as when all counts of a level are zero",
             ", so there is no finite estimate for ",
             solution_.separating.empty() ? "the intercept" : describe_columns(solution_.separating, all_names_));
    }
  }

  [[nodiscard]] const Problem& problem() const { return fit_->problem; }
  [[nodiscard]] const Solution& solution() const { return solution_; }
  [[nodiscard]] bool absorbs() const { return effects_.has_value(); }
  [[nodiscard]] std::vector<DroppedLevel> dropped() const {
    return effects_ ? effects_->dropped() : std::vector<DroppedLevel>();
  }

  [[nodiscard]] double observations() const {
    return request_.weighting == Weighting::frequency ? problem().rows->total_weight()
                                                      : static_cast<double>(problem().rows->rows());
  }
  [[nodiscard]] double residual_freedom() const { return observations() - parameters_; }
  /// Of a t test.
  [[nodiscard]] double test_freedom() const {
    return clusters_.empty() ? residual_freedom() : static_cast<double>(clusters_.count - 1);
  }

  /// From the loss's own derivatives.
  [[nodiscard]] Rows observed_rows() const {
    const RowLoss loss = problem().row_loss();
    const Matrix scores = problem().scores_at(solution_.parameters);
    const Vector& weights = problem().design().weights();
    return {loss.curvatures(scores).col(0).cwiseQuotient(weights),
            loss.derivatives(scores).col(0).cwiseQuotient(weights)};
  }

  /// It refers to this object.
  [[nodiscard]] Wald wald(const Rows& rows) {
    try {
      if (!effects_)
        return {problem().design(), flat(solution_.parameters), rows, names_, solution_.report.rank, "constant"};
    } catch (const Unidentified& error) {
      throw Unidentified(error.what() + advice_, *error.features);
    }
    if (!residuals_) residuals_ = effects_->residuals(rows.information, {}).design;
    return {*residuals_,  with_last(gather(solution_.parameters, effects_->terms()), 0),
            rows,         names_,
            std::nullopt, "explained by the absorbed effects"};
  }

  /// With the kind of standard errors that was asked for.
  [[nodiscard]] LinearPosterior estimates(const Wald& wald, double dispersion) const {
    const double n = observations();
    if (request_.errors == StandardErrors::classical) return wald.classical(dispersion);
    if (clusters_.empty()) return wald.sandwich(request_.errors, request_.weighting, n / residual_freedom());
    const auto groups = static_cast<double>(clusters_.count);
    LinearPosterior clustered =
        wald.clustered(clusters_, groups / (groups - 1) * (n - 1) / (n - count_parameters(options_.groups)));
    constexpr double rounding = 1e-7;  // of the classical error
    const Vector excess =
        rounding * wald.classical(dispersion).root().rowwise().norm() - clustered.root().rowwise().norm();
    if (const Indices lost = positive_entries(excess.head(std::ssize(names_))); !lost.empty() && options_.warn) {
      options_.warn(concat("the clustered error of ", describe_columns(lost, names_),
                           " is zero but for rounding, so its test means nothing: it needs more clusters"));
    }
    return clustered;
  }

  /// `freedom` is infinite for z tests.
  [[nodiscard]] CoefficientTable table(LinearPosterior estimates, double freedom) const {
    return Access::make<CoefficientTable>(std::move(estimates), names_, problem().rows->has_intercept() && !effects_,
                                          freedom, request_.level);
  }

  /// Warns if the fit ended short.
  template <class Scalar>
  [[nodiscard]] auto model() const {
    Solution whole = solution_;
    if (effects_) effects_->write_dropped(whole.parameters);
    return make_model<Scalar, 1>(fit_->statement(), fit_->classes(), std::move(whole), options_.warn);
  }

 private:
  void absorb(const Stated& statement, const MixedMatrix& X, const Y& y) {
    if (request_.errors == StandardErrors::hc2 || request_.errors == StandardErrors::hc3)
      reject("hc2 and hc3 need leverages, which absorbed effects do not give: use hc1 or clustered");
    check_not_empty(X.rows(), X.cols());
    FixedEffects& effects =
        effects_.emplace(X, request_.absorb, checked_weights(options_.weights, X.rows()), statement.fit_intercept);
    if (ErasedLoss(statement.loss).properties().may_be_unbounded)
      effects.drop_unbounded_levels(Fit(statement, X, y, options_).problem);
    if (!effects.dropped().empty() && options_.warn) {
      Index rows = 0;
      for (const DroppedLevel& level : effects.dropped()) rows += level.rows;
      options_.warn(compose("absorbed levels without a finite effect were dropped: ", effects.dropped().size(),
                            ", with ", rows, " rows", advising("absorb", "; see dropped()")));
    }
    effects.choose_bases();
    options_.weights = effects.weights();
    fit_.emplace(statement, effects.matrix(), y, options_);
  }

  /// Under the squared loss, the terms' coefficients are those of a fit to what the effects leave. The standard errors
  /// need that anyway.
  [[nodiscard]] Solution solve_within_effects() {
    const Design& design = problem().design();
    auto [columns, target, fits] = effects_->residuals(Vector::Ones(design.rows()), *problem().targets);
    residuals_ = columns;
    const Problem within = fit_->statement().erased().problem(columns, std::move(target), 0);
    Solution solution = detail::solve(within, exact_fit, {}, options_.on_iteration);
    solution.parameters = effects_->with_effects(solution.parameters.topRows(columns->features()), fits);
    const Eigen::ArrayXd y = problem().targets->col(0);
    const double mean = design.has_intercept() ? design.weights().dot(y.matrix()) : 0.0;
    solution.null_value = within.objective_factor * design.weights().dot((y - mean).square().matrix()) / 2;
    return solution;
  }

  /// With absorbed effects, the names may be those of the other columns alone.
  void name_terms(Index columns) {
    const Indices terms = effects_ ? effects_->terms() : identity_order(columns);
    const bool names_terms = request_.names.size() == terms.size();
    if (Mixed<Data> && !names_terms && !request_.names.empty() && std::ssize(request_.names) != columns)
      reject("there are ", request_.names.size(), " names for ", columns,
             " columns: each level but the base needs one");
    all_names_ = input_names(names_terms ? Names() : request_.names, columns);
    for (std::size_t at = 0; at < terms.size(); ++at) {
      if (names_terms) all_names_[terms[at]] = request_.names[at];
      names_.push_back(all_names_[terms[at]]);
    }
  }

  void find_clusters() {
    const Eigen::VectorXi& groups = options_.groups;
    if (groups.size() == 0) reject("clustered errors need each row's cluster: pass {.groups = ...} to fit");

    std::unordered_map<int, Index> places;
    clusters_.of_row = problem().design().kept_rows();
    for (Index& i : clusters_.of_row) i = places.try_emplace(groups[i], std::ssize(places)).first->second;
    clusters_.count = std::ssize(places);
    if (clusters_.count < 2) reject("clustered errors need at least two groups");
  }

  /// Without the absorbed effects that are nested in the `groups`.
  [[nodiscard]] double count_parameters(const Eigen::VectorXi& groups) const {
    return static_cast<double>(std::ssize(names_) + (effects_                          ? effects_->count(groups)
                                                     : problem().rows->has_intercept() ? 1
                                                                                       : 0));
  }

  void check_spare_rows() const {
    const auto rows = static_cast<double>(problem().rows->rows());
    if (observations() > parameters_ && rows >= parameters_) return;
    reject("standard errors of ", parameters_, " terms need more observations, but there are ",
           std::min(observations(), rows),
           rows > observations()
               ? compose(": weights count rows, ", advising("weighting", "unless weighting is precision"))
               : Message());
  }

  FitOptions options_;
  InferenceRequest request_;
  std::optional<FixedEffects> effects_;
  std::optional<Fit<Stated, Data, Y>> fit_;
  Names all_names_;
  Names names_;  // of the terms
  std::string advice_;
  Clusters clusters_;
  double parameters_ = 0;
  Solution solution_;
  std::shared_ptr<Design> residuals_;
};

}  // namespace ridgeline::detail
