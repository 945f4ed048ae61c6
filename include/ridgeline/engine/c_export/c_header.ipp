#pragma once

#include <ridgeline/engine/c_export/c_scores.hpp>
#include <ridgeline/io/c_header.hpp>

namespace ridgeline {
namespace detail {

inline void check_c_name(const std::string& name) {
  constexpr std::size_t longest = 24;
  const auto is_allowed = [](char c) { return is_c_word_character(c) || c == '_'; };
  if (name.empty() || name.size() > longest || !is_c_letter(name[0]) || !std::ranges::all_of(name, is_allowed) ||
      CNames::is_reserved(name + "_input"))
    reject(at_setting("name"), " must be up to ", longest,
           " letters, digits and underscores that start a name in C, got ", in_quotes(name));
}

inline void check_suits_c(const AnyModel& model) {
  constexpr Index most = 100000;
  if (model.takes_text()) reject("a model of text cannot be exported to C");
  for (const InputColumn& column : model.columns()) {
    if (column.words) reject(in_quotes(column.name), " is text, which cannot be exported to C");
  }
  if (model.inputs() > most) reject("the model has ", model.inputs(), " columns, but the limit in C is ", most);
  if (Access::state(model).predictor.origin.input.effect_keys)
    reject("absorbed effects that leave some rows without a prediction cannot be exported to C");
}

/// What the function gives, in words.
inline std::string result_in_c(const Formula& formula) {
  const std::string& target = formula.parts.info.target;
  const auto& own = formula.parts.predictor.origin.own;
  const std::string what = formula.link() == Link::none ? "score" : "probability";
  if (formula.classes() > 2) return concat("the ", what, " of each class");
  if (formula.classes() == 2)
    return concat("the ", what, " of the class ", for_c_comment(formula.parts.classes[1]),
                  formula.link() == Link::none ? ", which wins above zero" : "");
  if (own && own->times) return "the hazard, relative to that of the average fitted row";
  return concat("the prediction of ", target.empty() ? "the target" : for_c_comment(target));
}

/// Replaces the array `score` by the classes' probabilities.
inline void write_c_simplex(Link link, Index count, CType type, CText& out) {
  const std::string each = CText::each("k", count);
  out.line(type.name(), " top = score[0], sum = 0;");
  out.line(each, " if (score[k] > top) top = score[k];");
  if (link == Link::softmax) {
    out.line(each, " sum += score[k] = ", type.call("exp", "score[k] - top"), ";");
    return out.line(each, " score[k] /= sum;");
  }
  out.line(type.name(), " cut = top - 1;");
  out.open("for (long last = ", count + 1, ", kept;; last = kept)");
  out.line("kept = 0, sum = 0;");
  out.line(each, " if (score[k] > cut) ++kept, sum += score[k] - top;");
  out.line("if (kept >= last || kept == 0) break;");
  out.line("cut = top + (sum - 1) / (", type.name(), ")kept;");
  out.close();
  out.line(each, " score[k] = score[k] > cut ? score[k] - cut : 0;");
}

/// Returns what has the output `k`, where `k` is a variable or a number.
inline std::string write_c_link(const Formula& formula, const std::string& k, CType type, CText& out) {
  const Link link = formula.link();
  const Index scores = formula.weights.rows();
  if (formula.is_moderated) {
    out.line(type.name(), " variance = 0; /* of the score, which moves the probability toward a half */");
    out.line(CText::each("k", scores - 1), " variance += score[k + 1] * score[k + 1];");
    out.line("score[0] /= ", type.call("sqrt", concat("1 + ", type(std::numbers::pi / 8), " * variance")), ";");
  }
  if (link == Link::ordinal) {
    constexpr double distant = 1e30;
    Vector ends(formula.classes() + 1);
    ends << -distant, formula.thresholds, distant;
    out.list("ends", ends, type);
    const std::string below = concat("ends[", k, "]");
    const std::string above = concat("ends[", k, " + 1]");
    return concat("-", type.call("expm1", below + " - " + above), " / (1 + ", type.call("exp", below + " - score[0]"),
                  ") / (1 + ", type.call("exp", "score[0] - " + above), ")");
  }
  if (link == Link::softmax || link == Link::sparsemax) write_c_simplex(link, scores, type, out);
  const bool has_one = formula.classes() == 2 && (scores == 1 || formula.is_moderated);
  const std::string score = concat("score[", has_one ? "0" : k, "]");
  if (link == Link::none && formula.classes() == 2 && !has_one) return "score[1] - score[0]";
  if (link == Link::probit)
    return concat(type.call("erfc", concat("-", score, " / ", type(std::numbers::sqrt2))), " / 2");
  if (link == Link::logistic) return concat("1 / (1 + ", type.call("exp", "-" + score), ")");
  return link == Link::log ? type.call("exp", score) : score;
}

}  // namespace detail

RIDGELINE_INLINE std::string to_c(const AnyModel& model, const COptions& options) {
  using namespace detail;
  check_c_name(options.name);
  check_suits_c(model);
  const Formula formula(Access::state(model));
  if (!formula.is_sum() && formula.classes() > 0) reject("a Gaussian process classifier cannot be exported to C");
  const CInterface names(formula, options.name);
  const CPrecision precision(formula, options.use_float);
  const CType result{options.use_float};
  const Index outputs = formula.classes() > 2 ? formula.classes() : formula.parts.predictor.outputs;

  CText out;
  out.line("/* A model exported by Ridgeline. It is C99, uses no heap and keeps no state. Link it with -lm. */");
  out.line("#ifndef ", names.guard);
  out.line("#define ", names.guard, "\n\n#include <math.h>\n");
  names.write_types(precision, out);
  if (outputs > 1) names.write_outputs(outputs, out);
  out.line("/* ", outputs > 1 ? "Writes " : "Returns ", result_in_c(formula),
           ". An input that the model cannot take gives NAN. */");
  if (outputs > 1) {
    out.open("static inline void ", names.predict, "(const ", names.input, " *in, ", result.name(), " out[",
             names.outputs, "])");
    out.line(CText::each("k", outputs), " out[k] = NAN;");
  } else {
    out.open("static inline ", result.name(), " ", names.predict, "(const ", names.input, " *in)");
  }
  CScores(formula, names, precision, outputs > 1 ? "return;" : "return NAN;", out).write();
  std::string value = write_c_link(formula,
                                   outputs > 1              ? "k"
                                   : formula.classes() == 2 ? "1"
                                                            : "0",
                                   precision.score, out);
  if (result.is_float != precision.score.is_float) value = concat("(float)(", value, ")");
  out.line(outputs > 1 ? CText::each("k", outputs) + " out[k] = " : "return ", value, ";");
  out.close();
  out.line("\n#endif");
  return std::move(out).text();
}

}  // namespace ridgeline
