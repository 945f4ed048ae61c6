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
  /// `design` must not be standardized, and must outlive this object.
  DualRows(const Design& design, Random& random)
      : order(identity_order(design.rows())), own_squares(Vector::Zero(design.rows())), design_(design) {
    random.shuffle(order.data(), design.rows());
    copy_.length = design.features();
    if (!design.is_sparse()) {
      if (design.stored_row(0) == nullptr) copy_dense_rows();
      return;
    }
    places_ = place_features();
    copy_.reserve(design.stored());
    copy_.start.reserve(order.size() + 1);
    for (std::size_t at = 0; at < order.size(); ++at) {
      design.prefetch(order, at, nullptr);
      design.row(order[at], buffer_).for_each([&](Index j, double x) {
        if (places_[j] >= 0) return copy_.push(places_[j], x);
        own_squares[static_cast<Index>(at)] += x * x;
      });
      copy_.end_line();
    }
  }

  [[nodiscard]] Index features() const { return copy_.length; }
  /// Valid until the next call with the same `buffer`.
  [[nodiscard]] Line row(Index at, Vector& buffer) const {
    return copy_.lines() > 0 ? copy_[at] : design_.row(order[at], buffer);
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

 private:
  /// Gathering a row from columns at each visit would take longer than all the arithmetic.
  void copy_dense_rows() {
    constexpr Index block_rows = 64;
    const Index p = design_.features();
    check_memory("X, copied by rows,", design_.rows(), p);
    copy_.dense = true;
    reserve_large(copy_.value, design_.stored());
    copy_.value.resize(design_.stored());
    Indices places(order.size());
    for (Index at = 0; at < design_.rows(); ++at) {
      places[order[at]] = at;
      copy_.start.push_back((at + 1) * p);
    }
    Matrix block;
    for_blocks({0, design_.rows()}, block_rows, [&](Range rows) {
      design_.copy_rows(rows, design_.all_features(), block, false);
      for (Index i = 0; i < rows.size; ++i)
        VectorMap(&copy_.value[places[rows.first + i] * p], p) = block.col(i).head(p);
    });
  }

  /// By the power of two of their counts, which needs no sort.
  std::vector<std::int32_t> place_features() {
    std::vector<std::int32_t> counts(design_.features(), 0);
    for (Index i = 0; i < design_.rows(); ++i) design_.row(i, buffer_).for_each([&](Index j, double) { ++counts[j]; });
    const auto rank = [](std::int32_t count) { return std::countl_zero(static_cast<std::uint32_t>(count)); };
    std::array<std::int32_t, 34> next{};
    for (const std::int32_t count : counts) ++next[rank(count) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    copy_.length = next[rank(1)];
    for (std::int32_t& count : counts) count = count > 1 ? next[rank(count)]++ : -1;
    return counts;
  }

  const Design& design_;
  std::vector<std::int32_t> places_;
  Compressed copy_;
  Vector buffer_;
};

}  // namespace ridgeline::detail
