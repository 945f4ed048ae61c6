#pragma once

#include <ridgeline/engine/solution.hpp>
#include <ridgeline/engine/target_coding.hpp>
#include <ridgeline/models/cox_model.hpp>
#include <ridgeline/models/linear_classifier.hpp>
#include <ridgeline/models/linear_regressor.hpp>

// From a `Solution` to a model.

namespace ridgeline::detail {

template <DesignMatrix Data, Targets Y>
using RegressorOf = LinearRegressor<ScalarOf<Data>, outputs_of<Y>>;

template <DesignMatrix Data, Labels Y>
using ClassifierOf = LinearClassifier<ScalarOf<Data>, LabelOf<Y>>;

/// Rounds parameters into a model's coefficients and intercepts.
template <class Coef, class Scalar = typename Coef::Scalar>
std::pair<Coef, Eigen::VectorX<Scalar>> split_parameters(const Matrix& W) {
  const Index p = W.rows() - 1;
  std::pair<Coef, Eigen::VectorX<Scalar>> split;
  split.first.resize(p, W.cols());
  split.second.resize(W.cols());
  for (Index k = 0; k < W.cols(); ++k) {
    // Adding zero turns a negative zero into a positive one.
    for (Index j = 0; j <= p; ++j)
      (j < p ? split.first(j, k) : split.second[k]) = static_cast<Scalar>(W(j, k)) + Scalar{0};
  }
  return split;
}

template <class Model>
Model make_regressor(Solution solution, Link link, Origin origin) {
  origin.own = std::move(solution.own);
  auto [coef, intercept] = split_parameters<typename Model::Coef>(solution.parameters);
  Model model(std::move(coef), one_or_each<Model::Coef::ColsAtCompileTime>(intercept), link,
              std::move(solution.report));
  return Access::with_origin(std::move(model), std::move(origin));
}

template <class Scalar, class Label>
LinearClassifier<Scalar, Label> make_classifier(std::vector<Label> classes, Solution solution, Link link,
                                                Origin origin) {
  if (link == Link::ordinal) {  // the thresholds take up the intercept
    double& shift = solution.parameters(solution.parameters.rows() - 1);
    origin.own =
        std::make_shared<const OwnParameters>(OwnParameters{solution.own->values.array() - std::exchange(shift, 0)});
  }
  if (classes.size() == 2)
    solution.report.settings.push_back(
        {.name = "positive", .word = label_text<Label>(classes[1], 1), .source = "the class of the higher scores"});
  auto [coef, intercept] = split_parameters<Eigen::MatrixX<Scalar>>(solution.parameters);
  LinearClassifier<Scalar, Label> model(std::move(classes), std::move(coef), std::move(intercept), link,
                                        std::move(solution.report));
  return Access::with_origin(std::move(model), std::move(origin));
}

/// A loss whose own parameters stand, as a model's metrics need it.
template <class L>
struct WithParameters {
  static constexpr Link link = link_of<L>;

  L loss;
  Vector parameters;

  [[nodiscard]] Eigen::ArrayXd value(const Eigen::ArrayXd& z, const Eigen::ArrayXd& y) const {
    return loss.expand(z, y, parameters).value;
  }
  [[nodiscard]] Eigen::ArrayXd derivative(const Eigen::ArrayXd& z, const Eigen::ArrayXd& y) const {
    return loss.expand(z, y, parameters).first(0);
  }
};

/// The model that a statement asks for. It warns if the fit ended short.
template <class Scalar, int Outputs, class Stated, class Label>
auto make_model(const Stated& statement, const std::vector<Label>& classes, Solution solution, const Warn& warn) {
  warn_if_unfinished(solution.report, warn, solution.separating);
  statement.name_settings(solution.report);
  if constexpr (Stated::loss_properties.task == Task::survival) {
    return Access::make<CoxModel>(
        make_regressor<LinearRegressor<double>>(std::move(solution), Link::log, statement.origin()));
  } else if constexpr (!Stated::classifies) {
    Origin origin = statement.origin();
    if constexpr (Stated::loss_properties.is_coupled)
      origin.loss = model_loss(WithParameters<decltype(statement.loss)>{statement.loss, solution.own->values});
    return make_regressor<LinearRegressor<Scalar, Outputs>>(std::move(solution), Stated::link, std::move(origin));
  } else {
    auto model = make_classifier<Scalar>(classes, std::move(solution), Stated::link, statement.origin());
    if (statement.threshold != model.threshold()) model = model.with_threshold(statement.threshold);
    return model;
  }
}

}  // namespace ridgeline::detail
