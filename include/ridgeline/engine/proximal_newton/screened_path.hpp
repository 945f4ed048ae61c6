#pragma once

#include <deque>
#include <ridgeline/engine/proximal_newton/l1_solver.hpp>

namespace ridgeline::detail {

/// An L1 path on very wide data, where a pass over X for each penalty would cost most (Qian and others, 2020).
///
/// 1. Copy the features in use, and those whose gradients come nearest to their penalties.
/// 2. Solve a batch of penalties on the copy.
/// 3. Compute the gradients of all features for the whole batch, in one pass.
/// 4. Accept the fits up to the first at which a feature outside the copy would enter. Until then, the copy's duality
///    gap is also the whole problem's. Repeat from 1 for the rest.
class ScreenedPath {
 public:
  /// As for `L1Path`. The rows must be in memory, with one score each.
  ScreenedPath(const Subproblem& part, std::span<const double> lambdas, Monitor fresh)
      : part_(part),
        design_(part.design()),
        lambdas_(lambdas),
        fresh_(std::move(fresh)),
        penalty_(in_design_units(part.penalty, design_)),
        current_(Vector::Zero(design_.cols())),
        pulls_(Vector::Zero(design_.features())) {
    Objective objective(design_, part.loss(), part.penalty);
    thresholds_ = objective.l1();
    const NullModel null(objective);
    note_pulls(objective.evaluate(null.x, null.scores).gradient.data());
  }

  PathStep next() {
    while (ready_.empty()) solve_batch();
    PathStep step = std::move(ready_.front());
    ready_.pop_front();
    return step;
  }

 private:
  static constexpr Index batch = 12;  // columns that the product kernel takes in one reading of X

  void note_pulls(const double* gradient) {
    for (Index j = 0; j < pulls_.size(); ++j) {
      if (design_.scale()[j] == 0) continue;
      const bool is_used = thresholds_[j] == 0 || current_[j] != 0;
      pulls_[j] = is_used ? infinity : std::max(pulls_[j], std::abs(gradient[j]) / thresholds_[j]);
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

  void solve_batch() {
    // The copy's X is the design's scaled columns, so its coefficients are the design's. Only the intercept differs.
    const Indices features = likeliest();
    const std::shared_ptr<Design> copy = design_.subset(features);
    copy->standardize(Vector::Zero(copy->features()));
    const PenaltyWeights penalty{gather(penalty_.l1, features), gather(penalty_.l2, features)};
    const Matrix start = done_ > 0 ? with_last(gather(current_, features), intercept_on_copy_) : Matrix();
    L1Path path({*copy, part_.losses, penalty}, lambdas_.subspan(done_), fresh_, start);

    std::vector<PathStep> trials;
    Matrix derivatives = Matrix::Zero(copy->rows(), std::min(batch, std::ssize(lambdas_) - done_));
    bool cancelled = false;
    for (Index k = 0; k < derivatives.cols() && !cancelled; ++k) {
      const PathStep& trial = trials.emplace_back(path.next());
      derivatives.col(k) = part_.loss().derivatives(copy->times(copy->from_user(trial.parameters))).col(0);
      cancelled = trial.monitor.report().status == Status::cancelled;
    }

    const Matrix gradients = design_.transposed_times(derivatives);
    Index accepted = 0;
    for (PathStep& trial : trials) {
      if (has_entrant(features, &gradients(0, accepted), lambdas_[done_])) {
        if (!cancelled) break;
        trial.monitor.end(Status::cancelled);  // the path ends at the first fit that is not finished
      }
      accept(features, std::move(trial));
      ++accepted;
    }
    if (2 * accepted < std::ssize(trials)) room_ += room_ / 2;
    if (accepted > 0) pulls_.setZero();
    for (Index k = std::max<Index>(accepted - 1, 0); k < std::ssize(trials); ++k) note_pulls(&gradients(0, k));
  }

  [[nodiscard]] bool has_entrant(const Indices& features, const double* gradient, double lambda) const {
    for (Index j = 0; j < design_.features(); ++j) {
      if (std::abs(gradient[j]) > lambda * thresholds_[j] && IndexSet(features).find(j) < 0) return true;
    }
    return false;
  }

  void accept(const Indices& features, PathStep trial) {
    current_.setZero();
    double& intercept = current_[design_.features()];
    intercept = intercept_on_copy_ = trial.parameters(std::ssize(features));
    for (Index at = 0; at < std::ssize(features); ++at) {
      const Index j = features[at];
      current_[j] = trial.parameters(at);
      intercept += current_[j] * design_.center()[j] * design_.scale()[j];
    }
    trial.parameters = design_.to_user(current_);
    ready_.push_back(std::move(trial));
    ++done_;
  }

  Subproblem part_;
  const Design& design_;
  std::span<const double> lambdas_;
  Monitor fresh_;
  PenaltyWeights penalty_;  // at lambda = 1, in the design's coordinates
  Vector thresholds_;       // the gradients at which features enter there
  Vector current_;          // the last fit, in the design's coordinates
  double intercept_on_copy_ = 0;
  Vector pulls_;  // the largest lambda at which each feature was seen to enter
  Index room_ = screened_room(size_of(design_));
  Index done_ = 0;
  std::deque<PathStep> ready_;
};

}  // namespace ridgeline::detail
