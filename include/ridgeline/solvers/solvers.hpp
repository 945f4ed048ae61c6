#pragma once

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/core/folds.hpp>
#include <ridgeline/solvers/first_order/model_objective.hpp>
#include <ridgeline/solvers/plan.hpp>
#include <ridgeline/solvers/problem/problem.hpp>
#include <ridgeline/solvers/problem/solution.hpp>

namespace ridgeline::detail {

/// All that estimators can ask of the linear solvers. With RIDGELINE_PRECOMPILED a program sees only these
/// declarations. Each member is described where it is defined, and compiles only the algorithms within `reach`.
template <Reach reach>
struct Solvers {
  // In solve.hpp:
  static Solution solve(const Problem& problem, const Auto& settings, const Matrix& start,
                        const IterationCallback& on_iteration);
  static Solution solve(const Problem& problem, const NamedOptimizer& optimizer, const Matrix& start,
                        const IterationCallback& on_iteration);

  // In path.hpp:
  static double largest_lambda(const Problem& problem);
  static void follow_path(const Problem& problem, std::span<const double> lambdas, const Auto& settings,
                          const IterationCallback& on_iteration, PathVisitor visit);
  static void follow_path(const Problem& problem, std::span<const double> lambdas, const NamedOptimizer& optimizer,
                          const IterationCallback& on_iteration, PathVisitor visit);
  static void follow_ridge_path(const Problem& problem, std::span<const double> lambdas, PathVisitor visit);

  // In l1/fold_grams.hpp:
  static std::optional<FoldErrors> fold_errors_by_gram(const Problem& problem, const Splits& splits,
                                                       const std::vector<double>& lambdas);

  // In bayes/ridge_spectrum.hpp, bayes/covariance.hpp and bayes/linear_evidence.hpp:
  static std::vector<Vector> left_out_residuals(const Problem& problem, const std::vector<double>& lambdas);
  static std::optional<double> spectral_degrees_of_freedom(const Problem& problem, double lambda);
  static Matrix inverse_hessian_root(const Design& design, const Vector& h, double lambda, double error);
  static bool hessian_has_full_rank(const Design& design, const Vector& h);
  static Indices dependent_features(const Design& design);
  static Matrix remove_fit(const Design& design, const Vector& h, Matrix& columns);
  static Vector leverages(const Design& design, const Vector& h, const Matrix& T);
  static Matrix sandwich_root(const Design& design, const Matrix& T, const Vector& spreads);
  static Matrix posterior_root(const Design& design, const Vector& h, double lambda, double& log_determinant);
  static Status tune_evidence(const Problem& problem, Bounds lambda_range, Bounds noise_range, double& lambda,
                              double& noise, const IterationCallback& on_iteration);
};

}  // namespace ridgeline::detail
