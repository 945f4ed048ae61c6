#pragma once

#include <ridgeline/engine/threads.hpp>

namespace ridgeline::detail {

/// Indices of rows or columns: a range, or a view of a list that someone else owns. `find` needs them to increase.
class IndexSet {
 public:
  IndexSet(Range range) : range_(range) {}
  IndexSet(const Indices& list) : list_(list.data()), range_{0, std::ssize(list)} {}

  [[nodiscard]] Index size() const { return range_.size; }
  [[nodiscard]] Index operator[](Index i) const { return list_ != nullptr ? list_[i] : range_.first + i; }

  [[nodiscard]] bool is_contiguous() const {
    return spans_its_size() && (list_ == nullptr || std::is_sorted(list_, list_ + size()));
  }

  /// The entries at the given positions.
  [[nodiscard]] IndexSet slice(Range positions) const {
    IndexSet part(Range{range_.first + positions.first, positions.size});
    if (list_ != nullptr) part.list_ = list_ + positions.first;
    return part;
  }

  /// Where `index` stands, or -1.
  [[nodiscard]] Index find(Index index) const {
    if (size() == 0) return -1;
    const Index at = spans_its_size() ? index - (*this)[0] : std::lower_bound(list_, list_ + size(), index) - list_;
    return at >= 0 && at < size() && (*this)[at] == index ? at : -1;
  }

 private:
  [[nodiscard]] bool spans_its_size() const { return size() > 0 && (*this)[size() - 1] - (*this)[0] == size() - 1; }

  const Index* list_ = nullptr;
  Range range_;
};

/// The selected entries of `v`.
Vector gather(const auto& v, IndexSet entries) {
  Vector picked = large_vector(entries.size());
  for (Index i = 0; i < picked.size(); ++i) picked[i] = v(entries[i]);
  return picked;
}

/// The selected rows of `A`.
Matrix gather_rows(const Matrix& A, IndexSet rows);

/// The first of them, if several are equal.
inline Index place_of_largest(const Vector& v) { return std::max_element(v.data(), v.data() + v.size()) - v.data(); }

/// The indices of the positive entries of `v`.
Indices positive_entries(const Vector& v);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/linalg/index_set.ipp>
#endif
