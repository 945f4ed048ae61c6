#pragma once

#include <ridgeline/core/labels.hpp>
#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/features/spline_features.hpp>

namespace ridgeline {
namespace detail {
inline constexpr int highest_spline_degree = 100;
}

RIDGELINE_INLINE SplineMap::SplineMap(std::vector<std::vector<double>> knots, int degree, bool drop_first)
    : knots_(std::move(knots)), degree_(degree), drop_first_(drop_first) {
  using detail::highest_spline_degree;
  if (degree < 0 || degree > highest_spline_degree)
    detail::reject(detail::at_setting("degree"), " must be from 0 to ", highest_spline_degree, ", got ", degree);
  for (const auto& list : knots_) {
    if (!list.empty() &&
        (list.size() < 2 || !detail::strictly_increase(list) || !std::isfinite(list.back() - list.front()))) {
      detail::reject("each feature needs at least two knots, finite and increasing");
    }
    outputs_ += splines(list);
  }
}

RIDGELINE_INLINE Names SplineMap::names(const Names& of_inputs) const {
  const Names features = detail::input_names(of_inputs, inputs());
  Names result;
  for (Index j = 0; j < inputs(); ++j) {
    for (Index k = 0; k < splines(knots_[j]); ++k)
      result.push_back(knots_[j].empty() ? features[j]
                                         : detail::concat("B", drop_first_ ? k + 1 : k, "(", features[j], ")"));
  }
  return result;
}

RIDGELINE_INLINE detail::Matrix SplineMap::transform_block(const detail::Points& points, detail::Range some) const {
  using namespace detail;
  const Matrix block = points.columns(some);
  Matrix Z = Matrix::Zero(outputs(), some.size);
  for (Index i = 0; i < some.size; ++i) {
    for (Index j = 0, first = 0; j < inputs(); first += splines(knots_[j++]))
      evaluate(knots_[j], block(j, i), Z.col(i).data() + first);
  }
  return Z.transpose();
}

RIDGELINE_INLINE void SplineMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                           double /*input_epsilon*/) const {
  out.setZero();
  for (Index j = 0, first = 0; j < inputs(); first += splines(knots_[j++]))
    evaluate(knots_[j], x[j], out.data() + first);
}

RIDGELINE_INLINE void SplineMap::evaluate(const std::vector<double>& knots, double x, double* out) const {
  if (knots.empty()) {
    *out = x;
    return;
  }
  x = std::clamp(x, knots.front(), knots.back());
  const Index span = std::upper_bound(knots.begin(), knots.end() - 1, x) - knots.begin() - 1;
  const auto knot = [&](Index offset) { return knots[std::clamp<Index>(span + offset, 0, std::ssize(knots) - 1)]; };
  std::array<double, detail::highest_spline_degree + 1>
      values;  // NOLINT(cppcoreguidelines-pro-type-member-init): each is set before it is read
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
  const Index first = drop_first_ ? span - 1 : span;
  for (Index r = first < 0 ? 1 : 0; r <= degree_; ++r) out[first + r] = values[r];
}

RIDGELINE_INLINE SplineMap SplineFeatures::fit_rows(const detail::Observations& rows) const {
  const detail::Matrix values = detail::by_feature(rows.samples);
  std::vector<std::vector<double>> lists(values.cols());
  for (const Eigen::Index j : columns.empty() ? detail::identity_order(values.cols()) : columns) {
    if (j < 0 || j >= values.cols())
      detail::reject(detail::at_setting("columns"), " names column ", j, ", but X has ", values.cols(),
                     ", numbered from 0");
    lists[j] = place_knots(values.col(j), rows.weights);
  }
  return {std::move(lists), degree, drop_first};
}

RIDGELINE_INLINE std::vector<double> SplineFeatures::place_knots(const detail::Vector& values,
                                                                 const detail::Vector& weights) const {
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

}  // namespace ridgeline
