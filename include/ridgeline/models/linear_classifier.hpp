#pragma once

#include <ridgeline/core/labels.hpp>
#include <ridgeline/core/report.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {

namespace detail {

/// The position of the class that `count` scores decide on. A single one must exceed the `cutoff` for the second.
Index winning_class(const auto& score, Index count, double cutoff) {
  double best = score(0);
  if (count == 1) return best > cutoff ? 1 : 0;
  Index winner = 0;
  for (Index k = 1; k < count; ++k) {
    const double value = score(k);
    if (value > best) winner = k;
    best = std::max(best, value);
  }
  return winner;
}

}  // namespace detail

template <std::floating_point Scalar, class Label>
class BayesianClassifier;

/// A fitted classifier with linear scores, `X * coef() + intercept()`. With one column of scores, a
/// positive score means the second class; with a column a class, the largest wins, and the first of a tie.
/// Under the ordinal link, one score and the `thresholds()` give the probabilities, and the likeliest class wins.
/// It owns its data and never changes, so any number of threads may use it at once.
template <std::floating_point Scalar, class Label>
class LinearClassifier {
 public:
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  using Vector = Eigen::Vector<Scalar, Eigen::Dynamic>;

  /// A model with no features, to be assigned to. It rejects every input.
  LinearClassifier() = default;

  LinearClassifier(std::vector<Label> classes, Matrix coef, Vector intercept, Link link = Link::none,
                   Report report = {})
      : classes_(std::move(classes)),
        coef_(std::move(coef)),
        intercept_(std::move(intercept)),
        link_(link),
        report_(std::move(report)) {
    const auto count = std::ssize(classes_);
    const bool is_ordinal = link == Link::ordinal;
    if (count < 2 || !(is_ordinal ? detail::are_distinct(classes_) : detail::strictly_increase(classes_)))
      detail::reject("classes must be at least two distinct labels, sorted");
    const bool fits =
        coef_.cols() == 1
            ? is_ordinal || (count == 2 && (link == Link::none || detail::gives_share(link)))
            : count == coef_.cols() && (link == Link::none || link == Link::softmax || link == Link::sparsemax);
    if (!fits)
      detail::reject("coef has ", coef_.cols(), " columns, which does not suit ", count, " classes and this link");
    detail::check_intercepts(intercept_.size(), coef_.cols());
    detail::check_parameters(coef_, intercept_.data());
  }

  /// The labels, sorted, or under the ordinal link in their order.
  [[nodiscard]] const std::vector<Label>& classes() const& { return classes_; }
  [[nodiscard]] std::vector<Label> classes() && { return std::move(classes_); }
  /// p x K, or p x 1 where one score decides between two classes.
  [[nodiscard]] const Matrix& coef() const& { return coef_; }
  [[nodiscard]] Matrix coef() && { return std::move(coef_); }
  [[nodiscard]] Vector intercept() const { return intercept_; }
  [[nodiscard]] const Report& report() const& { return report_; }
  [[nodiscard]] Report report() && { return std::move(report_); }
  [[nodiscard]] Eigen::Index inputs() const { return coef_.rows(); }
  [[nodiscard]] Link link() const { return link_; }
  /// The probability that the second of two classes must exceed to be predicted.
  [[nodiscard]] double threshold() const { return threshold_; }

  /// Under the ordinal link, the scores at which each class gives way to the next. Otherwise there are none.
  [[nodiscard]] Eigen::VectorXd thresholds() const { return cuts(); }

  /// Whether it was fitted with an offset, and so refuses to predict without one.
  [[nodiscard]] bool needs_offset() const { return origin_.input.has_offset; }

  /// A copy that predicts the second class where its probability exceeds `threshold`.
  [[nodiscard]] LinearClassifier with_threshold(double threshold) const {
    if (!detail::gives_share(link_)) detail::reject("a threshold needs a two-class logistic or probit model");
    detail::check_fraction("threshold", threshold);
    LinearClassifier copy = *this;
    copy.threshold_ = threshold;
    copy.cutoff_ = detail::score_of_share(link_, threshold);
    return copy;
  }

