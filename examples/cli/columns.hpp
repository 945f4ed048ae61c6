#pragma once

// What the flags and a model ask of a table's columns, and what keeps a table from giving it.

#include "program.hpp"

namespace cli {

/// How a column's cells are taken.
struct Reading {
  std::string name;
  bool is_text = false;
  rl::Notation notation = rl::Notation::number;
  bool is_feature = false;
  bool is_filled = false;  ///< Its gaps are imputed.
  bool is_words = false;   ///< It holds sentences, and takes any cell.
};

/// The rows in which it has no value.
Indices gaps_in(const rl::Table& table, const Reading& reading);
/// Their number, over the columns that are filled.
Index count_imputed(const rl::Table& table, const std::vector<Reading>& readings);
/// The rows with a value in all other columns.
Indices complete_rows(const rl::Table& table, const std::vector<Reading>& readings);

/// Each row's position among the sorted `categories`, or -1. A missing value gets the first, if it `is_allowed`.
Eigen::VectorXi codes_among(const Names& categories, const rl::Table& table, const std::string& name,
                            bool is_allowed = false);

/// The table's name for a column: the same, or the only one that differs in letter case or Unicode form.
std::optional<std::string> find_column(const rl::Table& table, const std::string& name);

/// All that is wrong with a table, so that one more attempt can succeed.
class Faults {
 public:
  /// `table` must outlive this object.
  explicit Faults(const rl::Table& table) : table_(table) {}

  /// `remedy` is a flag that settles it, if there is one.
  void add(const std::string& text, const std::string& remedy = {});
  /// The same for what is wrong with a `cell` that the table has described.
  void add_at(const rl::Message& cell, const std::string& text, const std::string& remedy = {});
  void add_absent(const Names& columns);
  /// The gaps and the unreadable cells. `are_dropped` says whether rows with gaps will be left out.
  void add_cells(const std::vector<Reading>& readings, bool are_dropped, bool may_change_columns);

  /// If there are any, as one message.
  void raise() const;

 private:
  const rl::Table& table_;
  Names texts_;
  Names remedies_;
  bool has_place_ = false;  // whether any text starts with a cell's line
};

/// What a fit takes from a table.
struct Roles {
  Flags flags;  ///< with the columns as the table names them, one to an entry
  rl::ColumnEncoder encoder;
  std::vector<Reading> readings;  ///< of every column that is used; the target's is first
  bool smooths_all = false;
};

/// Whether the flags make that column categories or words, whatever it holds.
inline bool forces_categories(const rl::ColumnEncoder& encoder, const std::string& name) {
  return contains(encoder.categorical, name) || encoder.base.contains(name) || contains(encoder.random, name) ||
         contains(encoder.text, name);
}

void check_cells(const rl::Table& table, const Roles& roles, Faults& faults);

/// The columns that such arguments as `a,b` name. It throws if the table lacks any.
Names match_list(const rl::Table& table, const Names& arguments);

/// It throws all that would keep the table from being fitted.
Roles match_columns(const Flags& flags, const rl::Table& table);

}  // namespace cli
