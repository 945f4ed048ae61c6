#pragma once

#include <ridgeline/engine/coupled/concordance.hpp>
#include <ridgeline/engine/coupled/hazard_sums.hpp>
#include <ridgeline/engine/coupled_loss.hpp>
#include <set>

namespace ridgeline::detail {

/// Half the deviance of Cox's partial likelihood. By Efron's rule, the d events of one time leave its risk set a d-th
/// each at a step. With E their summed hazard, O that of the other rows, and D their weight, that time adds
///
///     D / d  sum_c log((O + c E) / (c D))  -  sum_i weight_i score_i,     for c = 1, (d - 1) / d, ..., 1 / d.
class PartialLikelihood final : public CoupledLoss {
 public:
  /// All `weights` are positive.
  PartialLikelihood(const Matrix& Y, Vector weights)
      : sets_(Y), weights_(std::move(weights)), totals_(Vector::Zero(sets_.count())) {
    Indices counts(sets_.count());
    for (const Index i : sets_.events) {
      ++counts[sets_.end[i]];
      totals_[sets_.end[i]] += weights_[i];
    }
    const Index steps = std::ssize(sets_.events);
    step_shares_.resize(steps);
    step_weights_.resize(steps);
    for (Index k = 0; k < sets_.count(); ++k) {
      const auto d = static_cast<double>(counts[k]);
      if (d > 1) tied_.push_back(k);
      for (Index left = counts[k]; left > 0; --left) {
        step_shares_[std::ssize(step_times_)] = static_cast<double>(left) / d;
        step_weights_[std::ssize(step_times_)] = totals_[k] / d;
        step_times_.push_back(k);
      }
    }
    least_sums_ = step_shares_.cwiseProduct(gather(totals_, step_times_));
    const auto strata = sets_.times->col(0);
    for (Index i = 0; i < Y.rows(); ++i) {
      if (sets_.first[i] == sets_.end[i] &&
          !std::binary_search(strata.data(), strata.data() + strata.size(), Y(i, stratum_column)))
        quiet_strata_.insert(Y(i, stratum_column));
    }
  }

  [[nodiscard]] const RiskSets& sets() const { return sets_; }

  [[nodiscard]] std::shared_ptr<const CoupledPoint> at(const Vector& scores) const override {
    if (sets_.events.empty()) reject("there are no events, so nothing shows whose hazard is higher");
    return at(scores, Vector::Ones(sets_.count()));
  }

  /// With each time's term multiplied by its factor. The result must not outlive this object.
  [[nodiscard]] std::shared_ptr<const CoupledPoint> at(const Vector& scores, const Vector& factors) const {
    return std::make_shared<const Point>(*this, scores, factors);
  }

  [[nodiscard]] double value_with(const Vector& scores, const OwnParameters& /*parameters*/) const override {
    return sets_.events.empty() ? 0.0 : at(scores)->value;
  }

  /// No event may fall behind any row that is at risk with it.
  [[nodiscard]] double least_margin(const Vector& direction) const override {
    const Index m = sets_.count();
    const Vector peaks = sets_.largest(direction)[1];
    double least = infinity;
    for (const Index i : sets_.events) {
      const Index k = sets_.end[i];
      least = std::min(least, direction[i] - peaks[m + k]);
      if (weights_[i] < totals_[k]) least = std::min(least, direction[i] - peaks[k]);
    }
    return least < infinity ? least : 0.0;
  }

  [[nodiscard]] double constant() const override { return (step_weights_.array() * least_sums_.array().log()).sum(); }

  [[nodiscard]] Index strata() const override {
    Index count = 0;
    for (Index k = 0; k < sets_.count(); ++k) count += sets_.starts_stratum(k) ? 1 : 0;
    return count;
  }

  [[nodiscard]] double concordance(const Vector& scores) const override {
    return concordance_of(sets_, weights_, scores);
  }

