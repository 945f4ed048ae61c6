#pragma once

#include <ridgeline/engine/first_order/linear_sum.hpp>
#include <ridgeline/engine/update_rule.hpp>

namespace ridgeline::detail {

/// AdaGrad with a proximal step for the whole penalty, at the cost of each row's nonzeros.
///
/// While no row has its feature, a coefficient's step length is constant, so the penalty's steps have a closed
/// form. If the schedule changes the rate meanwhile, they are taken at its mean. A coefficient that has had no
/// gradient has no step length, and stays.
class LazyAdaGrad {
 public:
  LazyAdaGrad(const StochasticMethod& method, const LinearSum& f, const Vector& x0)
      : p_(f.features()), outputs_(f.outputs()), floor_(method.rule.epsilon), average_(method.average) {
    check_positive("epsilon", floor_);
    reserve_large(cells_, x0.size());
    cells_.resize(x0.size());
    for (Index at = 0; at < x0.size(); ++at) {
      const Index j = at % (p_ + 1);
      cell(j, at / (p_ + 1)) = {
          .x = x0[at], .l1 = j < p_ ? f.weights().l1[j] : 0, .l2 = j < p_ ? f.weights().l2[j] : 0};
    }
  }

  void step(LinearSum& f, Batch batch, double rate) {
    derivatives_.resize(outputs_);
    touched_.reserve(cells_.size());
    for (const Index i : batch) {
      const Line line = f.row(i);
      const auto for_cells = [&](const auto& visit) {
        line.for_each([&](Index j, double x) {
          for (Index k = 0; x != 0 && k < outputs_; ++k) visit(cell(j, k), k, x);
        });
        for (Index k = 0; f.has_intercept() && k < outputs_; ++k) visit(cell(p_, k), k, 1.0);
      };
      if (line.index != nullptr) {  // the cells are far apart, and each may lie across two cache lines
        for_cells([](const Cell& c, Index, double) {
          prefetch_address(&c.x);
          prefetch_address(&c.stamp.decays);
        });
      }
      derivatives_.setZero();
      for_cells([&](Cell& c, Index k, double x) {
        catch_up(c);
        derivatives_[k] += c.x * x;
      });
      f.differentiate(i, derivatives_.data(), batch);
      for_cells([&](Cell& c, Index k, double x) {
        if (c.gradient == 0) touched_.push_back(&c - cells_.data());
        c.gradient += derivatives_[k] * x;
      });
    }
    for (const Index at : touched_) {
      Cell& c = cells_[at];
      const double g = std::exchange(c.gradient, 0.0);
      c.squares += g * g;
      if (c.squares > 0) c.length = 1 / (std::sqrt(c.squares) + floor_);
      c.x -= rate * c.length * g;
    }
    touched_.clear();
    now_ = {now_.steps + 1, now_.rates + rate, now_.decays + rate * f.l2_multiple};
  }

  [[nodiscard]] Vector result() const {
    Vector x(std::ssize(cells_));
    for (Index at = 0; at < x.size(); ++at) x[at] = coefficient(at % (p_ + 1), at / (p_ + 1));
    return x;
  }

  /// One entry of the result.
  [[nodiscard]] double coefficient(Index j, Index k) const {
    Cell c = cells_[j * outputs_ + k];
    catch_up(c);
    return average_ && now_.steps > 0 ? c.sum / now_.steps : c.x;
  }

  static void archive(auto& self, auto& archive) {
    archive.as_numbers("cells", self.cells_);
    archive("steps", self.now_.steps)("rates", self.now_.rates)("decays", self.now_.decays);
  }

 private:
  struct Time {
    double steps = 0;
    double rates = 0;
    double decays = 0;
  };

  /// All that one coefficient needs, side by side in memory.
  struct Cell {
    double x = 0;
    double l1 = 0;
    double l2 = 0;
    double gradient = 0;
    double squares = 0;
    double length = 0;
    double sum = 0;
    Time stamp{};
  };

  Cell& cell(Index j, Index k) { return cells_[j * outputs_ + k]; }

  /// Takes the steps |x| <- max(|x| - threshold, 0) / (1 + decay) that `c` has missed.
  void catch_up(Cell& c) const {
    const Time then = std::exchange(c.stamp, now_);
    const double missed = now_.steps - then.steps;
    if (missed == 0 || c.x == 0) return;
    if (c.l1 + c.l2 == 0) return static_cast<void>(c.sum += missed * c.x);
    const double threshold = c.length * c.l1 * (now_.rates - then.rates) / missed;
    const double decay = c.length * c.l2 * (now_.decays - then.decays) / missed;
    if (missed == 1) {
      c.x = soft_threshold(c.x, threshold) / (1 + decay);
      c.sum += c.x;
      return;
    }
    constexpr double series_limit = 1e-5;  // below it the closed forms cancel
    if (threshold == 0 && missed * decay < series_limit) {
      const double sum = c.x * missed * (1 - (missed + 1) * decay * 0.5 * (1 - (missed + 2) * decay * (1.0 / 3)));
      c.sum += sum;
      c.x -= decay * sum;
      return;
    }
    const double size = std::abs(c.x);
    const double log_decay = std::log1p(decay);
    double m = missed;  // the steps that leave it nonzero
    if (threshold > 0) {
      m = std::min(m, std::floor(decay > 0 ? std::log1p(decay * size / threshold) / log_decay : size / threshold));
    }
    const double lost = -std::expm1(-m * log_decay);
    const double powers = decay > 0 ? lost / decay : m;  // the sum of (1 + decay)^-i
    const double nested = m * decay > series_limit ? (m - powers) / decay : m * (m + 1) / 2 * (1 - decay * (m + 2) / 3);
    c.sum += std::copysign(size * powers - threshold * nested, c.x);
    c.x = m < missed ? 0.0 : soft_threshold(c.x * (1 - lost), threshold * powers);
  }

  Index p_;
  Index outputs_;
  double floor_;
  bool average_;
  std::vector<Cell> cells_;
  Time now_;
  Indices touched_;
  Vector derivatives_;
};

}  // namespace ridgeline::detail
