#pragma once

#include <ridgeline/io/model_file.hpp>

#include "support/test.hpp"

namespace test {

/// What that format version made of this model. Set RIDGELINE_ADD_MODEL_FILES to write a file that is missing.
template <class Model>
Model saved_in_version(int version, const std::string& name, const Model& model) {
  const std::string path = source_file("tests/data/models/version_" + std::to_string(version) + "/" + name + ".json");
  if (std::getenv("RIDGELINE_ADD_MODEL_FILES") != nullptr && !std::filesystem::exists(path)) rl::save(path, model);
  return rl::load<Model>(path);
}

}  // namespace test
