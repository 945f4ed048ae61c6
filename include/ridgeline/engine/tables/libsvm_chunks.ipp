#pragma once

#include <ridgeline/engine/files/text_pieces.hpp>
#include <ridgeline/io/libsvm_chunks.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE LibsvmFile::LibsvmFile(const std::filesystem::path& path, const LibsvmOptions& given,
                                        ChunkOptions reading)
    : options(given), pieces(std::make_shared<const TextPieces>(path, std::nullopt, std::move(reading))) {
  check_options(options);
  if (options.first_index && options.features) return;
  Index least = 1;
  Index most = -1;
  bool has_rows = false;
  pieces->for_each(0, 1, cut_at_lines, [&](const std::string& piece, Index line) {
    const LibsvmData data = parse_libsvm_text(piece, {.first_index = options.first_index}, pieces->source, line);
    has_rows = has_rows || data.y.size() > 0;
    least = std::min<Index>(least, data.first_index);
    if (data.X.cols() > 0) most = std::max(most, data.X.cols() - 1 + data.first_index);
    return true;
  });
  if (!has_rows) fail_to_parse(at_file(pieces->source), " is empty");
  options.first_index = static_cast<int>(least);
  if (!options.features && most < 0) fail_to_parse(at_file(pieces->source), " has no features");
  options.features = options.features.value_or(most + 1 - least);
}

RIDGELINE_INLINE void LibsvmFile::for_each(FunctionRef<void(const LibsvmData&)> use) const {
  pieces->for_each(0, 1, cut_at_lines, [&](const std::string& piece, Index line) {
    const LibsvmData data = parse_libsvm_text(piece, options, pieces->source, line);
    if (data.y.size() > 0) use(data);
    return true;
  });
}

}  // namespace ridgeline::detail
