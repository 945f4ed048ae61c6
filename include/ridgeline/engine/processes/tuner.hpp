#pragma once

// The search for the parameters of greatest evidence. It knows them only by their roles.

#include <ridgeline/engine/minimize/bounded_quasi_newton.hpp>
#include <ridgeline/engine/processes/evidence.hpp>

namespace ridgeline::detail {

/// What the search needs of a process and its data, at the current values of the parameters.
struct TuningProblem {
  std::vector<Parameter> parameters;  ///< any noise comes last
  Index rows;
  double mean_square;  ///< of the targets
  double variance;
  Vector deviations;    ///< of the features
  double squared_norm;  ///< of a sample, on average
  FunctionRef<double()> prior_variance;
  /// Nothing where the matrix cannot be factored. The gradient is computed if asked for.
  FunctionRef<std::optional<EvidenceSlope>(bool)> evidence;
  /// Set where `evidence` starts on a sample of the rows. Each call moves it to a larger one, and returns its size, or
  /// zero if there is none.
  std::function<Index()> widen{};
  /// On those, chance alone gives a gradient of about 1 / sqrt(rows) for each row. This share of that counts as zero.
  double share_of_chance = 0.02;
};

/// Maximizes the evidence over the logarithms of the free parameters, within their bounds and within limits of its own.
class Tuner {
 public:
  Tuner(const TuningProblem& problem, const IterationCallback& on_iteration)
      : problem_(problem), on_iteration_(on_iteration), unit_(problem.variance > 0 ? problem.variance : 1.0) {
    for (Index j = 0; j < std::ssize(problem.parameters); ++j) {
      const Parameter& parameter = problem.parameters[j];
      if (!parameter.bounds.is_fixed())
        *parameter.value = std::clamp(*parameter.value, parameter.bounds.lower(), parameter.bounds.upper());
      if (!parameter.bounds.is_fixed() && parameter.bounds.lower() < parameter.bounds.upper()) free_.push_back(j);
    }
    for (const Parameter& one : problem.parameters)
      ratios_.push_back(one.leader >= 0 ? *one.value / *problem.parameters[one.leader].value : 0.0);
    given_ = Vector(count());
    for (Index j = 0; j < count(); ++j) given_[j] = std::log(*parameter(j).value);
    start_from_data();
    const Vector typical = scaled_start(1, 1, problem.mean_square);
    limits_ = {given_, given_};
    for (Index j = 0; j < count(); ++j) {
      const bool is_square =
          parameter(j).role == Role::amplitude || parameter(j).role == Role::offset || parameter(j).role == Role::noise;
      const double margin = std::log(is_square ? 1e12 : 1e6);
      limits_.lower[j] = std::max(std::min(given_[j], typical[j]) - margin, std::log(parameter(j).bounds.lower()));
      limits_.upper[j] = std::min(std::max(given_[j], typical[j]) + margin, std::log(parameter(j).bounds.upper()));
    }
  }

  /// Climbs from the given values, from values that suit the data's units if those are better, and from `restarts`
  /// random ones. Follows the best through the larger samples, and leaves it in the parameters.
  Report run(int restarts, std::uint64_t seed) {
    if (count() == 0 || problem_.mean_square == 0) {
      set(given_);
      return {.status = Status::converged, .optimality = 0};
    }
    std::vector<Vector> starts{given_};
    double best_start = value_at(given_);
    for (const double length : {3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003}) {
      for (const double noise : {0.3, 0.01}) {
        if (noise < 0.3 && problem_.parameters.back().role != Role::noise) continue;
        Vector start = scaled_start(length, noise, problem_.mean_square);
        if (const double value = value_at(start); value > best_start) {
          best_start = value;
          starts.resize(2);
          starts[1] = std::move(start);
        }
      }
    }
    // Targets far from the prior mean favour long lengths, from which a climb takes detail for noise.
    if (starts.size() > 1) starts.push_back(scaled_start(0.3, 0.01, unit_));
    Random random(seed);
    for (int restart = 0; restart < restarts; ++restart) {
      const double length = 3 * std::pow(0.01, random.uniform());
      starts.push_back(
          scaled_start(length, std::pow(1e-4, random.uniform()), restart % 2 == 0 ? unit_ : problem_.mean_square));
      starts.back() += random.normal(count(), 1);
    }
    Minimum best{{}, {.objective = infinity}};
    std::optional<BoundedQuasiNewton> best_method;
    for (const Vector& start : starts) {
      if (cancelled_ || value_at(start) == -infinity) continue;
      BoundedQuasiNewton method(limits_, 20, longest);
      Minimum found = climb(start, method, problem_.rows, 1e-7);
      if (!(found.report.objective < best.report.objective)) continue;
      best = std::move(found);
      best_method.emplace(std::move(method));
    }
    if (best_method && problem_.widen) follow(best, best_method);
    set(best.x.size() > 0 ? best.x : given_);
    if (best.x.size() == 0) best.report.status = Status::stalled;
    if (cancelled_) best.report.status = Status::cancelled;
    best.report.iterations = iterations_;
    return best.report;
  }

