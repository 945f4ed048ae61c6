#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

/// The cross-validated error at each penalty.
struct ErrorCurve {
  std::vector<double> lambdas{};
  std::vector<double> errors{};
  std::vector<double> standard_errors{};

  /// The place of the least error.
  [[nodiscard]] std::size_t best() const { return std::min_element(errors.begin(), errors.end()) - errors.begin(); }

  /// The place of the largest lambda whose error is within one standard error of the least.
  [[nodiscard]] std::size_t within_one_standard_error() const {
    const std::size_t least = best();
    std::size_t chosen = least;
    for (std::size_t i = 0; i < errors.size(); ++i) {
      if (errors[i] <= errors[least] + standard_errors[least] && lambdas[i] > lambdas[chosen]) chosen = i;
    }
    return chosen;
  }
};

/// A model fitted to all rows, at the penalty that cross-validation chose.
template <class Model>
class CrossValidated : public Model {
 public:
  CrossValidated() = default;

  CrossValidated(Model model, double lambda, ErrorCurve curve)
      : Model(std::move(model)), lambda_(lambda), curve_(std::move(curve)) {
    detail::check_nonnegative("lambda", lambda);
    if (curve_.errors.size() != curve_.lambdas.size() || curve_.standard_errors.size() != curve_.lambdas.size()) {
      detail::reject("the curve needs an error and a standard error for each of its ", curve_.lambdas.size(),
                     " lambdas");
    }
  }

  [[nodiscard]] double lambda() const { return lambda_; }
  [[nodiscard]] const ErrorCurve& curve() const& { return curve_; }
  [[nodiscard]] ErrorCurve curve() && { return std::move(curve_); }

  [[nodiscard]] CrossValidated with_threshold(double threshold) const
    requires requires(const Model& model) { model.threshold(); }
  {
    return {Model::with_threshold(threshold), lambda_, curve_};
  }

 private:
  double lambda_ = 0;
  ErrorCurve curve_;
};

}  // namespace ridgeline
