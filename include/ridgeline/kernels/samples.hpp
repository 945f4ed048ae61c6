#pragma once

#include <ridgeline/engine/kernels/pairs.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {

/// What a kernel method takes as X: a matrix with a sample in each row, or a `std::vector` of samples of any type.
template <class T>
concept KernelInput = DesignMatrix<T> || detail::List<T>;

namespace detail {

/// A model owns its samples, so views of text become strings.
template <class T>
using Owned = std::conditional_t<std::convertible_to<T, std::string_view>, std::string, std::remove_cvref_t<T>>;

template <class Data>
struct InputTraits {
  using Item = Owned<typename Data::value_type>;
  using Scalar = double;
};
template <DesignMatrix Data>
struct InputTraits<Data> {
  using Item = void;
  using Scalar = ScalarOf<Data>;
};

template <class Data>
concept ListOfVectors = List<Data> && Dense<typename Data::value_type> && Data::value_type::IsVectorAtCompileTime != 0;
template <ListOfVectors Data>
struct InputTraits<Data> : InputTraits<typename Data::value_type> {};

/// The type of a list's samples, or `void` for rows and Eigen vectors; and the scalar of a model's results.
template <KernelInput Data>
using ItemOf = typename InputTraits<Data>::Item;
template <KernelInput Data>
using ResultOf = typename InputTraits<Data>::Scalar;

/// How such samples are kept, and how a user's function receives one.
template <class Item>
using SampleOf = std::conditional_t<std::is_void_v<Item>, Vector, Item>;
template <class Item>
using SamplesOf = std::conditional_t<std::is_void_v<Item>, Points, std::vector<SampleOf<Item>>>;

template <KernelInput Data>
SamplesOf<ItemOf<Data>> samples_of(const Data& X) {
  if constexpr (DesignMatrix<Data>) {
    return Points(X);
  } else if constexpr (ListOfVectors<Data>) {
    if (X.size() == 0) reject("X is empty: it has no rows");
    Matrix rows(std::ssize(X), X[0].size());
    for (Index i = 0; i < rows.rows(); ++i) {
      if (X[i].size() != rows.cols())
        reject("sample ", i, " has ", X[i].size(), " entries but sample 0 has ", rows.cols());
      rows.row(i) = X[i].template cast<double>();
    }
    return Points(rows);
  } else {
    return std::vector<ItemOf<Data>>(X.begin(), X.end());
  }
}

/// A single sample, as a set of one.
template <class Item, class Sample>
SamplesOf<Item> one_sample(const Sample& x) {
  if constexpr (std::is_void_v<Item>) {
    const auto& row = as_eigen(x);
    length_of(row);
    if constexpr (Mixed<Sample>)
      return Points(row);
    else
      return row.rows() == 1 ? Points(row) : Points(row.transpose());
  } else {
    return SamplesOf<Item>(1, Item(x));
  }
}

inline Vector sample_at(const Points& points, Index i) { return points.vector(i); }
template <class Item>
decltype(auto) sample_at(const std::vector<Item>& list, Index i) {
  return list[i];
}

/// The number of columns; a list counts as one.
inline Index features_of(const Points& points) { return points.features(); }
template <class Item>
Index features_of(const std::vector<Item>& /*list*/) {
  return 1;
}

/// The side of a block of pairs: large if long rows make it a matrix product, and else small enough for the cache.
template <class Samples>
Index tile_side(const Samples& samples) {
  return features_of(samples) > 64 ? 264 : 120;
}

template <class Samples>
Samples copy_samples(const Samples& all, const Indices& wanted) {
  Samples some;
  if constexpr (std::same_as<Samples, Points>) some = Points::no_rows(all.features(), all.is_dense());
  for (const Index i : wanted) some.push_back(all[i]);
  return some;
}

/// The same, which copies nothing if all are wanted.
template <class Samples>
Samples select_samples(Samples all, const Indices& wanted) {
  if (std::ssize(wanted) == std::ssize(all) && std::is_sorted(wanted.begin(), wanted.end())) return all;
  return copy_samples(all, wanted);
}

/// Training data, checked, without the rows of weight zero.
template <class Samples>
struct Observations {
  Samples samples;
  Matrix targets;
  Vector weights;
  Indices rows;  ///< where each stood in X

  [[nodiscard]] Index size() const { return weights.size(); }

  void append(const Observations& more) {
    for (Index i = 0; i < more.size(); ++i) samples.push_back(more.samples[i]);
    targets = (Vector(size() + more.size()) << targets, more.targets).finished();  // of one output
    weights = (Vector(size() + more.size()) << weights, more.weights).finished();
    rows.insert(rows.end(), more.rows.begin(), more.rows.end());
  }

  [[nodiscard]] Observations select(const Indices& wanted) && {
    Indices kept;
    for (const Index i : wanted) kept.push_back(rows[i]);
    return {select_samples(std::move(samples), wanted), gather_rows(targets, wanted), gather(weights, wanted), kept};
  }

  [[nodiscard]] Observations copy(const Indices& wanted) const {
    return {copy_samples(samples, wanted), gather_rows(targets, wanted), gather(weights, wanted), wanted};
  }
};

template <class Samples, Targets Y>
Observations<Samples> observe(Samples samples, const Y& y, const Vector& weights) {
  const Index n = std::ssize(samples);
  if (n == 0) reject("X is empty: it has no rows");
  Observations<Samples> all{std::move(samples), checked_targets(y, n), checked_weights(weights, n), identity_order(n)};
  const Indices kept = positive_entries(all.weights);
  if constexpr (std::same_as<Samples, Points>) all.samples.flatten_constants(kept);
  return std::move(all).select(kept);
}

}  // namespace detail
}  // namespace ridgeline
