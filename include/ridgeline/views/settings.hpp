#pragma once

// A struct of settings lists them for its file:
//
//     static void list_settings(auto& self, auto& list) { list("lambda", self.lambda)("groups", self.groups); }

#include <ridgeline/engine/message.hpp>

namespace ridgeline::detail {

/// The `list` that a struct's `list_settings` is given. It calls `f(name, setting)`.
template <class F>
struct SettingList {
  const F& f;
  std::uintptr_t start;  ///< the address of the struct
  std::size_t count = 0;
  std::size_t bytes = 0;  ///< from there to the end of the last setting

  SettingList& operator()(const char* name, auto& setting) {
    f(name, setting);
    ++count;
    bytes = std::max<std::size_t>(bytes, reinterpret_cast<std::uintptr_t>(&setting) + sizeof(setting) - start);
    return *this;
  }
};

/// Stands for any initializer.
struct AnyMember {
  template <class T>
  operator T() const;
};

/// Stands for that of a base of `T`.
template <class T>
struct AnyBase {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::same_as<Base, T>)
  operator Base() const;
};

/// The most initializers that an aggregate takes: one for each base and each member. Zero for another class.
template <class T, class... Members>
constexpr std::size_t count_initializers() {
  if constexpr (std::is_aggregate_v<T> && requires { T{Members()..., AnyMember()}; })
    return count_initializers<T, Members..., AnyMember>();
  else
    return sizeof...(Members);
}

/// Calls `f(name, setting)` on each setting of an estimator, a loss, a penalty or an optimizer, to save it or to read
/// it back. It refuses a struct that has members which it does not list.
template <class Settings, class F>
void for_each_setting([[maybe_unused]] Settings& settings, const F& f) {
  using Own = std::remove_const_t<Settings>;
  SettingList<F> list{f, reinterpret_cast<std::uintptr_t>(&settings)};
  if constexpr (requires { Own::list_settings(settings, list); }) {
    Own::list_settings(settings, list);
    constexpr bool has_by_name = requires { requires std::same_as<decltype(&Own::by_name), ByName Own::*>; };
    constexpr bool has_base = requires { Own{AnyBase<Own>()}; };
    const bool has_each = list.count + (has_by_name ? 1 : 0) + (has_base ? 1 : 0) >= count_initializers<Own>();
    // That count misses the members of a class, and those beside a base, but they leave more than padding at the end.
    const bool has_last = std::is_empty_v<Own> || list.bytes + alignof(Own) > sizeof(Own);
    if (!has_each || !has_last) reject("a struct's list_settings leaves out a member, which its file would then lack");
  } else {
    static_assert(std::is_empty_v<Own>, "to be saved, a struct with members must name them in list_settings");
  }
}

}  // namespace ridgeline::detail
