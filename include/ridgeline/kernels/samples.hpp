#pragma once

#include <ridgeline/views/row_samples.hpp>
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

/// How a user's function receives such a sample.
template <class Item>
using SampleOf = std::conditional_t<std::is_void_v<Item>, Vector, Item>;

template <class Item>
decltype(auto) sample_at(const Samples& samples, Index i) {
  if constexpr (std::is_void_v<Item>) {
    return samples.vector(i);
  } else {
    return samples.item<Item>(i);
  }
}

/// Copies of `some` samples.
template <class Item>
std::vector<SampleOf<Item>> list_of(const Samples& samples, Range some) {
  std::vector<SampleOf<Item>> list;
  list.reserve(some.size);
  for (Index i = some.first; i < some.end(); ++i) list.push_back(sample_at<Item>(samples, i));
  return list;
}

template <KernelInput Data>
Samples samples_of(const Data& X) {
  if constexpr (DesignMatrix<Data>) {
    return row_samples(X);
  } else if constexpr (ListOfVectors<Data>) {
    if (X.size() == 0) reject("X is empty: it has no rows");
    Matrix rows(std::ssize(X), X[0].size());
    for (Index i = 0; i < rows.rows(); ++i) {
      if (X[i].size() != rows.cols())
        reject("sample ", i, " has ", X[i].size(), " entries but sample 0 has ", rows.cols());
      rows.row(i) = X[i].template cast<double>();
    }
    return samples_of(rows);
  } else {
    Samples::Items items;
    for (const auto& x : X) items.push_back(std::make_shared<ItemOf<Data>>(x));
    return Samples(std::move(items));
  }
}

/// For a model whose samples are of this type.
template <class Item, class Data>
Samples queries_of(const Data& X) {
  static_assert(std::same_as<ItemOf<Data>, Item>, "a kernel model predicts on the kind of input that it was fitted on");
  return samples_of(X);
}

/// A single sample, as a set of one.
template <class Item, class Sample>
Samples one_sample(const Sample& x) {
  if constexpr (std::is_void_v<Item>) {
    const auto& row = as_eigen(x);
    length_of(row);
    if constexpr (Mixed<Sample>)
      return samples_of(row);
    else
      return row.rows() == 1 ? samples_of(row) : samples_of(row.transpose());
  } else {
    return Samples(Samples::Items{std::make_shared<Item>(x)});
  }
}

/// The same for a row that is to meet the `fitted` ones, without allocating. See `line_of`.
template <OneRow Row>
Line one_line(const Row& x, const Samples& fitted) {
  const auto& row = as_eigen(x);
  check_features(length_of(row), fitted.features());
  return line_of(row);
}

template <Targets Y>
Observations observe(Samples samples, const Y& y, const Vector& weights) {
  if (samples.size() == 0) reject("X is empty: it has no rows");
  Matrix targets = checked_targets(y, samples.size());
  return observations_of(std::move(samples), std::move(targets), weights);
}

}  // namespace detail
}  // namespace ridgeline
