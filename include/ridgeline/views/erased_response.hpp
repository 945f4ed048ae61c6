#pragma once

#include <ridgeline/core/labels.hpp>

namespace ridgeline::detail {

/// A label with its type erased: all that is left is how a message shows it.
struct ClassName {
  std::string text;
};

template <>
inline std::string describe_label(const ClassName& label, Index /*position*/) {
  return label.text;
}

using ErasedResponse = Response<ClassName>;

template <class Label>
std::vector<ClassName> names_of_classes(const std::vector<Label>& classes) {
  std::vector<ClassName> names(classes.size());
  for (Index k = 0; k < std::ssize(classes); ++k) names[k].text = describe_label<Label>(classes[k], k);
  return names;
}

template <class Label>
ErasedResponse erased_response(Matrix targets, const std::vector<Label>& classes) {
  return {std::move(targets), names_of_classes(classes)};
}

}  // namespace ridgeline::detail
