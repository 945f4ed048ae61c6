#pragma once

#include <deque>
#include <ridgeline/engine/proximal_newton/continued_path.hpp>

namespace ridgeline::detail {

/// A path on very wide data, where a pass over X for each penalty would cost most (Qian and others, 2020).
///
/// 1. Copy the features in use, and those whose gradients come nearest to their penalties.
/// 2. Solve a batch of penalties on the copy.
/// 3. Compute the gradients of all features for the whole batch, in one pass.
/// 4. Accept the fits up to the first at which a feature outside the copy would enter. Until then, the copy's duality
///    gap is also the whole problem's. Repeat from 1 for the rest.
///
/// Paths on genes, or on text with word pairs, need it: it saves a fifth to a third of their time.
class ScreenedPath {
 public:
  /// As for `ContinuedPath`. The rows must be in memory, with one score each.
  ScreenedPath(const Design& design, const RowLoss& loss, PenaltyFactory penalty, std::span<const double> lambdas,
               Monitor fresh)
      : design_(design),
        penalty_(std::move(penalty)),
        whole_(design, loss, penalty_.weights()),
        blocks_(penalty_.make(whole_)),
        lambdas_(lambdas),
        fresh_(std::move(fresh)),
        current_(Vector::Zero(design.cols())),
        priorities_(Vector::Zero(design.features())) {
    const NullModel null(whole_);
    raise_priorities(whole_.evaluate(null.x, null.scores).gradient);
  }
  ScreenedPath(const ScreenedPath&) = delete;
  ScreenedPath& operator=(const ScreenedPath&) = delete;

  PathStep next() {
    while (ready_.empty()) solve_batch();
    PathStep step = std::move(ready_.front());
    ready_.pop_front();
    return step;
  }

 private:
  static constexpr Index batch = 12;  // columns that the product kernel takes in one reading of X

  void raise_priorities(const ConstVectorRef& gradient) {
    priorities_ = priorities_.cwiseMax(blocks_->dual_norms(gradient));
  }

  /// The features in use, and as many of the others as there is room for. Those of a block have the same priority, so
  /// they stay together.
  [[nodiscard]] Indices likeliest() const {
    Vector ranks = blocks_->dual_norms(current_);  // any norm tells which blocks are zero
    for (Index j = 0; j < ranks.size(); ++j) {
      const bool is_used = ranks[j] > 0 || (whole_.l1()[j] == 0 && design_.scale()[j] != 0);
      ranks[j] = is_used ? infinity : priorities_[j];
    }
    std::vector<double> sorted(ranks.data(), ranks.data() + ranks.size());
    const Index used = std::count(sorted.begin(), sorted.end(), infinity);
    const Index count = std::min(used + std::max(room_, 2 * used), ranks.size());
    std::nth_element(sorted.begin(), sorted.begin() + count - 1, sorted.end(), std::greater<>());
    Indices features;
    for (Index j = 0; j < ranks.size(); ++j) {
      if (ranks[j] >= sorted[count - 1]) features.push_back(j);
    }
    return features;
  }

  void solve_batch() {
    // The copy's X is the design's scaled columns, so its coefficients are the design's. Only the intercept differs.
    const Indices features = likeliest();
    const std::shared_ptr<Design> copy = design_.subset(features);
    copy->standardize(Vector::Zero(copy->features()));
    const Matrix start = done_ > 0 ? with_last(gather(current_, features), intercept_on_copy_) : Matrix();
    ContinuedPath path(*copy, whole_.loss(), penalty_.on_subset(design_, features), lambdas_.subspan(done_), fresh_,
                       start);

    std::vector<PathStep> trials;
    Matrix derivatives = Matrix::Zero(copy->rows(), std::min(batch, std::ssize(lambdas_) - done_));
    bool cancelled = false;
    for (Index k = 0; k < derivatives.cols() && !cancelled; ++k) {
      const PathStep& trial = trials.emplace_back(path.next());
      derivatives.col(k) = whole_.loss().derivatives(copy->times(copy->from_user(trial.parameters))).col(0);
      cancelled = trial.monitor.report().status == Status::cancelled;
    }

    const Matrix gradients = design_.transposed_times(derivatives);
    Index accepted = 0;
    for (PathStep& trial : trials) {
      if (has_entrant(features, gradients.col(accepted), lambdas_[done_])) {
        if (!cancelled) break;
        trial.monitor.end(Status::cancelled);  // the path ends at the first fit that is not finished
      }
      accept(features, std::move(trial));
      ++accepted;
    }
    if (2 * accepted < std::ssize(trials)) room_ += room_ / 2;
    if (accepted > 0) priorities_.setZero();
    for (Index k = std::max<Index>(accepted - 1, 0); k < std::ssize(trials); ++k) raise_priorities(gradients.col(k));
  }

  [[nodiscard]] bool has_entrant(const Indices& features, const ConstVectorRef& gradient, double lambda) const {
    Vector norms = blocks_->dual_norms(gradient);
    for (const Index j : features) norms[j] = 0;
    return norms.maxCoeff() > lambda;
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

  const Design& design_;
  PenaltyFactory penalty_;
  Objective whole_;  // on all features, at lambda = 1
  std::shared_ptr<BlockPenalty> blocks_;
  std::span<const double> lambdas_;
  Monitor fresh_;
  Vector current_;  // the last fit, in the design's coordinates
  double intercept_on_copy_ = 0;
  Vector priorities_;  // the largest lambda at which each feature was seen to enter
  Index room_ = screened_room(size_of(design_));
  Index done_ = 0;
  std::deque<PathStep> ready_;
};

}  // namespace ridgeline::detail
