#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/compressed.hpp>
#include <ridgeline/models/origin.hpp>

namespace ridgeline {

/// Fitted models along a falling sequence of penalties: `LinearRegressor`s or `LinearClassifier`s. It stores only their
/// nonzero coefficients.
template <class Model>
class ModelPath {
 public:
  ModelPath() = default;

  [[nodiscard]] Eigen::Index size() const { return std::ssize(lambdas_); }
  [[nodiscard]] Eigen::Index inputs() const { return first_.inputs(); }
  [[nodiscard]] const std::vector<double>& lambdas() const& { return lambdas_; }
  [[nodiscard]] std::vector<double> lambdas() && { return std::move(lambdas_); }

  /// The model at `lambdas()[i]`.
  [[nodiscard]] Model model(Eigen::Index i) const {
    if (i < 0 || i >= size()) detail::reject("the path has ", size(), " models, so there is no model ", i);
    using Scalar = typename std::remove_cvref_t<decltype(first_.coef())>::Scalar;
    Eigen::MatrixX<Scalar> W = Eigen::MatrixX<Scalar>::Zero(inputs() + 1, first_.coef().cols());
    for (Eigen::Index k = 0; k < W.cols(); ++k)
      parameters_[i * W.cols() + k].for_each(
          [&](Eigen::Index j, double value) { W(j, k) = static_cast<Scalar>(value); });

    return detail::Access::with_origin(detail::Access::with_parameters(first_, W, reports_[i]), origins_[i]);
  }

 private:
  friend detail::Access;

  using Add = detail::FunctionRef<void(double, const Model&)>;

  /// Calls `fill(add)`, which calls `add(lambda, model)` for each model in order. They differ only in their parameters,
  /// their losses' own, and their reports.
  explicit ModelPath(detail::FunctionRef<void(Add)> fill) {
    fill([this](double lambda, const Model& model) {
      if (lambdas_.empty()) first_ = model;
      lambdas_.push_back(lambda);
      const Eigen::VectorXd intercepts = Start(model).intercept();
      for (Eigen::Index k = 0; k < intercepts.size(); ++k) {
        for (Eigen::Index j = 0; j < inputs(); ++j) {
          if (model.coef()(j, k) != 0) parameters_.push(j, model.coef()(j, k));
        }
        parameters_.push(inputs(), intercepts[k]);
        parameters_.end_line();
      }
      reports_.push_back(model.report());
      origins_.push_back(detail::Access::origin(model));
    });
  }

  std::vector<double> lambdas_;
  Model first_;
  detail::Compressed parameters_;  // a line for each output of each model, with its intercept last
  std::vector<Report> reports_;
  std::vector<detail::Origin> origins_;
};

}  // namespace ridgeline
