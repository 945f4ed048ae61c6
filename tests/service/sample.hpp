#pragma once

// A table with every kind of column, and a model of it of every kind.

#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/model_file.hpp>

#include "support/test.hpp"

namespace service {

struct Policies {
  static constexpr Index rows = 160;
  VectorXd age = test::uniform(rows, 18, 80, 1).array().round();
  VectorXd value = test::uniform(rows, 0, 3, 2).array().exp();
  VectorXd years = test::uniform(rows, 0.5, 2, 3);
  VectorXd signal = (age / 12).array().sin() + value.array().log() / 2 + test::uniform(rows, -1, 1, 4).array();
  rl::Names zone;
  rl::Names fuel;
  rl::Names grade;
  VectorXd counts;
  VectorXd events = (test::uniform(rows, 0, 1, 7).array() < 0.7).cast<double>();

  Policies() {
    const VectorXd draws = test::uniform(rows, 0, 12, 5);
    for (Index i = 0; i < rows; ++i) {
      const auto draw = static_cast<std::size_t>(draws[i]);
      zone.emplace_back(i % 23 == 5 ? "" : std::array{"north", "south", "10", "2"}[draw % 4]);
      fuel.emplace_back(std::array{"gas", "diesel", "none"}[draw / 4]);
      signal[i] += 0.4 * static_cast<double>(draw % 4);
      grade.emplace_back(signal[i] < 1 ? "low" : signal[i] < 2 ? "mid" : "top");
      if (i % 17 == 3) age[i] = test::nan;
    }
    counts = ((signal / 2).array().exp() * years.array()).round();
  }

  [[nodiscard]] rl::Table table() const {
    return rl::Table({{"age", age}, {"zone", zone}, {"value", value}, {"fuel", fuel}, {"years", years}});
  }
};

inline std::vector<std::pair<std::string, rl::AnyModel>> every_model(const Policies& data) {
  const rl::Table table = data.table();
  const VectorXd high = (data.signal.array() > 1.4).cast<double>();
  const rl::ColumnEncoder dense{.drop = {"years"},
                                .interactions = {{"age", "value"}, {"fuel", "age"}, {"zone", "fuel"}},
                                .log = {"value"},
                                .missing_flags = true};
  const rl::MixedEncoder mixed{
      .drop = {"years"}, .impute = true, .interactions = {{"zone", "value"}}, .random = {"zone"}};
  const rl::ColumnEncoder plain{.drop = {"years"}, .impute = true};
  const rl::ColumnEncoder numbers{.columns = {"age", "value"}, .impute = true};
  const rl::Standardizer scaling;
  std::vector<std::pair<std::string, rl::AnyModel>> all;
  const auto add = [&](const char* name, const auto& y, const auto&... steps) {
    all.emplace_back(name, rl::AnyModel(rl::Pipeline{steps...}.fit(table, y, test::quiet)));
  };
  const rl::Ridge ridge{.lambda = 1};
  add("ridge", data.signal, dense, scaling, ridge);
  add("least squares", data.signal, plain, rl::LeastSquares{});
  add("outputs", MatrixXd((MatrixXd(Policies::rows, 2) << data.signal, data.counts).finished()), plain, ridge);
  add("logistic", high, dense, scaling, rl::LogisticRegression{.lambda = 0.01, .threshold = 0.3});
  add("probit", high, plain, rl::LinearEstimator<rl::ProbitLoss>{});
  add("bayesian", high, plain, scaling, rl::BayesianLogisticRegression{});
  add("svm", high, plain, scaling, rl::LinearSVM{.lambda = 0.1});
  add("softmax", data.grade, dense, scaling, rl::SoftmaxRegression{.lambda = 0.01});
  add("sparsemax", data.grade, plain, scaling, rl::SparsemaxRegression{.lambda = 0.01});
  add("ordinal", data.grade, plain, rl::LinearEstimator{.loss = rl::OrdinalLoss{.order = {"low", "mid", "top"}}});
  add("cox", rl::Survival{.time = VectorXd((-data.signal).array().exp()), .event = data.events}, plain,
      rl::LinearEstimator<rl::CoxLoss>{});
  add("additive", data.signal, mixed, scaling, rl::Additive{.smooths = {{.column = 0}}, .random = {0, 2}});
  add("additive, dense", high, plain, rl::Additive{.loss = rl::LogisticLoss{}, .smooths = {{.column = 0}}});
  add("additive, based", data.signal, rl::MixedEncoder{.drop = {"years"}, .drop_first = true, .impute = true},
      rl::Additive{.smooths = {{.column = 0}}, .random = {0}});
  const rl::LinearEstimator<rl::PoissonLoss> poisson;
  all.emplace_back("poisson", rl::AnyModel(rl::Pipeline{plain, poisson}.fit(table, data.counts,
                                                                            {.offset = table.offsets("", "years")}),
                                           {.exposure = "years"}));

  add("polynomials", data.signal, plain, scaling, rl::PolynomialFeatures{.degree = 3}, scaling, ridge);
  add("products", data.signal, plain, scaling, rl::PolynomialFeatures{.degree = 3, .interactions_only = true}, ridge);
  add("legendre", data.signal, numbers, rl::LegendreFeatures{.degree = 4}, ridge);
  add("splines", data.signal, numbers, rl::SplineFeatures{}, ridge);
  add("some splines", data.signal, numbers, rl::SplineFeatures{.drop_first = true, .columns = {1}}, ridge);
  add("radial", data.signal, numbers, rl::RadialFeatures{.count = 8}, ridge);
  add("fourier", data.signal, numbers, rl::RandomFourierFeatures{.count = 20}, ridge);
  add("one hot", data.signal, numbers, rl::OneHot{.columns = {0}}, ridge);
  add("nystrom", data.signal, numbers, scaling,
      rl::Nystrom{.kernel = rl::MaternKernel{.nu = 1.5, .length_scale = 1}, .count = 10}, ridge);
  const auto kernel = rl::GaussianKernel{.length_scale = 2} * rl::PeriodicKernel{.period = 3, .length_scale = 2} +
                      rl::RationalQuadraticKernel{.length_scale = 1} + rl::LinearKernel{} +
                      0.1 * rl::PolynomialKernel{};
  add("kernel ridge", data.signal, numbers, scaling, rl::KernelRidge{.kernel = kernel, .lambda = 1});
  add("process", data.signal, plain, rl::GaussianProcess{});
  return all;
}

}  // namespace service
