// Identifies a plant while it runs, and steers it with what has been learnt so far. The plant is
//   next = a * state + b * input + noise,
// and its gain b falls by half as it wears. Nothing in the loop allocates, except the printing.

#include <array>
#include <iostream>
#include <random>
#include <ridgeline/online/recursive_least_squares.hpp>

int main() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run should print the same
  std::normal_distribution noise(0.0, 0.01);
  ridgeline::RecursiveLeastSquares<2> plant({.lambda = 1e-3, .forgetting = 0.99, .fit_intercept = false});

  double state = 0;
  for (int tick = 1; tick <= 5000; ++tick) {
    const double wanted = tick / 25 % 2 == 0 ? 1 : -1;
    const double input = tick <= 10 ? wanted : (wanted - plant.coef()[0] * state) / plant.coef()[1];
    const std::array x{state, input};

    const double gain = 2 - tick / 5000.0;
    state = 0.9 * state + gain * input + noise(random);
    plant.update_one(x, state);

    if (tick % 1000 == 0) std::cout << "gain " << gain << ", estimated " << plant.coef()[1] << '\n';
  }
}
