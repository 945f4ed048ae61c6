// Prices motor insurance: motor_insurance motorins.csv, the table of that name in the R package faraway.
#include <ridgeline/io/csv.hpp>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;

int main(int argc, char** argv) {
  const rl::Table table = rl::read_csv(argc > 1 ? argv[1] : "motorins.csv");
  const auto levels = [&](const char* name) {
    return rl::Categorical{.codes = table.numbers(name).cast<int>().array() - 2};
  };
  const rl::MixedMatrix X(table.numbers("Bonus"), {levels("Kilometres"), levels("Zone")});  // level 1 is the base
  const rl::Names names{"bonus",  "km 2",   "km 3",   "km 4",   "km 5",  "zone 2",
                        "zone 3", "zone 4", "zone 5", "zone 6", "zone 7"};
  const Eigen::VectorXd claims = table.numbers("Claims");

  const rl::GLMInference counts{.loss = rl::PoissonLoss{}, .names = names, .estimate_dispersion = true};
  const rl::GLMInference sizes{.loss = rl::GammaLoss{}, .names = names, .weighting = rl::Weighting::precision};
  const auto frequency = counts.fit(X, claims, {.offset = table.numbers("Insured").array().log()});
  const auto severity = sizes.fit(X, table.numbers("perd"), {.weights = claims});

  std::puts("relativity [95% interval] of frequency and of severity, and their product");
  for (const auto& f : frequency.terms()) {
    const auto s = severity.term(f.name);
    std::printf("%-12s %6.3f [%5.3f, %5.3f] %9.3f [%8.3f, %8.3f] %8.3f\n", f.name.c_str(), std::exp(f.estimate),
                std::exp(f.lower), std::exp(f.upper), std::exp(s.estimate), std::exp(s.lower), std::exp(s.upper),
                std::exp(f.estimate + s.estimate));
  }
}
