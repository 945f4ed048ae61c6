#pragma once

#include <unistd.h>

#include <filesystem>

namespace test {

/// A folder that goes away with this object.
struct Scratch {
  Scratch() { std::filesystem::create_directories(path); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path); }

  std::filesystem::path path = std::filesystem::temp_directory_path() / ("ridgeline-test-" + std::to_string(getpid()));
};

}  // namespace test
