#pragma once

#include <ridgeline/engine/additive/predictor.hpp>
#include <ridgeline/engine/additive/search.hpp>
#include <ridgeline/engine/additive/shapes.hpp>
#include <ridgeline/engine/inference/influence.hpp>
#include <ridgeline/engine/inference/wald_tests.hpp>

#include <ridgeline/inference/additive.hpp>

namespace ridgeline::detail {

/// From the end of a search to a model. The covariance is the posterior one, from the expected information and the
/// penalties. It takes the penalties as known, and ignores the shapes.
class AdditiveSummary {
 public:
  /// The arguments must outlive this object.
  AdditiveSummary(const AdditiveRequest& request, const FitOptions& options, AdditiveSearch& search)
      : request_(request),
        options_(options),
        search_(search),
        stage_(*search.stage),
        shapes_(request.smooths, stage_),
        dispersion_(stage_.restricted.dispersion()) {
    const bool is_constrained = !shapes_.are_met();
    if (is_constrained && !shapes_.enforce() && search.report.status == Status::converged)
      search.report.status = Heartbeat::is_refused() ? Status::cancelled : Status::stalled;
    if (!stage_.fit.use_expected_information())
      reject("the columns are too nearly dependent for standard errors: drop or merge rare levels");
    inverse_ = stage_.fit.system().inverse();
    count_freedom();
    if (is_constrained && stage_.restricted.estimates_dispersion()) {
      dispersion_ = search.data.likelihood.pearson(stage_.rows, stage_.fit.coefficients()) / residual_freedom_ +
                    stage_.restricted.least_dispersion();
      if (stage_.restricted.raise_dispersion) dispersion_ = stage_.restricted.raise_dispersion(dispersion_);
    }
  }

  [[nodiscard]] AdditiveResult result() const {
    const AdditiveData& data = search_.data;
    AdditivePosterior fitted = posterior();
    const auto own = data.likelihood.coupled ? settle_constant(fitted) : nullptr;
    AdditiveState state{.predictor = std::make_shared<const AdditivePredictor>(std::move(fitted)),
                        .origin = {InputForm::of(request_.X, options_.offset), data.likelihood.family.loss, own},
                        .link = request_.family.properties().link,
                        .report = search_.report,
                        .deviance = 2 * stage_.fit.loss() * data.unit * data.unit,
                        .dispersion = dispersion_ * data.unit * data.unit,
                        .freedom = freedom_,
                        .residual_freedom = residual_freedom_};
    state.report.settings = settings(state.dispersion);
    for (Index c = 0; c < stage_.parameters.curves(); ++c) state.smooths.push_back(smooth(c, state.predictor));
    for (Index r = 0; r < std::ssize(request_.random); ++r) state.random.push_back(random(r, *state.predictor));
    TableParts table{.freedom = test_freedom(), .level = request_.level};
    for (const Index j : std::span(stage_.parameters.plain()).subspan(1))
      table.columns.push_back(stage_.basis.column_of(j));
    for (const Index j : table.columns) table.names.push_back(search_.layout.names()[j]);
    for (const Index j : left_out()) table.left_out.push_back(search_.layout.names()[j]);
    complete_table(state, table);
    const AdditiveLikelihood& likelihood = data.likelihood;
    table.log_likelihood = log_likelihood_of(likelihood.family, likelihood.targets, likelihood.weights, state.deviance,
                                             request_.weighting);
    table.parameters = freedom_ + (likelihood.family.has_dispersion || search_.scale ? 1 : 0);
    if (likelihood.coupled) {
      table.log_likelihood = -state.deviance / 2 - likelihood.coupled->constant();
      table.parameters += static_cast<double>(own->times ? 0 : own->values.size()) - 1;
    } else {
      table.influence = on_all_rows(influence(), data.kept, request_.X.rows());
    }
    warn(state);
    return {std::move(table), std::move(state)};
  }

 private:
  [[nodiscard]] const std::vector<PenaltyBlock>& blocks() const { return stage_.restricted.blocks; }
  [[nodiscard]] double test_freedom() const {
    return stage_.restricted.estimates_dispersion() ? residual_freedom_ : infinity;
  }

  [[nodiscard]] Indices left_out() const {
    Indices columns;
    for (const Index j : stage_.parameters.left_out()) columns.push_back(stage_.basis.column_of(j));
    return columns;
  }

  void count_freedom() {
    const Index fixed = stage_.parameters.fixed();
    BorderedSystem::Inverse confined{inverse_.root.leftCols(fixed), inverse_.levels};
    curve_freedoms_ = 1 - shapes_.confine(confined.root).array();
    for (Index c = 0; c < curve_freedoms_.size(); ++c) {
      const auto block = stage_.block_of_curve(c);
      curve_freedoms_[c] = std::max(curve_freedoms_[c] + (block ? blocks()[*block].freedom(confined) : 0.0), 0.0);
    }
    double used = static_cast<double>(stage_.parameters.plain().size()) + curve_freedoms_.sum();
    for (Index r = 0; r < std::ssize(request_.random); ++r)
      used += blocks()[stage_.block_of_random(r)].freedom(inverse_);
    freedom_ = used;
    residual_freedom_ = std::max(search_.data.observations - used, 1e-3);
  }

