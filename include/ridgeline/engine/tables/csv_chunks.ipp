#pragma once

#include <ridgeline/engine/tables/open_csv.hpp>
#include <ridgeline/io/csv_chunks.hpp>

namespace ridgeline {

RIDGELINE_INLINE Table read_csv_head(const std::filesystem::path& path, const CsvOptions& options) {
  return detail::CsvPieces(path, options, {}).head();
}

namespace detail {

RIDGELINE_INLINE CsvFile::CsvFile(const std::filesystem::path& path, CsvRoles roles, CsvOptions options,
                                  ChunkOptions reading, bool has_text_labels)
    : file_(std::make_shared<const Lazy<std::shared_ptr<OpenCsv>>>(
          [=, roles = std::move(roles), options = std::move(options), reading = std::move(reading)] {
            return std::make_shared<OpenCsv>(path, roles, options, reading, has_text_labels);
          })) {}

RIDGELINE_INLINE void CsvFile::share(const Communicator& ranks) const { file_->get()->share(ranks); }
RIDGELINE_INLINE Table CsvFile::head() const { return file_->get()->pieces.head(); }
RIDGELINE_INLINE std::shared_ptr<const ColumnMap> CsvFile::columns() const { return file_->get()->columns(); }
RIDGELINE_INLINE const std::string& CsvFile::target() const { return file_->get()->roles.target; }

RIDGELINE_INLINE UpdateOptions CsvFile::options_of(const Table& rows) const {
  const OpenCsv& file = *file_->get();
  return {.weights = file.weights_of(rows), .offset = rows.offsets(file.roles.offset, file.roles.exposure)};
}

RIDGELINE_INLINE Index CsvFile::for_each(FunctionRef<void(const Table&)> use) const {
  return file_->get()->for_each(use);
}

RIDGELINE_INLINE Index CsvFile::for_each_dense(FunctionRef<void(const Eigen::MatrixXd&, const Table&)> use) const {
  constexpr Index most_entries = 1 << 21;  // indicators can make a matrix far larger than its text
  const std::shared_ptr<const ColumnMap> map = columns();
  return for_each([&](const Table& rows) {
    for_blocks({0, rows.rows()}, most_entries / (map->outputs() + 1) + 1, [&](Range some) {
      Indices wanted = identity_order(some.size);
      for (Index& i : wanted) i += some.first;
      const Table block = rows.take_rows(wanted);
      use(map->transform(block), block);
    });
  });
}

}  // namespace detail

}  // namespace ridgeline
