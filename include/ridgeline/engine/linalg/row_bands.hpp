#pragma once

#include <ridgeline/engine/compressed.hpp>

namespace ridgeline::detail {

/// Views the columns of a matrix A as bands of rows, one for each thread. In A' A v, a thread's share of A v then never
/// leaves its own cache.
class RowBands {
 public:
  /// `columns` must outlive this object.
  explicit RowBands(const Compressed& columns) : columns_(columns), scores_(large_vector(columns.length)) {
    constexpr Index least_piece = 8;  // entries of a typical column in a band
    const Index affordable = std::max<Index>(columns.entries() / (least_piece * columns.lines() + 1), 1);
    bands_.resize(std::min<Index>(threads_for(columns.entries(), 4), affordable));
    for_bands([&](int band, Range rows) {
      bands_[band].reserve(columns.lines());
      for (Index j = 0; j < columns.lines(); ++j) bands_[band].push_back(piece(columns[j], rows));
    });
  }

  /// A' A v, at the `wanted` columns, for a `v` that has an entry for each of them and is zero at the others.
  [[nodiscard]] Vector gram_times(const Indices& wanted, const Vector& v) {
    std::vector<Vector> images(bands_.size());
    for_bands([&](int band, Range rows) {
      scores_.segment(rows.first, rows.size).setZero();
      double* scores = scores_.data() + (columns_.dense ? rows.first : 0);
      for (Index i = 0; i < v.size(); ++i) bands_[band][wanted[i]].add_to(v[i], scores);
      images[band].resize(v.size());
      for (Index i = v.size() - 1; i >= 0; --i) images[band][i] = bands_[band][wanted[i]].dot(scores);
    });
    for (std::size_t band = 1; band < images.size(); ++band) images[0] += images[band];
    return std::move(images[0]);
  }

 private:
  static Line piece(const Line& line, Range rows) {
    if (line.index == nullptr) return {line.value + rows.first, nullptr, rows.size};
    const auto place = [&](Index row) {
      return std::lower_bound(line.index, line.index + line.size, row) - line.index;
    };
    const Index first = place(rows.first);
    return {line.value + first, line.index + first, place(rows.end()) - first};
  }

  void for_bands(FunctionRef<void(int, Range)> body) const {
    parallel_ranges(columns_.length, static_cast<int>(bands_.size()), body);
  }

  const Compressed& columns_;
  std::vector<std::vector<Line>> bands_;
  Vector scores_;
};

}  // namespace ridgeline::detail
