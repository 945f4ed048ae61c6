#pragma once

#include <ridgeline/engine/additive/additive_data.hpp>
#include <ridgeline/engine/additive/dispersion_floor.hpp>
#include <ridgeline/engine/additive/knot_growth.hpp>
#include <ridgeline/engine/additive/layout.hpp>
#include <ridgeline/engine/additive/marginal_fit.hpp>
#include <ridgeline/engine/additive/working_model.hpp>
#include <ridgeline/engine/linalg/falling_root.hpp>

namespace ridgeline::detail {

/// Finds all that an additive model leaves to the data: the penalties, the numbers of knots, whether there is a
/// dispersion, and the scale of the loss.
class AdditiveSearch {
 public:
  /// The arguments must outlive this object.
  AdditiveSearch(AdditiveRequest& request, const FitOptions& options)
      : data(request, options),
        layout(request, data.X),
        request_(request),
        options_(options),
        pairs_(layout.basis, data.X),
        system_(pairs_.pattern, request.random.empty() ? std::nullopt : std::optional(level_factor(pairs_.pattern))) {
    layout.check_groupings_differ(pairs_);
    settle_dispersion();
    if (request.family.scale_rule)
      set_scale(request.family.scale_rule->first(data.likelihood.targets, data.likelihood.weights));

    begin_stage();
    std::size_t held = 0;
    do {
      bool is_near = approach();
      while (is_near && (starts_dispersion() || changes_knots())) is_near = approach();
      if (!is_near) break;
      finish();
      held = held_.size();
      // A curve that has come to bend more may have let another coefficient go.
    } while (report.status == Status::converged && hold_unbounded_coefficients() && held_.size() > held);
    // The likelihood rises forever if the curves and the levels can tell the classes apart.
    const bool runs_off = report.status != Status::converged && report.status != Status::cancelled && separates();
    if (is_separable_ || runs_off) report.status = Status::separable;
  }

  AdditiveData data;
  AdditiveLayout layout;
  std::optional<AdditiveStage> stage;
  Report report{.solver = "Newton on the restricted likelihood"};
  std::optional<double> scale;
  /// Whether `MarginalFit` found no answer, so that the fixed parameters are those of the least penalized loss.
  bool is_joint = false;

  /// The prior deviation of a coefficient that has no finite estimate (Gelman, Jakulin, Pittau and Su, 2008).
  static constexpr double held_deviation = 2.5;
  /// The columns of those.
  [[nodiscard]] Indices held_columns() const {
    Indices columns;
    for (const Index place : held_) columns.push_back(stage->column_of_unpenalized(place));
    std::ranges::sort(columns);
    return columns;
  }

 private:
  enum class Dispersion { fixed, tested, estimated };

  void settle_dispersion() {
    const Family& family = request_.family;
    const FromData<bool> asked = request_.estimate_dispersion;
    if (asked && family.properties().is_coupled) reject("this loss has no dispersion to estimate");
    if (asked && family.scale_rule)
      reject("a dispersion can be estimated only if ", at_setting(family.scale_rule->name), " is given");
    const bool has_none = is_binary(family, data.likelihood.targets) || family.scale_rule;
    dispersion_ = family.has_dispersion || asked ? Dispersion::estimated
                  : asked.is_given || has_none   ? Dispersion::fixed
                                                 : Dispersion::tested;
    // For counts, such a categorical is one way to model a dispersion.
    const auto lone = layout.level_for_every(data.observations);
    if (lone && (dispersion_ == Dispersion::estimated || has_none))
      reject(layout.describe_random(*lone),
             " has a level for every row, so its effects cannot be told from the noise: ", "leave it out of ",
             at_setting("random"));
    if (lone) dispersion_ = Dispersion::fixed;
  }

  void begin_stage() {
    stage.emplace(layout.basis, data.X, pairs_, data.likelihood, system_, data.intercept, data.observations);
    if (const Indices& open = stage->parameters.open_curves(); !open.empty())
      reject(layout.describe({layout.basis.curves[open[0]].column}),
             " is a combination of the other smooths' columns, so their curves cannot be told apart: ",
             advising("X", "drop it"));
    if (dispersion_ == Dispersion::estimated) estimate_dispersion();
    null_loss_ = stage->fit.loss();
    set_priors();
    stage->restricted.set_lambdas();
    if (!stage->fit.factor()) reject_hessian();
    check_random_levels_are_free();
  }

