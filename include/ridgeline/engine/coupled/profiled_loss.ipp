#pragma once

#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/losses/expansion.hpp>

namespace ridgeline::detail {

/// A loss at some scores and some values of its own parameters. With T = L L' its Hessian by those, and B that between
/// the scores and those, R is  B L'^-1.
class ProfiledPoint final : public CoupledPoint {
 public:
  ProfiledPoint(const ParametricLoss& loss, const Vector& targets, const Vector& weights, const Vector& scores,
                Vector own)
      : own_(std::move(own)) {
    const Index n = scores.size();
    const Index q = own_.size();
    const auto expand = [&](Range rows) {
      Expansion some = loss.expand(scores.segment(rows.first, rows.size), targets.segment(rows.first, rows.size), own_);
      complete(some, rows.size);
      return some;
    };
    const Index uses = expand({0, 1}).uses();
    gradient.resize(n);
    diagonal.resize(n);
    places_.resize(n, uses);
    slopes_.resize(n, uses);
    crosses_.resize(n, uses);
    // T, and beside it the gradient by the parameters and the value.
    const Matrix sums = parallel_sum(n, threads_for(n, 50), q, q + 2, [&](Range all, Matrix& sum) {
      for_blocks(all, 256, [&](Range rows) { take(rows, expand(rows), weights.segment(rows.first, rows.size), sum); });
    });
    hessian_ = sums.leftCols(q);
    own_gradient_ = sums.col(q);
    value = sums(0, q + 1);
  }

  /// Finds Newton's step in the parameters, of which none moves by much more than `longest`. Returns twice what it
  /// would gain, or NaN if they are out of their range.
  double prepare_step(double longest) {
    const auto try_factor = [&](double jitter) {
      L_ = hessian_;
      L_.diagonal() += jitter * hessian_.diagonal() + own_gradient_.cwiseAbs() / longest;
      L_.diagonal().array() += 1e-200;
      return factor_cholesky(L_);
    };
    if (!std::isfinite(value) || !factor_with_jitter({0, 1e-12, 1e-6}, try_factor)) return std::nan("");
    step_ = -own_gradient_;
    solve_cholesky(L_, step_);
    return -own_gradient_.dot(step_);
  }

  [[nodiscard]] const Vector& own() const { return own_; }
  [[nodiscard]] const Vector& step() const { return step_; }

  /// Takes a step so short that the gradient follows it in a straight line.
  void take_last_step() {
    own_ += step_;
    gradient += crossed(step_);
  }

  /// About the best parameters after the scores have moved by `change`.
  [[nodiscard]] Vector following(const Vector& change) const {
    Vector move = reduce(change);
    solve_upper(L_, move);
    return own_ - move;
  }

  using CoupledPoint::reduce;
  [[nodiscard]] Vector reduce(Line v) const override {
    Vector sums = Vector::Zero(own_.size());
    for (Index a = 0; a < places_.cols(); ++a)
      v.for_each([&](Index i, double x) { sums[places_(i, a)] += crosses_(i, a) * x; });
    solve_lower(L_, sums);
    return sums;
  }

  [[nodiscard]] Vector spread(const Vector& u) const override {
    Vector move = u;
    solve_upper(L_, move);
    return crossed(move);
  }

  [[nodiscard]] OwnParameters parameters() const override { return {own_}; }

  [[nodiscard]] Vector shares(const Vector& v) const override {
    return v.cwiseProduct(gradient) + along(slopes_, following(v) - own_);
  }

  [[nodiscard]] Matrix parameter_root() const override { return inverse_root(L_); }

  [[nodiscard]] Matrix parameter_shares() const override {
    check_memory("the rows' gradients", own_.size(), gradient.size());
    Matrix all = large_zeros(own_.size(), gradient.size());
    for (Index i = 0; i < all.cols(); ++i) {
      for (Index a = 0; a < places_.cols(); ++a) all(places_(i, a), i) += slopes_(i, a);
      solve_lower(L_, all.col(i));
    }
    return all;
  }

 private:
  void complete(Expansion& some, Index rows) const {
    if (some.places.size() == 0) {
      some.places.resize(rows, own_.size());
      for (Index a = 0; a < own_.size(); ++a) some.places.col(a).setConstant(static_cast<int>(a));
    }
    if (some.value.size() != rows || some.first(0).size() != rows || some.places.rows() != rows ||
        some.places.cols() != some.uses() || (places_.size() > 0 && some.uses() != places_.cols()) ||
        some.places.minCoeff() < 0 || some.places.maxCoeff() >= own_.size())
      reject("the loss's expansion does not suit ", rows, " rows and ", own_.size(), " parameters");
  }

