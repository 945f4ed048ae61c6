#pragma once

#include <ridgeline/engine/c_export/c_names.hpp>
#include <ridgeline/engine/c_export/c_precision.hpp>

namespace ridgeline::detail {

/// What a C program sees of a model: its struct and its enumerators. A column of n categories has them as 1 to n, in
/// the order of their indicators; 0 is a missing value, and n + 1 any other category.
class CInterface {
 public:
  /// `formula` must outlive this object.
  CInterface(const Formula& formula, const std::string& name)
      : input(globals_.for_one(name + "_", "input")),
        predict(globals_.for_one(name + "_", "predict")),
        guard(globals_.for_one(name + "_", "included")),
        formula_(formula) {
    Names columns;
    for (const InputColumn& field : formula.fields) columns.push_back(field.name);
    CNames in_struct;
    in_struct.for_one("", guard);  // a macro
    members = in_struct.for_each("", columns);
    CNames tags;
    tags.for_one("", input);
    for (std::size_t j = 0; j < members.size(); ++j) {
      const bool has_categories = formula.fields[j].categories.has_value();
      tags_.push_back(has_categories ? tags.for_one(name + "_", members[j]) : "");
      enumerators.push_back(has_categories ? globals_.for_each(tags_[j] + "_", categories_of(j)) : Names());
    }
    classes_ = globals_.for_each(name + "_class_", formula.classes() > 2 ? formula.parts.classes : Names());
    outputs = globals_.for_one(name + "_", "outputs");
    for (std::size_t j = 0; j < members.size(); ++j) {
      if (tags_[j].empty()) continue;
      enumerators[j].insert(enumerators[j].begin(), globals_.for_one(name + "_missing_", members[j]));
      enumerators[j].push_back(globals_.for_one(name + "_unseen_", members[j]));
    }
  }

 private:
  CNames globals_;

 public:
  std::string input;
  std::string predict;
  std::string guard;
  std::string outputs;
  Names members;
  std::vector<Names> enumerators;

  void write_types(const CPrecision& precision, CText& out) const {
    for (std::size_t j = 0; j < members.size(); ++j) {
      if (!tags_[j].empty()) write_categories(j, out);
    }
    out.open("typedef struct ", input);
    for (std::size_t j = 0; j < members.size(); ++j) {
      const std::string remark = remark_on(j);
      out.line(tags_[j].empty() ? precision.fields[j].name() : "enum " + tags_[j], " ", members[j], ";",
               remark.empty() ? "" : " /* " + remark + " */");
    }
    out.close(" " + input + ";");
    out.line("");
  }

  void write_outputs(Index count, CText& out) const {
    out.open("enum");
    for (std::size_t k = 0; k < classes_.size(); ++k)
      out.line(classes_[k], ", /* ", for_c_comment(formula_.parts.classes[k]), " */");
    out.line(outputs, " = ", count);
    out.close(";");
    out.line("");
  }

 private:
  [[nodiscard]] Names categories_of(std::size_t j) const {
    const InputColumn& field = formula_.fields[j];
    Names ordered = field.categories->categories();
    for (std::size_t rank = 0; rank < field.order.size(); ++rank)
      ordered[rank] = field.categories->categories()[field.order[rank]];
    return ordered;
  }

  void write_categories(std::size_t j, CText& out) const {
    const InputColumn& field = formula_.fields[j];
    out.open("enum ", tags_[j]);
    out.line(enumerators[j].front(), ", /* ", field.fill ? "is imputed" : "gives NAN", " */");
    for (std::size_t at = 1; const std::string& category : categories_of(j)) {
      const std::string& name = enumerators[j][at++];
      out.line(name, ",", name == tags_[j] + "_" + category ? "" : " /* " + for_c_comment(category) + " */");
    }
    out.line(enumerators[j].back(), " /* ",
             field.categories->unseen() == Unseen::ignore ? "has no effect of its own" : "gives NAN", " */");
    out.close(";");
    out.line("");
  }

  [[nodiscard]] std::string remark_on(std::size_t j) const {
    const InputColumn& field = formula_.fields[j];
    std::string text;
    const auto add = [&](bool holds, const std::string& words) {
      text += !holds ? "" : (text.empty() ? "" : "; ") + words;
    };
    add(members[j] != field.name, for_c_comment(field.name));
    add(field.notation == Notation::date, "days since 1970-01-01");
    add(field.notation == Notation::time, "hours since midnight");
    add(!field.unit.empty(), "in " + for_c_comment(field.unit));
    add(std::cmp_equal(j, formula_.offset), "is added to the score");
    add(field.is_log || std::cmp_equal(j, formula_.exposure), "above zero");
    add(field.fill && !field.categories, "NAN if it is missing");
    return text;
  }

  const Formula& formula_;
  Names tags_;
  Names classes_;
};

}  // namespace ridgeline::detail
