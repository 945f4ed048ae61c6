#pragma once

#include <ridgeline/engine/memory.hpp>
#include <ridgeline/online/row_triangle.hpp>

namespace ridgeline::detail {

/// The triangle of the last rows. Subtracting a row would leave its rounding behind for good, so no row is ever
/// subtracted. With the rows cut into blocks of half the window, that is always
///
///     a tail of one block  +  the whole next block  +  the head of the one that is filling.
///
/// The last two are one running triangle. The tails of a block are built backwards, one for each row that comes in
/// while it is the whole one. So every step does the same work: three rows added, and one merge.
template <int Size>
class RowWindow {
  using Triangle = RowTriangle<Size>;

 public:
  RowWindow(Index window, Index features, double lambda, bool has_intercept)
      : window_(window),
        half_(std::max<Index>(window / 2, 1)),
        empty_(features, 0, has_intercept),
        head_(empty_),
        recent_(empty_) {
    check_memory("the window", window + 2, (features + 1) * (features + 6));
    // Every tail holds the penalty.
    tails_.assign(2 * (half_ + 1), Triangle(features, lambda, has_intercept));
    rows_.assign(2 * half_, Triangle::Row::Zero(features + 1));
  }

  /// Sets `whole` to the triangle of the window that ends with `row`.
  void add(const typename Triangle::Row& row, double input_epsilon, Triangle& whole, typename Triangle::Work& work) {
    const Index block = count_ / half_;
    const Index place = count_++ % half_;
    const auto tail = [&](Index of_block, Index length) -> Triangle& {
      return tails_[of_block % 2 * (half_ + 1) + length];
    };
    if (place == 0) {
      recent_ = window_ > 1 ? head_ : empty_;
      head_ = empty_;
    }
    head_.add(row, input_epsilon, work);
    recent_.add(row, input_epsilon, work);
    rows_[block % 2 * half_ + place] = row;
    if (block > 0) {
      Triangle& longer = tail(block - 1, place + 1) = tail(block - 1, place);
      longer.add(rows_[(block - 1) % 2 * half_ + half_ - 1 - place], input_epsilon, work);
    }
    whole = tail(block, block < 2 || window_ == 1 ? 0 : window_ - half_ - place - 1);
    whole.merge(recent_, work);
  }

  static void archive(auto& self, auto& archive) {
    archive("count", self.count_)("head", self.head_)("recent", self.recent_)("tails", self.tails_)("rows", self.rows_);
    archive.require(self.count_ >= 0 && self.count_ <= Index{1} << 53);
  }

 private:
  Index window_;
  Index half_;
  Index count_ = 0;
  Triangle empty_;
  Triangle head_;
  Triangle recent_;
  std::vector<Triangle> tails_;               // of two blocks, by their lengths
  std::vector<typename Triangle::Row> rows_;  // of the last two blocks
};

}  // namespace ridgeline::detail
