#pragma once

#include <ridgeline/engine/c_export/c_links.hpp>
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
  if (outputs > 1) {
    out.line(CText::each("k", outputs), " out[k] = ", value, ";");
  } else {
    out.line("const ", result.name(), " result = ", value, ";");
    out.line("return isfinite(result) ? result : NAN;");
  }
  out.close();
  out.line("\n#endif");
  return std::move(out).text();
}

}  // namespace ridgeline
