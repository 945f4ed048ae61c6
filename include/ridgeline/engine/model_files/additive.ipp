#pragma once

#include <ridgeline/engine/additive/predictor.hpp>
#include <ridgeline/engine/model_files/names.hpp>
#include <ridgeline/engine/model_files/saved_loss.hpp>
#include <ridgeline/io/codecs/additive.hpp>
#include <ridgeline/io/codecs/linear_models.hpp>

namespace ridgeline::detail {

inline constexpr NamedValues<Shape, 3> shape_names{{"any", "increasing", "decreasing"}};

inline void write_basis(Writer out, const AdditiveBasis& basis, const AdditiveState& state) {
  for (const char* key : {"numbers", "smooths", "categoricals"}) out[key].make_empty_list();
  for (const auto& [column, center, scale] : basis.numbers)
    out["numbers"].append()("column", column)("center", center)("scale", scale);
  for (const SmoothEffect& one : state.smooths) {
    const Writer own = out["smooths"].append();
    own("name", one.name)("column", one.column)("shape", shape_names.of(one.shape))("knots", one.knots);
    own("freedom", one.freedom)("statistic", one.statistic)("p_value", one.p_value);
  }
  auto random = state.random.begin();
  for (const AdditiveBasis::Factor& one : basis.factors) {
    const Writer own = out["categoricals"].append();
    own("position", one.categorical)("levels", one.levels)("has_base", one.has_base)("has_values", one.has_values);
    own("scale", one.scale);
    if (!one.is_random) continue;
    own["random"]("name", random->name)("deviation", random->deviation)("freedom", random->freedom)(
        "standard_errors", random->standard_errors);
    ++random;
  }
}

RIDGELINE_INLINE void write_additive(Writer out, const AdditiveModel& model) {
  check_fitted(model.inputs());
  const AdditiveState& state = Access::state(model);
  const AdditivePredictor& predictor = *state.predictor;
  out("link", link_names.of(state.link))("report", state.report);
  if (state.origin.input.has_offset) out("offset", true);
  if (state.origin.loss && !state.origin.loss->name.empty()) write_loss(out["loss"], *state.origin.loss);
  write_own(out, state.origin, state.link);
  out("deviance", state.deviance)("dispersion", state.dispersion)("freedom", state.freedom)("residual_freedom",
                                                                                            state.residual_freedom);
  const TableParts& table = Access::state<CoefficientTable>(model);
  out["terms"]("names", table.names)("columns", table.columns)("left_out", table.left_out)("freedom", table.freedom)(
      "level", table.level);
  out("log_likelihood", table.log_likelihood)("parameters", table.parameters);
  write_basis(out, predictor.basis, state);
  out("coef", predictor.coef)("root", predictor.root)("precision", predictor.precision);
  std::vector<std::int32_t> pairs;
  for (const LevelPairs::Pair& pair : predictor.pattern.pairs()) pairs.insert(pairs.end(), pair.begin(), pair.end());
  out("pairs", pairs);
}

inline double read_positive(const Node& node) {
  const auto value = node.as<double>();
  if (!(value > 0)) node.fail("must be positive");
  return value;
}

inline void check_each_once(const Node& node, Indices places, const char* what) {
  std::ranges::sort(places);
  if (places != identity_order(std::ssize(places))) node.fail("must have each ", what, " once");
}

inline AdditiveBasis read_basis(const Node& node) {
  AdditiveBasis basis;
  Indices columns;
  Indices positions;
  for (Index at = 0; at < node["numbers"].size(); ++at) {
    const Node one = node["numbers"].at(at);
    basis.numbers.push_back(
        {columns.emplace_back(one["column"].as<Index>()), one["center"].as<double>(), read_positive(one["scale"])});
  }
  for (Index at = 0; at < node["smooths"].size(); ++at) {
    const Node one = node["smooths"].at(at);
    basis.curves.push_back(
        {columns.emplace_back(one["column"].as<Index>()), NaturalSpline(one["knots"].as<std::vector<double>>())});
  }
  for (Index at = 0; at < node["categoricals"].size(); ++at) {
    const Node one = node["categoricals"].at(at);
    if (!one.has("random") && at > 0 && basis.factors.back().is_random) one.fail("must come before the random ones");
    basis.factors.push_back({positions.emplace_back(one["position"].as<Index>()), one["levels"].as<std::uint32_t>(),
                             one.has("random"), one["has_base"].as<bool>(), one["has_values"].as<bool>(),
                             read_positive(one["scale"])});
  }
  check_each_once(node, columns, "column of numbers");
  check_each_once(node, positions, "categorical");
  basis.number_functions();
  return basis;
}

inline AdditivePosterior read_additive_posterior(const Node& node) {
  AdditivePosterior all{
      read_basis(node), node["coef"].as<Vector>(), node["root"].as<Matrix>(), {}, node["precision"].as<Vector>(), {}};
  if (all.coef.size() != all.basis.size || all.root.cols() != all.basis.size || all.root.rows() == 0)
    node.fail("needs a coefficient and a column of its root for each of its ", all.basis.size, " functions");
  const Index levels = all.basis.size - all.basis.fixed;
  const auto list = node["pairs"].as<std::vector<std::int32_t>>();
  std::vector<LevelPairs::Pair> pairs;
  for (std::size_t at = 0; at < list.size(); at += 2) {
    if (at + 1 == list.size() || list[at] < 0 || list[at] >= list[at + 1] || list[at + 1] >= levels)
      node["pairs"].fail("must be pairs of levels, each with the lower one first");
    pairs.push_back({list[at], list[at + 1]});
  }
  all.pattern = LevelPairs(levels, std::move(pairs));
  if (all.precision.size() != all.pattern.size()) node["precision"].fail("needs an entry for each level and each pair");
  for (Index at = 0; at < std::ssize(all.basis.factors); ++at) {
    if (const AdditiveBasis::Factor& one = all.basis.factors[at]; one.is_random)
      all.deviations.push_back(node["categoricals"].at(at)["random"]["deviation"].as<double>());
  }
  for (const double deviation : all.deviations) check_nonnegative("a deviation", deviation);
  return all;
}

inline void read_effects(const Node& node, AdditiveState& state) {
  const AdditiveBasis& basis = state.predictor->basis;
  for (Index at = 0; at < std::ssize(basis.curves); ++at) {
    const Node one = node["smooths"].at(at);
    state.smooths.push_back({one["name"].as<std::string>(), basis.curves[at].column, shape_names.read(one["shape"]),
                             basis.curves[at].spline.knots(), one["freedom"].as<double>(),
                             one.get("statistic", infinity), one.get("p_value", std::nan("")), state.predictor});
  }
  for (Index at = 0; at < std::ssize(basis.factors); ++at) {
    if (!basis.factors[at].is_random) continue;
    const Node one = node["categoricals"].at(at)["random"];
    state.random.push_back(state.predictor->random_effect(std::ssize(state.random), one["name"].as<std::string>(),
                                                          one["freedom"].as<double>(),
                                                          one["standard_errors"].as<Vector>()));
    if (state.random.back().standard_errors.size() != basis.factors[at].levels)
      one.fail("needs a standard error for each level");
  }
}

RIDGELINE_INLINE AdditiveResult read_additive(const Node& node, bool classifies) {
  node.expect_type(classifies ? "additive_classifier" : "additive_regressor");
  AdditiveState state{.predictor = std::make_shared<const AdditivePredictor>(read_additive_posterior(node)),
                      .origin = {{node.get("offset", false)}, node.has("loss") ? read_loss(node["loss"]) : nullptr},
                      .link = link_names.read(node["link"]),
                      .report = node["report"].as<Report>(),
                      .deviance = node["deviance"].as<double>(),
                      .dispersion = read_positive(node["dispersion"]),
                      .freedom = node["freedom"].as<double>(),
                      .residual_freedom = node["residual_freedom"].as<double>()};
  if (state.origin.loss) state.origin.loss->check({});
  if (classifies ? !gives_share(state.link) && state.link != Link::ordinal
                 : !suits_regression(state.link) || (state.origin.loss && state.origin.loss->link != state.link))
    node["link"].fail("does not suit the model");
  state.origin.own = read_own(node, state.link);
  read_effects(node, state);
  const Node terms = node["terms"];
  TableParts table{.names = terms["names"].as<Names>(),
                   .columns = terms["columns"].as<Indices>(),
                   .freedom = terms.has("freedom") ? read_positive(terms["freedom"]) : infinity,
                   .level = terms["level"].as<double>(),

                   .left_out = terms["left_out"].as<Names>(),
                   .log_likelihood = node.get("log_likelihood", std::nan("")),
                   .parameters = node["parameters"].as<double>()};
  if (table.names.size() != table.columns.size()) terms.fail("needs a name for each column");
  complete_table(state, table);
  return {std::move(table), std::move(state)};
}

}  // namespace ridgeline::detail