 private:
  /// Over the steps of a time, R' v would have an entry for each: the mean of v in its risk set. Those span only two
  /// dimensions, so two entries stand for them all.
  class Point final : public CoupledPoint {
   public:
    Point(const PartialLikelihood& loss, const Vector& scores, const Vector& factors)
        : loss_(loss), sums_(loss.sets_, loss.weights_, scores), m_(loss.sets_.count()) {
      const Vector ones = Vector::Ones(scores.size());
      const Vector totals = sums_.of({ones.data(), nullptr, ones.size()});
      const Indices& times = loss.step_times_;
      const Vector weights = loss.step_weights_.cwiseProduct(gather(factors, times));
      const Vector at_risk = gather(totals.tail(m_), times) + loss.step_shares_.cwiseProduct(gather(totals, times));
      value = (weights.array() * (at_risk.array() / loss.least_sums_.array()).log()).sum();
      hazards_ = Vector::Zero(2 * m_);
      Eigen::Array<double, Eigen::Dynamic, 3> squares = Eigen::Array<double, Eigen::Dynamic, 3>::Zero(m_, 3);
      for (Index step = 0; step < at_risk.size(); ++step) {
        const Index k = times[step];
        const double c = loss.step_shares_[step];
        const double inverse = 1 / at_risk[step];
        const double hazard = weights[step] * inverse;
        hazards_[k] += c * hazard;
        hazards_[m_ + k] += hazard;
        squares.row(k) += hazard * inverse * Eigen::Array<double, 1, 3>(1, c, c * c);
      }
      of_others_ = squares.col(0).sqrt();
      of_events_ = squares.col(1) / of_others_.array().max(std::numeric_limits<double>::min());
      of_ties_ = gather(Vector((squares.col(2) - of_events_.array().square()).max(0.0)), loss.tied_).cwiseSqrt();
      gradient = diagonal = sums_.by_row(hazards_);
      for (const Index i : loss.sets_.events) {
        const Index k = loss.sets_.end[i];
        gradient[i] -= factors[k] * loss.weights_[i];
        value += factors[k] * loss.weights_[i] * (sums_.log_units[k] - scores[i]);
      }
    }

    using CoupledPoint::reduce;
    [[nodiscard]] Vector reduce(Line v) const override {
      const Vector sums = sums_.of(v);
      Vector u(m_ + of_ties_.size());
      u << of_events_.cwiseProduct(sums.head(m_)) + of_others_.cwiseProduct(sums.tail(m_)),
          of_ties_.cwiseProduct(gather(sums, loss_.tied_));
      return u;
    }

    [[nodiscard]] Vector spread(const Vector& u) const override {
      Vector factors(2 * m_);
      factors << of_events_.cwiseProduct(u.head(m_)), of_others_.cwiseProduct(u.head(m_));
      for (Index t = 0; t < of_ties_.size(); ++t) factors[loss_.tied_[t]] += of_ties_[t] * u[m_ + t];
      return sums_.by_row(factors);
    }

    [[nodiscard]] OwnParameters parameters() const override {
      Vector logs(m_);
      double unit = 0;  // the logarithm of that of the running sum
      double sum = 0;
      for (Index k = 0; k < m_; ++k) {
        const double own = -sums_.log_units[k];
        if (loss_.sets_.starts_stratum(k)) std::tie(unit, sum) = std::pair(own, 0.0);
        if (own > unit) sum *= std::exp(std::exchange(unit, own) - own);
        sum += hazards_[m_ + k] * (own == unit ? 1.0 : std::exp(own - unit));
        logs[k] = std::max(unit + std::log(sum), loss_.sets_.starts_stratum(k) ? -infinity : logs[k - 1]);
      }
      return loss_.baseline(std::move(logs));
    }

    /// Minus the score residuals of Therneau and Grambsch.
    [[nodiscard]] Vector shares(const Vector& v) const override {
      const Vector terms = hazards_.cwiseProduct(sums_.of({v.data(), nullptr, v.size()}));
      Vector all = v.cwiseProduct(gradient) - spread(reduce(v));
      for (const Index i : loss_.sets_.events) {
        const Index k = loss_.sets_.end[i];
        all[i] += loss_.weights_[i] / loss_.totals_[k] * (terms[k] + terms[m_ + k]);
      }
      return all;
    }

   private:
    const PartialLikelihood& loss_;
    HazardSums sums_;
    Index m_;
    Vector hazards_;  // the baseline's, for each of the sums
    // The factors of the sums in R'.
    Vector of_events_;
    Vector of_others_;
    Vector of_ties_;
  };

  /// A stratum without events gets one time, with no hazard.
  [[nodiscard]] OwnParameters baseline(Vector logs) const {
    if (quiet_strata_.empty()) return {std::move(logs), sets_.times};
    const Index count = logs.size() + std::ssize(quiet_strata_);
    Matrix all(count, 3);
    all.topRows(logs.size()) << *sets_.times, logs;
    for (Index at = logs.size(); const double stratum : quiet_strata_) all.row(at++) << stratum, 0, -1e300;
    Indices order = identity_order(count);
    std::ranges::sort(order, {}, [&](Index at) { return std::pair(all(at, 0), at); });
    all = gather_rows(all, order);
    return {all.col(2), std::make_shared<const Matrix>(all.leftCols(2))};
  }

  RiskSets sets_;
  std::set<double> quiet_strata_;
  Vector weights_;
  Vector totals_;  // D
  Indices tied_;   // the times with several events
  // For each step: its time, c, D / d, and c D.
  Indices step_times_;
  Vector step_shares_;
  Vector step_weights_;
  Vector least_sums_;
};

}  // namespace ridgeline::detail
