#pragma once

#include <ridgeline/engine/inference/fixed_effects.hpp>
#include <ridgeline/engine/inference/information.hpp>
#include <ridgeline/engine/inference/wald.hpp>
#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/general/make_model.hpp>
#include <unordered_map>

namespace ridgeline::detail {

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
/// asked for. The request must outlive this object.
class Estimation {
 public:
  using Rows = Wald::Rows;

  /// If it `needs_residuals` for a dispersion, there must be more observations than parameters.
  Estimation(const InferenceRequest& request, FitOptions options, bool needs_residuals)
      : request_(request), options_(std::move(options)), scope_(options_) {
    settle_errors();
    const ErasedMatrix& X = request.X;
    if (request.absorb.empty()) {
      problem_ = problem_on(X);
      check_memory("the covariance", X.cols() + 1, X.cols() + 1, 4);
    } else {
      absorb();
    }
    if (problem().outputs() > 1) check_one_output(*problem().targets, "inference needs");
    name_terms(X.cols());
    if (options_.groups.size() > 0) check_rows("groups", options_.groups.size(), X.rows());
    const bool is_quadratic = request.statement.loss->properties().is_quadratic;
    do {
      if (errors_ == StandardErrors::clustered) find_clusters();
      parameters_ = count_parameters({});
      if (needs_residuals || errors_ != StandardErrors::classical) check_spare_rows();
      if (effects_) check_panel_is_long();
      if (request.statement.scale) scale_ = estimate_scale(problem_, *request.statement.scale);
      solution_ = effects_ && is_quadratic ? solve_within_effects() : solve_whole();
    } while (effects_ && solution_.report.status == Status::separable && drop_unbounded_rows());
    if (scale_) settings_.push_back(request.statement.scale->rule.used(*scale_));
    if (solution_.report.status == Status::separable) {
      reject(request.statement.classifies() ? "a hyperplane separates the classes"
                                            : "the loss falls forever, as when all counts of a level are zero",
             ", so there is no finite estimate for ",
             solution_.separating.empty() ? "the intercept" : describe_columns(solution_.separating, all_names_));
    }
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Solution& solution() const { return solution_; }
  [[nodiscard]] bool absorbs() const { return effects_.has_value(); }
  [[nodiscard]] std::vector<DroppedLevel> dropped() const {
    return effects_ ? effects_->dropped() : std::vector<DroppedLevel>();
  }

  [[nodiscard]] StandardErrors errors() const { return errors_; }
  /// That of the loss, if it was left out.
  [[nodiscard]] std::optional<double> scale() const { return scale_; }

  /// Adds to what the table and the model's report say was left out.
  void note(UsedSetting setting) { settings_.push_back(std::move(setting)); }

  [[nodiscard]] double observations() const {
    return request_.weighting == Weighting::frequency ? problem().rows->total_weight()
                                                      : static_cast<double>(problem().rows->rows());
  }
  [[nodiscard]] double residual_freedom() const { return observations() - parameters_; }
  /// Of the tests, which are z if this is infinite.
  [[nodiscard]] double test_freedom(bool estimates_dispersion = true) const {
    if (!clusters_.empty()) return static_cast<double>(clusters_.count - 1);
    return estimates_dispersion ? residual_freedom() : infinity;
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
    const auto refuse = [&](const Indices& constant, const Indices& dependent) {
      reject_unidentified(constant, dependent);
    };
    if (!effects_) return {problem().design(), flat(solution_.parameters), rows, solution_.report.rank, refuse};
    if (!residuals_) residuals_ = effects_->residuals(rows.information, {}).design;
    return {*residuals_, with_last(gather(solution_.parameters, effects_->terms()), 0), rows, std::nullopt, refuse};
  }

  /// With the kind of standard errors that was asked for.
  [[nodiscard]] LinearPosterior estimates(const Wald& wald, double dispersion) const {
    const double n = observations();
    if (errors_ == StandardErrors::classical) return wald.classical(dispersion);
    if (clusters_.empty()) return wald.sandwich(errors_, request_.weighting, n / residual_freedom());
    const auto groups = static_cast<double>(clusters_.count);
    LinearPosterior clustered =
        wald.clustered(clusters_, groups / (groups - 1) * (n - 1) / (n - count_parameters(options_.groups)));
    constexpr double rounding = 1e-7;  // of the classical error
    const Vector excess =
        rounding * wald.classical(dispersion).root().rowwise().norm() - clustered.root().rowwise().norm();
    if (const Indices lost = positive_entries(excess.head(std::ssize(names_))); !lost.empty() && options_.warn) {
      options_.warn(compose("the clustered error of ", describe_columns(columns_of(lost), all_names_),
                            " is zero but for rounding, so its test means nothing: it needs more clusters"));
    }
    return clustered;
  }

  /// `freedom` is infinite for z tests.
  [[nodiscard]] CoefficientTable table(LinearPosterior estimates, double freedom) const {
    return Access::make<CoefficientTable>(
        TableParts{std::move(estimates), names_, columns_of(identity_order(std::ssize(names_))),
                   problem().rows->has_intercept() && !effects_, freedom, request_.level, settings_});
  }

  /// Warns if the fit did not converge. `loss` is the model's.
  [[nodiscard]] LinearRegressor<double> regressor(std::shared_ptr<const ModelLoss> loss) const {
    warn_if_unfinished(solution_.report, options_.warn, solution_.separating);
    Solution whole = solution_;
    whole.report.settings = settings_;
    Origin origin{request_.origin.input, std::move(loss)};
    if (effects_) {
      effects_->write_dropped(whole.parameters);
      origin.input.effect_keys = effects_->keys(*request_.X.mixed());
    }
    return make_regressor<LinearRegressor<double>>(std::move(whole), problem().loss->properties().link,
                                                   std::move(origin));
  }

 private:
  void settle_errors() {
    const bool has_groups = options_.groups.size() > 0;
    if (has_groups && request_.errors.is_given && errors_ != StandardErrors::clustered)
      reject("these ", at_setting("errors"), " would ignore the groups: leave out one or the other");
    if (has_groups) errors_ = StandardErrors::clustered;
    if (has_groups && !request_.errors.is_given)
      note({.name = "errors", .word = "clustered", .source = "by the groups"});
    if (options_.weights.size() > 0) note(used_weighting(request_.weighting));
  }

  /// With few trials for each effect, logistic slopes are too large by about one part in that number, however many
  /// effects there are (Neyman and Scott, 1948). That is refused where it passes 7%, unless the table is so small that
  /// it is within the slopes' own errors.
  void check_panel_is_long() const {
    constexpr double least_trials = 15;
    if (problem().loss->properties().link != Link::logistic) return;
    const auto y = problem().targets->col(0).array();
    const bool has_shares = (y > 0 && y < 1).any();
    const double trials = has_shares ? problem().rows->total_weight() : observations();
    const double effects = parameters_ - static_cast<double>(names_.size());
    if (trials < least_trials * effects && trials < effects * effects) {
      reject(at_setting("absorb"), " leaves only ", static_cast<float>(std::round(10 * trials / effects) / 10),
             " trials for each of its ", effects, " effects, and with fewer than ", least_trials,
             " logistic slopes come out too large: absorb coarser groups, or use least squares");
    }
  }

  /// After a fit that ran off, in case the effects alone let it. Returns whether it dropped any rows.
  bool drop_unbounded_rows() {
    const RowLoss loss = problem().row_loss();
    const Rows rows = observed_rows();
    const double least_response = 1e-4 * loss.response_unit();
    Indices saturated;
    for (Index i = 0; i < rows.slopes.size(); ++i) {
      if (std::max(std::abs(rows.slopes[i]), rows.information[i]) <= least_response)
        saturated.push_back(problem().design().kept_rows()[i]);
    }
    if (!effects_->drop_unbounded_rows(saturated)) return false;
    if (options_.warn)
      options_.warn(concat("rows that the absorbed effects fit perfectly were dropped: ", effects_->unbounded_rows()));
    options_.weights = effects_->weights();
    problem_ = problem_on(ErasedMatrix(effects_->matrix()));
    return true;
  }

  [[nodiscard]] Problem problem_on(const ErasedMatrix& X) const {
    const ErasedStatement& statement = request_.statement;
    const Vector weights = row_weights(request_.y, options_.weights, statement.class_weights);
    Matrix targets = targets_with_offset(request_.y.targets, options_.offset, statement.loss->properties());
    return statement.problem_on(X.design(weights, statement.fit_intercept), std::move(targets),
                                std::ssize(request_.y.classes));
  }

  [[nodiscard]] Solution solve_whole() const {
    const Matrix start = checked_start(options_.start, problem().features(), problem().outputs());
    return solve(problem(), request_.statement.optimizer, start, options_.on_iteration);
  }

  /// Rejects, all in one message, the terms whose coefficients the data leaves open.
  [[noreturn]] void reject_unidentified(const Indices& constant, const Indices& dependent) const {
    Indices open;
    const auto listed = [&](const Indices& terms, const char* what) {
      if (terms.empty()) return Message();
      const Indices columns = columns_of(terms);
      open.insert(open.end(), columns.begin(), columns.end());
      return compose(describe_columns(columns, all_names_, terms.size()), terms.size() == 1 ? " is " : " are each ",
                     what);
    };
    const Message first = listed(constant, effects_ ? "explained by the absorbed effects" : "constant");
    const Message second = listed(dependent, "a combination of other columns");
    if (open.empty()) reject("the columns are too nearly dependent for standard errors: drop or merge rare levels");
    const bool is_one = open.size() == 1;
    const MessagePart advice = advising("X", is_one ? "drop it" : "drop them");
    const MixedMatrix* mixed = effects_ ? nullptr : request_.X.mixed();
    const Message message =
        compose(first, constant.empty() || dependent.empty() ? "" : ", and ", second,
                is_one ? ", so it has no standard error: " : ", so they have no standard errors: ", advice,
                mixed != nullptr ? advice_on_bases(*mixed, request_.statement.fit_intercept) : "");
    throw UnidentifiedColumns(message.parts(), std::move(open));
  }

  /// The columns of X that have these places among the terms.
  [[nodiscard]] Indices columns_of(Indices terms) const {
    for (Index& j : terms) j = effects_ ? effects_->terms()[j] : j;
    return terms;
  }

  void absorb() {
    const ErasedMatrix& X = request_.X;
    if (X.mixed() == nullptr) reject(at_setting("absorb"), " needs a MixedMatrix as X");
    if (errors_ == StandardErrors::hc2 || errors_ == StandardErrors::hc3)
      reject("hc2 and hc3 need leverages, which absorbed effects do not give: use hc1 or clustered");
    FixedEffects& effects = effects_.emplace(*X.mixed(), request_.absorb, checked_weights(options_.weights, X.rows()),
                                             request_.statement.fit_intercept);
    if (request_.statement.loss->properties().may_be_unbounded) effects.drop_unbounded_levels(problem_on(X));
    if (!effects.dropped().empty() && options_.warn) {
      Index rows = 0;
      for (const DroppedLevel& level : effects.dropped()) rows += level.rows;
      options_.warn(compose("absorbed levels without a finite effect were dropped: ", effects.dropped().size(),
                            ", with ", rows, " rows", advising("absorb", "; see dropped()")));
    }
    effects.choose_bases();
    options_.weights = effects.weights();
    problem_ = problem_on(ErasedMatrix(effects.matrix()));
  }

  /// Under the squared loss, the terms' coefficients are those of a fit to what the effects leave. The standard errors
  /// need that anyway.
  [[nodiscard]] Solution solve_within_effects() {
    const Design& design = problem().design();
    auto [columns, target, fits] = effects_->residuals(Vector::Ones(design.rows()), *problem().targets);
    residuals_ = columns;
    const Problem within = request_.statement.problem(columns, std::move(target), 0);
    Solution solution = solve(within, exact_fit, {}, options_.on_iteration);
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
    if (request_.X.mixed() != nullptr && !names_terms && !request_.names.empty() &&
        std::ssize(request_.names) != columns)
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

  const InferenceRequest& request_;
  FitOptions options_;
  FitScope scope_;
  StandardErrors errors_ = request_.errors;
  std::vector<UsedSetting> settings_;
  std::optional<double> scale_;
  std::optional<FixedEffects> effects_;
  Problem problem_;
  Names all_names_;
  Names names_;  // of the terms
  Clusters clusters_;
  double parameters_ = 0;
  Solution solution_;
  std::shared_ptr<Design> residuals_;
};

}  // namespace ridgeline::detail
