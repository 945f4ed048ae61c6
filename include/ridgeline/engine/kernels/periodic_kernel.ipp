#pragma once

#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/kernels/periodic_kernel.hpp>

namespace ridgeline::detail {

/// It is the Gaussian kernel of the points once each feature is wound onto a circle.
class PeriodicTerm final : public VectorTerm<PeriodicKernel> {
 public:
  using VectorTerm::VectorTerm;

  void describe(Parameters& parameters) const override {
    parameters.add("period", kernel_.period, kernel_.period_bounds, Role::period);
    parameters.add("length_scale", kernel_.length_scale, kernel_.length_scale_bounds, Role::shape);
    parameters.add("variance", kernel_.variance, kernel_.variance_bounds, Role::amplitude);
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override {
    return bell(Wound(kernel_, of_rows(pairs)).squares);
  }

  [[nodiscard]] FewValues beside(const Points& points, Range some, const Line& x) const override {
    const auto chords = [&](const Line& z) {
      double sum = 0;
      for_both(x, z, [&](Index, double u, double v) {
        const double turns = (std::fmod(u, kernel_.period) - std::fmod(v, kernel_.period)) / kernel_.period;
        sum += std::pow(2 * std::sin(std::numbers::pi * turns) / kernel_.length_scale, 2);
      });
      return sum;
    };
    return bell(for_few(points, some, chords));
  }

  void differentiate(const SamplePairs& samples, const Matrix& W, double*& gradient) const override {
    const PointPairs pairs = of_rows(samples);
    const Wound wound(kernel_, pairs);
    const Matrix weighted = W.cwiseProduct(bell(wound.squares));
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
                   (kernel_.period * kernel_.length_scale * kernel_.length_scale);
    *gradient++ += weighted.cwiseProduct(wound.squares).sum();
    *gradient++ += weighted.sum();
  }

  void add_slope(const SamplePairs& samples, const Matrix& W, Vector& slope) const override {
    const PointPairs pairs = of_rows(samples);
    const double speed = 2 * std::numbers::pi / kernel_.period;
    const Matrix weighted = speed / (kernel_.length_scale * kernel_.length_scale) * W.cwiseProduct(values(samples));
    for (Index i = 0; i < pairs.rows(); ++i) {
      for_both(pairs.right[pairs.b.first], pairs.left[pairs.a.first + i], [&](Index j, double x, double z) {
        slope[j] -= weighted(i) * std::sin(speed * (std::fmod(x, kernel_.period) - std::fmod(z, kernel_.period)));
      });
    }
  }

 private:
  struct Wound {
    Wound(const PeriodicKernel& kernel, const PointPairs& pairs)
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
  [[nodiscard]] Values bell(Values squares) const {
    squares *= 0.5;
    decay_in_place(squares);
    return kernel_.variance.value * squares;
  }
};

RIDGELINE_INLINE SharedTerm KernelRules<PeriodicKernel>::term(PeriodicKernel& kernel, OnVectors /*samples*/) {
  return std::make_shared<PeriodicTerm>(kernel);
}

}  // namespace ridgeline::detail
