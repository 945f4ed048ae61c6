#pragma once

#include <ridgeline/kernels/radial_kernels.hpp>

namespace ridgeline {

/// variance * exp(-2 sum_j sin^2(pi (x_j - z_j) / period) / length_scale^2): functions that repeat in each feature.
struct PeriodicKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double period = 1;
  Bounds period_bounds{};
  /// It has no units: a smaller one allows more detail within a period.
  double length_scale = 1;
  Bounds length_scale_bounds{};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

/// It is the Gaussian kernel of the points once each feature is wound onto a circle.
template <std::same_as<PeriodicKernel> Kernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    parameters.add("period", kernel.period, kernel.period_bounds, Role::shape);
    parameters.add("length_scale", kernel.length_scale, kernel.length_scale_bounds, Role::shape);
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    return bell(kernel, Wound(kernel, of_rows(pairs)).squares);
  }

  static FewValues beside(const Kernel& kernel, const Points& points, Range some, const Line& x) {
    const auto chords = [&](const Line& z) {
      double sum = 0;
      for_both(x, z, [&](Index, double u, double v) {
        const double turns = (std::fmod(u, kernel.period) - std::fmod(v, kernel.period)) / kernel.period;
        sum += std::pow(2 * std::sin(std::numbers::pi * turns) / kernel.length_scale, 2);
      });
      return sum;
    };
    return bell(kernel, for_few(points, some, chords));
  }

  static void differentiate(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, double*& gradient) {
    const Wound wound(kernel, pairs);
    const Matrix weighted = W.cwiseProduct(bell(kernel, wound.squares));
    const Matrix left = pairs.left.columns(pairs.a);
    const Matrix right = pairs.right.columns(pairs.b);
    const Matrix turns = pairs.each([&](Index i, Index k) {
      const double* u = wound.left[i].value;
      const double* v = wound.right[k].value;
      double sum = 0;
      for (Index j = 0; j < left.rows(); ++j) {
        sum += (u[2 * j + 1] * v[2 * j] - u[2 * j] * v[2 * j + 1]) * (left(j, i) - right(j, k));
      }
      return sum;
    });
    *gradient++ += weighted.cwiseProduct(turns).sum() * 2 * std::numbers::pi /
                   (kernel.period * kernel.length_scale * kernel.length_scale);
    *gradient++ += weighted.cwiseProduct(wound.squares).sum();
    *gradient++ += weighted.sum();
  }

  static void add_slope(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, Vector& slope) {
    const double speed = 2 * std::numbers::pi / kernel.period;
    const Matrix weighted = speed / (kernel.length_scale * kernel.length_scale) * W.cwiseProduct(values(kernel, pairs));
    for (Index i = 0; i < pairs.rows(); ++i) {
      for_both(pairs.right[pairs.b.first], pairs.left[pairs.a.first + i], [&](Index j, double x, double z) {
        slope[j] -= weighted(i) * std::sin(speed * (std::fmod(x, kernel.period) - std::fmod(z, kernel.period)));
      });
    }
  }

 private:
  struct Wound {
    Wound(const Kernel& kernel, const PointPairs& pairs)
        : left(wind(pairs.left.columns(pairs.a), kernel.period)),
          right(wind(pairs.right.columns(pairs.b), kernel.period)),
          squares(squared_distances({left, {0, pairs.a.size}, right, {0, pairs.b.size}, pairs.matched},
                                    Vector::Constant(left.features(), 1 / kernel.length_scale))) {}

    Points left;
    Points right;
    Matrix squares;
  };

  /// A remainder is exact, so a timestamp keeps its phase.
  static Points wind(const Matrix& points, double period) {
    Matrix circles(2 * points.rows(), points.cols());
    for (Index at = 0; at < points.size(); ++at) {
      const double angle = 2 * std::numbers::pi * (std::fmod(points(at), period) / period);
      circles(2 * at) = std::cos(angle);
      circles(2 * at + 1) = std::sin(angle);
    }
    return points_in_columns(circles);
  }

  template <class Values>
  static Values bell(const Kernel& kernel, Values squares) {
    squares *= 0.5;
    decay_in_place(squares);
    return kernel.variance * squares;
  }
};

}  // namespace detail
}  // namespace ridgeline
