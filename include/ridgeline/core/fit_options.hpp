#pragma once

#include <ridgeline/core/input_form.hpp>
#include <ridgeline/core/progress.hpp>
#include <ridgeline/engine/threads.hpp>

namespace ridgeline {

/// Where a fit starts: nowhere in particular, or at anything with `coef()` and `intercept()`.
class Start {
 public:
  Start() = default;

  template <class Model>
    requires requires(const Model& model) {
      model.coef();
      model.intercept();
    }
  Start(const Model& model) : coef_(model.coef().template cast<double>()) {
    if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(model.intercept())>>) {
      intercept_.setConstant(1, static_cast<double>(model.intercept()));
    } else {
      intercept_ = model.intercept().template cast<double>();
    }
  }

  [[nodiscard]] bool empty() const { return coef_.size() == 0 && intercept_.size() == 0; }
  [[nodiscard]] const Eigen::MatrixXd& coef() const { return coef_; }
  [[nodiscard]] const Eigen::VectorXd& intercept() const { return intercept_; }

 private:
  friend detail::Access;

  static void archive(auto& self, auto& archive) { archive("coef", self.coef_)("intercept", self.intercept_); }

  Eigen::MatrixXd coef_;
  Eigen::VectorXd intercept_;
};

/// The third argument of `fit`: what belongs to one call and not to the model.
///
///     auto model = ridgeline::Lasso{}.fit(X, y, {.weights = w, .start = previous});
struct FitOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// One weight a row, or empty for ones. Weight 2 counts a row twice, and weight 0 drops it.
  Eigen::VectorXd weights{};
  /// Added to each row's score, or empty. The model then needs one to predict.
  Eigen::VectorXd offset{};
  /// Which rows belong together: the clusters of standard errors, and what folds keep whole. A plain fit ignores it.
  Eigen::VectorXi groups{};
  /// A second way in which rows belong together, for two-way clustered errors.
  Eigen::VectorXi second_groups{};
  /// Each row's time, for Newey and West's errors; empty if the rows are in that order. Rows may share a time.
  Eigen::VectorXd time{};
  /// A warm start. A fit in closed form only checks its shape.
  Start start{};
  /// The most threads to use; 0 takes OpenMP's default.
  int threads = 0;
  IterationCallback on_iteration{};
  /// Called on your thread at least once a second, also in folds, along paths and within long steps. False cancels.
  IterationCallback on_progress{};
  /// Told when a fit does not converge. This is the only printing that the library does.
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

/// What comes with a batch of rows for an `OnlineLearner`, an `Accumulator` or `Chunks`.
struct UpdateOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// One weight a row, or empty for ones.
  Eigen::VectorXd weights{};
  /// Added to each row's score. Every batch has one, or none does.
  Eigen::VectorXd offset{};
};

namespace detail {

/// Puts a fit's `threads` and `on_progress` in force on the calling thread. `options` must outlive this object.
class FitScope {
 public:
  explicit FitScope(const FitOptions& options) : threads_(options.threads), heartbeat_(options.on_progress) {}

 private:
  ThreadLimit threads_;
  Heartbeat heartbeat_;
};

void check_no_start(const FitOptions& options, const char* who);

/// For a feature map, or a model that is not linear in X.
void check_no_start_or_offset(const FitOptions& options, const char* who);

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/fit_options.ipp>
#endif
