// Prices motor insurance: the expected cost of a policy's claims, with curves for the driver's age and the car's value.
#include <iostream>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;

int main() {
  const rl::Table policies = rl::read_csv(RIDGELINE_EXAMPLE_DATA "/claims.csv");
  const rl::MixedMap encoder =
      rl::MixedEncoder{.columns = {"age", "value", "points", "area", "job", "car"}, .random = {"job", "car"}}.fit(
          policies);

  // More penalty points must never lower the price.
  const rl::Additive pricing{.loss = rl::TweedieLoss{},
                             .smooths = {{.column = 0}, {.column = 1}, {.column = 2, .shape = rl::Shape::increasing}},
                             .random = {1, 2},
                             .names = encoder.names(),
                             .random_names = {"job", "car"}};
  const rl::PipelineModel model(encoder, pricing.fit(encoder.transform(policies), policies.numbers("cost")));
  std::cout << model.model();

  // The fit has seen no pilot, so that job gets the average effect, and a wider interval.
  const rl::Table quotes = rl::parse_csv(
      "age,value,points,area,job,car\n"
      "25,9000,5,Urban,Student,Sports Car\n"
      "48,22000,0,Rural,Lawyer,Sedan\n"
      "48,22000,0,Rural,Pilot,Sedan\n");
  const Eigen::VectorXd cost = model.predict(quotes);
  const rl::Interval interval = model.predict_interval(quotes);
  for (Eigen::Index i = 0; i < cost.size(); ++i)
    std::printf("%-8s %5.0f  [%.0f, %.0f]\n", quotes.text("job")[i].c_str(), cost[i], interval.lower[i],
                interval.upper[i]);
}
