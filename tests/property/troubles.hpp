#pragma once

#include <set>

#include "support/test.hpp"

namespace test {

/// A small problem with something awkward about it. X is not negative, which suits every estimator.
struct Troubled {
  std::string name;
  MatrixXd X;
  VectorXd y;
  std::vector<int> labels;
  VectorXd weights{};
  std::string fault{};    ///< words of the exception that every estimator must throw, if any
  bool is_plain = false;  ///< so that no estimator has a reason to refuse it
};

inline std::vector<Troubled> troubled_problems(std::uint64_t seed) {
  std::vector<Troubled> all;
  const auto add = [&](const std::string& name, Index n, Index p) -> Troubled& {
    const Data data = regression_data(n, p, seed + all.size());
    Random random(seed);
    std::vector<int> labels(n);
    for (Index i = 0; i < n; ++i)
      labels[i] = i < 2 ? static_cast<int>(i) : data.y[i] + 3 * random.normal() > data.y.mean();
    return all.emplace_back(Troubled{name, data.X.cwiseAbs(), data.y, labels});
  };
  add("tidy", 40, 3).is_plain = true;
  add("one column", 40, 1).is_plain = true;
  add("weights", 40, 3).weights = uniform(40, -0.5, 3, seed).cwiseMax(0);
  add("one row", 1, 3);
  add("two rows", 2, 3);
  add("more columns than rows", 12, 30);
  add("a constant column", 30, 3).X.col(1).setConstant(7);
  add("only constant columns", 30, 2).X.setConstant(0.1);
  add("only zeros", 30, 2).X.setZero();
  add("a constant target", 30, 3).y.setConstant(-3);
  MatrixXd& twins = add("equal columns", 30, 3).X;
  twins.col(2) = twins.col(0);
  MatrixXd& repeats = add("equal rows", 30, 3).X;
  repeats.bottomRows(15) = repeats.topRows(15);
  add("a timestamp", 30, 3).X.col(0).array() += 1.7e9;
  add("an outlier", 30, 3).X(5, 1) = 1e12;
  add("mixed units", 30, 3).X.array().rowwise() *= Eigen::Array3d(1e-9, 1, 1e9).transpose();
  for (const double scale : {1e-300, 1e-150, 1e150, 1e300}) {
    const std::string size = std::to_string(std::lround(std::log10(scale)));
    add("X times 1e" + size, 30, 3).X *= scale;
    add("y times 1e" + size, 30, 3).y *= scale;
    add("weights of 1e" + size, 30, 3).weights = VectorXd::Constant(30, scale);
  }

  const auto add_fault = [&](const std::string& words, Index n = 30, Index p = 3) -> Troubled& {
    add(words, 30, 3).fault = words;
    all.back().X.conservativeResize(n, p);
    return all.back();
  };
  add_fault("X(4, 1) is NaN").X(4, 1) = nan;
  add_fault("X(29, 2) is inf").X(29, 2) = inf;
  add_fault("has 30 rows but X has 29", 29);
  add_fault("X is empty", 30, 0);
  add_fault("weights has 7 rows").weights = VectorXd::Ones(7);
  add_fault("weights(0) is -1").weights = -VectorXd::Ones(30);
  add_fault("all weights are zero").weights = VectorXd::Zero(30);
  return all;
}

/// Whether that estimator may refuse the problem of that name, in these words. All others must fit it.
inline bool is_reason_to_refuse(std::string_view message, std::string_view estimator, std::string_view problem) {
  struct Reason {
    const char* estimator;  // a part of its name
    std::set<std::string_view> problems;
    const char* words;
  };
  const std::vector<Reason> reasons{
      {"", {"one row"}, "a classifier needs at least two classes"},
      {"CV", {"one row", "two rows"}, "there are 5 folds but only"},
      {"tuned", {"one row"}, "one row cannot show"},
      {"its own lambda", {"one row"}, "cannot choose lambda from one row"},
      {"RidgeCV", {"one row"}, "leave-one-out needs at least two rows"},
      {"BinomialNaiveBayes",
       {"a timestamp", "an outlier", "mixed units", "X times 1e150", "X times 1e300"},
       "outside this model's [0, 10]"},

      {"Inference", {"only constant columns", "only zeros"}, "are each constant"},

      {"LogisticInference", {"two rows", "more columns than rows"}, "a hyperplane separates the classes"},
      {"LeastSquaresInference", {"one row", "two rows", "more columns than rows"}, "need more observations"},
      {"GLMInference", {"one row", "two rows", "more columns than rows"}, "need more observations"},
      {"RecursiveLeastSquares",
       {"X times 1e150", "X times 1e300", "y times 1e150", "y times 1e300"},
       "the limit of 1e60"},
      // The answer, or the square of the data, is beyond the range of a double.
      {"LeastSquaresInference", {"y times 1e300"}, "is inf"},
      {"KernelRidge with centers", {"y times 1e300"}, "the fit overflows"},
      {"SparseGaussianProcess", {"y times 1e300"}, "the fit overflows"},
      {"Huber", {"y times 1e-300"}, "the loss underflows"},
      {"groups", {"y times 1e-300"}, "the loss underflows"},
      {"groups", {"y times 1e300"}, "the loss is not finite"},
      {"Poisson", {"y times 1e300"}, "the loss is not finite"},
      {"RidgeCV", {"X times 1e300"}, "overflows"},
      {"tuned BayesianLinearRegression", {"y times 1e-150"}, "overflows"},
      {"", {"X times 1e-300"}, "too small to stretch"},
      {"tuned", {"X times 1e300"}, "of X overflows"},
      {"Huber with its own delta", {"y times 1e300"}, "the loss is not finite"},
      {"CV", {"y times 1e300"}, "did not converge or overflowed"},
      {"its own lambda", {"y times 1e300"}, "did not converge or overflowed"},
      {"tuned GaussianProcess", {"y times 1e300"}, "too small to divide by"},
  };
  return std::any_of(reasons.begin(), reasons.end(), [&](const Reason& reason) {
    return estimator.find(reason.estimator) != std::string_view::npos && reason.problems.contains(problem) &&
           message.find(reason.words) != std::string_view::npos;
  });
}

}  // namespace test
