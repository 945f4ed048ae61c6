#pragma once

#include <ridgeline/engine/compressed.hpp>

namespace ridgeline::detail {

class DenseView;
class Points;

/// What a kernel compares: checked rows in double, or the items of a list with their type erased. Copies share them.
class Samples {
 public:
  using Items = std::vector<std::shared_ptr<const void>>;

  Samples() = default;
  /// `input_epsilon` is the rounding of the user's numbers.
  Samples(const DenseView& X, double input_epsilon);
  Samples(Compressed rows, double input_epsilon);
  explicit Samples(Points points);
  explicit Samples(Items items) : items_(std::move(items)) {}

  [[nodiscard]] Index size() const;
  /// The number of columns; a list counts as one.
  [[nodiscard]] Index features() const;
  [[nodiscard]] bool are_rows() const { return points_ != nullptr; }

  // Only for rows.
  [[nodiscard]] const Points& points() const { return *points_; }
  [[nodiscard]] Vector vector(Index i) const;
  [[nodiscard]] Matrix matrix() const;

  /// Only for a list of that type.
  template <class Item>
  [[nodiscard]] const Item& item(Index i) const {
    return *static_cast<const Item*>(items_[i].get());
  }

  /// Distinct samples, in any order. It copies nothing if that is all of them as they stand.
  [[nodiscard]] Samples select(const Indices& wanted) const;
  void append(const Samples& more);
  /// See `Points::flatten_constants`. A list stays as it is.
  void flatten_constants(const Indices& rows);

 private:
  /// The rows, after copying them if they are shared.
  Points& own_points();

  std::shared_ptr<Points> points_;
  Items items_;
};

/// A cache-sized block of pairs of samples, from two `Samples` or two `Points`. A result has a row for each sample in
/// `a` and a column for each in `b`. If `matched`, the i-th of `a` meets only the i-th of `b`, in one column.
template <class Set>
struct Pairs {
  const Set& left;
  Range a;
  const Set& right;
  Range b;
  bool matched = false;

  [[nodiscard]] Index rows() const { return a.size; }
  [[nodiscard]] Index cols() const { return matched ? 1 : b.size; }
  /// The place within `b` of the sample that entry (i, k) is about.
  [[nodiscard]] Index partner(Index i, Index k) const { return matched ? i : k; }

  /// `f(place in a, place in b)` for each pair.
  template <class F>
  [[nodiscard]] Matrix each(const F& f) const {
    Matrix values(rows(), cols());
    for (Index i = 0; i < rows(); ++i) {
      for (Index k = 0; k < cols(); ++k) values(i, k) = f(i, partner(i, k));
    }
    return values;
  }
};

using SamplePairs = Pairs<Samples>;

/// Training data, checked, without the rows of weight zero.
struct Observations {
  Samples samples{};
  Matrix targets{};
  Vector weights{};
  Indices rows{};  ///< where each stood in X

  [[nodiscard]] Index size() const { return weights.size(); }
  [[nodiscard]] Observations select(const Indices& wanted) const;
  /// Only for one output.
  void append(const Observations& more);
};

/// It checks the weights.
Observations observations_of(Samples samples, Matrix targets, const Vector& weights);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/samples.ipp>
#endif
