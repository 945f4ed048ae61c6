#pragma once

#include <ridgeline/io/column_encoder.hpp>

namespace ridgeline {

/// Turns a `Table` into a `MixedMatrix`. It has the features of a `ColumnMap`, but with all numbers first. The
/// categoricals are the columns of categories, in order, and then the interactions that have any.
class MixedMap {
 public:
  MixedMap() = default;
  explicit MixedMap(const ColumnMap& dense) : terms_(detail::Access::state(dense).with_numbers_first()) {}

  [[nodiscard]] std::vector<InputColumn> columns() const { return terms_.columns(); }
  [[nodiscard]] Eigen::Index inputs() const { return std::ssize(terms_.columns()); }
  [[nodiscard]] Eigen::Index outputs() const { return terms_.outputs(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const { return terms_.names(of_inputs); }

  [[nodiscard]] MixedMatrix transform(const Table& table) const {
    using namespace detail;
    const TermReader reader(terms_, table);
    const std::vector<ColumnTerm>& terms = terms_.terms();
    const Index n = table.rows();
    Eigen::MatrixXd numbers(n, std::ranges::count_if(terms, &ColumnTerm::is_number));
    std::vector<Categorical> categoricals;
    for (const ColumnTerm& term : std::span(terms).subspan(numbers.cols())) {
      const bool has_values = term.second >= 0 && term.pairs.empty();
      categoricals.push_back({.codes = Eigen::VectorXi(n), .levels = term.width, .values = Vector(has_values ? n : 0)});
    }
    reader.for_each([&](Index i, const ColumnTerm& term, TermEntry entry) {
      if (term.is_number) {
        numbers(i, term.first_output) = entry.value;
      } else {
        Categorical& one = categoricals[&term - terms.data() - numbers.cols()];
        one.codes[i] = static_cast<int>(entry.code);
        if (one.values.size() > 0) one.values[i] = entry.value;
      }
    });
    return Access::make<MixedMatrix>(std::move(numbers), std::move(categoricals), epsilon);
  }

 private:
  friend detail::Access;

  [[nodiscard]] const detail::ColumnTerms& state() const { return terms_; }

  detail::ColumnTerms terms_;
};

/// `ColumnEncoder` for tables with many categories. It has the same settings, and its map gives a `MixedMatrix`, in
/// which a column takes 4 bytes a row whatever its categories.
///
///     auto model = ridgeline::Pipeline{ridgeline::MixedEncoder{.drop = {"delay"}}, ridgeline::Ridge{}}.fit(table, y);
struct MixedEncoder {
  [[no_unique_address]] detail::ByName by_name{};
  Names columns{};
  Names drop{};
  Names categorical{};
  bool drop_first = true;
  bool impute = false;
  Unseen unseen = Unseen::reject;
  std::map<std::string, std::string> base{};
  bool numeric_order = false;
  std::vector<std::pair<std::string, std::string>> interactions{};

  [[nodiscard]] MixedMap fit(const Table& table, const FitOptions& options = {}) const {
    return MixedMap(detail::survey_columns(*this, table, options));
  }
};

}  // namespace ridgeline
