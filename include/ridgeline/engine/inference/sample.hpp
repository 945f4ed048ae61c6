#pragma once

#include <ridgeline/engine/inference/error_model.hpp>
#include <ridgeline/engine/inference/fixed_effects.hpp>
#include <ridgeline/engine/inference/influence.hpp>
#include <ridgeline/general/make_model.hpp>
#include <ridgeline/models/interval_regressor.hpp>

namespace ridgeline::detail {

/// What every summary starts from and ends with: the rows, their absorbed effects, the terms and their names, the
/// degrees of freedom, and the table. A term is a column that is not absorbed. The request must outlive this object.
class InferenceSample {
 public:
  InferenceSample(const InferenceRequest& request, FitOptions options)
      : request_(request), options_(std::move(options)), scope_(options_), errors_(request, options_), X_(request.X) {
    if (options_.weights.size() > 0) note(used_weighting(request.weighting));
    if (request.absorb.empty()) {
      terms_ = identity_order(X_.cols());
    } else {
      absorb();
    }
    restate();
    check_memory("the covariance", std::ssize(terms_) + 1, std::ssize(terms_) + 1, 4);
    name_columns();
  }
  InferenceSample(const InferenceSample&) = delete;
  InferenceSample& operator=(const InferenceSample&) = delete;

  [[nodiscard]] const InferenceRequest& request() const { return request_; }
  [[nodiscard]] const FitOptions& options() const { return options_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Problem& problem() { return problem_; }
  /// Null if there are none.
  [[nodiscard]] const FixedEffects* effects() const { return effects_ ? &*effects_ : nullptr; }
  [[nodiscard]] const ErrorModel& errors() const { return errors_; }
  /// Of the rows that have weight.
  [[nodiscard]] Vector weights() const { return problem_.rows->total_weight() * problem_.design().weights(); }

  /// The column of each term, with those that are left out.
  [[nodiscard]] const Indices& terms() const { return terms_; }
  /// The places among those of the ones that are not.
  [[nodiscard]] Indices kept_terms() const {
    Indices kept = identity_order(std::ssize(terms_));
    std::erase_if(kept, [&](Index at) { return left_out_.contains(terms_[at]); });
    return kept;
  }
  [[nodiscard]] Indices columns_of(Indices places) const {
    for (Index& j : places) j = terms_[j];
    return places;
  }
  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] Message describe(const Indices& places) const { return describe_columns(columns_of(places), names_); }

  /// Leaves the terms at these places out of the table. If it `restates`, their columns become zero, and the problem
  /// must be solved again.
  void leave_out(const Indices& places, bool restates) {
    for (const Index j : columns_of(places)) left_out_.insert(j);
    if (left_out_.size() == terms_.size())
      reject(describe(identity_order(std::ssize(terms_))), terms_.size() == 1 ? " is" : " are each", " constant",
             effects_ ? " or explained by the absorbed effects" : "", ", so there is nothing to estimate");
    if (!restates) return;
    X_ = X_.with_zeros_in(columns_of(places));
    if (effects_) effects_->replace_terms(*X_.mixed());
    restate();
  }

  /// Drops those of these rows that the effects alone let run off. Returns whether there were any.
  bool drop_unbounded_rows(const Indices& saturated) {
    if (!effects_ || !effects_->drop_unbounded_rows(saturated)) return false;
    if (options_.warn)
      options_.warn(concat("rows that the absorbed effects fit perfectly were dropped: ", effects_->unbounded_rows()));
    options_.weights = effects_->weights();
    restate();
    return true;
  }

  /// Adds to what the table and the model's report say was left out.
  void note(UsedSetting setting) { settings_.push_back(std::move(setting)); }

  [[nodiscard]] double observations() const {
    return request_.weighting == Weighting::frequency ? problem_.rows->total_weight()
                                                      : static_cast<double>(problem_.rows->rows());
  }
  /// With the intercept or the effects, of a fit with that many terms.
  [[nodiscard]] double parameters(Index terms) const {
    return static_cast<double>((terms + other_parameters_) * std::max<Index>(problem_.scores - 1, 1));
  }
  /// Of the tests, which are z if this is infinite.
  [[nodiscard]] double test_freedom(Index terms, bool estimates_dispersion = true) const {
    if (errors_.cluster_freedom() < infinity || !estimates_dispersion) return errors_.cluster_freedom();
    return observations() - parameters(terms);
  }