  [[nodiscard]] Influence influence() const {
    const AdditiveLikelihood& likelihood = search_.data.likelihood;
    const Vector coef = stage_.fit.coefficients();
    const Vector covariance = stage_.parameters.covariance(inverse_);
    const Index count = likelihood.targets.size();
    Influence all{Vector(count), Vector(count), Vector(count)};
    static_cast<void>(stage_.rows.sum(1, [&](const AdditiveRows::Block& block, double* /*sum*/) {
      const auto [first, size] = block.range();
      Vector scores = block.times(coef);
      const Vector leverage =
          likelihood.expected(block.range(), scores).cwiseProduct(block.quadratic_forms(covariance));
      if (likelihood.offsets.size() > 0) scores += likelihood.offsets.segment(first, size);
      const FittedRows rows(likelihood.family.loss, likelihood.family.classifies(), likelihood.family.properties().link,
                            std::move(scores), likelihood.targets.segment(first, size),
                            likelihood.weights.segment(first, size));
      const Influence own = rows.influence(leverage, dispersion_, freedom_);
      all.residuals.segment(first, size) = search_.data.unit * own.residuals;
      all.leverage.segment(first, size) = leverage;
      all.cooks_distance.segment(first, size) = own.cooks_distance;
    }));
    return all;
  }

  [[nodiscard]] AdditivePosterior posterior() const {
    const double unit = search_.data.unit;
    const double noise = unit * std::sqrt(dispersion_);
    Vector w = stage_.fit.w();
    std::vector<double> deviations;
    for (Index r = 0; r < std::ssize(request_.random); ++r) {
      const PenaltyBlock& block = blocks()[stage_.block_of_random(r)];
      if (block.is_zero()) w.segment(block.range.first, block.range.size).setZero();
      deviations.push_back(block.is_zero() ? 0.0
                                           : unit * std::sqrt(stage_.restricted.dispersion() / block.lambda()) /
                                                 stage_.basis.random_factors()[r].scale);
    }
    Vector coef = unit * stage_.parameters.coefficients(w);
    coef[0] += search_.data.shift;
    shapes_.tidy(coef);
    Vector precision = stage_.fit.system().level_matrix() / noise / noise;
    if (!precision.allFinite() || !std::isnormal(noise * noise))
      reject("the variance of y is out of range: rescale it");
    Matrix root = noise * stage_.parameters.to_functions(inverse_.root);
    if (const Matrix& more = inverse_.coupled; more.size() > 0) {
      root.conservativeResizeLike(Matrix::Zero(root.rows() + more.rows(), root.cols()));
      root.bottomRightCorner(more.rows(), more.cols()) = more;
    }
    return {stage_.basis,          std::move(coef),      std::move(root),
            stage_.rows.pattern(), std::move(precision), std::move(deviations)};
  }

  /// A coupled loss ignores the constant. This gives ordered classes no intercept in the units of X, and hazards a mean
  /// score of zero. Returns the thresholds or the baseline that go with it.
  [[nodiscard]] std::shared_ptr<const OwnParameters> settle_constant(AdditivePosterior& fitted) const {
    const AdditiveLikelihood& likelihood = search_.data.likelihood;
    Vector& coef = fitted.coef;
    coef[0] = 0;
    fitted.root.col(0).setZero();
    if (likelihood.family.classifies()) {
      for (Index at = 1; const AdditiveBasis::Number& one : fitted.basis.numbers)
        coef[0] += coef[at++] * one.center / one.scale;
    } else {
      Vector scores = stage_.rows.times(coef);
      if (likelihood.offsets.size() > 0) scores += likelihood.offsets;
      coef[0] = -scores.dot(likelihood.weights) / likelihood.weights.sum();
    }
    return std::make_shared<const OwnParameters>(likelihood.point_at(stage_.rows, coef)->parameters());
  }

  /// The test is on the line and the smoothest bends, as many as the penalty leaves mostly free (after Wood, 2013).
  [[nodiscard]] SmoothEffect smooth(Index c, std::shared_ptr<const AdditivePredictor> predictor) const {
    const AdditiveBasis::Curve& curve = stage_.basis.curves[c];
    const Range own = stage_.parameters.of_curve(c);
    double free = 0;
    for (Index j = own.first; j < own.end(); ++j)
      free += 1 - std::pow(stage_.fit.lambda[j] * inverse_.root.col(j).squaredNorm(), 2);
    const Index rank = std::clamp<Index>(std::lround(free + 0.45), 1, own.size);
    const double squares = squared_distance(stage_.fit.w().segment(own.first, rank),
                                            inverse_.root.middleCols(own.first, rank).transpose());
    const JointTest test = joint_test(squares / dispersion_, rank, test_freedom());
    return {search_.layout.names()[curve.column],
            curve.column,
            request_.smooths[c].shape,
            curve.spline.knots(),
            curve_freedoms_[c],
            test.statistic,
            test.p_value,
            std::move(predictor)};
  }

