#include <ridgeline/kernels/kernels.hpp>
#include <set>
#include <unordered_set>

#include "support/test.hpp"

namespace {

double count_matches(const std::string& s, const std::string& t, std::size_t length) {
  double count = 0;
  for (std::size_t i = 0; i + length <= s.size(); ++i) {
    for (std::size_t j = 0; j + length <= t.size(); ++j) count += s.compare(i, length, t, j, length) == 0 ? 1 : 0;
  }
  return count;
}

}  // namespace

TEST_CASE("the string kernels equal brute force") {
  const Index letters = GENERATE(1, 2, 4, 200);
  test::Random random(letters);
  std::vector<std::string> strings(14);
  for (std::size_t i = 1; i < strings.size(); ++i) {
    for (Index left = random.below(25); left > 0; --left) strings[i] += static_cast<char>('a' + random.below(letters));
  }
  MatrixXd all = MatrixXd::Zero(14, 14);
  for (int length = 1; length <= 25; ++length) {
    MatrixXd want(14, 14);
    for (Index at = 0; at < want.size(); ++at) want(at) = count_matches(strings[at % 14], strings[at / 14], length);
    CHECK(rl::gram_matrix(rl::SpectrumKernel{.length = length}, strings) == want);
    all += std::pow(0.6, length) * want;
  }
  CHECK(test::entrywise_error(rl::gram_matrix(rl::AllSubstringsKernel{.decay = 0.6}, strings), all) < 1e-13);
}

TEST_CASE("long repetitive strings have their closed-form kernel") {
  constexpr double n = 300000;  // a quadratic method would take minutes
  const std::string run(static_cast<std::size_t>(n), 'a');
  CHECK(rl::SpectrumKernel{.length = 1000}(run, run) == (n - 999) * (n - 999));
  CHECK(test::error(rl::AllSubstringsKernel{.decay = 1}(run, run), n * (n + 1) * (2 * n + 1) / 6) < 1e-11);
  CHECK(rl::SpectrumKernel{.length = 2}("banana", "ananas") == 8);
  CHECK(rl::SpectrumKernel{.length = 1}(std::u32string(U"äö"), std::u32string(U"üä")) == 1);
}

TEST_CASE("the intersection kernel counts shared elements of any container") {
  CHECK(rl::IntersectionKernel{}(std::set{1, 2, 5}, std::set{2, 3, 5}) == 2);
  CHECK(rl::IntersectionKernel{.variance = 3}(std::vector{5, 1, 5}, std::vector{5, 5, 2}) == 3);
  const std::vector<std::unordered_set<std::string>> sets{{"a", "b"}, {}, {"b", "c", "d"}};
  CHECK(rl::gram_matrix(rl::IntersectionKernel{}, sets) == MatrixXd{{2, 0, 1}, {0, 0, 0}, {1, 0, 3}});
}
