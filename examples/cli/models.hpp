#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>
#include <ridgeline/core/report.hpp>
#include <string>
#include <vector>

namespace cli {

/// What the program shows of any fitted model.
struct Fitted {
  Eigen::MatrixXd coef;
  Eigen::VectorXd intercept;
  std::vector<double> classes;  ///< empty for a regressor
  ridgeline::Report report;
  std::function<Eigen::VectorXd(const Eigen::MatrixXd&)> predict;
  double seconds = 0;
};

/// The values of `--model`.
std::vector<std::string> model_names();

/// Fits the named model, with its own default if there is no `lambda`.
Fitted fit_model(const std::string& name, std::optional<double> lambda, const Eigen::MatrixXd& X,
                 const Eigen::VectorXd& y);

/// R^2 for a regressor, and accuracy for a classifier.
double score(const Fitted& model, const Eigen::MatrixXd& X, const Eigen::VectorXd& y);

}  // namespace cli
