#pragma once

#include <deque>
#include <ridgeline/linalg/dense_design.hpp>
#include <ridgeline/linalg/sparse_design.hpp>
#include <ridgeline/solvers/lasso.hpp>

namespace ridgeline::detail {

/// The lasso's path on very wide data, where a pass over X for each penalty would be most of the time. It solves a
/// batch of penalties on a copy of the likeliest features, and checks the whole batch against all features in one pass.
/// Where no feature outside the copy would enter, the copy's duality gap is also the whole problem's. The rest are
/// solved again on a new copy.
template <bool sparse>
class ScreenedPath {
 public:
  /// `design` must be standardized without a penalty. It and `lambdas` must outlive this object. `unit` is the penalty
  /// at 1.
  ScreenedPath(const Design& design, const Matrix& y, const PenaltyWeights& unit, const std::vector<double>& lambdas)
      : design_(design),
        target_(design, y, 0),
        lambdas_(lambdas),
        unit_(in_design_units(target_.scaled(unit), design)),
        current_(zeros(design.cols())) {
    Vector residuals = target_.values;
    add_constant(residuals, -target_.mean);
    pulls_ = zeros(design.features());
    note_pulls(design.transposed_times(to_matrix(product(design.weights(), residuals), design.rows())));
  }

  /// The fit at the next penalty.
  Solution next(const Auto& settings, const IterationCallback& on_iteration) {
    while (ready_.empty()) solve_batch(settings, on_iteration);
    Solution solution = std::move(ready_.front());
    ready_.pop_front();
    return solution;
  }

 private:
  static constexpr Index batch = 12;  // residuals that the product kernel takes in one reading

  void note_pulls(ConstView gradient) {
    for (Index j = 0; j < pulls_.size(); ++j) {
      if (design_.scale()[j] == 0) continue;
      pulls_[j] =
          unit_.l1[j] == 0 || current_[j] != 0 ? infinity : std::max(pulls_[j], std::abs(gradient[j]) / unit_.l1[j]);
    }
  }

  /// The features in use, and as many of the others as there is room for, by their pull.
  [[nodiscard]] Indices likeliest() const {
    std::vector<double> sorted(pulls_.data(), pulls_.data() + pulls_.size());
    const Index used = std::count(sorted.begin(), sorted.end(), infinity);
    const Index count = std::min(used + std::max(room_, 2 * used), pulls_.size());
    std::nth_element(sorted.begin(), sorted.begin() + count - 1, sorted.end(), std::greater<>());
    Indices features;
    for (Index j = 0; j < pulls_.size(); ++j) {
      if (pulls_[j] >= sorted[count - 1]) features.push_back(j);
    }
    return features;
  }

  /// The copy's user coordinates are the design's, but not centred.
  [[nodiscard]] auto design_of(const Compressed& columns) const {
    if constexpr (sparse) {
      return SparseDesign(columns, false, design_.weights(), design_.has_intercept(), design_.input_epsilon());
    } else {
      const Eigen::Map<const Matrix> X(columns.value.data(), columns.length, columns.lines());
      return DenseDesign(DenseView(X), design_.weights(), design_.has_intercept(), design_.input_epsilon());
    }
  }

  void solve_batch(const Auto& settings, const IterationCallback& on_iteration) {
    const Indices features = likeliest();
    const Index m = std::ssize(features);
    const Compressed columns = design_.columns(features);
    auto copy = design_of(columns);
    copy.standardize(zeros(m));
    Matrix start = zeros(m + 1, 1);
    assign(start, gather(current_, features));
    start(m) = offset_;
    const auto penalty = [&](Index l) -> PenaltyWeights {
      return {product(lambdas_[l], gather(unit_.l1, features)), product(lambdas_[l], gather(unit_.l2, features))};
    };
    LassoSolver solver(copy, to_matrix(target_.values, copy.rows()), 0, penalty(done_), done_ > 0 ? start : Matrix());
    const double unit = 1 / target_.unit / target_.unit;
    std::vector<Solution> trials;
    Matrix residuals = zeros(copy.rows(), std::min(batch, std::ssize(lambdas_) - done_));
    while (std::ssize(trials) < residuals.cols() &&
           (trials.empty() || trials.back().report.status != Status::cancelled)) {
      const Index k = std::ssize(trials);
      const auto in_user_units = [&](const Progress& at) {
        return on_iteration({.iteration = at.iteration, .objective = unit * at.objective, .optimality = at.optimality});
      };
      trials.push_back(solver.solve(penalty(done_ + k), settings, in_user_units));
      trials[k].report.objective *= unit;
      assign(column(residuals, k),
             product(design_.weights(), plus(copy.times(copy.from_user(trials[k].parameters)), -1, target_.values)));
    }
    const Matrix gradients = design_.transposed_times(residuals);
    const bool cancelled = trials.back().report.status == Status::cancelled;
    Index accepted = 0;
    for (Solution& trial : trials) {
      if (has_entrant(features, column(gradients, accepted), lambdas_[done_])) {
        if (!cancelled) break;
        trial.report.status = Status::cancelled;  // the path ends at the first fit that is not finished
      }
      accept(features, std::move(trial));
      ++accepted;
    }
    if (2 * accepted < std::ssize(trials)) room_ += room_ / 2;
    if (accepted > 0) fill(pulls_, 0);
    for (Index k = std::max<Index>(accepted - 1, 0); k < std::ssize(trials); ++k) note_pulls(column(gradients, k));
  }

  [[nodiscard]] bool has_entrant(const Indices& features, ConstView gradient, double lambda) const {
    for (Index j = 0; j < design_.features(); ++j) {
      if (std::abs(gradient[j]) > lambda * unit_.l1[j] && Selection(features).find(j) < 0) return true;
    }
    return false;
  }

  void accept(const Indices& features, Solution trial) {
    fill(current_, 0);
    double& intercept = current_[design_.features()];
    intercept = offset_ = trial.parameters(std::ssize(features));
    for (Index at = 0; at < std::ssize(features); ++at) {
      const Index j = features[at];
      current_[j] = trial.parameters(at);
      intercept += current_[j] * design_.center()[j] * design_.scale()[j];
    }
    trial.parameters = design_.to_user(to_matrix(current_, design_.cols()));
    target_.to_user(trial.parameters);
    ready_.push_back(std::move(trial));
    ++done_;
  }

  const Design& design_;
  ScaledTarget target_;
  const std::vector<double>& lambdas_;
  PenaltyWeights unit_;  // in the design's coordinates
  Vector current_;       // the last fit, likewise
  double offset_ = 0;    // its intercept on the copy
  Vector pulls_;         // the largest penalty at which each feature was seen to enter
  Index room_ = screened_room(design_);
  Index done_ = 0;
  std::deque<Solution> ready_;
};

}  // namespace ridgeline::detail
