#pragma once

#include <ridgeline/models/model_of.hpp>
#include <ridgeline/online/stepping_learner.hpp>

// stepping_learner.hpp has the general `OnlineLearner`, and this adds the one for exact posteriors.

namespace ridgeline {

namespace detail {

template <class Estimator, class Scalar>
concept UpdatesExactly = requires(ModelOf<Estimator, Scalar> model, Eigen::MatrixX<Scalar> X) { model.updated(X, X); };

}  // namespace detail

/// For `GaussianProcess` and `BayesianLinearRegression`, whose posterior after any batches is that of one fit on all
/// their rows. The first batch sets the parameters that are left out or tuned.
template <class Estimator, std::floating_point Scalar, class Label>
  requires detail::UpdatesExactly<Estimator, Scalar>
class OnlineLearner<Estimator, Scalar, Label> {
 public:
  explicit OnlineLearner(Estimator estimator, OnlineOptions options = {})
      : estimator_(std::move(estimator)), warn_(std::move(options.warn)) {
    if (!options.start.empty() || !options.constraint.empty())
      detail::reject("an exact posterior takes no start or constraint");
  }

  template <DesignMatrix Data, Targets Y>
  void update(const Data& X, const Y& y, const UpdateOptions& options = {}) {
    const FitOptions how{.weights = options.weights, .offset = options.offset, .warn = warn_};
    if (model_) {
      model_ = model_->updated(X, y, how);
    } else if (constexpr Eigen::Index least_rows = 20; X.rows() < least_rows && !has_scales()) {
      detail::reject("the first batch sets the noise and the prior, and needs ", least_rows,
                     " rows for that: give them");
    } else if constexpr (detail::Mixed<Data>) {
      static_assert(std::same_as<Scalar, double>, "a MixedMatrix needs a learner in double");
      model_ = estimator_.fit(X, y, how);
    } else {
      model_ = estimator_.fit(X.template cast<Scalar>(), y, how);
    }
  }

  template <detail::OneRow Row>
  void update_one(const Row& x, double y, const UpdateOptions& options = {}) {
    detail::with_batch_of(detail::as_eigen(x), [&](const auto& X) { update(X, std::vector{y}, options); });
  }

  [[nodiscard]] ModelOf<Estimator, Scalar> model() const { return current(); }
  [[nodiscard]] Eigen::Index inputs() const { return model_ ? model_->inputs() : 0; }

  template <DesignMatrix Data>
  [[nodiscard]] auto predict(const Data& X, const PredictOptions& options = {}) const {
    return detail::pass_offset<ModelOf<Estimator, Scalar>>(
        options, [&](const auto&... offset) { return current().predict(X, offset...); });
  }

  template <detail::OneRow Row>
  [[nodiscard]] Scalar predict_one(const Row& x, const PredictOptions& options = {}) const {
    return detail::pass_offset<ModelOf<Estimator, Scalar>>(
        options, [&](const auto&... offset) { return current().predict_one(x, offset...); });
  }

 private:
  friend detail::Access;

  explicit OnlineLearner(detail::ByName /*blank*/) : estimator_{}, warn_(detail::warn_on_stderr) {}

  static void archive(auto& self, auto& archive) {
    archive.settings("estimator", self.estimator_).model("model", self.model_);
  }

  [[nodiscard]] bool has_scales() const {
    if constexpr (requires { estimator_.lambda; }) {
      return estimator_.noise.is_given && estimator_.lambda.is_given;
    } else if constexpr (requires { estimator_.kernel.length_scale.is_given(); }) {
      return estimator_.noise.is_given && estimator_.kernel.length_scale.is_given();
    } else {
      return estimator_.noise.is_given;
    }
  }

  [[nodiscard]] const ModelOf<Estimator, Scalar>& current() const {
    if (!model_) detail::reject("the learner has seen no rows yet");
    return *model_;
  }

  Estimator estimator_;
  detail::Warn warn_;
  std::optional<ModelOf<Estimator, Scalar>> model_;
};

/// \cond
template <class Estimator, std::floating_point Scalar, class Label>
  requires(!detail::LearnsBySteps<Estimator> && !detail::UpdatesExactly<Estimator, Scalar>)
class OnlineLearner<Estimator, Scalar, Label> {
 public:
  explicit OnlineLearner(const auto&... /*arguments*/) {
    static_assert(detail::LearnsBySteps<Estimator>,
                  "this estimator has no online form: OnlineLearner takes a linear estimator with a fixed lambda, or a "
                  "GaussianProcess. Apply any feature maps to the rows yourself");
  }
};
/// \endcond

}  // namespace ridgeline
