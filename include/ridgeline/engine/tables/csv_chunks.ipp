#pragma once

#include <ridgeline/engine/tables/column_survey.hpp>
#include <ridgeline/engine/tables/csv_pieces.hpp>
#include <ridgeline/io/csv_chunks.hpp>

namespace ridgeline {

RIDGELINE_INLINE Table read_csv_head(const std::filesystem::path& path, const CsvOptions& options) {
  return detail::CsvPieces(path, options, {}).head();
}

namespace detail {

RIDGELINE_INLINE CsvFile::CsvFile(const std::filesystem::path& path, CsvRoles given, CsvOptions options,
                                  ChunkOptions reading, bool has_text_labels)
    : roles(std::move(given)),
      pieces_(std::make_shared<const CsvPieces>(path, std::move(options), std::move(reading))) {
  if (roles.target.empty()) reject("a CSV file needs a ", at_setting("target"));
  needed_ = {roles.target};
  for (const std::string& name : {roles.weights, roles.offset, roles.exposure}) {
    if (!name.empty()) needed_.push_back(name);
  }
  typed_.assign(needed_.begin() + (has_text_labels ? 1 : 0), needed_.end());
  ColumnEncoder& encoder = roles.encoder;
  encoder.drop.insert(encoder.drop.end(), needed_.begin(), needed_.end());
  for (const auto& entry : encoder.base) encoder.categorical.push_back(entry.first);
  const Table first = head();
  for (const std::string& name : first.names()) {  // a later chunk may lack the zeros that show them to be codes
    if (first.column(name).has_codes() && std::ranges::count(encoder.drop, name) == 0 && !is_identifier(first, name))
      encoder.categorical.push_back(name);
  }
  for (const std::string& name : encoder.columns.empty() ? first.names() : encoder.columns) {
    if (std::count(encoder.drop.begin(), encoder.drop.end(), name) > 0) continue;
    if (!encoder.impute) needed_.push_back(name);
    if (std::count(encoder.categorical.begin(), encoder.categorical.end(), name) == 0) typed_.push_back(name);
  }
  as_text_ = encoder.categorical;
  if (has_text_labels) as_text_.push_back(roles.target);

  ColumnSurvey survey(encoder, first);
  if (survey.needs_rows())
    pieces_->for_each(
        [&](const Table& all) {
          const Table rows = complete(all);
          survey.add(rows, weights_of(rows));
        },
        typed_);
  columns = survey.finish(roles.warn);
}

RIDGELINE_INLINE Table CsvFile::complete(const Table& rows) const {
  return roles.drop_incomplete ? rows.complete_rows(needed_, as_text_) : rows;
}

RIDGELINE_INLINE Vector CsvFile::weights_of(const Table& rows) const {
  if (roles.weights.empty()) return {};
  Vector weights = rows.numbers(roles.weights);
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] < 0)
      fail_to_parse(at_file(rows.source()), ", ", rows.column(roles.weights).describe(i), " is a negative weight");
  }
  return weights;
}

RIDGELINE_INLINE Index CsvFile::for_each(FunctionRef<void(const Eigen::MatrixXd&, const Table&)> use) const {
  Index dropped = 0;
  constexpr Index most_entries = 1 << 21;  // indicators can make a matrix far larger than its text
  pieces_->for_each(
      [&](const Table& all) {
        const Table rows = complete(all);
        dropped += all.rows() - rows.rows();
        for_blocks({0, rows.rows()}, most_entries / (columns.outputs() + 1) + 1, [&](Range some) {
          Indices wanted = identity_order(some.size);
          for (Index& i : wanted) i += some.first;
          const Table block = rows.take_rows(wanted);
          use(columns.transform(block), block);
        });
      },
      typed_);
  return dropped;
}

RIDGELINE_INLINE Table CsvFile::head() const { return pieces_->head(); }

}  // namespace detail

}  // namespace ridgeline
