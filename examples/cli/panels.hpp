#pragma once

// Pieces of gnuplot's commands that several panels use.

#include "gnuplot.hpp"

namespace cli {

using Eigen::ArrayXd;
using Eigen::MatrixXd;

inline constexpr const char* blue = " lc rgb '#1f5fa8'";
inline constexpr const char* dashed = " dt 2 lc rgb '#555555'";

inline Eigen::VectorXd as_vector(const std::vector<double>& list) {
  return Eigen::VectorXd::Map(list.data(), std::ssize(list));
}

/// A range of gnuplot's around the finite `values`, which is never empty.
inline std::string range_of(const Eigen::ArrayXXd& values) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!values.isFinite().any()) return "[0:1]";
  const double low = values.isFinite().select(values, infinity).minCoeff();
  const double high = values.isFinite().select(values, -infinity).maxCoeff();
  const double margin =
      std::max(0.05 * (high - low), high > low ? 1e-9 * std::abs(high) : std::max(0.1 * std::abs(high), 1e-3));
  return concat("[", low - margin, ":", high + margin, "]");
}

/// The same for a logarithmic axis.
inline std::string log_range_of(const ArrayXd& values) {
  return concat("[", values.minCoeff() / 1.2, ":", values.maxCoeff() * 1.2, "]");
}

inline std::string labels(const std::string& title, const std::string& x, const std::string& y) {
  return concat("set title ", title, "\nset xlabel ", x, "\nset ylabel ", y, "\n");
}

inline std::string vertical_line(double x) {
  return concat("set arrow from first ", x, ", graph 0 to first ", x, ", graph 1 nohead", dashed, "\n");
}

/// A panel for each curve, and one for each random effect.
void draw_effects(Figure& figure, const Prepared& prepared, const Fitted& fitted, rl::Link link);

}  // namespace cli
