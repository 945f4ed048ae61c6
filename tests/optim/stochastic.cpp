#include <ridgeline/optim/adagrad.hpp>
#include <ridgeline/optim/adam.hpp>
#include <ridgeline/optim/minimize.hpp>
#include <ridgeline/optim/momentum.hpp>
#include <ridgeline/optim/penalized.hpp>
#include <ridgeline/optim/rmsprop.hpp>
#include <ridgeline/optim/sgd.hpp>

#include "functions.hpp"

namespace {

/// The mean of (x - data_i)^2 / 2.
struct Spread {
  VectorXd data;
  std::vector<Index>* visits = nullptr;

  double operator()(const VectorXd& x, VectorXd& gradient) const {
    gradient[0] = x[0] - data.mean();
    return (data.array() - x[0]).square().mean() / 2;
  }

  [[nodiscard]] Index terms() const { return data.size(); }

  void batch_gradient(const VectorXd& x, std::span<const Index> batch, VectorXd& gradient) const {
    for (const Index i : batch) gradient[0] += (x[0] - data[i]) / static_cast<double>(batch.size());
    if (visits != nullptr) visits->insert(visits->end(), batch.begin(), batch.end());
  }
};

/// Where a method is after its epochs on x^4 / 4, from 1.
template <class Method>
double on_quartic(const Method& method) {
  const auto f = [](const VectorXd& x, VectorXd& gradient) {
    gradient[0] = std::pow(x[0], 3);
    return std::pow(x[0], 4) / 4;
  };
  const rl::Minimum result = rl::minimize(f, VectorXd::Ones(1), method);
  CHECK(result.report.status == Status::completed);
  return result.x[0];
}

}  // namespace

TEST_CASE("each stochastic rule takes the steps worked out by hand") {
  const auto cube = [](double x) { return x * x * x; };
  const auto same = [](double got, double want) { CHECK(test::error(got, want) < 1e-14); };
  same(on_quartic(rl::SGD{.learning_rate = 0.1, .epochs = 2}), 0.9 - 0.0729);
  same(on_quartic(rl::SGD{.learning_rate = 0.1, .epochs = 2, .average = true}), 0.9 - 0.0729 / 2);
  same(on_quartic(rl::SGD{.learning_rate = 0.1, .epochs = 2, .schedule = rl::Schedule::inverse_sqrt()}),
       0.9 - 0.0729 / std::sqrt(2));
  same(on_quartic(rl::SGD{.learning_rate = 0.1, .epochs = 2, .schedule = rl::Schedule::inverse(4)}),
       0.9 - 0.0729 / 1.25);
  same(on_quartic(rl::SGD{.learning_rate = 0.1, .epochs = 2, .schedule = rl::Schedule::per_epoch(0.3)}),
       0.9 - 0.0729 * 0.3);
  same(on_quartic(rl::SGD{.learning_rate = 0.1, .epochs = 2, .schedule = rl::Schedule::linear(4)}),
       0.9 - 0.0729 * 0.75);
  same(on_quartic(rl::Momentum{.learning_rate = 0.1, .momentum = 0.5, .epochs = 2}), 0.85 - 0.0729);
  same(on_quartic(rl::Momentum{.learning_rate = 0.1, .momentum = 0.5, .nesterov = true, .epochs = 2}),
       0.85 - 0.1 * cube(0.85));

  double x = 1 - 0.1 / 1.25;
  same(on_quartic(rl::AdaGrad{.learning_rate = 0.1, .epsilon = 0.25, .epochs = 2}),
       x - 0.1 * cube(x) / (std::hypot(1, cube(x)) + 0.25));
  same(on_quartic(rl::Adam{.learning_rate = 0.1, .beta1 = 0.5, .beta2 = 0.75, .epsilon = 0.25, .epochs = 2}),
       x - 0.1 * (1 + 2 * cube(x)) / 3 / (std::sqrt((3 + 4 * cube(x * x)) / 7) + 0.25));
  x = 1 - 0.1 / 0.75;
  same(on_quartic(rl::RMSProp{.learning_rate = 0.1, .decay = 0.75, .epsilon = 0.25, .epochs = 2}),
       x - 0.1 * cube(x) / (std::sqrt(0.1875 + cube(x * x) / 4) + 0.25));
}

TEST_CASE("a step decays the weights and then thresholds them") {
  const rl::Penalized f{.objective = Spread{VectorXd::Constant(1, 3)}, .l1 = 2, .l2 = 0.5};
  const rl::Minimum result =
      rl::minimize(rl::Penalized(f), VectorXd::Ones(1), rl::SGD{.learning_rate = 0.1, .epochs = 1});
  CHECK(test::error(result.x[0], 0.95 + 0.2 - 0.2) < 1e-15);
}