 private:
  [[nodiscard]] Index count() const { return std::ssize(free_); }
  [[nodiscard]] const Parameter& parameter(Index j) const { return problem_.parameters[free_[j]]; }

  void set(const Vector& logs) const {
    for (Index j = 0; j < count(); ++j) {
      *parameter(j).value = std::clamp(std::exp(logs[j]), parameter(j).bounds.lower(), parameter(j).bounds.upper());
    }
    for (std::size_t at = 0; at < ratios_.size(); ++at) {
      const Parameter& one = problem_.parameters[at];
      if (one.leader >= 0) *one.value = ratios_[at] * *problem_.parameters[one.leader].value;
    }
  }

  /// From the gradient by all parameters to that by the free ones.
  [[nodiscard]] Vector free_gradient(Vector gradient) const {
    for (Index at = 0; at < std::ssize(ratios_); ++at) {
      if (const Index leader = problem_.parameters[at].leader; leader >= 0) gradient[leader] += gradient[at];
    }
    return gather(gradient, free_);
  }

  /// Gives what was left out a start in the data's units. Lengths have one already.
  void start_from_data() {
    const Vector typical = scaled_start(1, 0.1, problem_.mean_square);
    for (Index j = 0; j < count(); ++j) {
      if (!parameter(j).is_given && parameter(j).role != Role::length) given_[j] = typical[j];
    }
    for (Index j = 0; j < count(); ++j) {
      if (!parameter(j).is_given && parameter(j).role == Role::period) scan_periods(j);
    }
  }

  /// The evidence has a narrow peak at a period, so this tries every quarter of a cycle over the samples' span.
  void scan_periods(Index j) {
    const double span = 3.5 * problem_.deviations.maxCoeff();  // of evenly spread samples
    Vector trial = given_;
    double best = -infinity;
    for (Index quarters = 2; span > 0 && quarters <= problem_.rows; ++quarters) {
      trial[j] = std::log(4 * span / static_cast<double>(quarters));
      if (const double value = value_at(trial); value > best) {
        best = value;
        given_[j] = std::log(*parameter(j).value);
      }
    }
  }

  [[nodiscard]] double value_at(const Vector& logs) const {
    set(logs);
    const auto evidence = problem_.evidence(false);
    return evidence && std::isfinite(evidence->value) ? evidence->value : -infinity;
  }

  /// Lengths that are `length` times the spread of the inputs, noise that is the share `noise` of the targets'
  /// variance, and amplitudes that give each term of the kernel the variance `size`.
  [[nodiscard]] Vector scaled_start(double length, double noise, double size) const {
    const Vector& deviations = problem_.deviations;
    Vector logs = given_;
    Random random(0);
    for (Index j = 0; j < count(); ++j) {
      const Parameter& p = parameter(j);
      const double spread = !p.is_given     ? std::exp(given_[j])
                            : p.feature < 0 ? deviations.norm()
                                            : deviations[p.feature] * std::sqrt(deviations.size());
      // Equal terms of a sum would stay equal if they started so.
      if (p.role == Role::length && spread > 0) logs[j] = std::log(length * spread) + 0.2 * random.uniform();
      if (p.role == Role::noise) logs[j] = std::log(noise * unit_);
      if (p.role == Role::offset && problem_.squared_norm > 0) logs[j] = std::log(problem_.squared_norm);
    }
    // An amplitude's own term is what remains once it has been made to dwarf the others.
    constexpr double boost = 150;
    for (Index j = 0; j < count() && size > 0; ++j) {
      if (parameter(j).role != Role::amplitude) continue;
      set(logs);
      *parameter(j).value *= std::exp(boost);
      const double shortfall = std::log(size) - (std::log(problem_.prior_variance()) - boost);
      if (std::abs(shortfall) < 0.9 * boost) logs[j] += shortfall;
    }
    for (Index j = 0; j < count(); ++j) {
      logs[j] = std::clamp(logs[j], std::log(parameter(j).bounds.lower()), std::log(parameter(j).bounds.upper()));
    }
    return logs;
  }

