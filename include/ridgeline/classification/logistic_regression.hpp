#pragma once

#include <ridgeline/classification/fit_classifier.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/solvers/rare_features.hpp>
#include <ridgeline/solvers/sparse_dual.hpp>

namespace ridgeline {
namespace detail {

inline void check_binary(Index classes) {
  if (classes > 2) reject("LogisticRegression needs two classes, but y has ", classes, ": use SoftmaxRegression");
}

}  // namespace detail

/// Logistic regression for two classes: minimizes, with y = -1 or +1 and S the sum of the weights s,
///
///     sum_i s_i log(1 + exp(-y_i (w.x_i + b))) / S + lambda (l1_ratio |w|_1 + (1 - l1_ratio) |w|^2 / 2).
///
///     auto model = ridgeline::LogisticRegression{.lambda = 1e-3}.fit(X, labels);
///     model.predict(X_new); model.predict_proba(X_new);
///
/// With `lambda = 0`, classes that a hyperplane separates have no optimum, and the status says so.
template <Optimizer Method = Auto>
struct LogisticRegression {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 1e-4;
  double l1_ratio = 0;
  bool fit_intercept = true;
  ClassWeights class_weights{};
  /// The model predicts the second class where its probability exceeds this. It does not affect the fit.
  double threshold = 0.5;
  Method optimizer{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_fraction("threshold", threshold);
    const auto solve_binary = [&](Design& design, const Vector& codes, Index classes) -> Solution {
      check_binary(classes);
      const Vector signs = signs_of_class(codes, 1);
      const Matrix start = checked_start(options.start, design.features(), 1);
      const PenaltyWeights penalty = penalty_weights({.lambda = lambda, .l1_ratio = l1_ratio}, design.features());
      const BoundLoss loss(LogisticLoss{}, design.weights(), signs);
      if constexpr (Sparse<Data> && std::same_as<Method, Auto>) {
        auto found = l1_ratio == 0 ? try_dual<DualLoss::logistic>(design, signs, lambda, optimizer, options)
                                   : solve_without_rare(design, loss, penalty, optimizer, start, options.on_iteration);
        if (found) return std::move(*found);
      }
      return solve(design, loss, penalty, optimizer, start, options.on_iteration);
    };
    return fit_classifier(X, y, fit_intercept, class_weights, Link::logistic, options, solve_binary)
        .with_threshold(threshold);
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(*this, rows, options);
  }
};

}  // namespace ridgeline