  void check_spare_rows(Index terms) const {
    const auto rows = static_cast<double>(problem_.rows->rows());
    if (observations() > parameters(terms) && rows >= parameters(terms)) return;
    reject("standard errors of ", parameters(terms), " terms need more observations, but there are ",
           std::min(observations(), rows),
           rows > observations()
               ? compose(": weights count rows, ", advising("weighting", "unless weighting is precision"))
               : Message());
  }

  /// A root of the covariance that was asked for, of a fit with that many terms.
  [[nodiscard]] Matrix root(const Wald& wald, Index terms, double dispersion, FunctionRef<Vector()> leverages) {
    return errors_.root(wald, dispersion, {observations(), parameters(terms), parameters(terms - nested_parameters_)},
                        leverages);
  }

  /// Warns of each of the `shown` terms whose clustered error is zero. The roots have a row for each term.
  void check_clusters_suffice(const Matrix& root, const Matrix& classical, Indices shown) const {
    constexpr double rounding = 1e-7;  // of the classical error
    if (errors_.kind() != StandardErrors::clustered || !options_.warn) return;
    std::erase_if(shown, [&](Index j) { return root.row(j).norm() >= rounding * classical.row(j).norm(); });
    if (!shown.empty())
      options_.warn(compose("the clustered error of ", describe(shown),
                            " is zero but for rounding, so its test means nothing: it needs more clusters"));
  }

  /// All but the estimates and their names. It warns of the terms that were left out.
  [[nodiscard]] TableParts empty_table(double freedom) const {
    TableParts table{.has_intercept = problem_.rows->has_intercept() && !effects_,
                     .freedom = freedom,
                     .most_tested = errors_.cluster_freedom(),
                     .level = request_.level,
                     .settings = settings(),
                     .link = problem_.loss->properties().link};
    for (const Index j : left_out_) table.left_out.push_back(names_[j]);
    warn_of_left_out(options_.warn, describe_columns({left_out_.begin(), left_out_.end()}, names_), left_out_.size());
    return table;
  }

  /// Of the `shown` terms. `estimates` has all terms, and then the intercept.
  [[nodiscard]] TableParts table(const LinearPosterior& estimates, Indices shown, double freedom) const {
    TableParts table = empty_table(freedom);
    table.columns = columns_of(shown);
    for (const Index j : table.columns) table.names.push_back(names_[j]);
    shown.push_back(std::ssize(terms_));
    table.estimates = {gather(estimates.mean(), shown), gather_rows(estimates.root(), shown)};
    return table;
  }

  [[nodiscard]] std::shared_ptr<const Influence> on_all_rows(Influence some) const {
    return detail::on_all_rows(std::move(some), problem_.design().kept_rows(), X_.rows());
  }

  /// The same solution as a model takes it. It warns if the fit did not converge.
  [[nodiscard]] Solution finished(Solution solution) const {
    warn_if_unfinished(solution.report, options_.warn, solution.separating);
    solution.report.settings = settings();
    if (effects_) effects_->write_dropped(solution.parameters);
    return solution;
  }

  /// For one score. `influence` is the number of parameters, if the fit's leverages follow from classical errors.
  [[nodiscard]] IntervalRegressor model(const Solution& solution, std::shared_ptr<const ModelLoss> loss,
                                        const LinearPosterior& estimates, double dispersion, double freedom,
                                        double influence) const {
    Origin origin{request_.origin.input, std::move(loss)};
    if (effects_) origin.input.effect_keys = effects_->keys(*request_.X.mixed());
    IntervalRegressor plain(make_regressor<LinearRegressor<double>>(
                                finished(solution), problem_.loss->properties().link, std::move(origin)),
                            effects_ ? LinearPosterior() : estimates, dispersion, freedom);
    const bool has_leverages = errors_.kind() == StandardErrors::classical && !effects_;
    return Access::make<IntervalRegressor>(std::move(plain), Range{}, has_leverages ? influence : 0.0);
  }

