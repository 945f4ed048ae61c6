#pragma once

#include <ridgeline/models/linear_regressor.hpp>

namespace ridgeline {

/// Fitted models along a falling sequence of penalties. It stores only their nonzero coefficients.
template <std::floating_point Scalar>
class RegressionPath {
 public:
  RegressionPath() = default;

  [[nodiscard]] Eigen::Index size() const { return std::ssize(lambdas_); }
  [[nodiscard]] Eigen::Index inputs() const { return coefs_.length; }
  [[nodiscard]] const std::vector<double>& lambdas() const& { return lambdas_; }
  [[nodiscard]] std::vector<double> lambdas() && { return std::move(lambdas_); }

  /// The model at `lambdas()[i]`.
  [[nodiscard]] LinearRegressor<Scalar> model(Eigen::Index i) const {
    if (i < 0 || i >= size()) detail::reject("the path has ", size(), " models, so there is no model ", i);
    Eigen::VectorX<Scalar> coef = Eigen::VectorX<Scalar>::Zero(coefs_.length);
    coefs_[i].for_each([&](Eigen::Index j, double value) { coef[j] = static_cast<Scalar>(value); });
    return {std::move(coef), intercepts_[i], Link::none, reports_[i]};
  }

 private:
  friend detail::Access;

  using Add = detail::FunctionRef<void(double, const LinearRegressor<Scalar>&)>;

  /// Calls `fill(add)`, which calls `add(lambda, model)` for each model in order.
  explicit RegressionPath(detail::FunctionRef<void(Add)> fill) {
    fill([this](double lambda, const LinearRegressor<Scalar>& model) {
      lambdas_.push_back(lambda);
      coefs_.length = model.coef().size();
      for (Eigen::Index j = 0; j < coefs_.length; ++j) {
        if (model.coef()[j] != 0) coefs_.push(j, model.coef()[j]);
      }
      coefs_.end_line();
      intercepts_.push_back(model.intercept());
      reports_.push_back(model.report());
    });
  }

  std::vector<double> lambdas_;
  detail::Compressed coefs_;
  std::vector<Scalar> intercepts_;
  std::vector<Report> reports_;
};

}  // namespace ridgeline