  void estimate_dispersion() {
    const auto terms = static_cast<double>(stage->parameters.unpenalized().size());
    if (data.observations <= terms)
      reject("standard errors of ", terms, " terms need more observations, but there are ", data.observations);
    dispersion_ = Dispersion::estimated;
    stage->restricted.estimate_dispersion(pearson() / data.observations);
    if (DispersionFloor::is_needed(data.likelihood)) {
      const DispersionFloor floor(data.likelihood, request_.weighting == Weighting::frequency);
      stage->restricted.raise_dispersion = [floor, terms, &fit = stage->fit](double guess) {
        return floor(fit.loss() + fit.penalty(), terms, guess);
      };
    } else if (!request_.family.has_dispersion && !request_.estimate_dispersion) {
      stage->restricted.raise_dispersion = [](double guess) {
        return std::max(guess, 1.0);
      };  // it was found to be more
    }
  }

  [[nodiscard]] double pearson() const { return data.likelihood.pearson(stage->rows, stage->fit.coefficients()); }

  [[noreturn]] static void reject_hessian() {
    reject("the columns are too nearly dependent, or too far out of scale, for a fit: drop or rescale some");
  }

  /// A coefficient can run off, as when all counts of a level are zero. This penalty on each stops that.
  [[nodiscard]] double faint_penalty() const {
    return request_.family.properties().may_be_unbounded ? 1e-8 * prior_unit_ : 0.0;
  }

  void set_priors() {
    const Indices free = stage->parameters.unpenalized();
    if (prior_unit_ == 0) prior_unit_ = stage->restricted.dispersion();
    for (const Index j : std::span(free).subspan(1)) stage->fit.lambda[j] = faint_penalty();
    for (const Index place : held_) stage->fit.lambda[free[place]] = prior_unit_ / (held_deviation * held_deviation);
  }

  /// Only such a coefficient would move much if the faint penalty went. It then gets a prior. Returns false if
  /// cancelled.
  bool hold_unbounded_coefficients() {
    PenalizedFit& fit = stage->fit;
    const Indices free = stage->parameters.unpenalized();
    const double faint = faint_penalty();
    while (stage->restricted.refit()) {
      const Vector moves = fit.system().solve((fit.lambda.array() == faint).select(faint * fit.w().array(), 0.0));
      const std::size_t before = held_.size();
      for (Index place = 1; place < std::ssize(free); ++place) {
        const Index j = free[place];
        if (fit.lambda[j] == faint && std::abs(moves[j]) > 0.01 * std::max(std::abs(fit.w()[j]), 0.1))
          held_.push_back(place);
      }
      if (held_.size() == before) return true;
      is_separable_ = is_separable_ || separates();
      set_priors();
      fit.tilt.setZero();
      stage->start_over();
    }
    if (!Heartbeat::is_refused()) reject_hessian();
    report.status = Status::cancelled;
    return false;
  }

  void check_random_levels_are_free() const {
    if (request_.random.empty()) return;
    const BorderedSystem::Inverse& inverse = stage->fit.system().inverse();
    for (Index r = 0; r < std::ssize(request_.random); ++r) {
      if (stage->restricted.blocks[stage->block_of_random(r)].freedom(inverse) < 1e-6)
        reject("the linear columns explain ", layout.describe_random(r),
               ", so nothing shows how its levels vary: drop those, or leave it out of ", at_setting("random"));
    }
  }

  void set_scale(double value) {
    scale = value;
    data.likelihood.family = request_.family.at_scale(value);
    if (stage) stage->fit.restart(stage->fit.w());
  }

