#include "fuzz/readers.hpp"
#include "support/test.hpp"

TEST_CASE("the readers survive the fuzzer's seeds and all that it has found") {
  for (const auto& reader : fuzz::readers) {
    for (const auto& file : std::filesystem::directory_iterator(test::source_file("tests/data/fuzz/" + reader.first))) {
      CAPTURE(file.path());
      CHECK_NOTHROW(reader.second(rl::read_file(file.path())));
    }
  }
}
