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
  }

  /// Chooses the columns that `gram_times` has an entry for.
  void choose(const Indices& wanted) {
    for_bands([&](int band, Range rows) {
      std::vector<Line> pieces(wanted.size());
      std::ranges::transform(wanted, pieces.begin(), [&](Index j) { return piece(columns_[j], rows); });
      bands_[band].resize(pieces.size());
      rank_by_length(
          std::ssize(pieces), [&](Index at) { return pieces[at].size; },
          [&](Index rank, Index at) { bands_[band][rank] = {pieces[at], at}; });
    });
  }

  /// A' A v, for the chosen columns.
  [[nodiscard]] Vector gram_times(const Vector& v) {
    std::vector<Vector> images(bands_.size());
    for_bands([&](int band, Range rows) {
      scores_.segment(rows.first, rows.size).setZero();
      double* scores = scores_.data() + (columns_.dense ? rows.first : 0);
      for (const auto& [line, at] : bands_[band]) line.add_to(v[at], scores);
      images[band].resize(v.size());
      for (auto one = bands_[band].rbegin(); one != bands_[band].rend(); ++one)
        images[band][one->at] = one->line.dot(scores);
    });
    for (std::size_t band = 1; band < images.size(); ++band) images[0] += images[band];
    return std::move(images[0]);
  }

 private:
  struct Piece {
    Line line;
    Index at;
  };

  [[nodiscard]] Line piece(const Line& line, Range rows) const {
    if (bands_.size() == 1) return line;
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
  std::vector<std::vector<Piece>> bands_;
  Vector scores_;
};

}  // namespace ridgeline::detail
