#pragma once

// What the library asks of a kernel. A user's function of two samples is one as it stands.

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/kernels/samples.hpp>

namespace ridgeline::detail {

/// What a setting measures, which tells tuning where to look for it on data in raw units.
enum class Role { amplitude, length, offset, shape, noise };

/// A setting that tuning may change.
struct Parameter {
  std::string name;
  double* value;
  Bounds bounds;
  Role role;
  Index feature = -1;  ///< of a length that belongs to one
};

/// Collects a kernel's parameters, and checks them.
struct Parameters {
  Index features = 1;
  std::string prefix{};
  std::vector<Parameter> list{};

  void add(const std::string& name, double& value, Bounds bounds, Role role, Index feature = -1) {
    const std::string whole = prefix + name + (feature < 0 ? "" : concat("[", feature, "]"));
    check_bounds(prefix + name, bounds);
    check_positive(whole.c_str(), value);
    list.push_back({whole, &value, bounds, role, feature});
  }

  /// For a setting that may be zero, where it then stays.
  void add_nonnegative(const std::string& name, double& value, Bounds bounds, Role role) {
    check_nonnegative((prefix + name).c_str(), value);
    check_bounds(prefix + name, bounds);
    list.push_back({prefix + name, &value, value == 0 ? Bounds::fixed() : bounds, role});
  }
};

/// A kernel's values between one sample and a few others, on the stack.
using FewValues = Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::ColMajor, 256, 1>;

/// `f(point)` for `some` of the points.
FewValues for_few(const Points& points, Range some, const auto& f) {
  FewValues values(some.size);
  for (Index i = 0; i < some.size; ++i) values[i] = f(points[some.first + i]);
  return values;
}

/// The operations on a kernel. Each of ours specializes this, and the general form serves a user's function. Ours on
/// vectors also have `beside(kernel, points, some, x)`, which gives `FewValues` and allocates nothing.
template <class Kernel>
struct KernelRules {
  static constexpr bool is_users = true;

  /// Checks the settings and lists the parameters.
  static void describe(Kernel& /*kernel*/, Parameters& /*parameters*/) {}

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    using Sample = decltype(sample_at(pairs.left, 0));
    static_assert(std::is_invocable_r_v<double, const Kernel&, const Sample&, const Sample&>,
                  "a kernel must take two samples and return a number; rows of a matrix arrive as Eigen::VectorXd");
    if constexpr (std::same_as<Samples, Points>) {
      std::vector<Vector> left(pairs.a.size);
      std::vector<Vector> right(pairs.b.size);
      for (Index i = 0; i < pairs.a.size; ++i) left[i] = pairs.left.vector(pairs.a.first + i);
      for (Index k = 0; k < pairs.b.size; ++k) right[k] = pairs.right.vector(pairs.b.first + k);
      return pairs.each([&](Index i, Index k) { return static_cast<double>(kernel(left[i], right[k])); });
    } else {
      return pairs.each([&](Index i, Index k) {
        return static_cast<double>(kernel(pairs.left[pairs.a.first + i], pairs.right[pairs.b.first + k]));
      });
    }
  }

  /// For each parameter in turn, adds to `*gradient++` the derivative of sum(W * values) by its logarithm.
  template <class Samples>
  static void differentiate(const Kernel& /*kernel*/, const Pairs<Samples>& /*pairs*/, const Matrix& /*W*/,
                            double*& /*gradient*/) {}

  /// Adds to `slope` the gradient of sum(W * values) by the one sample on the right.
  static void add_slope(const Kernel& /*kernel*/, const PointPairs& /*pairs*/, const Matrix& /*W*/, Vector& /*slope*/) {
    reject("gradient needs a built-in kernel: a function of yours has no derivative");
  }
};

template <class Kernel>
concept BuiltInKernel = !requires { KernelRules<Kernel>::is_users; };

template <class Kernel>
concept HasBeside = requires(const Kernel& kernel, const Points& points, const Line& x) {
  KernelRules<Kernel>::beside(kernel, points, Range{}, x);
};

template <class Samples>
PointPairs of_rows(const Pairs<Samples>& pairs) {
  static_assert(std::same_as<Samples, Points>, "this kernel compares vectors: give X as a matrix, a sample a row");
  return pairs;
}

template <class Kernel>
Parameters parameters_of(Kernel& kernel, Index features) {
  Parameters parameters{.features = features};
  KernelRules<Kernel>::describe(kernel, parameters);
  return parameters;
}

template <class Kernel>
void check_kernel(Kernel kernel, Index features) {
  parameters_of(kernel, features);
}

template <class Kernel, class Samples>
Matrix kernel_values(const Kernel& kernel, const Pairs<Samples>& pairs) {
  Matrix values = KernelRules<Kernel>::values(kernel, pairs);
  if (std::isfinite(values.sum())) return values;
  for (Index at = 0; at < values.size(); ++at) {
    const Index i = at % values.rows();
    if (std::isfinite(values(at))) continue;
    reject("the kernel is ", values(at), " on samples ", pairs.a.first + i, " and ",
           pairs.b.first + pairs.partner(i, at / values.rows()));
  }
  return values;
}

/// What `kernel(x, z)` returns for one of our kernels.
template <class Kernel, class X, class Z>
double kernel_value(const Kernel& kernel, const X& x, const Z& z) {
  using Item = std::conditional_t<DesignMatrix<X>, void, Owned<const X&>>;
  const auto left = one_sample<Item>(x);
  const auto right = one_sample<Item>(z);
  if (features_of(left) != features_of(right)) {
    reject("the two samples have ", features_of(left), " and ", features_of(right), " entries");
  }
  check_kernel(kernel, features_of(left));
  return kernel_values(kernel, Pairs<SamplesOf<Item>>{left, {0, 1}, right, {0, 1}, true})(0);
}

}  // namespace ridgeline::detail
