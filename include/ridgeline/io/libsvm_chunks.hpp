#pragma once

#include <ridgeline/engine/lazy.hpp>
#include <ridgeline/io/chunk_options.hpp>
#include <ridgeline/io/libsvm.hpp>
#include <ridgeline/streaming/chunks.hpp>

namespace ridgeline {

namespace detail {

class OpenLibsvm;

/// What the copies of a `LibsvmChunks` read. The file is opened when it is first needed.
class LibsvmFile {
 public:
  LibsvmFile(const std::filesystem::path& path, const LibsvmOptions& given, ChunkOptions reading);

  /// Gives all ranks the same columns.
  void share(const Communicator& ranks) const;

  [[nodiscard]] int first_index() const;
  [[nodiscard]] Index features() const;
  void for_each(FunctionRef<void(const LibsvmData&)> use) const;

 private:
  std::shared_ptr<const Lazy<std::shared_ptr<OpenLibsvm>>> file_;
};

}  // namespace detail

/// A LIBSVM file as `Chunks`. Unless `first_index` and `features` are both given, it takes one pass to find them.
/// The file is opened at its first use.
///
///     auto model = ridgeline::LogisticRegression{}.fit(ridgeline::LibsvmChunks("clicks.svm"));
class LibsvmChunks : public Chunks<> {
 public:
  explicit LibsvmChunks(const std::filesystem::path& path, const LibsvmOptions& options = {}, ChunkOptions reading = {})
      : LibsvmChunks(detail::LibsvmFile(path, options, std::move(reading))) {}

  [[nodiscard]] int first_index() const { return file_.first_index(); }
  [[nodiscard]] Eigen::Index features() const { return file_.features(); }

  /// One pass for your own use, such as to predict.
  void for_each(const std::function<void(const LibsvmData&)>& use) const { file_.for_each(use); }

 private:
  explicit LibsvmChunks(const detail::LibsvmFile& file)
      : Chunks([file](const Sink& add) { file.for_each([&](const LibsvmData& data) { add(data.X, data.y); }); },
               {.cache = true}, [file](const detail::Communicator& ranks) { file.share(ranks); }),
        file_(file) {}

  detail::LibsvmFile file_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/libsvm_chunks.ipp>
#endif
