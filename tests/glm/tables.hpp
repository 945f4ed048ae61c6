#pragma once

#include <cstdlib>
#include <map>
#include <ridgeline/inference/standard_errors.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/scratch.hpp"
#include "support/test.hpp"

namespace test {

inline rl::Table read_table(const std::string& path) {
  if (!path.ends_with(".gz")) return rl::read_csv(path);
  const Scratch scratch;
  const std::string plain = (scratch.path / "table.csv").string();
  // NOLINTNEXTLINE(bugprone-command-processor): the paths are the test's own
  REQUIRE(std::system(("gzip -dc '" + path + "' > '" + plain + "'").c_str()) == 0);
  return rl::read_csv(plain);
}

inline rl::Table example_table(const std::string& name) { return read_table(source_file("examples/data/" + name)); }
inline rl::Table bundled_table(const std::string& name) { return read_table(source_file("tests/data/tables/" + name)); }

/// The position of each row's text among the column's, sorted.
inline Eigen::VectorXi codes_of(const rl::Table& table, const std::string& name) {
  const rl::Names text = table.text(name);
  std::map<std::string, int> places;
  for (const std::string& word : text) places[word];
  for (int place = 0; auto& entry : places) entry.second = place++;
  return Eigen::VectorXi::NullaryExpr(table.rows(), [&](Index i) { return places[text[i]]; });
}

/// As R's formulas have it, with the first level of each categorical as its base.
inline rl::MixedMatrix mixed_of(const rl::Table& table, const rl::Names& numbers, const rl::Names& categories) {
  std::vector<rl::Categorical> categoricals;
  for (const std::string& name : categories) categoricals.push_back({.codes = codes_of(table, name).array() - 1});
  return {numbers.empty() ? MatrixXd() : table.matrix(numbers), categoricals};
}

/// With the indicators stored.
inline MatrixXd written_out(const rl::MixedMatrix& X) {
  MatrixXd all = MatrixXd::Zero(X.rows(), X.cols());
  Index first = X.numbers().cols();
  all.leftCols(first) = X.numbers();
  for (const rl::Categorical& one : X.categoricals()) {
    for (Index i = 0; i < X.rows(); ++i) {
      if (one.codes[i] >= 0) all(i, first + one.codes[i]) = one.values.size() > 0 ? one.values[i] : 1;
    }
    first += one.levels;
  }
  return all;
}

/// Two numbers, and categoricals with these levels, with counts whose mean depends on them all and on an offset.
struct Portfolio {
  explicit Portfolio(Index n, const std::vector<int>& levels = {3, 5}, std::uint64_t seed = 1) {
    Random random(seed);
    std::vector<rl::Categorical> categoricals;
    for (const int count : levels) {
      const auto draw = [&](Index i) { return static_cast<int>(i <= count ? i : random.below(count + 1)) - 1; };
      Eigen::VectorXi codes = Eigen::VectorXi::NullaryExpr(n, draw);
      for (Index i = n - 1; i > 0; --i) std::swap(codes[i], codes[random.below(i + 1)]);
      categoricals.push_back({.codes = codes});
    }
    X = rl::MixedMatrix(random.normal(n, 2), categoricals);
    offset = uniform(n, -1, 1, seed + 1);
    const VectorXd slopes = 0.4 * random.normal(X.cols(), 1);
    score = rl::LinearRegressor<double>(slopes, 1).predict(X) + offset;
    amounts = (score + 0.5 * random.normal(n, 1)).array().exp();
    counts = amounts.array().floor();
    labels = (amounts.array() > 3).cast<double>();
    weights = uniform(n, 0.5, 2, seed + 2);
    groups = Eigen::VectorXi::NullaryExpr(n, [&] { return 7 * static_cast<int>(random.below(20)); });
  }

  rl::MixedMatrix X;
  VectorXd offset, score, amounts, counts, labels, weights;
  Eigen::VectorXi groups;
};

/// The gradient of a model's mean loss by its coefficients, and last by its intercept.
template <class L>
VectorXd loss_gradient(const L& loss, const rl::Start& model, const MatrixXd& X, const VectorXd& y,
                       const VectorXd& offset) {
  const Eigen::ArrayXd scores = times(with_ones(X), parameters(model)) + offset;
  const Eigen::ArrayXd targets = rl::detail::task_of<L> == rl::Task::binary ? VectorXd(2 * y.array() - 1) : y;
  const Eigen::ArrayXd slopes = loss.derivative(scores, targets);
  return times(with_ones(X).transpose(), slopes.matrix()) / static_cast<double>(y.size());
}

inline VectorXd column_of(const rl::CoefficientTable& table, double rl::CoefficientTable::Term::* field) {
  return VectorXd::NullaryExpr(std::ssize(table.terms()), [&](Index j) { return table.terms()[j].*field; });
}
inline VectorXd estimates_of(const rl::CoefficientTable& table) {
  return column_of(table, &rl::CoefficientTable::Term::estimate);
}
inline VectorXd errors_of(const rl::CoefficientTable& table) {
  return column_of(table, &rl::CoefficientTable::Term::standard_error);
}

/// Only clustered errors take groups.
inline rl::FitOptions for_errors(rl::StandardErrors errors, rl::FitOptions options) {
  if (errors != rl::StandardErrors::clustered) options.groups.resize(0);
  return options;
}

}  // namespace test
