#pragma once

#include <bit>
#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// A design's rows in a random order, laid out for a method that visits them many times. In a sparse copy the commonest
/// features come first, where they share cache lines. A feature that only one row has is left out: its coefficient
/// stays a multiple of that entry, so the sum of such entries' squares is all that the row needs. Most features of a
/// text with pairs of words are like that, and leaving them out saves a quarter of the time.
class DualRows {
 public:
  /// `design` must not be standardized.
  explicit DualRows(const Design& design)
      : order(identity_order(design.rows())), own_squares(Vector::Zero(design.rows())), squares(design.rows()) {
    Random(0).shuffle(order.data(), design.rows());
    copy_.length = design.features();
    if (design.is_sparse()) {
      copy_sparse_rows(design);
    } else if (design.stored_row(0) == nullptr) {
      copy_dense_rows(design);
    }
    Vector buffer;
    for (Index at = 0; at < squares.size(); ++at)
      squares[at] = row(design, at, buffer).squared_norm() + own_squares[at];
  }

  [[nodiscard]] Index features() const { return copy_.length; }
  /// Valid until the next call with the same `buffer`.
  [[nodiscard]] Line row(const Design& design, Index at, Vector& buffer) const {
    return copy_.lines() > 0 ? copy_[at] : design.row(order[at], buffer);
  }
  void prefetch(std::span<const Index> visits, std::size_t at) const {
    if (copy_.lines() > 0) copy_.prefetch(visits, at, nullptr);
  }

  /// Writes the coefficients `w` of the features that it holds to their places in the design.
  void put_shared(const Vector& w, Matrix& coefficients) const {
    if (places_.empty()) coefficients.col(0).head(w.size()) = w;
    for (Index j = 0; j < std::ssize(places_); ++j) {
      if (places_[j] >= 0) coefficients(j) = w[places_[j]];
    }
  }

  Indices order;  ///< the design's row at each place
  Vector own_squares;
  Vector squares;  ///< of the whole row

 private:
  void copy_sparse_rows(const Design& design) {
    places_ = place_features(design);
    copy_.reserve(design.stored());
    copy_.start.reserve(order.size() + 1);
    Vector unused;
    for (std::size_t at = 0; at < order.size(); ++at) {
      design.prefetch(order, at, nullptr);
      design.row(order[at], unused).for_each([&](Index j, double x) {
        if (places_[j] >= 0) return copy_.push(places_[j], x);
        own_squares[static_cast<Index>(at)] += x * x;
      });
      copy_.end_line();
    }
  }

  /// Gathering a row from columns at each visit would take longer than all the arithmetic.
  void copy_dense_rows(const Design& design) {
    constexpr Index block_rows = 64;
    const Index p = design.features();
    check_memory("X, copied by rows,", design.rows(), p);
    copy_.dense = true;
    reserve_large(copy_.value, design.stored());
    copy_.value.resize(design.stored());
    Indices places(order.size());
    for (Index at = 0; at < design.rows(); ++at) {
      places[order[at]] = at;
      copy_.start.push_back((at + 1) * p);
    }
    Matrix block;
    for_blocks({0, design.rows()}, block_rows, [&](Range rows) {
      design.copy_rows(rows, design.all_features(), block, false);
      for (Index i = 0; i < rows.size; ++i)
        VectorMap(&copy_.value[places[rows.first + i] * p], p) = block.col(i).head(p);
    });
  }

  /// By the power of two of their counts, which needs no sort.
  std::vector<std::int32_t> place_features(const Design& design) {
    Vector unused;
    std::vector<std::int32_t> counts(design.features(), 0);
    for (Index i = 0; i < design.rows(); ++i) design.row(i, unused).for_each([&](Index j, double) { ++counts[j]; });
    const auto rank = [](std::int32_t count) { return std::countl_zero(static_cast<std::uint32_t>(count)); };
    std::array<std::int32_t, 34> next{};
    for (const std::int32_t count : counts) ++next[rank(count) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    copy_.length = next[rank(1)];
    for (std::int32_t& count : counts) count = count > 1 ? next[rank(count)]++ : -1;
    return counts;
  }

  std::vector<std::int32_t> places_;
  Compressed copy_;
};

}  // namespace ridgeline::detail
