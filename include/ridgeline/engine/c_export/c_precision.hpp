#pragma once

#include <ridgeline/engine/c_export/c_text.hpp>
#include <ridgeline/engine/scoring/formula.hpp>

namespace ridgeline::detail {

/// Which parts of a formula can be in float, and keep about six digits in the result. A term cannot if it is much
/// larger than the score, as a timestamp's is, or if the model does not say how large its column usually is. Feature
/// maps and kernels never can, since their large coefficients cancel.
class CPrecision {
 public:
  CPrecision(const Formula& formula, bool use_float)
      : score{use_float && formula.is_direct()},
        fields(formula.fields.size(), score),
        terms(formula.inputs.terms().size(), score) {
    if (!score.is_float) return;
    const std::vector<ColumnTerm>& all = formula.inputs.terms();
    const double limit = 4 * size_of_score(formula);
    // Under a link an offset is small, unless the intercept has to cancel it.
    constexpr double usual_intercept = 32;
    has_wide_offset =
        formula.offset >= 0 && (formula.link() == Link::none || std::abs(formula.intercepts[0]) > usual_intercept);
    if (has_wide_offset) fields[formula.offset] = c_double;
    for (std::size_t t = 0; t < all.size(); ++t) {
      if (is_small(formula, all[t], limit)) continue;
      terms[t] = c_double;
      for (const Index j : number_columns(formula, all[t])) fields[j] = c_double;
    }
    for (std::size_t t = 0; t < all.size(); ++t) {
      for (const Index j : number_columns(formula, all[t])) terms[t].is_float = terms[t].is_float && fields[j].is_float;
    }
  }

  CType score;
  std::vector<CType> fields;
  std::vector<CType> terms;
  bool has_wide_offset = false;

  [[nodiscard]] bool is_mixed() const {
    return score.is_float && (has_wide_offset || !std::ranges::all_of(terms, &CType::is_float));
  }

 private:
  static Indices number_columns(const Formula& formula, const ColumnTerm& term) {
    Indices found;
    for (const Index j : {term.first, term.second}) {
      if (j >= 0 && !term.is_flag && !formula.fields[j].categories) found.push_back(j);
    }
    return found;
  }

  /// NaN if it is not known.
  static double usual_value(const Formula& formula, const ColumnTerm& term) {
    if (term.is_number && formula.centers[term.first_output] != 0) return formula.centers[term.first_output];
    double product = term.is_flag ? 0 : 1;
    for (const Index j : number_columns(formula, term)) {
      const InputColumn& one = formula.fields[j];
      const double value = one.typical.value_or(one.fill.value_or(not_a_number));
      product *= one.is_log ? std::log(value) : value;
    }
    return product;
  }

  /// What an error in it is to be held against. Under a link, only the error itself counts.
  static double size_of_score(const Formula& formula) {
    if (formula.link() != Link::none || formula.classes() > 0) return 1;
    double usual = formula.intercepts[0];
    for (const ColumnTerm& term : formula.inputs.terms()) {
      const Index j = term.first_output;
      if (term.is_number && formula.weights(0, j) != 0)
        usual += formula.weights(0, j) * (usual_value(formula, term) - formula.centers[j]);
    }
    const AnyPredictor& predictor = formula.parts.predictor;
    return std::fmax(std::abs(usual), predictor.marginal ? std::sqrt(predictor.dispersion) : 0.0);
  }

  static bool is_small(const Formula& formula, const ColumnTerm& term, double limit) {
    constexpr double huge = 1e20;  // well within the range of a float
    if (term.width == 0) return true;
    const auto curve = std::ranges::find(formula.curves, term.first_output, &PiecewiseCubic::feature);
    if (curve != formula.curves.end()) {
      const double range = (curve->knots.back() - curve->knots.front()) * curve->scale;
      const double start = curve->center + curve->knots.front() * curve->scale;
      return std::abs(start) < 4 * range && range < huge && range > 1 / huge;
    }
    const double weight = formula.weights.middleCols(term.first_output, term.width).cwiseAbs().maxCoeff();
    const double size = term.is_flag ? 1.0 : std::abs(usual_value(formula, term));
    return weight < huge && size < huge && weight * size <= limit;
  }
};

}  // namespace ridgeline::detail