  /// The scores, with a row a sample.
  template <DesignMatrix Data>
  [[nodiscard]] Matrix decision_function(const Data& X, const PredictOptions& options = {}) const {
    return detail::converted<Matrix>(scores(X, options));
  }

  template <DesignMatrix Data>
  [[nodiscard]] std::vector<Label> predict(const Data& X, const PredictOptions& options = {}) const {
    return decide_rows(scores(X, options));
  }

  /// The label of one sample, a row, a column, a `std::array` or a `std::span`, as a reference into `classes()`. It
  /// allocates nothing.
  template <detail::OneRow Row>
  [[nodiscard]] decltype(auto) predict_one(const Row& sample, const PredictOptions& options = {}) const& {
    const auto& x = detail::as_eigen(sample);
    detail::check_fitted(coef_.rows());
    origin_.input.check_levels(x);
    const double offset = detail::offset_of_one(origin_.input, options.offset, coef_.cols());
    return decide([&](Eigen::Index k) { return detail::linear_score(x, coef_, k, intercept_[k] + offset); });
  }

  /// A temporary model gives a copy.
  template <detail::OneRow Row>
  [[nodiscard]] Label predict_one(const Row& sample, const PredictOptions& options = {}) const&& {
    return predict_one(sample, options);
  }

  /// n x K, in the order of `classes()`. Throws if the loss defines no probabilities.
  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_proba(const Data& X, const PredictOptions& options = {}) const {
    return detail::converted<Matrix>(detail::probabilities(link_, scores(X, options), cuts()));
  }

  /// Their logarithms, which stay finite where the probabilities underflow.
  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_log_proba(const Data& X, const PredictOptions& options = {}) const {
    return detail::converted<Matrix>(detail::log_probabilities(link_, scores(X, options), cuts()));
  }

 private:
  friend class BayesianClassifier<Scalar, Label>;
  friend detail::Access;

  [[nodiscard]] const detail::Origin& origin() const { return origin_; }

  /// The same kind of model, with the coefficients and then the intercepts of `W`.
  [[nodiscard]] LinearClassifier with_parameters(const Matrix& W, Report report) const {
    LinearClassifier other(classes_, W.topRows(W.rows() - 1), W.row(W.rows() - 1), link_, std::move(report));
    other.origin_ = origin_;
    return detail::gives_share(link_) ? other.with_threshold(threshold_) : other;
  }

  template <DesignMatrix Data>
  [[nodiscard]] detail::Matrix scores(const Data& X, const PredictOptions& options) const {
    detail::check_input(*this, X, options.offset);
    return detail::linear_scores(X, coef_, intercept_.data(), options.offset);
  }

  [[nodiscard]] std::vector<Label> decide_rows(const detail::Matrix& z) const {
    std::vector<Label> labels;
    labels.reserve(z.rows());
    for (Eigen::Index i = 0; i < z.rows(); ++i) labels.push_back(decide([&](Eigen::Index k) { return z(i, k); }));
    return labels;
  }

  template <class Score>
  [[nodiscard]] typename std::vector<Label>::const_reference decide(const Score& score) const {
    return classes_[link_ == Link::ordinal ? detail::likeliest_rank(score(0), cuts())
                                           : detail::winning_class(score, coef_.cols(), cutoff_)];
  }

  [[nodiscard]] const detail::Vector& cuts() const {
    if (link_ == Link::ordinal && origin_.own_values().size() + 1 != std::ssize(classes_))
      detail::reject("the ordinal link needs the thresholds of a fit");
    return origin_.own_values();
  }

  std::vector<Label> classes_;
  Matrix coef_;
  Vector intercept_;
  Link link_ = Link::none;
  double threshold_ = 0.5;
  double cutoff_ = 0;  // the score at the threshold
  Report report_;
  detail::Origin origin_;
};

}  // namespace ridgeline
