#pragma once

#include <mutex>
#include <ridgeline/core/labels.hpp>
#include <ridgeline/engine/tables/column_survey.hpp>
#include <ridgeline/engine/tables/csv_pieces.hpp>
#include <ridgeline/io/csv_roles.hpp>

namespace ridgeline::detail {

/// A CSV file whose columns have their roles in a fit, and have been surveyed.
class OpenCsv {
 public:
  OpenCsv(const std::filesystem::path& path, CsvRoles given, CsvOptions options, ChunkOptions reading,
          bool has_text_labels)
      : roles(std::move(given)),
        pieces(path, std::move(options), std::move(reading), roles.encoder.date_format),
        has_text_labels_(has_text_labels) {
    assign_roles(pieces.head());
    survey_.emplace(roles.encoder, pieces.head());
    if (survey_->needs_rows()) for_each([&](const Table& rows) { survey_->add(rows, weights_of(rows)); });
  }

  [[nodiscard]] std::shared_ptr<const ColumnMap> columns() {
    const std::scoped_lock lock(mutex_);
    if (!columns_) columns_ = std::make_shared<const ColumnMap>(survey_->finish(roles.warn));
    return columns_;
  }

  void share(const Communicator& ranks) {
    if (ranks.gather(0).size() == 1) return;
    ColumnSurvey whole = *survey_;
    whole.share(ranks);
    const std::scoped_lock lock(mutex_);
    const auto own =
        std::exchange(columns_, std::make_shared<const ColumnMap>(whole.finish(columns_ ? nullptr : roles.warn)));
    if (own && roles.warn && own->names() != columns_->names())
      roles.warn("the features are now those of all ranks' rows, so call columns() again");
  }

  /// Checked, and empty for ones.
  [[nodiscard]] Vector weights_of(const Table& rows) const {
    if (roles.weights.empty()) return {};
    Vector weights = rows.numbers(roles.weights);
    for (Index i = 0; i < weights.size(); ++i) {
      if (weights[i] < 0)
        fail_to_parse(at_file(rows.source()), ", ", rows.column(roles.weights).describe(i), " is a negative weight");
    }
    return weights;
  }

  /// Returns the number of incomplete rows that it dropped.
  Index for_each(FunctionRef<void(const Table&)> use) {
    Index dropped = 0;
    std::set<std::string, std::less<>> labels;
    const auto on_piece = [&](const Table& all) {
      const Table rows = roles.drop_incomplete ? all.complete_rows(needed_, as_text_) : all;
      dropped += all.rows() - rows.rows();
      if (has_text_labels_ && !TableAccess::cells(all).given.ignore_case.has_value()) check_labels(rows, labels);
      if (rows.rows() > 0) use(rows);
    };
    const Index notes = pieces.for_each(on_piece, typed_);
    if (notes > 0 && roles.warn && !has_told_of_notes_.exchange(true)) roles.warn(note_on_notes(notes));
    return dropped;
  }

  CsvRoles roles;
  const CsvPieces pieces;

 private:
  void assign_roles(const Table& first) {
    if (roles.target.empty()) reject("a CSV file needs a ", at_setting("target"));
    needed_ = {roles.target};
    for (const std::string& name : {roles.weights, roles.offset, roles.exposure}) {
      if (!name.empty()) needed_.push_back(name);
    }
    typed_.assign(needed_.begin() + (has_text_labels_ ? 1 : 0), needed_.end());
    ColumnEncoder& encoder = roles.encoder;
    if (!encoder.text.empty()) reject(at_setting("text"), " needs all rows in memory, to learn its words");
    encoder.impute = encoder.impute || encoder.missing_flags;
    encoder.drop.insert(encoder.drop.end(), needed_.begin(), needed_.end());
    for (const auto& entry : encoder.base) encoder.categorical.push_back(entry.first);
    for (const std::string& name : first.names()) {  // a later chunk may lack the zeros that show them to be codes
      if (first.column(name).has_codes() && std::ranges::count(encoder.drop, name) == 0 && !is_identifier(first, name))
        encoder.categorical.push_back(name);
    }
    for (const std::string& name : encoder.columns.empty() ? first.names() : encoder.columns) {
      if (std::ranges::count(encoder.drop, name) > 0) continue;
      const bool is_forced = std::ranges::count(encoder.categorical, name) > 0;
      if (!encoder.impute && (is_forced || !first.column(name).is_vacant())) needed_.push_back(name);
      if (!is_forced) typed_.push_back(name);
    }
    as_text_ = encoder.categorical;
    if (has_text_labels_) as_text_.push_back(roles.target);
  }

  /// Adds their labels to those of the `earlier` rows, and refuses two that differ only in letter case.
  void check_labels(const Table& rows, std::set<std::string, std::less<>>& earlier) const {
    const Table::Column column = rows.column(roles.target);
    const std::size_t before = earlier.size();
    if (before > static_cast<std::size_t>(most_classes)) return;  // the fit refuses them
    for (Index row = 0; row < rows.rows(); ++row) {
      if (!earlier.contains(column.raw(row))) earlier.emplace(column.raw(row));
    }
    if (const auto twins = earlier.size() > before ? find_case_twins(roles.target, earlier) : std::nullopt)
      fail_to_parse(at_file(rows.source()), ": ", *twins);
  }

  bool has_text_labels_;
  Names needed_;
  Names typed_;  // by their cells
  Names as_text_;
  std::optional<ColumnSurvey<ColumnEncoder>> survey_;
  std::atomic<bool> has_told_of_notes_ = false;
  std::mutex mutex_;
  std::shared_ptr<const ColumnMap> columns_;
};

}  // namespace ridgeline::detail
