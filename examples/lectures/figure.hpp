#pragma once

// What the lecture programs share. They print their figures as lines of tab-separated fields, which draw.py draws.

#include <iostream>
#include <random>
#include <ridgeline/ridgeline.hpp>
#include <sstream>

namespace rl = ridgeline;
using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Standard normal numbers, from one stream for the whole program.
inline MatrixXd normal(Index rows, Index cols = 1) {
  static std::mt19937 bits(1);  // NOLINT(bugprone-random-generator-seed): the figures should repeat
  static std::normal_distribution<> draw;
  return MatrixXd::NullaryExpr(rows, cols, [] { return draw(bits); });
}

inline VectorXd evenly(Index count, double first, double last) { return VectorXd::LinSpaced(count, first, last); }
inline VectorXd as_vector(const std::vector<double>& list) { return VectorXd::Map(list.data(), std::ssize(list)); }

/// Every pair of `xs` and `ys`, as rows.
inline MatrixXd mesh(const VectorXd& xs, const VectorXd& ys) {
  MatrixXd points(xs.size() * ys.size(), 2);
  for (Index i = 0; i < points.rows(); ++i) points.row(i) << xs[i % xs.size()], ys[i / xs.size()];
  return points;
}

inline std::string text(const auto&... parts) { return (std::ostringstream() << ... << parts).str(); }

inline void figure(const std::string& name, int columns) { std::cout << "figure\t" << name << '\t' << columns << '\n'; }

/// `settings` are those of a matplotlib axes, as JSON members.
inline void panel(const std::string& title, const std::string& x, const std::string& y,
                  const std::string& settings = "") {
  std::cout << "panel\t" << title << '\t' << x << '\t' << y << "\t{" << settings << "}\n";
}

/// `kind` is line, faint, dashed, path, points or rings, of x and y; band, of x, low and high; or contour, of the two
/// axes of a `mesh`, the values on it, and the levels.
inline void draw(const std::string& kind, const std::string& label, std::initializer_list<VectorXd> arrays) {
  std::cout << kind << '\t' << label;
  for (const VectorXd& values : arrays) {
    if (!values.allFinite()) throw std::runtime_error("a value of \"" + label + "\" is not finite");
    std::cout << '\t';
    for (const double value : values) std::cout << value << ' ';
  }
  std::cout << '\n';
}