  void take(Range rows, Expansion some, const Eigen::ArrayXd& weights, Matrix& sum) {
    const Index q = own_.size();
    sum(0, q + 1) += (weights * some.value).sum();
    gradient.segment(rows.first, rows.size) = weights * some.first(0);
    diagonal.segment(rows.first, rows.size) = weights * some.second(0, 0);
    places_.middleRows(rows.first, rows.size) = some.places;
    for (Index a = 0; a < some.uses(); ++a) {
      slopes_.col(a).segment(rows.first, rows.size) = weights * some.first(a + 1);
      crosses_.col(a).segment(rows.first, rows.size) = weights * some.second(0, a + 1);
      for (Index i = 0; i < rows.size; ++i) sum(some.places(i, a), q) += slopes_(rows.first + i, a);
      for (Index b = 0; b < some.uses(); ++b) {
        const auto second = some.second(a + 1, b + 1);
        for (Index i = 0; i < rows.size; ++i) sum(some.places(i, a), some.places(i, b)) += weights[i] * second[i];
      }
    }
  }

  /// For each row, the product of its `entries` with those of `move` at its places.
  [[nodiscard]] Vector along(const Matrix& entries, const Vector& move) const {
    Vector sums = Vector::Zero(entries.rows());
    for (Index a = 0; a < entries.cols(); ++a) {
      for (Index i = 0; i < sums.size(); ++i) sums[i] += entries(i, a) * move[places_(i, a)];
    }
    return sums;
  }
  [[nodiscard]] Vector crossed(const Vector& move) const { return along(crosses_, move); }

  Vector own_;
  Vector own_gradient_;
  Matrix hessian_;
  Matrix L_;
  Vector step_;
  // For each row and each parameter that it uses: its position, and the weighted derivatives by it and by the score.
  Eigen::ArrayXXi places_;
  Matrix slopes_;
  Matrix crosses_;
};

/// Finds the best parameters for each set of scores by Newton's method, from those that the last set foretells.
class ProfiledLoss final : public CoupledLoss {
 public:
  ProfiledLoss(ParametricLoss loss, Vector targets, Vector weights)
      : loss_(std::move(loss)), targets_(std::move(targets)), weights_(std::move(weights)) {}

  /// Its value is infinite if there are no best parameters.
  [[nodiscard]] std::shared_ptr<const CoupledPoint> at(const Vector& scores) const override {
    constexpr int most_steps = 200;
    constexpr double tolerance = 1e-22;  // of the decrement, relative to the loss
    constexpr double safe = 1e-10;       // the gain of so short a step may be lost in rounding
    Trial now = start_at(scores);
    if (first_value_ == 0) first_value_ = std::abs(now.point->value);
    double before = infinity;
    for (int steps = 0; steps < most_steps && now.decrement >= 0; ++steps) {
      const double size = std::max(std::abs(now.point->value), 1e-6 * first_value_);
      const bool is_safe = now.decrement <= safe * size;
      if (now.decrement <= tolerance * size || (is_safe && now.decrement > 0.9 * before)) {
        now.point->take_last_step();
        last_scores_ = scores;
        return last_ = std::move(now.point);
      }
      before = now.decrement;
      const auto try_step = [&](double length) {
        Trial next = trial(scores, now.point->own() + length * now.point->step());
        const double needed = now.point->value - sufficient_decrease * length * now.decrement;
        if (!(next.decrement >= 0 && (is_safe || next.point->value <= needed))) return false;
        now = std::move(next);
        return true;
      };
      if (!backtracking_search(1, 60, try_step)) break;
    }
    if (!last_) reject("the loss's own parameters have no best value, or its first ones are out of range");
    now.point->value = infinity;
    return now.point;
  }

  [[nodiscard]] double value_with(const Vector& scores, const OwnParameters& parameters) const override {
    return ProfiledPoint(loss_, targets_, weights_, scores, parameters.values).value;
  }

  [[nodiscard]] double least_margin(const Vector& direction) const override {
    return loss_.least_margin ? loss_.least_margin(direction, targets_) : -infinity;
  }

 private:
  struct Trial {
    std::shared_ptr<ProfiledPoint> point;
    double decrement;
  };

  [[nodiscard]] Trial trial(const Vector& scores, const Vector& own) const {
    const auto point = std::make_shared<ProfiledPoint>(loss_, targets_, weights_, scores, own);
    return {point, point->prepare_step(4 * (1 + own.lpNorm<Eigen::Infinity>() + scores.lpNorm<Eigen::Infinity>()))};
  }

  [[nodiscard]] Trial start_at(const Vector& scores) const {
    if (!last_) {
      const Vector first = loss_.first_parameters(targets_, weights_);
      if (first.size() == 0) reject("the loss returned no first parameters");
      return trial(scores, first);
    }
    Trial foretold = trial(scores, last_->following(scores - last_scores_));
    return foretold.decrement >= 0 ? foretold : trial(scores, last_->own());
  }

  ParametricLoss loss_;
  Vector targets_;
  Vector weights_;
  mutable std::shared_ptr<const ProfiledPoint> last_;
  mutable Vector last_scores_;
  mutable double first_value_ = 0;
};

RIDGELINE_INLINE std::shared_ptr<const CoupledLoss> profiled(ParametricLoss loss, Vector targets, Vector weights) {
  return std::make_shared<const ProfiledLoss>(std::move(loss), std::move(targets), std::move(weights));
}

}  // namespace ridgeline::detail
