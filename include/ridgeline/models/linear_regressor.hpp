#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {

/// A fitted linear function, `X * coef() + intercept()`. It owns its data and never changes, so any
/// number of threads may use it at once. `Outputs` is `Eigen::Dynamic` for a matrix target.
template <std::floating_point Scalar, int Outputs = 1>
class LinearRegressor {
 public:
  /// A p-vector, or p x K.
  using Coef = Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs>;
  /// A number, or a K-vector.
  using Intercept = std::conditional_t<Outputs == 1, Scalar, Eigen::Vector<Scalar, Eigen::Dynamic>>;

  /// A model with no features, to be assigned to. It rejects every input.
  LinearRegressor() = default;

  /// With `Link::log` it predicts the exponential of that function, and with `Link::logistic` a share.
  LinearRegressor(Coef coef, Intercept intercept, Link link = Link::none, Report report = {})
      : coef_(std::move(coef)), intercept_(std::move(intercept)), link_(link), report_(std::move(report)) {
    if (!detail::suits_regression(link))
      detail::reject("a regressor's link must be none or log, or logistic for a share");
    if constexpr (Outputs != 1) detail::check_intercepts(intercept_.size(), coef_.cols());
    detail::check_parameters(coef_, intercepts());
  }

  [[nodiscard]] const Coef& coef() const& { return coef_; }
  [[nodiscard]] Coef coef() && { return std::move(coef_); }
  [[nodiscard]] Intercept intercept() const { return intercept_; }
  [[nodiscard]] const Report& report() const& { return report_; }
  [[nodiscard]] Report report() && { return std::move(report_); }

  [[nodiscard]] Eigen::Index inputs() const { return coef_.rows(); }
  [[nodiscard]] Link link() const { return link_; }

  /// Those that its loss has fitted of its own. Most have none.
  [[nodiscard]] Eigen::VectorXd loss_parameters() const { return origin_.own_values(); }

  /// Whether it was fitted with an offset, and so refuses to predict without one.
  [[nodiscard]] bool needs_offset() const { return origin_.input.has_offset; }

  /// A prediction for each row of `X`.
  template <DesignMatrix Data>
  [[nodiscard]] Coef predict(const Data& X, const PredictOptions& options = {}) const {
    detail::Matrix z = scores(X, options);
    for (Eigen::Index i = 0; link_ != Link::none && i < z.size(); ++i) z(i) = linked(z(i));
    return detail::converted<Coef>(z);
  }

  /// The scores that the link turns into those predictions.
  template <DesignMatrix Data>
  [[nodiscard]] Coef linear_predictor(const Data& X, const PredictOptions& options = {}) const {
    return detail::converted<Coef>(scores(X, options));
  }

  /// The prediction for one sample, a row, a column, a `std::array` or a `std::span`. With one output it allocates
  /// nothing.
  template <detail::OneRow Row>
  [[nodiscard]] Intercept predict_one(const Row& sample, const PredictOptions& options = {}) const {
    const auto& x = detail::as_eigen(sample);
    origin_.input.check_levels(x);
    const double offset = detail::offset_of_one(origin_.input, options.offset, coef_.cols());
    if constexpr (Outputs == 1) {
      return linked(detail::linear_score(x, coef_, 0, intercept_ + offset));
    } else {
      Intercept y(intercept_.size());
      for (Eigen::Index k = 0; k < y.size(); ++k)
        y[k] = linked(detail::linear_score(x, coef_, k, intercept_[k] + offset));
      return y;
    }
  }

 private:
  friend detail::Access;

  [[nodiscard]] const detail::Origin& origin() const { return origin_; }

  /// The same kind of model, with the coefficients and then the intercepts of `W`.
  [[nodiscard]] LinearRegressor with_parameters(const Eigen::MatrixX<Scalar>& W, Report report) const {
    const Eigen::VectorX<Scalar> last = W.row(W.rows() - 1);
    return detail::Access::with_origin(
        LinearRegressor(W.topRows(W.rows() - 1), detail::one_or_each<Outputs>(last), link_, std::move(report)),
        origin_);
  }

  template <DesignMatrix Data>
  [[nodiscard]] detail::Matrix scores(const Data& X, const PredictOptions& options) const {
    detail::check_input(*this, X, options.offset);
    return detail::linear_scores(X, coef_, intercepts(), options.offset);
  }

  [[nodiscard]] Scalar linked(double score) const {
    const auto y = static_cast<Scalar>(detail::mean_at(link_, score));
    if (!std::isfinite(y)) detail::reject("the prediction exp(", score, ") overflows");
    return y;
  }

  [[nodiscard]] const Scalar* intercepts() const {
    if constexpr (Outputs == 1) {
      return &intercept_;
    } else {
      return intercept_.data();
    }
  }

  Coef coef_;
  Intercept intercept_{};
  Link link_ = Link::none;
  Report report_;
  detail::Origin origin_;
};

}  // namespace ridgeline
