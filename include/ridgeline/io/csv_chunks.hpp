#pragma once

#include <filesystem>
#include <ridgeline/io/chunk_options.hpp>
#include <ridgeline/io/column_encoder.hpp>
#include <ridgeline/io/csv_options.hpp>
#include <ridgeline/streaming/chunks.hpp>

namespace ridgeline {

/// What a fit takes from the columns of a CSV file.
struct CsvRoles {
  [[no_unique_address]] detail::ByName by_name{};
  std::string target{};
  /// Empty for ones.
  std::string weights{};
  /// A column that is added to each row's score, and one whose logarithm is; empty for none.
  std::string offset{};
  std::string exposure{};
  /// Makes the features. It leaves out the columns above.
  ColumnEncoder encoder{};
  /// Whether to skip a row that lacks a value which the encoder does not impute. Otherwise that is an error.
  bool drop_incomplete = false;
  /// Told what the encoder finds doubtful.
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

/// The rows in a file's first megabytes, which decide its layout and its columns' types when it is read in chunks.
[[nodiscard]] Table read_csv_head(const std::filesystem::path& path, const CsvOptions& options = {});

namespace detail {

class CsvPieces;

/// A `CsvChunks`, whatever its labels.
class CsvFile {
 public:
  CsvFile(const std::filesystem::path& path, CsvRoles given, CsvOptions options, ChunkOptions reading,
          bool has_text_labels);

  [[nodiscard]] Table head() const;
  /// Checked, and empty for ones.
  [[nodiscard]] Vector weights_of(const Table& rows) const;
  Index for_each(FunctionRef<void(const Eigen::MatrixXd&, const Table&)> use) const;

  CsvRoles roles;
  ColumnMap columns;

 private:
  [[nodiscard]] Table complete(const Table& rows) const;

  std::shared_ptr<const CsvPieces> pieces_;
  Names needed_;
  Names typed_;  // by their cells
  Names as_text_;
};

}  // namespace detail

/// A CSV file as `Chunks`. If it has categories, or values to impute, it takes one pass to find them.
///
///     ridgeline::CsvChunks rows("trips.csv", {.target = "fare"});
///     auto model = ridgeline::Ridge{}.fit(rows);
///
/// `Label` is `double`, or `std::string` to take the target as text.
template <class Label = double>
class CsvChunks : public Chunks<Label> {
  static constexpr bool is_text = std::same_as<Label, std::string>;
  static_assert(is_text || std::same_as<Label, double>, "a CSV file's labels are double or std::string");

 public:
  CsvChunks(const std::filesystem::path& path, CsvRoles roles, CsvOptions options = {}, ChunkOptions reading = {})
      : CsvChunks(std::make_shared<const detail::CsvFile>(path, std::move(roles), std::move(options),
                                                          std::move(reading), is_text)) {}

  /// The first rows, which decided the layout and the columns' types.
  [[nodiscard]] Table head() const { return file_->head(); }

  /// The map from a table to the features. It goes before the model, in a `PipelineModel`.
  [[nodiscard]] ColumnMap columns() const { return file_->columns; }

  /// One pass for your own use, such as to predict: `use(X, rows)` gets the features of some rows of the file. It
  /// returns the number of incomplete rows that it dropped.
  Eigen::Index for_each(const std::function<void(const Eigen::MatrixXd&, const Table&)>& use) const {
    return file_->for_each(use);
  }

 private:
  explicit CsvChunks(std::shared_ptr<const detail::CsvFile> file)
      : Chunks<Label>(
            [file](const auto& add) {
              file->for_each([&](const Eigen::MatrixXd& X, const Table& rows) {
                const UpdateOptions options{.weights = file->weights_of(rows),
                                            .offset = rows.offsets(file->roles.offset, file->roles.exposure)};
                if constexpr (is_text) {
                  add(X, rows.labels(file->roles.target), options);
                } else {
                  add(X, rows.numbers(file->roles.target), options);
                }
              });
            },
            {.cache = true}),
        file_(std::move(file)) {}

  std::shared_ptr<const detail::CsvFile> file_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/csv_chunks.ipp>
#endif
