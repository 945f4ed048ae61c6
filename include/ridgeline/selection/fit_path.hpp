#pragma once

#include <ridgeline/general/path.hpp>

namespace ridgeline {

/// The penalties of a path. They are evenly spaced in the logarithm, and fall from the least one that zeroes every
/// penalized coefficient. An L2 penalty has none, so its grid starts at 100 times the L1 penalty that does.
struct PathGrid {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  /// The last lambda over the first.
  double min_ratio = 1e-3;
  /// Values to use in place of those two settings, falling.
  std::vector<double> lambdas{};
};

namespace detail {

/// A linear estimator with a penalty.
template <class Estimator>
concept HasPath =
    requires(const Estimator& e) { e.penalty; } || (requires(const Estimator& e) {
      e.lambda;
    } && (requires(const Estimator& e) { Access::statement(e); } || requires(const Estimator& e) { e.loss; }));

template <class Estimator>
constexpr void check_has_path() {
  static_assert(HasPath<Estimator>,
                "a path needs a linear estimator with a penalty; put feature maps around it, in a Pipeline");
}

}  // namespace detail

/// The `ModelPath` of a linear estimator: its fits at a falling sequence of values of lambda, which take the place of
/// its own. Each starts from the last, and has its own report.
///
///     auto path = ridgeline::fit_path(ridgeline::LogisticRegression{.l1_ratio = 1}, X, labels, {.count = 50});
///     path.lambdas()[10]; path.model(10).coef();
template <class Estimator, DesignMatrix Data, class Y>
[[nodiscard]] auto fit_path(const Estimator& estimator, const Data& X, const Y& y, const PathGrid& grid = {},
                            const FitOptions& options = {}) {
  using namespace detail;
  check_has_path<Estimator>();
  return Access::with_statement(estimator, [&](const auto& statement) {
    return fit_path_to<outputs_of<Y>>(path_of(statement, grid), X, y, options);
  });
}

/// The same for a smooth loss, on rows that are not all in memory. The squared loss reads them once, and keeps a p x p
/// matrix.
template <class Estimator>
[[nodiscard]] auto fit_path(const Estimator& estimator, const RowSource auto& rows, const PathGrid& grid = {},
                            const FitOptions& options = {}) {
  detail::check_has_path<Estimator>();
  return fit_source(detail::path_of(detail::Access::statement(estimator), grid), rows, options);
}

}  // namespace ridgeline
