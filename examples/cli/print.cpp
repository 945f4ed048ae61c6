// What `fit` reports.

#include <sstream>
#include "program.hpp"

namespace cli {
namespace {

Names listed_names(const Problem& problem) {
  Names names;
  for (const Index j : problem.listed) names.push_back(problem.features[j]);
  return names;
}

/// The rows of W, in order or with the largest first.
Indices order_of_rows(const Eigen::MatrixXd& W, bool by_size) {
  Indices order = first_indices(W.rows());
  const Eigen::VectorXd sizes = W.rowwise().norm();
  if (by_size && sizes.allFinite())
    std::sort(order.begin() + 1, order.end(),
              [&](Index a, Index b) { return std::pair(-sizes[a], a) < std::pair(-sizes[b], b); });
  return order;
}

/// Of many features, the first that have a coefficient; or of words, the largest.
void add_coefficients(const Names& features, const Eigen::MatrixXd& W, const Names& classes, const Flags& flags,
                      std::string& text) {
  const bool has_intercept = flags.has_intercept();
  const Index most = flags.text.empty() ? 100 : 20;
  const Indices order = order_of_rows(W, !flags.text.empty());
  Indices shown{0};
  std::size_t width = 11;
  for (const Index j : std::span(order).subspan(1)) {
    if (std::ssize(shown) > most) break;
    if (W.rows() > most && W.row(j).isZero(0)) continue;
    shown.push_back(j);
    width = std::max(width, features[j - 1].size());
  }
  const auto label = [&](const std::string& name) {
    text += formatted("%-*s", static_cast<int>(width), printable(name).c_str());
  };
  if (W.cols() > 1) {
    label("(class)");
    for (const std::string& name : classes) text += formatted("  %14s", printable(name).c_str());
    text += '\n';
  }
  for (const Index j : std::span(shown).subspan(has_intercept ? 0 : 1)) {
    label(j == 0 ? "(intercept)" : features[j - 1]);
    for (const double value : W.row(j)) text += formatted("  %14.8g", value);
    text += '\n';
  }
  if (std::ssize(shown) < W.rows())
    text += formatted("... and %td more, which --json lists\n", W.rows() - std::ssize(shown));
  if (W.cols() == 1 && !classes.empty() && has_intercept)
    text += formatted("A positive score means %s, and a negative one %s.\n", printable(classes[1]).c_str(),
                      printable(classes[0]).c_str());
}

/// A table has listed its own already, and the coefficients say which class is the positive one.
void add_settings_used(const Flags& flags, const Prepared& prepared, const Fitted& fitted, std::string& text) {
  if (fitted.choice) {
    text += formatted("Cross-validation chose lambda = %g%s, by %s.\n", fitted.choice->lambda,
                      prepared.scaling ? " per standard deviation" : "", fitted.choice->metric.c_str());
  } else if (fitted.lambda && !fitted.used("lambda") && !fitted.used("noise")) {
    text += formatted("It used lambda = %g%s.\n", *fitted.lambda, flags.lambda.empty() ? ", the default" : "");
  }
  for (const rl::UsedSetting& setting : fitted.report.settings) {
    if (!fitted.table.empty() || setting.name == "positive" || (fitted.choice && setting.name == "lambda")) continue;
    std::ostringstream line;
    line << setting;
    text += formatted("It used %s.\n", line.str().c_str());
  }
}

}  // namespace

Eigen::MatrixXd listed_parameters(const rl::Start& linear, const Prepared& prepared) {
  if (linear.empty()) return {};
  Eigen::MatrixXd coef = linear.coef();
  Eigen::VectorXd intercepts = linear.intercept();
  for (Index k = 0; prepared.scaling && k < coef.cols(); ++k) {
    coef.col(k).array() /= prepared.scaling->scale().array();
    intercepts[k] -= coef.col(k).dot(prepared.scaling->center());
  }
  Eigen::MatrixXd W(prepared.problem.listed.size() + 1, coef.cols());
  W.row(0) = intercepts;
  for (Index at = 1; at < W.rows(); ++at) W.row(at) = coef.row(prepared.problem.listed[at - 1]);
  return W;
}

Json json_of(const rl::UsedSetting& setting) {
  Json out{{"name", setting.name}};
  out[setting.values.empty() ? "word" : "values"] = setting.values.empty() ? Json(setting.word) : Json(setting.values);
  out["source"] = setting.source;
  return out;
}

std::string json_report(const Flags& flags, const Prepared& prepared, const Fitted& fitted, double seconds) {
  const Eigen::MatrixXd W = listed_parameters(fitted.linear, prepared);
  Json out{{"features", listed_names(prepared.problem)}};
  for (Index k = 0; k < W.cols(); ++k) {
    out["coef"].push_back(std::vector<double>(&W(0, k) + 1, &W(0, k) + W.rows()));
    out["intercept"].push_back(W(0, k));
  }
  for (const char* key : {"coef", "intercept"}) {
    if (W.cols() == 1) out[key] = Json(out[key][0]);
  }
  if (!flags.has_intercept()) out.erase("intercept");
  for (const double threshold : fitted.thresholds) out["thresholds"].push_back(threshold - W(0, 0));
  if (auto model = Json::parse(fitted.json)["model"]; model.contains("classes")) out["classes"] = model["classes"];
  if (fitted.lambda) out["lambda"] = *fitted.lambda;
  out["status"] = to_string(fitted.report.status);
  out["rows"] = prepared.rows;
  out["seconds"] = seconds;
  out.update(fitted.keys);
  if (fitted.deviance) out["deviance"] = *fitted.deviance;
  for (const rl::UsedSetting& setting : fitted.report.settings) {
    out["settings"].push_back(json_of(setting));
    if (out.contains(setting.name)) continue;
    const Json values = setting.values.size() == 1 ? Json(setting.values[0]) : Json(setting.values);
    out[setting.name] = setting.values.empty() ? Json(setting.word) : values;
  }
  if (fitted.choice) {
    const rl::ErrorCurve& curve = fitted.choice->curve;
    out["metric"] = fitted.choice->metric;
    out["curve"] = {{"lambdas", curve.lambdas}, {"errors", curve.errors}, {"standard_errors", curve.standard_errors}};
  }
  if (flags.missing == "impute") out["imputed"] = prepared.imputed;
  return out.dump() + '\n';
}

std::string text_report(const Flags& flags, const Prepared& prepared, const Fitted& fitted, const Names& classes,
                        double milliseconds) {
  const rl::Report& report = fitted.report;
  std::string text = fitted.table;
  if (text.empty() && !fitted.linear.empty()) {
    const Eigen::MatrixXd W = listed_parameters(fitted.linear, prepared);
    add_coefficients(listed_names(prepared.problem), W, classes, flags, text);
    for (Index k = 0; k < fitted.thresholds.size(); ++k)
      text += formatted("The threshold from %s to %s is %.8g.\n", printable(classes[k]).c_str(),
                        printable(classes[k + 1]).c_str(), fitted.thresholds[k] - W(0, 0));
    if (flags.model == "cox") text += "A unit of a feature multiplies the hazard by exp(its coefficient).\n";
  }
  if (flags.has_log_link() && fitted.table.empty())
    text += "A unit of a feature multiplies the mean by exp(its coefficient).\n";
  text +=
      formatted("\n%td rows; %s (%s, %d iterations, %.2f ms)\n", prepared.rows,
                std::string(to_string(report.status)).c_str(), report.solver.c_str(), report.iterations, milliseconds);
  add_settings_used(flags, prepared, fitted, text);
  if (fitted.table.empty() && report.rank && *report.rank < std::ssize(prepared.problem.features)) {
    text += formatted("The features have rank %td of %zu: these are the coefficients of least norm.\n", *report.rank,
                      prepared.problem.features.size());
  }
  return text + fitted.held_out;
}

}  // namespace cli