  /// On more rows the maximum is near, and has the curvature that `method` has learnt, so a few steps reach it.
  void follow(Minimum& best, std::optional<BoundedQuasiNewton>& method) {
    for (bool is_first = true; !cancelled_; is_first = false) {
      set(best.x);
      const Index rows = problem_.widen();
      if (rows == 0) return;
      // The first sample may have been too small to show the signal, and then no gradient leads back to it.
      if (is_first && take_better_start(best.x)) method.emplace(limits_, 20, longest);
      best = climb(best.x, *method, rows, problem_.share_of_chance / std::sqrt(static_cast<double>(rows)));
    }
  }

  bool take_better_start(Vector& logs) const {
    const double first = value_at(logs);
    double best = first;
    for (const Vector& other : {given_, scaled_start(0.2, 0.3, unit_), scaled_start(0.03, 0.3, unit_)}) {
      if (const double value = value_at(other); value > best) {
        best = value;
        logs = other;
      }
    }
    return best > first;
  }

  /// Ends when the gradient for each of the `rows` is within `tolerance`, or when rounding in the evidence hides any
  /// further gain.
  Minimum climb(const Vector& start, BoundedQuasiNewton& method, Index rows, double tolerance) {
    const double scale = static_cast<double>(problem_.rows) / static_cast<double>(rows);
    constexpr int most_idle = 3;
    Point last{.x = Vector::Constant(count(), infinity)};
    double rounding = 0;
    bool is_blocked = false;  // in this step, by parameters that have no evidence
    const auto at_point = [&](Vector logs) {
      if ((logs - last.x).lpNorm<Eigen::Infinity>() > 1e-11) {  // a failing line search asks for one point many times
        set(logs);
        const auto evidence = problem_.evidence(true);
        is_blocked = is_blocked || !evidence;
        if (!evidence) return Point{std::move(logs), Vector::Zero(count()), infinity};
        last = {logs, -scale * free_gradient(evidence->gradient), -scale * evidence->value};
        rounding = scale * evidence->rounding;
      }
      return Point{std::move(logs), last.gradient, last.value};
    };
    Point at = at_point(limits_.clamped(start));
    const auto optimality = [&] {
      return limits_.free_gradient(at).lpNorm<Eigen::Infinity>() / static_cast<double>(problem_.rows);
    };
    Report report{.status = is_finite(at) ? Status::converged : Status::stalled};
    for (int steps = 0, idle = 0; is_finite(at) && optimality() > tolerance && idle < most_idle; ++steps) {
      const double before = at.value;
      is_blocked = false;
      const Step outcome = method.step(at_point, at);
      idle = outcome == Step::failed ? most_idle : before - at.value <= rounding ? idle + 1 : 0;
      cancelled_ = !show_iteration(
          on_iteration_, {.iteration = ++iterations_, .objective = at.value / scale, .optimality = optimality()});
      if (steps + 1 == most_steps) report.status = Status::max_iterations;
      if (cancelled_ || steps + 1 == most_steps) break;
    }
    if (is_blocked && report.status == Status::converged && optimality() > std::max(tolerance, 1e-3))
      report.status = Status::stalled;
    // One of its own limits that holds a parameter back is no maximum.
    for (Index j = 0; j < count() && report.status == Status::converged; ++j) {
      const bool is_high = at.x[j] == limits_.upper[j];
      const bool is_users = at.x[j] == std::log(is_high ? parameter(j).bounds.upper() : parameter(j).bounds.lower());
      const bool is_switched_off = parameter(j).role == (is_high ? Role::length : Role::noise);
      if ((is_high || at.x[j] == limits_.lower[j]) && !is_users && !is_switched_off && std::abs(at.gradient[j]) > 0.1)
        report.status = Status::stalled;
    }
    report.objective = at.value;
    report.optimality = optimality();
    return {std::move(at.x), report};
  }

  static constexpr int most_steps = 1000;
  static constexpr double longest = 5;  // a step of e^5 in a parameter; a longer one may land on a plateau

  const TuningProblem& problem_;
  const IterationCallback& on_iteration_;
  double unit_;
  Indices free_;
  std::vector<double> ratios_;  // of each parameter to its leader
  Vector given_;
  VariableBounds limits_;
  int iterations_ = 0;
  bool cancelled_ = false;
};

}  // namespace ridgeline::detail
