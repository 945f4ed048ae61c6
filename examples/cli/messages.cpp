// The library's messages speak of settings, types and positions. The program's users know flags, names and lines.

#include <iostream>

#include "program.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

using Wording = std::map<std::string, const char*>;

std::string found_in(const Wording& wording, const std::string& key, const std::string& otherwise) {
  return wording.contains(key) ? wording.at(key) : otherwise;
}

/// `give --ignore-case yes or --ignore-case no`
std::string with_each_value(const rl::MessagePart& part) {
  std::string flag = "--" + part.setting;
  std::ranges::replace(flag, '_', '-');
  std::string text;
  for (const std::string& value : part.values)
    text += concat(text.empty() ? "give " : " or ", flag, " ",
                   value == "true"    ? "yes"
                   : value == "false" ? "no"
                                      : for_shell(value));
  return text;
}

/// For a part that advises a change of a setting, in a message that names that many `columns`.
std::string advice_on_flags(const rl::MessagePart& part, const Flags& flags, Index columns) {
  static const Wording by_setting{{"header", "give --header yes, --header no or --skip LINES"},
                                  {"skip", "give --skip LINES"},
                                  {"date_format", "give --date-format FORMAT"},
                                  {"quotes", "give --quotes no"},
                                  {"ignore_extra", "--ignore-extra"},

                                  {"drop", "name it after --drop or --categorical"},
                                  {"impute", "or give --missing drop or --missing impute"},
                                  {"unseen", "a fit with --ignore-unseen"},
                                  {"weighting", "unless you give --weighting precision"},
                                  {"lambda", "give a positive --lambda, or --drop the column"},
                                  {"folds", "cross-validation needs at least two rows a class"},
                                  {"absorb", ""},
                                  {"event", "; or name the value that is an event, as in --event COLUMN=2"},
                                  {"basis", ": give a larger --basis"}};
  // Another estimator is advised when a kernel matrix does not fit in memory.
  static const Wording by_model{{"gaussian-process", ": use --model sparse-gaussian-process"},
                                {"kernel-ridge", ": add --centers 2000, or some such number"},
                                {"gaussian-process-classifier", ": use fewer rows, or a linear model"}};
  if (part.setting == "categorical")
    return concat(", or give --categorical ", for_shell(part.values.at(0)), " or --drop ", for_shell(part.values[0]));
  if (!part.values.empty()) return with_each_value(part);
  if (part.setting == "folds" && !flags.time.empty())
    return "with --time, the earliest rows must have every class; or give a number for --lambda";
  if (part.setting == "estimator") return found_in(by_model, flags.model, part.text);
  if (part.setting == "X") return concat("leave ", columns == 1 ? "its column" : "their columns", " out with --drop");
  return found_in(by_setting, part.setting, part.text);
}

/// Whether a message is to name that setting as a flag.
bool is_flag(const std::string& setting, const Flags& flags) {
  return contains({"encoding", "random", "basis", "lags", "instruments", "errors", "order", "log", "name"}, setting) ||
         (flags.stream && contains({"lambda", "delta", "theta"}, setting));
}

/// For a part whose text is the name of a type.
std::string model_flag(const rl::MessagePart& part) {
  static const Wording by_type{{"SoftmaxRegression", "--model softmax"},
                               {"LogisticRegression", "--model logistic"},
                               {"LogisticRegressionCV", "--model logistic"},
                               {"LogisticInference", "--model logistic"},
                               {"BayesianLogisticRegression", "--model bayesian-logistic"},
                               {"ProbitLoss", "--model probit"},
                               {"GammaLoss", "--model gamma"},
                               {"TweedieLoss", "--model tweedie"},
                               {"NegativeBinomialLoss", "--model negative-binomial"}};
  return found_in(by_type, part.text, part.text);
}

/// For a row, a column or an entry of X or y. Any other part keeps its text.
std::string place_in_file(const rl::MessagePart& part, const Prepared& prepared) {
  const Names& features = prepared.problem.features;
  const bool is_known = part.file.empty() && part.row.value_or(-1) < std::ssize(prepared.lines) &&
                        part.column.value_or(-1) < std::ssize(features);
  if (!is_known) return part.text;
  if (part.setting == "y" && part.row)
    return concat(in_quotes(prepared.info.target), " on line ", prepared.lines[*part.row]);
  if (!part.setting.empty() && part.setting != "X") return part.text;
  if (!part.column) return part.row ? concat("line ", prepared.lines[*part.row]) : part.text;
  return concat("\"", features[*part.column], "\"", part.row ? concat(" on line ", prepared.lines[*part.row]) : "");
}

}  // namespace

std::string worded(const std::vector<rl::MessagePart>& parts, const Flags& flags, const Prepared& prepared) {
  const Index columns = std::ranges::count_if(parts, [](const auto& part) { return part.column.has_value(); });
  std::string text;
  for (const rl::MessagePart& part : parts) {
    if (part.is_advice) {
      text += advice_on_flags(part, flags, columns);
    } else if (part.setting == "absorb" && part.text == part.setting) {
      text += "--absorb " + some_in_quotes(prepared.problem.absorbed_names);
    } else if (part.text == part.setting && is_flag(part.setting, flags)) {
      text += "--" + part.setting;
    } else if (part.setting == "estimator" || part.setting == "loss") {
      text += model_flag(part);
    } else {
      text += place_in_file(part, prepared);
    }
  }
  return text;
}

bool names_setting(const rl::Message& message, std::string_view setting) {
  return std::ranges::count(message.parts(), setting, &rl::MessagePart::setting) > 0;
}

void note(const std::string& text) {
  status_line().clear();
  std::cerr << "ridgeline: " << printable(text) << '\n';
}

}  // namespace cli
