#pragma once

#include <ridgeline/engine/c_export/c_interface.hpp>
#include <ridgeline/engine/c_export/c_maps.hpp>

namespace ridgeline::detail {

/// Writes the statements from the struct `in` to the array `score`. Field j is read into `xj`, and a term has a block.
class CScores {
 public:
  /// The arguments must outlive this object.
  CScores(const Formula& formula, const CInterface& names, const CPrecision& precision, std::string failure, CText& out)
      : formula_(formula),
        names_(names),
        precision_(precision),
        failure_(std::move(failure)),
        out_(out),
        count_(formula.is_sum() ? formula.weights.rows() : formula.parts.predictor.outputs) {}

  void write() {
    for (Index j = 0; j < formula_.inputs.inputs(); ++j)
      formula_.fields[j].categories ? read_category(j) : read_number(j);
    out_.line("");
    formula_.is_direct() ? add_terms() : add_mapped_features();
    if (formula_.offset >= 0 && !precision_.has_wide_offset) add_offset(formula_.offset, false, "score");
    if (formula_.exposure >= 0) add_offset(formula_.exposure, true, "score");
    out_.line(count_ > 1 ? CText::each("k", count_) + " if (!isfinite(score[k])) " : "if (!isfinite(score[0])) ",
              failure_);
  }

 private:
  [[nodiscard]] std::string member(Index j) const { return "in->" + names_.members[j]; }
  [[nodiscard]] std::span<const double> missing_numbers(Index j) const {
    return formula_.missing_numbers(formula_.fields[j]);
  }
  /// The enumerator of a column's first indicator.
  [[nodiscard]] Index first_coded(Index j) const { return formula_.fields[j].categories->drop_first() ? 2 : 1; }

  [[nodiscard]] std::string is_missing(Index j) const {
    if (formula_.fields[j].categories) return concat("(", member(j), " == ", names_.enumerators[j][0], ")");
    std::string test = concat("isnan(", member(j), ")");
    for (const double number : missing_numbers(j))
      test += concat(" || ", member(j), " == ", precision_.fields[j](number));
    return missing_numbers(j).empty() ? test : "(" + test + ")";
  }

  void read_number(Index j) {
    const InputColumn& field = formula_.fields[j];
    const CType type = precision_.fields[j];
    std::string value = member(j);
    if (field.fill || !missing_numbers(j).empty())
      value = concat(is_missing(j), " ? ", field.fill ? type(*field.fill) : "NAN", " : ", value);
    out_.line("const ", type.name(), " x", j, " = ", field.is_log ? type.call("log", value) : value, ";");
    out_.line("if (!isfinite(x", j, ")) ", failure_);
  }

  void read_category(Index j) {
    const InputColumn& field = formula_.fields[j];
    const Names& all = names_.enumerators[j];
    const std::string x = concat("x", j);
    out_.line("long ", x, " = ", member(j), ";");
    const auto place = static_cast<Index>(field.fill.value_or(0));
    const Index rank = field.order.empty() ? place : std::ranges::find(field.order, place) - field.order.begin();
    out_.line("if (", x, " == ", all.front(), ") ", field.fill ? concat(x, " = ", all[rank + 1], ";") : failure_);
    out_.line("if (", x, " < 0 || ", x, " >= ", all.back(), ") ",
              field.categories->unseen() == Unseen::ignore ? concat(x, " = ", all.back(), ";") : failure_);
  }

  /// The product of its numbers, or nothing.
  [[nodiscard]] std::string value_of(const ColumnTerm& term) const {
    if (term.is_flag) return concat("(", is_missing(term.first), " ? 1 : 0)");
    std::string product;
    for (const Index j : {term.first, term.second}) {
      if (j >= 0 && !formula_.fields[j].categories) product += concat(product.empty() ? "x" : " * x", j);
    }
    return product;
  }

  /// Opens a block in which `j` is the indicator that the row has, or is out of their range.
  void open_indicators(const ColumnTerm& term) {
    out_.open();
    const Index a = formula_.fields[term.first].categories ? term.first : term.second;
    if (term.pairs.empty()) {
      out_.line("const long j = x", a, " - ", first_coded(a), ";");
    } else {
      const Index b = term.second;
      const Index stride = std::ssize(names_.enumerators[b]);
      out_.line("long j = -1;");
      out_.open("switch (x", a, " * ", stride, "LL + x", b, ")");
      for (Index at = 0; const auto& [first, second] : term.pairs)
        out_.line("case ", names_.enumerators[a][first + first_coded(a)], " * ", stride, "LL + ",
                  names_.enumerators[b][second + first_coded(b)], ": j = ", at++, "; break;");
      out_.line("default: break;");
      out_.close();
    }
    if (std::ranges::count(formula_.need_levels, &term - formula_.inputs.terms().data()) > 0)
      out_.line("if (j < 0 || j >= ", term.width, ") ", failure_);
  }

  void declare(CType type, const char* name, const Vector& values) {
    std::string list;
    for (const double value : values) list += (list.empty() ? "" : ", ") + type(value);
    out_.line(type.name(), " ", name, "[", count_, "] = {", list, "};");
  }

