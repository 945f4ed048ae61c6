#pragma once

#include <filesystem>
#include <ridgeline/core/build_checks.hpp>
#include <string>

namespace ridgeline::detail {

/// In UTF-8, whatever the system's code page.
inline std::string name_of_path(const std::filesystem::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

}  // namespace ridgeline::detail
