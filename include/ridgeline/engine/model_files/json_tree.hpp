#pragma once

#include <nlohmann/json.hpp>

namespace ridgeline::detail {

using Json = nlohmann::ordered_json;

struct JsonFile {
  Json root{};
  std::string source{};  ///< its name in messages
};

/// What is behind a `Node` or a `Writer`.
struct JsonAccess {
  template <class Place>
  static auto& of(const Place& place) {
    using Own = std::conditional_t<std::is_same_v<decltype(place.json_), void*>, Json, const Json>;
    return *static_cast<Own*>(place.json_);
  }
};

/// One of our enumerations, by the names of its values in order.
template <class Enum, std::size_t count>
struct NamedValues {
  std::array<const char*, count> names;

  [[nodiscard]] const char* of(Enum value) const { return names.at(static_cast<std::size_t>(value)); }
  [[nodiscard]] Enum read(const auto& node) const { return static_cast<Enum>(node.one_of(names)); }
  /// The first value if the key is absent.
  [[nodiscard]] Enum get(const auto& node, const char* key) const { return node.has(key) ? read(node[key]) : Enum{}; }
};

}  // namespace ridgeline::detail
