#pragma once

#include <filesystem>
#include <ridgeline/engine/lazy.hpp>
#include <ridgeline/io/chunk_options.hpp>
#include <ridgeline/io/csv_options.hpp>
#include <ridgeline/io/csv_roles.hpp>
#include <ridgeline/streaming/chunks.hpp>

namespace ridgeline {

/// The rows in a file's first megabytes, which decide its layout and its columns' types when it is read in chunks.
[[nodiscard]] Table read_csv_head(const std::filesystem::path& path, const CsvOptions& options = {});

namespace detail {

class OpenCsv;

/// A `CsvChunks`, whatever its labels. Copies share the file, which is opened when it is first needed.
class CsvFile {
 public:
  CsvFile(const std::filesystem::path& path, CsvRoles roles, CsvOptions options, ChunkOptions reading,
          bool has_text_labels);

  /// Gives all ranks the same features.
  void share(const Communicator& ranks) const;

  [[nodiscard]] Table head() const;
  [[nodiscard]] std::shared_ptr<const ColumnMap> columns() const;
  [[nodiscard]] const std::string& target() const;
  /// Their weights, checked, and their offsets.
  [[nodiscard]] UpdateOptions options_of(const Table& rows) const;

  // Both return the number of incomplete rows that they dropped.
  Index for_each(FunctionRef<void(const Table&)> use) const;
  Index for_each_dense(FunctionRef<void(const Eigen::MatrixXd&, const Table&)> use) const;

 private:
  std::shared_ptr<const Lazy<std::shared_ptr<OpenCsv>>> file_;
};

}  // namespace detail

/// A CSV file as `Chunks`. If it has categories, or values to impute, it takes one pass to find them. The file is
/// opened at its first use, so a fault in it is thrown then, and in a `Shard` on all ranks.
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
      : CsvChunks(detail::CsvFile(path, std::move(roles), std::move(options), std::move(reading), is_text)) {}

  /// The first rows, which decided the layout and the columns' types.
  [[nodiscard]] Table head() const { return file_.head(); }

  /// The map from a table to the features. It goes before the model, in a `PipelineModel`. After a fit to a `Shard`, it
  /// is that of all ranks' rows.
  [[nodiscard]] ColumnMap columns() const { return *file_.columns(); }

  /// One pass for your own use, such as to predict: `use(X, rows)` gets the features of some rows of the file. It
  /// returns the number of incomplete rows that it dropped.
  Eigen::Index for_each(const std::function<void(const Eigen::MatrixXd&, const Table&)>& use) const {
    return file_.for_each_dense(use);
  }
  /// The same without the features.
  Eigen::Index for_each(const std::function<void(const Table&)>& use) const { return file_.for_each(use); }

 private:
  explicit CsvChunks(const detail::CsvFile& file)
      : Chunks<Label>([file](const auto& add) { feed(file, add); }, {.cache = true},
                      [file](const detail::Communicator& ranks) { file.share(ranks); }),
        file_(file) {}

  static void feed(const detail::CsvFile& file, const auto& add) {
    const auto add_rows = [&](const auto& X, const Table& rows) {
      if constexpr (is_text) {
        add(X, rows.labels(file.target()), file.options_of(rows));
      } else {
        add(X, rows.numbers(file.target()), file.options_of(rows));
      }
    };
    const std::shared_ptr<const ColumnMap> map = file.columns();
    map->is_mostly_zeros() ? file.for_each([&](const Table& rows) { add_rows(map->transform_sparse(rows), rows); })
                           : file.for_each_dense(add_rows);
  }

  detail::CsvFile file_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/csv_chunks.ipp>
#endif