  /// Those in double come first, so that their large parts have cancelled when the sum becomes a float.
  void add_terms() {
    const Names labels = formula_.inputs.names();
    const std::vector<ColumnTerm>& terms = formula_.inputs.terms();
    const auto add_all = [&](CType type, const char* sum) {
      for (std::size_t t = 0; t < terms.size(); ++t) {
        if (precision_.terms[t].is_float == type.is_float && terms[t].width > 0) add_term(terms[t], labels, type, sum);
      }
    };
    if (precision_.is_mixed()) {
      out_.line("/* These terms would lose their digits in float. */");
      declare(c_double, "wide", formula_.intercepts);
      add_all(c_double, "wide");
      if (precision_.has_wide_offset) add_offset(formula_.offset, false, "wide");
      out_.line("float score[", count_, "];");
      out_.line(CText::each("k", count_), " score[k] = (float)wide[k];");
      return add_all(precision_.score, "score");
    }
    // In the library's order, so that both round alike where the intercept cancels a large term.
    out_.line(precision_.score.name(), " score[", count_, "] = {0};");
    add_all(precision_.score, "score");
    for (Index k = 0; k < count_; ++k)
      out_.line("score[", k, "] += ", precision_.score(formula_.intercepts[k]), "; /* the intercept */");
  }

  void add_term(const ColumnTerm& term, const Names& labels, CType type, const char* sum) {
    const Index first = term.first_output;
    const Matrix w = formula_.weights.middleCols(first, term.width);
    const std::string value = term.is_number ? type.minus(value_of(term), formula_.centers[first]) : value_of(term);
    Names comments;
    for (Index j = first; j < first + term.width; ++j) comments.push_back(for_c_comment(labels[j]));
    if (!term.is_number) {
      open_indicators(term);
      out_.table("w", w, type, comments, true);
      out_.line("if (j >= 0 && j < ", term.width, ") ",
                count_ > 1 ? concat(CText::each("k", count_), " ", sum, "[k] += w[j][k]") : concat(sum, "[0] += w[j]"),
                value.empty() ? "" : " * " + value, ";");
      return out_.close();
    }
    for (Index k = 0; k < count_; ++k) {
      if (w(k) != 0) out_.line(sum, "[", k, "] += ", type(w(k)), " * ", value, "; /* ", comments[0], " */");
    }
    for (const PiecewiseCubic& curve : formula_.curves) {
      if (curve.feature == first) add_curve(curve, value_of(term), comments[0], type, sum);
    }
  }

  void add_curve(const PiecewiseCubic& curve, const std::string& value, const std::string& label, CType type,
                 const char* sum) {
    out_.line("/* The curve of ", label, ": for each stretch its start, its rate, and a cubic. */");
    out_.open();
    out_.list("knots", as_vector(curve.knots), type);
    out_.table("pieces", curve.pieces, type);
    out_.line("const ", type.name(), " u = ", type.minus(value, curve.center),
              curve.scale != 1 ? " / " + type(curve.scale) : "", ";");
    out_.line("long j = 0;");
    out_.line("while (j < ", curve.knots.size(), " && knots[j] <= u) ++j;");
    out_.line("const ", type.name(), " *p = pieces[j], t = (u - p[0]) * p[1];");
    out_.line(sum, "[0] += p[2] + t * (p[3] + t * (p[4] + t * p[5]));");
    out_.close();
  }

  void encode() {
    out_.line("double f0[", formula_.inputs.outputs(), "] = {0};");
    for (const ColumnTerm& term : formula_.inputs.terms()) {
      const std::string value = value_of(term);
      if (term.is_number) out_.line("f0[", term.first_output, "] = ", value, ";");
      if (term.is_number || term.width == 0) continue;
      open_indicators(term);
      out_.line("if (j >= 0 && j < ", term.width, ") f0[", term.first_output, " + j] = ", value.empty() ? "1" : value,
                ";");
      out_.close();
    }
  }

  void add_mapped_features() {
    encode();
    Index last = 0;
    for (Index k = formula_.first_map; k < formula_.end_map; ++k, ++last) {
      const Index outputs = formula_.parts.maps[k].outputs;
      out_.line("double f", last + 1, "[", outputs, "] = {0}; /* after the map ",
                for_c_comment(formula_.steps[k].type()), " */");
      out_.open();
      out_.line("const double *x = f", last, ";");
      out_.line("double *z = f", last + 1, ";");
      write_c_step(formula_.steps[k], outputs, failure_, out_);
      out_.close();
    }
    declare(c_double, "score", formula_.is_sum() ? formula_.intercepts : Vector(Vector::Zero(count_)));
    out_.open();
    out_.line("const double *x = f", last, ";");
    formula_.is_sum() ? add_features() : write_c_expansion(formula_.steps.back(), count_, out_);
    out_.close();
  }

  void add_features() {
    const bool has_centers = !formula_.centers.isZero(0);
    out_.table("w", formula_.weights);
    if (has_centers) out_.list("center", formula_.centers);
    out_.line(CText::each("j", formula_.weights.cols()), " ", CText::each("k", count_), " score[k] += w[j][k] * ",
              has_centers ? "(x[j] - center[j]);" : "x[j];");
    for (const PiecewiseCubic& curve : formula_.curves)
      add_curve(curve, concat("x[", curve.feature, "]"), concat("feature ", curve.feature), c_double, "score");
  }

  void add_offset(Index j, bool is_exposure, const char* sum) {
    const std::string value = is_exposure ? precision_.fields[j].call("log", member(j)) : member(j);
    out_.line("if (", missing_numbers(j).empty() ? "" : is_missing(j) + " || ", "!isfinite(", value, ")) ", failure_);
    out_.line(sum, "[0] += ", value, ";");
  }

  const Formula& formula_;
  const CInterface& names_;
  const CPrecision& precision_;
  std::string failure_;
  CText& out_;
  Index count_;
};

}  // namespace ridgeline::detail
