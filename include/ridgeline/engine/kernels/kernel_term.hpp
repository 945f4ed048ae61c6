#pragma once

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/core/length_scale.hpp>
#include <ridgeline/engine/kernels/pairs.hpp>

namespace ridgeline::detail {

/// What a setting measures, which tells tuning where to look for it on data in raw units.
enum class Role { amplitude, length, period, offset, shape, noise };

/// A setting that tuning may change.
struct Parameter {
  std::string name;
  double* value;
  Bounds bounds;
  Role role;
  Index feature = -1;  ///< of a length that belongs to one
  bool is_given = true;
  /// If not negative, the place of another parameter, to which this one keeps its ratio.
  Index leader = -1;
};

/// Collects a kernel's parameters, and checks them.
struct Parameters {
  Index features = 1;
  std::string prefix{};
  std::vector<Parameter> list{};
  /// If this is not null, the kernel is being settled for a fit: lengths that are left out become these, and from then
  /// on every setting counts as given. Only the list still tells which were not.
  const LengthScale* first_lengths = nullptr;

  void add(const std::string& name, FromData<double>& setting, Bounds bounds, Role role) {
    role == Role::offset ? add_nonnegative(name, setting.value, bounds, role) : add(name, setting.value, bounds, role);
    list.back().is_given = setting.is_given || bounds.is_fixed();
    if (first_lengths != nullptr) setting.is_given = true;
  }

  void add(const std::string& name, LengthScale& lengths, Bounds bounds) {
    const bool is_given = lengths.is_given() || bounds.is_fixed();
    if (first_lengths != nullptr && !lengths.is_given()) lengths = is_given ? LengthScale(1.0) : *first_lengths;
    check_lengths(lengths, features);
    for (Index j = 0; j < lengths.size(); ++j) {
      add(name, lengths[j], bounds, Role::length, lengths.size() > 1 ? j : -1);
      list.back().is_given = is_given;
    }
  }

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

/// The operations on a kernel, or on one operand of a sum or a product. It refers to that kernel's settings.
class KernelTerm {
 public:
  KernelTerm() = default;
  KernelTerm(const KernelTerm&) = delete;
  KernelTerm& operator=(const KernelTerm&) = delete;
  virtual ~KernelTerm() = default;

  /// Checks the settings and lists the parameters.
  virtual void describe(Parameters& parameters) const = 0;

  [[nodiscard]] virtual Matrix values(const SamplePairs& pairs) const = 0;

  /// For each parameter in turn, adds to `*gradient++` the derivative of sum(W * values) by its logarithm.
  virtual void differentiate(const SamplePairs& pairs, const Matrix& W, double*& gradient) const = 0;

  /// Adds to `slope` the gradient of sum(W * values) by the one sample on the right.
  virtual void add_slope(const SamplePairs& /*pairs*/, const Matrix& /*W*/, Vector& /*slope*/) const {
    reject("gradient needs a built-in kernel: a function of yours has no derivative");
  }

  /// Our kernels on vectors give their values between `x` and a few points without allocating.
  [[nodiscard]] virtual bool has_beside() const { return false; }
  [[nodiscard]] virtual FewValues beside(const Points& /*points*/, Range /*some*/, const Line& /*x*/) const {
    return {};
  }

  /// Whether it is a user's function, whose cost is unknown.
  [[nodiscard]] virtual bool is_users() const { return false; }

  [[nodiscard]] Parameters parameters(Index features) const {
    Parameters found{.features = features};
    describe(found);
    return found;
  }

  [[nodiscard]] Matrix checked_values(const SamplePairs& pairs) const {
    Matrix block = values(pairs);
    if (std::isfinite(block.sum())) return block;
    for (Index at = 0; at < block.size(); ++at) {
      const Index i = at % block.rows();
      if (std::isfinite(block(at))) continue;
      reject("the kernel is ", block(at), " on samples ", pairs.a.first + i, " and ",
             pairs.b.first + pairs.partner(i, at / block.rows()));
    }
    return block;
  }
};

/// The base of our kernels on vectors.
template <class Kernel>
class VectorTerm : public KernelTerm {
 public:
  explicit VectorTerm(Kernel& kernel) : kernel_(kernel) {}

  [[nodiscard]] bool has_beside() const final { return true; }

 protected:
  static PointPairs of_rows(const SamplePairs& pairs) {
    return {pairs.left.points(), pairs.a, pairs.right.points(), pairs.b, pairs.matched};
  }

  Kernel& kernel_;
};

}  // namespace ridgeline::detail