  /// The scale of a loss is one more parameter of the same likelihood. At the best penalties, the slope by it is the
  /// same whether or not they follow.
  void maximize(double tolerance) {
    RestrictedLikelihood& restricted = stage->restricted;
    if (scale) {
      constexpr double step = 0.01;
      const Vector& y = data.likelihood.targets;
      const auto value_at = [&](double log_scale) {
        set_scale(std::exp(log_scale));
        double value = restricted.refit() ? restricted.value() : std::nan("");
        for (Index i = 0; i < y.size(); ++i)
          value -= data.likelihood.family.saturated(y[i], data.likelihood.weights[i], 1);
        return value;
      };
      const auto descent = [&](double log_scale) {
        set_scale(std::exp(log_scale));
        restricted.maximize(tolerance, report, options_.on_iteration);
        if (report.status == Status::cancelled) return 0.0;
        const double below = value_at(log_scale - step);
        return (below - value_at(log_scale + step)) / (2 * step) / std::sqrt(data.observations);
      };
      const double most = 1e6 * std::max(1.0, y.mean());
      set_scale(std::exp(falling_root(descent, std::log(*scale), std::log(1e-8), std::log(most), tolerance / 5)));
      if (report.status == Status::cancelled) return;
    }
    restricted.maximize(tolerance, report, options_.on_iteration);
  }

  [[nodiscard]] bool has_short_cut() const { return !scale && WorkingModel::suits(*stage, data.X.rows()); }

  /// Gets near enough to the maximum to see what else the model needs. Returns whether it did.
  bool approach() {
    constexpr double rough = 0.03;  // standard errors
    if (has_short_cut() && WorkingModel(*stage, report, options_.on_iteration).approach()) return true;
    if (report.status != Status::cancelled && hold_unbounded_coefficients()) maximize(rough);
    return report.status == Status::converged;
  }

  void finish() {
    const double exact = scale ? 2e-4 : 1e-5;  // standard errors; the slope by a scale is only a difference
    const auto converges = [&](double tolerance) {
      maximize(tolerance);
      return report.status == Status::converged;
    };
    if (has_short_cut()) {
      WorkingModel(*stage, report, options_.on_iteration).refine(exact);
      if (report.status == Status::cancelled || !hold_unbounded_coefficients() || !converges(exact)) return;
    }
    const Vector w = stage->fit.w();
    const std::vector<PenaltyBlock> blocks = stage->restricted.blocks;
    if (MarginalFit(*stage).settle(exact, has_short_cut(), converges) || stage->fit.tilt.isZero(0) ||
        report.status == Status::cancelled)
      return;
    is_joint = true;
    stage->fit.tilt.setZero();
    stage->fit.restart(w);
    stage->restricted.blocks = blocks;
    maximize(exact);
  }

  [[nodiscard]] bool separates() const {
    return is_binary(request_.family, data.likelihood.targets) && stage->fit.loss() < 1e-3 * null_loss_;
  }

  bool starts_dispersion() {
    if (dispersion_ != Dispersion::tested) return false;
    const double used =
        static_cast<double>(stage->parameters.unpenalized().size()) + stage->restricted.freedoms().sum();
    if (!is_overdispersed(pearson(), data.observations - used)) return false;
    estimate_dispersion();
    return true;
  }

  /// Begins a new stage, if any curve is to have other knots.
  bool changes_knots() {
    const std::optional<KnotGrowth::Change> change = growth_.next(*stage, layout);
    if (!change) return false;
    const AdditiveBasis old = stage->basis;
    const Vector coef = stage->fit.coefficients();
    begin_stage();
    for (std::size_t b = 0; b < change->lambdas.size(); ++b) {
      if (change->lambdas[b] > 0) stage->restricted.blocks[b].set_lambda(change->lambdas[b]);
    }
    if (change->grows && !stage->fit.is_quadratic()) stage->fit.restart(stage->parameters.carried_over(old, coef));
    return true;
  }

  const AdditiveRequest& request_;
  const FitOptions& options_;
  RowPairs pairs_;
  BorderedSystem system_;  // each stage has a copy, which spares it the ordering
  KnotGrowth growth_;
  Dispersion dispersion_ = Dispersion::fixed;
  Indices held_;           // places among the unpenalized parameters
  double prior_unit_ = 0;  // the first guess of the dispersion
  double null_loss_ = 0;
  bool is_separable_ = false;
};

}  // namespace ridgeline::detail
