#include <map>
#include <ridgeline/engine/random.hpp>

#include "support/test.hpp"

TEST_CASE("the generator gives SplitMix64's published sequence") {
  test::Random random(1234567);
  CHECK(random.bits() == 6457827717110365317U);
  CHECK(random.bits() == 3203168211198807973U);
  CHECK(random.bits() == 9817491932198370423U);
}

TEST_CASE("normal draws have the normal's moments") {
  const Eigen::ArrayXd x = test::Random(1).normal(200000, 1);
  CHECK(std::abs(x.mean()) < 0.01);
  CHECK(std::abs(x.square().mean() - 1) < 0.01);
  CHECK(std::abs(x.square().square().mean() - 3) < 0.1);
}

TEST_CASE("a shuffle gives every order equally often") {
  test::Random random(2);
  std::map<std::vector<Index>, int> counts;
  for (int draw = 0; draw < 60000; ++draw) {
    std::vector<Index> order{0, 1, 2};
    random.shuffle(order.data(), 3);
    ++counts[order];
  }
  CHECK(counts.size() == 6);
  for (const auto& entry : counts) CHECK(std::abs(entry.second - 10000) < 400);
}
