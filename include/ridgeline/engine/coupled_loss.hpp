#pragma once

// The wider idea of a loss: a convex function of the scores of all rows at once. Cox's partial likelihood is one. So is
// a loss with parameters of its own, once those are always kept at their best.

#include <ridgeline/engine/line.hpp>
#include <ridgeline/engine/loss_function.hpp>
#include <ridgeline/engine/own_parameters.hpp>

namespace ridgeline {
class Expansion;
}

namespace ridgeline::detail {

/// Such a loss near some scores. Its Hessian by them is  diag(diagonal) - R R'.
class CoupledPoint {
 public:
  CoupledPoint() = default;
  CoupledPoint(const CoupledPoint&) = delete;
  CoupledPoint& operator=(const CoupledPoint&) = delete;
  virtual ~CoupledPoint() = default;

  double value = 0;
  Vector gradient;
  Vector diagonal;

  /// R' v, and R u.
  [[nodiscard]] virtual Vector reduce(Line v) const = 0;
  [[nodiscard]] virtual Vector spread(const Vector& u) const = 0;
  [[nodiscard]] Vector reduce(const Vector& v) const { return reduce(Line{v.data(), nullptr, v.size()}); }

  [[nodiscard]] virtual OwnParameters parameters() const = 0;

  // The rest is for standard errors.

  /// What each row adds to `gradient . v`, with all that it does through the other rows.
  [[nodiscard]] virtual Vector shares(const Vector& v) const = 0;
  /// A root U of the inverse Hessian by the parameters. Those follow a change v in the scores by  -U R' v.  Empty if
  /// they get no standard errors.
  [[nodiscard]] virtual Matrix parameter_root() const { return {}; }
  /// U' times each row's gradient by the parameters, as a column.
  [[nodiscard]] virtual Matrix parameter_shares() const { return {}; }
};

/// The weighted sum over some rows. It is never negative. Scores include their offsets.
class CoupledLoss {
 public:
  CoupledLoss() = default;
  CoupledLoss(const CoupledLoss&) = delete;
  CoupledLoss& operator=(const CoupledLoss&) = delete;
  virtual ~CoupledLoss() = default;

  /// It may go on from its last result, so only one thread may call it. It rejects rows that cannot be fitted.
  [[nodiscard]] virtual std::shared_ptr<const CoupledPoint> at(const Vector& scores) const = 0;
  /// With the parameters of a fit to other rows.
  [[nodiscard]] virtual double value_with(const Vector& scores, const OwnParameters& parameters) const = 0;
  /// At least zero if the loss never rises along this direction in the scores.
  [[nodiscard]] virtual double least_margin(const Vector& direction) const = 0;

  /// What makes it minus the log likelihood, when added.
  [[nodiscard]] virtual double constant() const { return 0; }
  /// The number of sets of rows that are not coupled with each other.
  [[nodiscard]] virtual Index strata() const { return 1; }
  /// Harrell's index. NaN if no two rows can be compared.
  [[nodiscard]] virtual double concordance(const Vector& /*scores*/) const { return std::nan(""); }
};

/// The members of a loss with parameters of its own.
struct ParametricLoss {
  std::function<Vector(const Vector& targets, const Vector& weights)> first_parameters;
  std::function<Expansion(const Eigen::ArrayXd& scores, const Eigen::ArrayXd& targets, const Vector& parameters)>
      expand;
  std::function<double(const Vector& direction, const Vector& targets)> least_margin{};
};

/// Its least value over those parameters, as a function of the scores. It comes with losses/expansion.hpp.
std::shared_ptr<const CoupledLoss> profiled(ParametricLoss loss, Vector targets, Vector weights);

/// The `LossFunction` of a coupled loss.
class CoupledFunction final : public LossFunction {
 public:
  using Factory = std::function<std::shared_ptr<const CoupledLoss>(const Matrix& targets, const Vector& weights)>;

  CoupledFunction(LossProperties properties, Factory factory)
      : LossFunction(properties), factory_(std::move(factory)) {}

  [[nodiscard]] std::shared_ptr<const CoupledLoss> on_rows(const Matrix& targets,
                                                           const Vector& weights) const override {
    return factory_(targets, weights);
  }

  double differentiate(RowBlock /*rows*/, Matrix& /*scores*/) const override { refuse(); }
  void curve(RowBlock /*rows*/, Matrix& /*scores*/) const override { refuse(); }

 private:
  [[noreturn]] static void refuse() { reject("this loss needs all rows at once, so it suits no stochastic optimizer"); }

  Factory factory_;
};

}  // namespace ridgeline::detail
