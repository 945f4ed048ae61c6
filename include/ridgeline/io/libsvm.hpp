#pragma once

// LIBSVM's format: on each line a label, and then `index:value` for the nonzero features.

#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/io/whole_file.hpp>
#include <ridgeline/views/row_samples.hpp>

namespace ridgeline {

/// For a test file, give both of the first two as the training file had them.
struct LibsvmOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// The index of the first column, 0 or 1. By default 1, unless the file has an index 0.
  std::optional<int> first_index{};
  /// The number of columns. By default, as many as the largest index needs.
  std::optional<Eigen::Index> features{};
  /// Whether to ignore an index beyond `features`, which is otherwise an error.
  bool ignore_extra = false;
  /// A name that iconv knows. By default UTF-8, or what a byte order mark says.
  std::optional<std::string> encoding{};
};

/// The rows of a LIBSVM file.
struct LibsvmData {
  Eigen::SparseMatrix<double, Eigen::RowMajor> X;
  Eigen::VectorXd y;
  /// Each row's `qid`, if the file has them.
  std::vector<std::int64_t> groups;
  int first_index = 1;
};

namespace detail {

void check_options(const LibsvmOptions& options);

/// For a decoded text that starts on `first_line` of `source`.
LibsvmData parse_libsvm_text(std::string_view text, const LibsvmOptions& options, const std::string& source,
                             Index first_line);

void write_libsvm_rows(const std::filesystem::path& path, const Samples& samples, const Matrix& labels);

}  // namespace detail

/// The data in a file's bytes. `source` names it in messages.
[[nodiscard]] LibsvmData parse_libsvm(std::string bytes, const LibsvmOptions& options = {},
                                      const std::string& source = "the text");

/// Reads a file in LIBSVM's sparse format.
[[nodiscard]] LibsvmData read_libsvm(const std::filesystem::path& path, const LibsvmOptions& options = {});

[[nodiscard]] LibsvmData read_libsvm(std::istream& in, const LibsvmOptions& options = {});

/// With indices from 1, and each number in the fewest digits that give it back. A failure leaves any old file whole.
template <DesignMatrix Data, Targets Y>
void write_libsvm(const std::filesystem::path& path, const Data& X, const Y& y) {
  const detail::Samples rows = detail::row_samples(X);
  detail::write_libsvm_rows(path, rows, detail::checked_targets(y, X.rows()));
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/libsvm.ipp>
#endif
