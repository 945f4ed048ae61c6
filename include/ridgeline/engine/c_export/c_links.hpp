#pragma once

// From scores to means and probabilities, in C.

#include <ridgeline/engine/c_export/c_text.hpp>
#include <ridgeline/engine/scoring/formula.hpp>

namespace ridgeline::detail {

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

}  // namespace ridgeline::detail