 private:
  [[nodiscard]] std::vector<UsedSetting> settings() const {
    std::vector<UsedSetting> all = errors_.settings();
    all.insert(all.end(), settings_.begin(), settings_.end());
    return all;
  }

  [[nodiscard]] Problem problem_on(const ErasedMatrix& X) const {
    const ErasedStatement& statement = request_.statement;
    const Vector weights = row_weights(request_.y, options_.weights, statement.class_weights);
    Matrix targets = targets_with_offset(request_.y.targets, options_.offset, statement.loss->properties());
    return statement.problem_on(X.design(weights, statement.fit_intercept), std::move(targets),
                                std::ssize(request_.y.classes));
  }

  /// After any change of the rows or the columns.
  void restate() {
    problem_ = problem_on(effects_ ? ErasedMatrix(effects_->matrix()) : X_);
    if (problem_.parts.size() > 1) check_one_output(*problem_.targets, "inference needs");
    errors_.find_clusters(problem_.design().kept_rows());
    other_parameters_ = effects_ ? effects_->count({}) : problem_.rows->has_intercept() ? 1 : 0;
    if (effects_ && errors_.kind() == StandardErrors::clustered)
      nested_parameters_ = other_parameters_ - effects_->count({&options_.groups, &options_.second_groups});
  }

  void absorb() {
    if (X_.mixed() == nullptr) reject(at_setting("absorb"), " needs a MixedMatrix as X");
    if (errors_.needs_leverages())
      reject("hc2 and hc3 need leverages, which absorbed effects do not give: use hc1 or clustered");
    FixedEffects& effects = effects_.emplace(*X_.mixed(), request_.absorb, checked_weights(options_.weights, X_.rows()),
                                             request_.statement.fit_intercept);
    if (request_.statement.loss->properties().may_be_unbounded) effects.drop_unbounded_levels(problem_on(X_));
    if (!effects.dropped().empty() && options_.warn) {
      Index rows = 0;
      for (const DroppedLevel& level : effects.dropped()) rows += level.rows;
      options_.warn(compose("absorbed levels without a finite effect were dropped: ", effects.dropped().size(),
                            ", with ", rows, " rows", advising("absorb", "; see dropped()")));
    }
    effects.choose_bases();
    options_.weights = effects.weights();
    terms_ = effects.terms();
  }

  /// With absorbed effects, the names may be those of the other columns alone.
  void name_columns() {
    const bool names_terms = request_.names.size() == terms_.size();
    if (X_.mixed() != nullptr && !names_terms && !request_.names.empty() && std::ssize(request_.names) != X_.cols())
      reject("there are ", request_.names.size(), " names for ", X_.cols(),
             " columns: each level but the base needs one");
    names_ = input_names(names_terms ? Names() : request_.names, X_.cols());
    for (std::size_t at = 0; names_terms && at < terms_.size(); ++at) names_[terms_[at]] = request_.names[at];
  }

  const InferenceRequest& request_;
  FitOptions options_;
  FitScope scope_;
  ErrorModel errors_;
  ErasedMatrix X_;  // with zeros in the columns that others explain
  std::vector<UsedSetting> settings_;
  std::optional<FixedEffects> effects_;
  Problem problem_;
  Indices terms_;
  std::set<Index> left_out_;  // columns
  Names names_;               // of all columns
  Index other_parameters_ = 0;
  Index nested_parameters_ = 0;  // of those, the effects that lie within clusters
};

/// The features that are constant, or that the absorbed effects have left nothing of.
inline Indices dead_features(const Design& design) {
  return positive_entries((design.spread().array() == 0).cast<double>());
}

[[noreturn]] inline void reject_nearly_dependent() {
  reject("the columns are too nearly dependent for standard errors: drop or merge rare levels");
}

}  // namespace ridgeline::detail
