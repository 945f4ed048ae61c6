// libFuzzer's entry, for the reader that the environment variable READER names. run.sh builds and runs it.

#include "readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto read = fuzz::readers.at(std::getenv("READER") != nullptr ? std::getenv("READER") : "csv");
  read(std::string(data, data + size));
  return 0;
}
