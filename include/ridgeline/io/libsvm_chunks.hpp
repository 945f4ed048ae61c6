#pragma once

#include <ridgeline/io/libsvm.hpp>
#include <ridgeline/io/text_pieces.hpp>
#include <ridgeline/streaming/chunks.hpp>

namespace ridgeline {

/// A LIBSVM file as `Chunks`. Unless `first_index` and `features` are both given, it takes one pass to find them.
///
///     auto model = ridgeline::LogisticRegression{}.fit(ridgeline::LibsvmChunks("clicks.svm"));
class LibsvmChunks : public Chunks<> {
 public:
  explicit LibsvmChunks(const std::filesystem::path& path, const LibsvmOptions& options = {}, ChunkOptions reading = {})
      : LibsvmChunks(File({path, std::nullopt, std::move(reading)}, options)) {}

  [[nodiscard]] int first_index() const { return *file_.options.first_index; }
  [[nodiscard]] Eigen::Index features() const { return *file_.options.features; }

  /// One pass for your own use, such as to predict.
  void for_each(const std::function<void(const LibsvmData&)>& use) const { file_.for_each(use); }

 private:
  struct File {
    File(detail::TextPieces text, const LibsvmOptions& given) : pieces(std::move(text)), options(given) {
      using namespace detail;
      check_options(options);
      if (options.first_index && options.features) return;
      Index least = 1;
      Index most = -1;
      bool has_rows = false;
      pieces.for_each(0, 1, cut, [&](const std::string& piece, Index line) {
        const LibsvmData data = parse_libsvm_text(piece, {.first_index = options.first_index}, pieces.source, line);
        has_rows = has_rows || data.y.size() > 0;
        least = std::min<Index>(least, data.first_index);
        if (data.X.cols() > 0) most = std::max(most, data.X.cols() - 1 + data.first_index);
        return true;
      });
      if (!has_rows) fail_to_parse(pieces.source, " is empty");
      options.first_index = static_cast<int>(least);
      if (!options.features && most < 0) fail_to_parse(pieces.source, " has no features");
      options.features = options.features.value_or(most + 1 - least);
    }

    static constexpr auto cut = [](std::string_view text, Eigen::Index) { return detail::whole_lines(text); };

    void for_each(detail::FunctionRef<void(const LibsvmData&)> use) const {
      pieces.for_each(0, 1, cut, [&](const std::string& piece, Eigen::Index line) {
        const LibsvmData data = detail::parse_libsvm_text(piece, options, pieces.source, line);
        if (data.y.size() > 0) use(data);
        return true;
      });
    }

    detail::TextPieces pieces;
    LibsvmOptions options;
  };

  explicit LibsvmChunks(const File& file)
      : Chunks([file](const Sink& add) { file.for_each([&](const LibsvmData& data) { add(data.X, data.y); }); },
               {.cache = true}),
        file_(file) {}

  File file_;
};

}  // namespace ridgeline
