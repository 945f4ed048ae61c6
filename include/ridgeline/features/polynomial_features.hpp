#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// The monomials of degree 1 up to `degree`: by degree, and then as a dictionary would list their factors.
class PolynomialMap {
 public:
  PolynomialMap() = default;

  PolynomialMap(Eigen::Index inputs, int degree, bool interactions_only);

  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] bool interactions_only() const { return step_ == 1; }
  [[nodiscard]] Eigen::Index inputs() const { return inputs_; }
  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  /// Such as `a`, `a^2` and `a^2 b`.
  [[nodiscard]] Names names(const Names& of_inputs = {}) const;

  /// A sparse X stays sparse.
  template <DesignMatrix Data>
  [[nodiscard]] detail::SameKind<Data> transform(const Data& X) const {
    using namespace detail;
    check_features(X.cols(), inputs_);
    if constexpr (!Dense<Data>) {
      return to_sparse<ScalarOf<Data>>(expand(rows_of(X)));
    } else {
      return transform_rows(X, inputs_, outputs_,
                            [&](const Points& points, Range some) { return expand(points, some); });
    }
  }

 private:
  friend detail::OneRowAccess;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double input_epsilon) const;

  using Index = Eigen::Index;

  /// The number of monomials of degree `k` in `variables` variables.
  [[nodiscard]] Eigen::Index monomials(Index variables, Index k) const;

  /// Calls `f` on the factors of each monomial of degree `k`, in order.
  void for_monomials(Index variables, int k, detail::FunctionRef<void(const detail::Indices&)> f) const;

  /// Calls `f(output, earlier output, j)` for each monomial above the first degree, which is the product of those two.
  /// Those of a degree that begin with x_j are x_j times the last ones of the degree before.
  void for_products(const auto& f) const;

  [[nodiscard]] detail::Matrix expand(const detail::Points& points, detail::Range some) const;

  /// A monomial's column follows from the number of those after it.
  [[nodiscard]] detail::Compressed expand(const detail::Compressed& rows) const;

  Index inputs_ = 0;
  int degree_ = 1;
  Index step_ = 0;  // the least by which a factor's number exceeds the one before
  Index outputs_ = 0;
};

/// All products of up to `degree` features. There is no constant, since estimators have an intercept.
struct PolynomialFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int degree = 2;
  /// Whether to leave out products that repeat a feature.
  bool interactions_only = false;

  template <DesignMatrix Data>
  [[nodiscard]] PolynomialMap fit(const Data& X, const FitOptions& options = {}) const {
    detail::check_fit_input(X, options);
    PolynomialMap map(X.cols(), degree, interactions_only);
    if (detail::Dense<Data>) detail::check_output_memory<detail::ScalarOf<Data>>(X.rows(), map.outputs());
    return map;
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/polynomial_features.ipp>
#endif
