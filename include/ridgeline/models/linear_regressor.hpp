#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/linalg/scores.hpp>
#include <ridgeline/losses/link.hpp>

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

  /// With `Link::log`, it predicts the exponential of that function.
  LinearRegressor(Coef coef, Intercept intercept, Link link = Link::none, Report report = {})
      : coef_(std::move(coef)), intercept_(std::move(intercept)), link_(link), report_(std::move(report)) {
    if (link != Link::none && link != Link::log) detail::reject("a regressor's link must be none or log");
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

  /// A prediction for each row of `X`.
  template <DesignMatrix Data>
  [[nodiscard]] Coef predict(const Data& X) const {
    detail::Matrix z = detail::linear_scores(X, coef_, intercepts());
    for (Eigen::Index i = 0; link_ == Link::log && i < z.size(); ++i) z(i) = linked(z(i));
    return detail::converted<Coef>(z);
  }

  /// The prediction for one sample, a row or a column. With one output it allocates nothing.
  template <DesignMatrix Row>
  [[nodiscard]] Intercept predict_one(const Row& x) const {
    if constexpr (Outputs == 1) {
      return linked(detail::linear_score(x, coef_, 0, intercept_));
    } else {
      Intercept y(intercept_.size());
      for (Eigen::Index k = 0; k < y.size(); ++k) y[k] = linked(detail::linear_score(x, coef_, k, intercept_[k]));
      return y;
    }
  }

 private:
  [[nodiscard]] Scalar linked(double score) const {
    const auto y = static_cast<Scalar>(link_ == Link::log ? std::exp(score) : score);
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
};

}  // namespace ridgeline
