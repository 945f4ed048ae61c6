// libFuzzer's entry, for the reader that the environment variable READER names. run.sh builds and runs it.

#include <ridgeline/engine/random.hpp>
#include "readers.hpp"

// NOLINTBEGIN(readability-identifier-naming)

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto read = fuzz::readers.at(std::getenv("READER") != nullptr ? std::getenv("READER") : "csv");
  read(std::string(data, data + size));
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Changed bytes seldom leave a well-formed file, so every other mutation swaps a whole value for an awkward one.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  static constexpr std::array awkward{"0",          "-1",         "1",    "2",     "0.5",    "1000",   "70000",
                                      "2147483647", "4294967296", "1e19", "1e308", "-1e308", "5e-324", "1e-200",
                                      "[]",         "[[]]",       "{}",   "null",  "true",   "\"\"",   "0,0"};
  ridgeline::detail::Random random(seed);
  std::string text(data, data + size);
  const std::size_t first = text.find_first_of("-0123456789[", random.below(std::ssize(text)));
  if (random.below(2) == 0 || first == std::string::npos) return LLVMFuzzerMutate(data, size, most);
  std::size_t end = first + 1;
  for (int depth = text[first] == '[' ? 1 : 0; depth > 0 && end < size; ++end)
    depth += text[end] == '[' ? 1 : text[end] == ']' ? -1 : 0;
  if (text[first] != '[') end = std::min(text.find_first_not_of("+-.0123456789e", first), size);
  text.replace(first, end - first, awkward[random.below(std::ssize(awkward))]);
  return text.copy(reinterpret_cast<char*>(data), most);
}

// NOLINTEND(readability-identifier-naming)
