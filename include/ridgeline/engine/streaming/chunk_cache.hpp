#pragma once

#include <cstdio>
#include <cstdlib>
#include <ridgeline/engine/chunk.hpp>
#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/row_supply.hpp>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace ridgeline::detail {

/// In the folder that `TMPDIR` names, which `std::tmpfile` ignores. Null if that fails.
inline std::FILE* open_unnamed_file() {
#ifndef _WIN32
  if (const char* folder = std::getenv("TMPDIR"); folder != nullptr && *folder != 0) {
    std::string name = concat(folder, "/ridgeline-XXXXXX");
    const int file = mkstemp(name.data());
    if (file < 0) return nullptr;
    unlink(name.c_str());
    return fdopen(file, "w+b");
  }
#endif
  return std::tmpfile();
}

/// Keeps the chunks of a first pass in a temporary file, so that later passes need not parse them again. The file has
/// no name, so the system removes it however the program ends. If it cannot be written, every pass reads the source.
class ChunkCache {
 public:
  /// The arguments must outlive this object. The first chunk tells whether a copy `is_needed`.
  ChunkCache(Feed source, FunctionRef<bool(const Design&)> is_needed) : source_(source), is_needed_(is_needed) {}

  /// One pass.
  void feed(FunctionRef<void(Chunk&)> use) {
    if (!std::exchange(has_begun_, true)) return fill(use);
    if (!file_ || std::fseek(file_.get(), 0, SEEK_SET) != 0) return source_(use);
    for (Index count = 0; count < chunks_; ++count) {
      Chunk chunk = read_chunk();
      use(chunk);
    }
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  struct Head {
    Index rows, features, outputs, entries;
    bool is_sparse;
    double total_weight, input_epsilon;
    std::uint64_t digest;
  };

  void fill(FunctionRef<void(Chunk&)> use) {
    bool is_first = true;
    source_([&](Chunk& chunk) {
      if (chunk.design && std::exchange(is_first, false) && is_needed_(*chunk.design)) file_.reset(open_unnamed_file());
      if (file_ && chunk.design) write_chunk(chunk);
      use(chunk);
    });
    if (file_ && std::fflush(file_.get()) != 0) file_.reset();
  }

  template <class T>
  void write(const T* data, Index count) {
    if (file_ && count > 0 && std::fwrite(data, sizeof(T), count, file_.get()) != static_cast<std::size_t>(count))
      file_.reset();
  }

  template <class T>
  void read(T* data, Index count) {
    if (count > 0 && std::fread(data, sizeof(T), count, file_.get()) != static_cast<std::size_t>(count))
      throw Error("the temporary copy of the rows could not be read");
  }

  void write_chunk(const Chunk& chunk) {
    const Design& design = *chunk.design;
    const Compressed columns = design.columns(design.all_features());
    const Head head{design.rows(),      chunk.features,        chunk.outputs,          columns.entries(),
                    design.is_sparse(), design.total_weight(), design.input_epsilon(), chunk.digest()};
    write(&head, 1);
    write(design.weights().data(), head.rows);
    write(chunk.targets.data(), chunk.targets.size());
    if (head.is_sparse) {
      const Compressed rows = columns.transposed();  // there may be far more columns than entries
      write(rows.start.data(), head.rows + 1);
      write(rows.index.data(), head.entries);
      write(rows.value.data(), head.entries);
    } else {
      write(columns.value.data(), head.entries);
    }
    ++chunks_;
  }

  Chunk read_chunk() {
    Head head{};
    read(&head, 1);
    Vector weights(head.rows);
    read(weights.data(), head.rows);
    weights *= head.total_weight;
    Matrix targets(head.rows, head.outputs);
    read(targets.data(), targets.size());
    if (!head.is_sparse) {
      const auto X = std::make_shared<Matrix>(head.rows, head.features);
      read(X->data(), head.entries);
      return {design_over(DenseView(X), weights, true, head.input_epsilon), std::move(targets), head.digest};
    }
    Compressed rows{.length = head.features,
                    .start = Indices(head.rows + 1),
                    .index = std::vector<std::int32_t>(head.entries),
                    .value = std::vector<double>(head.entries)};
    read(rows.start.data(), head.rows + 1);
    read(rows.index.data(), head.entries);
    read(rows.value.data(), head.entries);
    return {design_over(SparseLines{std::move(rows), true}, weights, true, head.input_epsilon), std::move(targets),
            head.digest};
  }

  Feed source_;
  FunctionRef<bool(const Design&)> is_needed_;
  bool has_begun_ = false;
  std::unique_ptr<std::FILE, Close> file_;
  Index chunks_ = 0;
};

}  // namespace ridgeline::detail
