#pragma once

#include <ridgeline/core/labels.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// The B-splines of each feature in turn. A feature with m knots has m + degree - 1, which sum to one. Beyond its first
/// and last knots they keep their values there.
class SplineMap {
 public:
  SplineMap() = default;

  /// `knots` has an increasing list for each feature, with both ends.
  SplineMap(std::vector<std::vector<double>> knots, int degree) : knots_(std::move(knots)), degree_(degree) {
    constexpr int highest = 100;
    if (degree < 0 || degree > highest) detail::reject("degree must be from 0 to ", highest, ", got ", degree);
    for (const auto& list : knots_) {
      if (list.size() < 2 || !detail::strictly_increase(list) || !std::isfinite(list.back() - list.front())) {
        detail::reject("each feature needs at least two knots, finite and increasing");
      }
      outputs_ += splines(list);
    }
  }

  [[nodiscard]] std::vector<std::vector<double>> knots() const { return knots_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] Eigen::Index inputs() const { return std::ssize(knots_); }
  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    const Names features = detail::input_names(of_inputs, inputs());
    Names result;
    for (Index j = 0; j < inputs(); ++j) {
      for (Index k = 0; k < splines(knots_[j]); ++k) result.push_back(detail::concat("B", k, "(", features[j], ")"));
    }
    return result;
  }

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<detail::ScalarOf<Data>> transform(const Data& X) const {
    using namespace detail;
    return map_rows(X, inputs(), outputs(), [&](const Points& points, Range some) {
      const Matrix block = points.columns(some);
      Matrix Z = Matrix::Zero(outputs(), some.size);
      for (Index i = 0; i < some.size; ++i) {
        for (Index j = 0, first = 0; j < inputs(); first += splines(knots_[j++]))
          evaluate(knots_[j], block(j, i), &Z(first, i));
      }
      return Matrix(Z.transpose());
    });
  }

 private:
  friend detail::Access;

  template <class Scalar>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    out.setZero();
    for (Index j = 0, first = 0; j < inputs(); first += splines(knots_[j++])) evaluate(knots_[j], x[j], &out[first]);
  }

  using Index = Eigen::Index;

  [[nodiscard]] Index splines(const std::vector<double>& knots) const { return std::ssize(knots) + degree_ - 1; }

  /// The recurrence of Cox and de Boor, for the `degree + 1` splines that are not zero at x. The end knots repeat.
  void evaluate(const std::vector<double>& knots, double x, double* values) const {
    x = std::clamp(x, knots.front(), knots.back());
    const Index span = std::upper_bound(knots.begin(), knots.end() - 1, x) - knots.begin() - 1;
    const auto knot = [&](Index offset) { return knots[std::clamp<Index>(span + offset, 0, std::ssize(knots) - 1)]; };
    values += span;
    values[0] = 1;
    for (Index k = 1; k <= degree_; ++k) {
      double carried = 0;
      for (Index r = 0; r < k; ++r) {
        const double low = knot(r + 1 - k);
        const double high = knot(r + 1);
        const double share = values[r] / (high - low);
        values[r] = carried + (high - x) * share;
        carried = (x - low) * share;
      }
      values[k] = carried;
    }
  }

  std::vector<std::vector<double>> knots_;
  int degree_ = 0;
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

  template <DesignMatrix Data>
  [[nodiscard]] SplineMap fit(const Data& X, const FitOptions& options = {}) const {
    detail::check_at_least("knots", knots, 2);
    detail::check_memory("the list of knots", knots, X.cols());
    const detail::WeightedPoints data(X, options);
    const detail::Matrix values = data.by_feature();
    std::vector<std::vector<double>> lists(X.cols());
    for (Eigen::Index j = 0; j < X.cols(); ++j) lists[j] = place_knots(values.col(j), data.weights);
    return {std::move(lists), degree};
  }

 private:
  [[nodiscard]] std::vector<double> place_knots(const detail::Vector& values, const detail::Vector& weights) const {
    std::vector<std::pair<double, double>> sorted(values.size());
    for (Eigen::Index i = 0; i < values.size(); ++i) sorted[i] = {values[i], weights[i]};
    std::sort(sorted.begin(), sorted.end());
    const double low = sorted.front().first;
    const double high = sorted.back().first;
    if (low == high) return {low, low + std::max(1.0, std::abs(low))};
    const double total = weights.sum();
    std::vector<double> list{low};
    auto at = sorted.begin();
    double below = at->second;
    for (int k = 1; k + 1 < knots; ++k) {
      const double share = k / (knots - 1.0);
      while (below < share * total && at + 1 != sorted.end()) below += (++at)->second;
      const double knot = quantiles ? at->first : low + share * (high - low);
      if (knot > list.back() && knot < high) list.push_back(knot);
    }
    list.push_back(high);
    return list;
  }
};

}  // namespace ridgeline
