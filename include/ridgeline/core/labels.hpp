#pragma once

#include <ridgeline/core/inputs.hpp>
#include <set>

namespace ridgeline {

/// Class labels: an Eigen vector, or a `std::vector` of any type with `<`.
template <class T>
concept Labels = detail::Dense<T> || (detail::List<T> && requires(const T& y) { y[0] < y[0]; });

namespace detail {

/// A model owns its labels, so views of text become strings.
template <Labels Y>
using LabelOf = std::conditional_t<std::convertible_to<typename Y::value_type, std::string_view>, std::string,
                                   std::remove_const_t<typename Y::value_type>>;

/// The label as a message shows it; one that has no text goes by its position.
template <class Label>
std::string describe_label(const Label& label, Index position) {
  if constexpr (std::is_arithmetic_v<Label>) {
    return concat(label);
  } else if constexpr (std::same_as<Label, std::string>) {
    return '"' + printable(label) + '"';
  } else {
    return concat("number ", position);
  }
}

/// The same without quotes, as a user would type it.
template <class Label>
std::string label_text(const Label& label, Index position) {
  if constexpr (std::same_as<Label, std::string>) {
    return label;
  } else {
    return describe_label(label, position);
  }
}

inline constexpr Index most_classes = 10000;

/// Rejects labels that are plainly measurements or identifiers, or are too many.
void check_are_classes(Index classes, Index rows, bool has_fractions);

template <class Label>
void check_are_classes(const std::vector<Label>& classes, Index rows) {
  bool has_fractions = false;
  if constexpr (std::is_floating_point_v<Label>) {
    for (const Label label : classes) has_fractions = has_fractions || label != std::floor(label);
  }
  check_are_classes(std::ssize(classes), rows, has_fractions);
}

template <Labels Y>
std::vector<LabelOf<Y>> label_list(const Y& y) {
  if constexpr (Dense<Y>) {
    if (y.rows() != 1 && y.cols() != 1) reject("y must be a vector of labels, but is ", y.rows(), " x ", y.cols());
    const auto& plain = y.eval();
    return std::vector<LabelOf<Y>>(plain.data(), plain.data() + plain.size());
  } else {
    return std::vector<LabelOf<Y>>(y.begin(), y.end());
  }
}

/// The user's y, checked: numbers with a column an output, or each row's position among the sorted `classes`.
template <class Label>
struct Response {
  Matrix targets;
  std::vector<Label> classes{};
};

/// Whether the labels are sorted and distinct.
template <class Label>
bool strictly_increase(const std::vector<Label>& labels) {
  return std::adjacent_find(labels.begin(), labels.end(), std::not_fn(std::less<>())) == labels.end();
}

template <class Label>
bool are_distinct(const std::vector<Label>& labels) {
  return std::set<Label>(labels.begin(), labels.end()).size() == labels.size();
}

template <class Label>
void check_no_nan(const std::vector<Label>& labels) {
  if constexpr (std::is_floating_point_v<Label>) {
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (!std::isfinite(labels[i])) reject(at_entry("y", i), " is ", labels[i]);
    }
  }
}

/// The distinct labels, sorted. There must be at least two.
template <class Label>
std::vector<Label> distinct_classes(const std::vector<Label>& labels) {
  check_no_nan(labels);
  const std::set<Label> distinct(labels.begin(), labels.end());
  if (distinct.size() < 2) reject("a classifier needs at least two classes, but there are ", distinct.size());
  return std::vector<Label>(distinct.begin(), distinct.end());
}

/// The position of each label among the `classes`.
template <class Label>
Vector class_codes(const std::vector<Label>& labels, const std::vector<Label>& classes) {
  check_no_nan(labels);
  Indices order = identity_order(std::ssize(classes));  // that sorts them, which they mostly are
  const auto is_below = [&](Index k, const Label& label) { return classes[k] < label; };
  for (auto next = order.begin(); next != order.end(); ++next)
    std::rotate(std::lower_bound(order.begin(), next, classes[*next], is_below), next, next + 1);
  Vector codes(static_cast<Index>(labels.size()));
  for (Index i = 0; i < codes.size(); ++i) {
    const Label& label = labels[i];
    const auto found = std::lower_bound(order.begin(), order.end(), label, is_below);
    if (found == order.end() || label < classes[*found]) reject(at_entry("y", i), " is not one of the classes");
    codes[i] = static_cast<double>(*found);
  }
  return codes;
}

template <Labels Y>
Response<LabelOf<Y>> encode_labels(const Y& y, Index rows) {
  const auto labels = label_list(y);
  check_rows("y", static_cast<Index>(labels.size()), rows);
  auto classes = distinct_classes(labels);
  check_are_classes(classes, rows);
  return {class_codes(labels, classes), std::move(classes)};
}

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/labels.ipp>
#endif