TEST_CASE("SGD with the rate 1 / t computes the mean") {
  const Spread f{test::uniform(101, -3, 9, 1)};
  const rl::SGD method{.learning_rate = 1, .epochs = GENERATE(1, 3), .schedule = rl::Schedule::inverse()};
  CHECK(test::error(rl::minimize(f, VectorXd::Constant(1, 50), method).x[0], f.data.mean()) < 1e-14);
}

TEST_CASE("averaged SGD's error falls like 1 / t") {
  // Each row is fresh, and the error is from the true mean 0. The variance is 1/3, so t * error tends to that.
  for (const Index t : {250, 4000}) {
    double error = 0;
    constexpr int runs = 400;
    for (int run = 0; run < runs; ++run) {
      const rl::SGD method{
          .learning_rate = 0.9, .epochs = 1, .schedule = rl::Schedule::inverse_sqrt(), .average = true};
      error += rl::minimize(Spread{test::uniform(t, -1, 1, run)}, VectorXd::Ones(1), method).x.squaredNorm() / runs;
    }
    CHECK(test::error(static_cast<double>(t) * error, 1.0 / 3) < 0.22);  // three standard errors
  }
}

TEST_CASE("each epoch visits every term once, in an order that the seed sets") {
  const auto visits = [](const rl::Adam& method) {
    std::vector<Index> seen;
    static_cast<void>(rl::minimize(Spread{VectorXd::Ones(10), &seen}, VectorXd::Zero(1), method));
    return seen;
  };
  const std::vector<Index> in_order = visits({.batch_size = 3, .epochs = 1, .shuffle = false});
  CHECK(in_order == std::vector<Index>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  const std::vector<Index> two = visits({.batch_size = 3, .epochs = 2, .seed = 1});
  REQUIRE(two.size() == 20);
  CHECK(std::is_permutation(in_order.begin(), in_order.end(), two.begin()));
  CHECK(std::is_permutation(in_order.begin(), in_order.end(), two.begin() + 10));
  CHECK(!std::equal(two.begin(), two.begin() + 10, two.begin() + 10));
  CHECK(two == visits({.batch_size = 3, .epochs = 2, .seed = 1}));
  CHECK(two != visits({.batch_size = 3, .epochs = 2, .seed = 2}));
}

TEST_CASE("a stochastic run can blow up, be cancelled, or be refused") {
  const Spread f{test::uniform(20, 0, 1, 1)};
  const VectorXd x0 = VectorXd::Zero(1);
  for (const int epochs : {1, 100}) {
    const rl::Minimum result = rl::minimize(f, x0, rl::SGD{.learning_rate = 3.5, .epochs = epochs}, {.warn = nullptr});
    CHECK(result.report.status == Status::diverged);
    CHECK(result.x == x0);
  }
  const auto stop = [](const rl::Progress& progress) { return progress.iteration < 3; };
  const rl::Report stopped = rl::minimize(f, x0, rl::SGD{}, {.on_iteration = stop}).report;
  CHECK((stopped.status == Status::cancelled && stopped.iterations == 3));
  CHECK_REJECTS(rl::minimize(f, x0, rl::SGD{.learning_rate = 0}), "learning_rate must be > 0");
  CHECK_REJECTS(rl::minimize(f, x0, rl::SGD{.batch_size = 0}), "batch_size must be >= 1");
  CHECK_REJECTS(rl::minimize(f, x0, rl::Adam{.beta2 = 1}), "beta2 must be in [0, 1)");
  CHECK_REJECTS(rl::Schedule::per_epoch(0), "factor must be > 0");
}

TEST_CASE("averaging by rate weighs the point before each step by that step's rate") {
  const auto slope = [](const VectorXd& x, VectorXd& gradient) {
    gradient.setOnes();
    return x.sum();
  };
  const rl::SGD sgd{
      .learning_rate = 1, .epochs = 3, .schedule = rl::Schedule::inverse(), .average = rl::Averaging::by_rate()};
  CHECK(test::error(rl::minimize(slope, VectorXd::Zero(1), sgd).x[0],
                    (0 - 1.0 / 2 - 1.5 / 3) / (1 + 1.0 / 2 + 1.0 / 3)) < 1e-15);
}

TEST_CASE("an epoch drawn with replacement misses about 1 / e of the terms") {
  struct Tally {
    double operator()(const VectorXd& /*x*/, VectorXd& /*gradient*/) const { return 0; }
    static Index terms() { return 4000; }
    void batch_gradient(const VectorXd& /*x*/, std::span<const Index> batch, VectorXd& /*gradient*/) {
      ++seen[batch[0]];
    }
    Eigen::ArrayXi seen = Eigen::ArrayXi::Zero(terms());
  } tally;
  static_cast<void>(rl::minimize(tally, VectorXd::Zero(1), rl::SGD{.epochs = 1, .with_replacement = true}));
  CHECK(tally.seen.sum() == 4000);
  CHECK(std::abs(static_cast<double>((tally.seen == 0).count()) - 4000 / std::numbers::e) < 80);
}
