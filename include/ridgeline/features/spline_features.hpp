#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// The B-splines of each feature in turn. A feature with m knots has m + degree - 1, which sum to one. Beyond its first
/// and last knots they keep their values there.
class SplineMap {
 public:
  SplineMap() = default;

  /// `knots` has an increasing list for each feature, with both ends. A feature whose list is empty stays as it is.
  SplineMap(std::vector<std::vector<double>> knots, int degree, bool drop_first = false);

  [[nodiscard]] std::vector<std::vector<double>> knots() const { return knots_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] bool drop_first() const { return drop_first_; }
  [[nodiscard]] Eigen::Index inputs() const { return std::ssize(knots_); }
  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  [[nodiscard]] Names names(const Names& of_inputs = {}) const;

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<detail::ScalarOf<Data>> transform(const Data& X) const {
    const auto block = [&](const detail::Points& points, detail::Range some) { return transform_block(points, some); };
    return detail::transform_rows(X, inputs(), outputs(), block);
  }

 private:
  friend detail::OneRowAccess;

  [[nodiscard]] detail::Matrix transform_block(const detail::Points& points, detail::Range some) const;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double input_epsilon) const;

  using Index = Eigen::Index;

  [[nodiscard]] Index splines(const std::vector<double>& knots) const {
    return knots.empty() ? 1 : std::ssize(knots) + degree_ - (drop_first_ ? 2 : 1);
  }

  /// The recurrence of Cox and de Boor, for the `degree + 1` splines that are not zero at x. The end knots repeat.
  void evaluate(const std::vector<double>& knots, double x, double* out) const;

  std::vector<std::vector<double>> knots_;
  int degree_ = 0;
  bool drop_first_ = false;
  Index outputs_ = 0;
};

/// B-splines: each feature's function is a polynomial between knots, and smooth across them.
struct SplineFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int degree = 3;
  /// Of each feature, with its least and greatest training values. Knots that coincide count once.
  int knots = 5;
  /// Whether the knots lie at weighted quantiles, and not evenly.
  bool quantiles = false;
  /// Whether each feature's first spline is left out. The others do not add up to the intercept, so they can have
  /// standard errors.
  bool drop_first = false;
  /// The features to expand, in place; empty for all. The others stay as they are.
  std::vector<Eigen::Index> columns{};

  template <DesignMatrix Data>
  [[nodiscard]] SplineMap fit(const Data& X, const FitOptions& options = {}) const {
    detail::check_at_least("knots", knots, 2);
    detail::check_memory("the list of knots", knots, X.cols());
    return fit_rows(detail::training_rows(X, options));
  }

 private:
  [[nodiscard]] SplineMap fit_rows(const detail::Observations& rows) const;

  [[nodiscard]] std::vector<double> place_knots(const detail::Vector& values, const detail::Vector& weights) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/spline_features.ipp>
#endif
