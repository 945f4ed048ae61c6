#pragma once

#include <ridgeline/engine/model_files/names.hpp>
#include <ridgeline/engine/model_files/saved_loss.hpp>
#include <ridgeline/io/codecs/linear_models.hpp>

namespace ridgeline::detail {

inline constexpr NamedValues<bool, 2> scalar_names{{"double", "float"}};

inline constexpr NamedValues<Status, 8> status_names{
    {"converged", "completed", "max_iterations", "stalled", "diverged", "separable", "cancelled", "inseparable"}};

RIDGELINE_INLINE void write_model_head(Writer out, const char* type, bool is_float) {
  out("type", type)("scalar", scalar_names.of(is_float));
}

RIDGELINE_INLINE void check_model_head(const Node& node, const char* type, bool is_float) {
  node.expect_type(type);
  if (!is_float_model(node) && is_float) node.fail("is in double, and would lose digits as a float model");
}

RIDGELINE_INLINE bool is_float_model(const Node& node) { return scalar_names.get(node, "scalar"); }

RIDGELINE_INLINE void check_single_output(const Node& node, Index outputs) {
  if (outputs != 1) node.fail("has ", outputs, " outputs, but one was asked for");
}

inline void write_used_setting(Writer out, const UsedSetting& setting) {
  out("name", setting.name);
  setting.values.empty() ? out("word", setting.word) : out("values", setting.values);
  out("source", setting.source);
}

inline UsedSetting read_used_setting(const Node& node) {
  return {node["name"].as<std::string>(), node.get("values", std::vector<double>()), node.get("word", std::string()),
          node.get("source", std::string())};
}

RIDGELINE_INLINE void write_json(Writer out, const Report& report) {
  out("status", status_names.of(report.status))("iterations", report.iterations)("objective", report.objective);
  out("optimality", report.optimality)("solver", report.solver)("jitter", report.jitter);
  if (report.rank) out("rank", *report.rank);
  if (report.mistakes) out("mistakes", *report.mistakes);
  for (const UsedSetting& setting : report.settings) write_used_setting(out["settings"].append(), setting);
}

RIDGELINE_INLINE Report read_json(const Node& node, As<Report>) {
  Report report{.status = status_names.read(node["status"]), .iterations = node.get("iterations", 0)};
  report.objective = node.get("objective", report.objective);
  report.optimality = node.get("optimality", report.optimality);
  report.solver = node.get("solver", std::string());
  report.jitter = node.get("jitter", 0.0);
  if (node.has("rank")) report.rank = node["rank"].as<Index>();
  if (node.has("mistakes")) report.mistakes = node["mistakes"].as<Index>();
  for (Index at = 0; node.has("settings") && at < node["settings"].size(); ++at)
    report.settings.push_back(read_used_setting(node["settings"].at(at)));
  return report;
}

RIDGELINE_INLINE void write_linear(Writer out, const Start& parameters, Link link, const Report& report,
                                   const Origin& origin) {
  check_fitted(parameters.coef().size());
  out("coef", parameters.coef())("intercept", parameters.intercept())("link", link_names.of(link))("report", report);
  if (origin.input.has_offset) out("offset", true);
  if (!origin.input.levels.empty()) out("levels", origin.input.levels);
  if (const auto& keys = origin.input.effect_keys) out("effect_keys", *keys);
  if (origin.loss && !origin.loss->name.empty()) write_loss(out["loss"], *origin.loss);
  write_own(out, origin, link);
}

RIDGELINE_INLINE void write_own(Writer out, const Origin& origin, Link link) {
  if (!origin.own) return;
  const auto& [values, times] = *origin.own;
  if (times)
    out["baseline"]("strata", Vector(times->col(0)))("times", Vector(times->col(1)))("log_hazards", values);
  else
    out(link == Link::ordinal ? "thresholds" : "loss_parameters", values);
}

inline OwnParameters read_baseline(const Node& node) {
  const auto strata = node["strata"].as<Vector>();
  const auto times = node["times"].as<Vector>();
  auto values = node["log_hazards"].as<Vector>();
  if (values.size() == 0 || strata.size() != values.size() || times.size() != values.size())
    node.fail("needs a stratum and a hazard for each time, and at least one");
  for (Index k = 1; k < values.size(); ++k) {
    if (!(strata[k - 1] < strata[k] ||
          (strata[k - 1] == strata[k] && times[k - 1] < times[k] && values[k - 1] <= values[k])))
      node.fail("must rise, by stratum and then by time");
  }
  Matrix both(values.size(), 2);
  both << strata, times;
  return {std::move(values), std::make_shared<const Matrix>(std::move(both))};
}

RIDGELINE_INLINE std::shared_ptr<const OwnParameters> read_own(const Node& model, Link link) {
  OwnParameters own;
  if (link == Link::ordinal) {
    own.values = model["thresholds"].as<Vector>();
    if (own.values.size() + 1 != model["classes"].size() ||
        std::ranges::adjacent_find(own.values, std::greater_equal<>()) != own.values.end())
      model["thresholds"].fail("must rise, and lie between the classes");
  } else if (model.has("baseline")) {
    if (link != Link::log) model["baseline"].fail("needs the log link");
    own = read_baseline(model["baseline"]);
  } else if (model.has("loss_parameters")) {
    own.values = model["loss_parameters"].as<Vector>();
  }
  return own.values.size() > 0 ? std::make_shared<const OwnParameters>(std::move(own)) : nullptr;
}

inline Matrix read_coef(const Node& node) {
  auto coef = node["coef"].as<Matrix>();
  if (coef.size() == 0) node["coef"].fail("is empty");
  check_intercepts(node["intercept"].size(), coef.cols());
  return coef;
}

/// Of a model with these coefficients and this link.
inline Origin read_origin(const Node& model, const Matrix& coef, Link link) {
  Origin origin{{model.get("offset", false), model.get("levels", Indices{})}};
  if (origin.input.has_offset) check_offset_suits(coef.cols());
  Index left = coef.rows();
  for (const Index levels : origin.input.levels) {
    if (levels < 0 || levels > left) model["levels"].fail("do not suit the number of coefficients");
    left -= levels;
  }
  if (model.has("effect_keys")) {
    origin.input.effect_keys = std::make_shared<const EffectKeys>(model["effect_keys"].as<EffectKeys>());
    if (!suit_levels(*origin.input.effect_keys, origin.input.levels))
      model["effect_keys"].fail("do not suit the levels");
  }
  if (model.has("loss")) origin.loss = read_loss(model["loss"]);
  if (origin.loss) origin.loss->check({});
  if (origin.loss && origin.loss->link != link) model["loss"].fail("does not suit the link");
  origin.own = read_own(model, link);
  return origin;
}

RIDGELINE_INLINE LinearParts read_linear(const Node& node) {
  Matrix coef = read_coef(node);
  const Link link = link_names.get(node, "link");
  Origin origin = read_origin(node, coef, link);
  return {std::move(coef), node["intercept"].as<Vector>(), link, node.get("report", Report{}), std::move(origin)};
}

RIDGELINE_INLINE void write_json(Writer out, const LinearPosterior& posterior) {
  out("mean", posterior.mean())("root", posterior.root());
}

RIDGELINE_INLINE LinearPosterior read_json(const Node& node, As<LinearPosterior>) {
  return {node["mean"].as<Vector>(), node["root"].as<Matrix>()};
}

RIDGELINE_INLINE LinearPosterior read_posterior(const Node& model, const char* key) {
  auto posterior = model[key].as<LinearPosterior>();
  const Matrix coef = read_coef(model);
  bool agrees = coef.cols() == 1 && posterior.mean().size() == coef.size() + 1;
  for (Index j = 0; agrees && j <= coef.size(); ++j) {
    const double own = j < coef.size() ? coef(j) : model["intercept"].at(0).as<double>();
    agrees = std::abs(posterior.mean()[j] - own) <= 1e-6 * std::abs(own) + std::numeric_limits<float>::min();
  }
  if (!agrees) model[key].fail("has a mean that differs from coef and intercept");
  return posterior;
}

/// The indicators of the largest categorical, if they are many and most of the `features`.
inline Range dominant_levels(const Indices& levels, Index features) {
  constexpr Index many = 100;
  const auto largest = std::ranges::max_element(levels);
  if (levels.empty() || *largest < many || *largest < 2 * (features - *largest)) return {};
  return {features - std::reduce(largest, levels.end()), *largest};
}

RIDGELINE_INLINE void write_json(Writer out, const IntervalRegressor& model) {
  write_json(out, static_cast<const LinearRegressor<double>&>(model));
  write_intervals(out, model);
}

RIDGELINE_INLINE void write_intervals(Writer out, const IntervalRegressor& model) {
  const auto& [estimates, parameters, single] = Access::state(model);
  const Range levels = dominant_levels(Access::origin(model).input.levels, model.inputs());
  const bool narrows =
      single.size == 0 && levels.size > 0 && estimates.root().cols() > model.inputs() + 2 - levels.size;
  if (estimates.mean().size() == 0) {
    out("absorbed", true);
  } else {
    out("estimates",
        narrows ? LinearPosterior(estimates.mean(), root_for_single_levels(estimates.root(), levels)) : estimates);
  }
  if (const Range some = narrows ? levels : single; some.size > 0) out("single", Indices{some.first, some.size});
  out("noise", model.noise())("freedom", model.residual_freedom());
  if (parameters > 0) out("parameters", parameters);
}

RIDGELINE_INLINE IntervalRegressor read_intervals(const Node& node) {
  const LinearParts parts = read_linear(node);
  check_single_output(node, parts.coef.cols());
  const bool has_estimates = node.has("estimates");
  IntervalRegressor model(
      Access::with_origin(LinearRegressor<double>(parts.coef, parts.intercept[0], parts.link, parts.report),
                          parts.origin),
      has_estimates ? read_posterior(node, "estimates") : LinearPosterior(),
      has_estimates ? node["noise"].as<double>() : node.get("noise", 1.0), node.get("freedom", infinity));
  const Range single =
      node.has("single") ? Range{node["single"].at(0).as<int>(), node["single"].at(1).as<int>()} : Range{};
  return Access::make<IntervalRegressor>(std::move(model), single, node.get("parameters", 0.0));
}

RIDGELINE_INLINE void write_json(Writer out, const ErrorCurve& curve) {
  out("lambdas", curve.lambdas)("errors", curve.errors)("standard_errors", curve.standard_errors);
}

RIDGELINE_INLINE ErrorCurve read_json(const Node& node, As<ErrorCurve>) {
  const auto list = [&](const char* key) { return node[key].as<std::vector<double>>(); };
  return {list("lambdas"), list("errors"), list("standard_errors")};
}

}  // namespace ridgeline::detail
