#pragma once

#include <ridgeline/ridgeline.hpp>
#include <variant>

#include "support/test.hpp"

namespace test {

using Stored = std::variant<MatrixXd, RowMatrix, Eigen::MatrixXf, Csr, Csc, Eigen::SparseMatrix<float>>;

struct Settings {
  double lambda = 0.05;
  double l1_ratio = 0;
  bool fit_intercept = true;
  rl::Auto optimizer{};
};

struct Fit {
  MatrixXd parameters;
  rl::Report report;
  std::function<VectorXd(const MatrixXd&)> predict;
};

inline const std::vector<std::string> regressors{"least_squares", "ridge", "lasso", "elastic_net"};
inline const std::vector<std::string> all_models{"least_squares", "ridge",    "lasso",
                                                 "elastic_net",   "logistic", "logistic_l1"};

/// Fits a model by its name, so that one test can state a property of them all.
inline Fit fit(const std::string& name, const Stored& X, const VectorXd& y, const Settings& settings = {},
               const rl::FitOptions& options = {}) {
  const auto run = [&](auto estimator) {
    if constexpr (requires { estimator.lambda; }) estimator.lambda = settings.lambda;
    estimator.fit_intercept = settings.fit_intercept;
    estimator.optimizer = settings.optimizer;
    const auto fit_stored = [&](const auto& stored) -> Fit {
      const auto model = estimator.fit(stored, y, options);
      const auto predict = [model](const MatrixXd& rows) {
        const auto predicted = model.predict(rows);
        VectorXd values(rows.rows());
        std::copy_n(predicted.data(), values.size(), values.data());
        return values;
      };
      return {parameters(model), model.report(), predict};
    };
    return std::visit(fit_stored, X);
  };
  if (name == "least_squares") return run(rl::LeastSquares{});
  if (name == "ridge") return run(rl::Ridge{});
  if (name == "lasso") return run(rl::Lasso{});
  if (name == "elastic_net") return run(rl::ElasticNet{});
  REQUIRE(name.starts_with("logistic"));
  return run(rl::LogisticRegression{.l1_ratio = name == "logistic_l1" ? 1 : settings.l1_ratio});
}

inline bool is_regressor(const std::string& name) { return std::count(regressors.begin(), regressors.end(), name) > 0; }

inline Data data_for(const std::string& name, Index n, Index p, std::uint64_t seed, double density = 0.6) {
  return is_regressor(name) ? regression_data(n, p, seed, density) : binary_data(n, p, seed, density);
}

}  // namespace test
