#pragma once

#include <ridgeline/engine/files/text_pieces.hpp>
#include <ridgeline/io/libsvm_chunks.hpp>

namespace ridgeline::detail {

/// A LIBSVM file, and the range of its indices.
class OpenLibsvm {
 public:
  OpenLibsvm(const std::filesystem::path& path, const LibsvmOptions& given, ChunkOptions reading)
      : pieces(path, given.encoding, std::move(reading)), given_(given) {
    check_options(given);
    if (given.first_index && given.features) return;
    bool has_rows = false;
    pieces.for_each(0, 1, cut_at_lines, [&](const std::string& piece, Index line) {
      const LibsvmData data = parse_libsvm_text(piece, {.first_index = given.first_index}, pieces.source, line);
      has_rows = has_rows || data.y.size() > 0;
      least_ = std::min(least_.load(), data.first_index);
      if (data.X.cols() > 0) most_ = std::max(most_.load(), data.X.cols() - 1 + data.first_index);
      return true;
    });
    if (!has_rows) fail_to_parse(at_file(pieces.source), " is empty");
  }

  void share(const Communicator& ranks) {
    least_ = static_cast<int>(ranks.gather(least_).minCoeff());
    most_ = static_cast<Index>(ranks.gather(static_cast<double>(most_)).maxCoeff());
  }

  [[nodiscard]] int first_index() const { return given_.first_index.value_or(least_); }

  [[nodiscard]] Index features() const {
    if (!given_.features && most_ < 0) fail_to_parse(at_file(pieces.source), " has no features");
    return given_.features.value_or(most_ + 1 - first_index());
  }

  [[nodiscard]] LibsvmOptions options() const {
    return {.first_index = first_index(), .features = features(), .ignore_extra = given_.ignore_extra};
  }

  const TextPieces pieces;

 private:
  LibsvmOptions given_;
  std::atomic<int> least_ = 1;
  std::atomic<Index> most_ = -1;
};

RIDGELINE_INLINE LibsvmFile::LibsvmFile(const std::filesystem::path& path, const LibsvmOptions& given,
                                        ChunkOptions reading)
    : file_(std::make_shared<const Lazy<std::shared_ptr<OpenLibsvm>>>(
          [=, reading = std::move(reading)] { return std::make_shared<OpenLibsvm>(path, given, reading); })) {}

RIDGELINE_INLINE void LibsvmFile::share(const Communicator& ranks) const { file_->get()->share(ranks); }
RIDGELINE_INLINE int LibsvmFile::first_index() const { return file_->get()->first_index(); }
RIDGELINE_INLINE Index LibsvmFile::features() const { return file_->get()->features(); }

RIDGELINE_INLINE void LibsvmFile::for_each(FunctionRef<void(const LibsvmData&)> use) const {
  const OpenLibsvm& file = *file_->get();
  const LibsvmOptions options = file.options();
  file.pieces.for_each(0, 1, cut_at_lines, [&](const std::string& piece, Index line) {
    const LibsvmData data = parse_libsvm_text(piece, options, file.pieces.source, line);
    if (data.y.size() > 0) use(data);
    return true;
  });
}

}  // namespace ridgeline::detail