  [[nodiscard]] RandomEffect random(Index r, const AdditivePredictor& predictor) const {
    const AdditiveBasis::Factor& factor = stage_.basis.random_factors()[r];
    const PenaltyBlock& block = blocks()[stage_.block_of_random(r)];
    const double noise = block.is_zero() ? 0.0 : search_.data.unit * std::sqrt(dispersion_);
    const Vector variances = inverse_.levels.segment(factor.first + 1 - stage_.basis.fixed, factor.levels);
    return predictor.random_effect(r, search_.layout.random_name(r), block.is_zero() ? 0.0 : block.freedom(inverse_),
                                   noise / factor.scale * variances.cwiseSqrt());
  }

  [[nodiscard]] std::vector<UsedSetting> settings(double dispersion) const {
    std::vector<UsedSetting> used;
    if (options_.weights.size() > 0) used.push_back(used_weighting(request_.weighting));
    if (options_.groups.size() > 0)
      used.push_back(
          {.name = "errors", .word = "classical", .source = "groups serve only for folds; make them random"});
    if (search_.scale)
      used.push_back({.name = request_.family.scale_rule->name,
                      .values = {*search_.scale},
                      .source = "by the restricted likelihood"});
    const bool is_estimated = stage_.restricted.estimates_dispersion();
    if (!request_.family.properties().is_quadratic && !request_.family.properties().is_coupled &&
        (is_estimated || !request_.estimate_dispersion.is_given))
      used.push_back(used_dispersion(dispersion, is_estimated));
    if (is_estimated && !blocks().empty() && DispersionFloor::is_needed(search_.data.likelihood))
      used.back().source += ", or by the likelihood if that is more";
    if (search_.is_joint)
      used.push_back(
          {.name = "fixed_effects", .word = "joint", .source = "their marginal likelihood has no clear maximum"});
    if (const Indices held = search_.held_columns(); !held.empty()) {
      used.push_back(
          {.name = "prior_deviation",
           .values = {AdditiveSearch::held_deviation},
           .source = concat("assumed for ", search_.layout.describe(held), ", for lack of a finite estimate")});
    }
    return used;
  }

  void warn(const AdditiveState& state) const {
    if (!options_.warn) return;
    const AdditiveLayout& layout = search_.layout;
    const Indices held = search_.held_columns();
    const char* advice = "the restricted likelihood has no clear maximum; check that the model does not fit y exactly";
    warn_with({advice, advice, advice}, state.report, [&](const Message& message) {
      options_.warn(state.report.status == Status::separable
                        ? compose("every row is fitted perfectly, so there is no finite estimate for ",
                                  held.empty() ? Message("the curves and the random effects") : layout.describe(held))
                        : message);
    });
    if (!held.empty() && state.report.status != Status::separable)
      options_.warn(compose("there is no finite estimate for ", layout.describe(held),
                            ", as when all counts of a level are zero, so a weak penalty holds ",
                            held.size() == 1 ? "it" : "them"));
    warn_of_left_out(options_.warn, layout.describe(left_out()), left_out().size());
    for (Index c = 0; c < stage_.parameters.curves(); ++c) {
      if (layout.is_open(c) && !layout.can_grow(c) && curve_freedoms_[c] > 0.9 * AdditiveLayout::most_grown)
        options_.warn(compose("the curve of ", layout.describe({request_.smooths[c].column}),
                              " uses nearly all of its ", AdditiveLayout::most_grown, " knots, and may be too smooth",
                              advising("basis", ": give a larger basis")));
    }
  }

  const AdditiveRequest& request_;
  const FitOptions& options_;
  AdditiveSearch& search_;
  AdditiveStage& stage_;
  ShapeConstraints shapes_;
  double dispersion_;  // of the targets as they are fitted
  BorderedSystem::Inverse inverse_{};
  Vector curve_freedoms_;
  double freedom_ = 0;
  double residual_freedom_ = 0;
};

RIDGELINE_INLINE AdditiveResult fit_additive(AdditiveRequest request, const FitOptions& options) {
  const FitScope scope(options);
  check_no_start(options, "Additive");
  if (options.second_groups.size() + options.time.size() > 0)
    reject("Additive has no clustered or Newey-West errors: make the clusters random");
  critical_value(request.level, infinity);
  AdditiveSearch search(request, options);
  return AdditiveSummary(request, options, search).result();
}

}  // namespace ridgeline::detail
