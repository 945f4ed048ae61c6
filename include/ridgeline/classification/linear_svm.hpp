#pragma once

#include <ridgeline/classification/fit_classifier.hpp>
#include <ridgeline/models/svm_classifier.hpp>
#include <ridgeline/solvers/svm.hpp>

namespace ridgeline {

enum class SVMLoss { hinge, squared_hinge };

namespace detail {

/// The user's rows with a positive dual variable; or, if those are unknown, with a margin under 1.
inline Indices support_rows(const Design& design, const Vector& signs, ConstView parameters, Vector duals) {
  // A large intercept rounds the margins, and with them the dual variables of the rows on the margin.
  const double rounding = 64 * epsilon * std::abs(parameters[design.features()]);
  if (duals.size() == 0 || rounding > 1e-12) {
    const Vector margins = product(signs, design.times(design.from_user(to_matrix(parameters, design.cols()))));
    if (duals.size() == 0) duals = zeros(signs.size());
    for (Index i = 0; i < duals.size(); ++i) duals[i] = std::max(duals[i], 1 + rounding - margins[i]);
  }
  Indices rows = positive_entries(duals);
  for (Index& i : rows) i = design.kept_rows()[i];
  return rows;
}

}  // namespace detail

/// A support vector machine: minimizes, with y = -1 or +1 and S the sum of the weights s,
///
///     sum_i s_i max(0, 1 - y_i (w.x_i + b)) / S + lambda |w|^2 / 2,   or the same with each loss squared.
///
///     auto model = ridgeline::LinearSVM{.lambda = 1e-3}.fit(X, labels);
///     model.support(); model.margin();
///
/// `lambda = 0` asks for the hard margin: the widest slab that holds no row. If there is none, the status is
/// `inseparable`. More than two classes are fitted each against the rest.
template <Optimizer Method = Auto>
struct LinearSVM {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 1e-4;
  SVMLoss loss = SVMLoss::hinge;
  bool fit_intercept = true;
  ClassWeights class_weights{};
  Method optimizer{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] SVMClassifier<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit(const Data& X, const Y& y,
                                                                              const FitOptions& options = {}) const {
    using namespace detail;
    check_nonnegative("lambda", lambda);
    std::vector<Indices> support;
    const auto solve_all = [&](Design& design, const Vector& codes, Index classes) {
      std::vector<Vector> duals(binary_problems(classes));
      const auto signs = [&](Index k) { return signs_of_problem(codes, k, classes); };
      Solution solution = solve_problems(design, signs, duals, options);
      for (Index k = 0; k < std::ssize(duals); ++k) {
        support.push_back(support_rows(design, signs(k), column(solution.parameters, k), duals[k]));
      }
      return solution;
    };
    auto linear = fit_classifier(X, y, fit_intercept, class_weights, Link::none, options, solve_all);
    return {std::move(linear), std::move(support)};
  }

 private:
  detail::Solution solve_problems(detail::Design& design, detail::FunctionRef<Eigen::VectorXd(Eigen::Index)> signs,
                                  std::vector<Eigen::VectorXd>& duals, const FitOptions& options) const {
    using namespace detail;
    const bool squared = loss == SVMLoss::squared_hinge;
    if constexpr (std::same_as<Method, Auto>) {
      return solve_each_output(design.features(), std::ssize(duals), options.start, [&](Index k, const Matrix& start) {
        SVMSolver solver(design, signs(k), optimizer, options.on_iteration);
        Solution solution = lambda == 0 ? solver.hard_margin(squared, start)
                            : squared   ? solver.squared_hinge(lambda, start)
                                        : solver.hinge(lambda, start);
        duals[k] = std::move(solver.support);
        return solution;
      });
    } else {
      if (lambda == 0) reject("lambda = 0 asks for the hard margin, which needs Auto");
      const auto solve_with = [&](auto chosen) {
        const auto loss_of = [&](Index k) { return BoundLoss(chosen, design.weights(), signs(k)); };
        const auto penalty = penalty_weights({.lambda = lambda}, design.features());
        return solve_each_named(design, std::ssize(duals), loss_of, penalty, optimizer, options);
      };
      return squared ? solve_with(SquaredHingeLoss{}) : solve_with(HingeLoss{});
    }
  }
};

}  // namespace ridgeline
