#pragma once

// Each metric takes the truth first. Its weights are empty for ones.

#include <ostream>
#include <ridgeline/core/folds.hpp>

namespace ridgeline {

/// A number, or the reason that there is none. It prints as either, and throws if used as a number that it is not.
class Score {
 public:
  Score(double value) : value_(value) {}

  [[nodiscard]] static Score undefined(std::string reason) {
    Score score(std::numeric_limits<double>::quiet_NaN());
    score.reason_ = std::move(reason);
    return score;
  }

  [[nodiscard]] bool is_defined() const { return !std::isnan(value_); }
  [[nodiscard]] std::string reason() const { return reason_; }

  [[nodiscard]] double value() const {
    if (!is_defined()) detail::reject("the score is undefined: ", reason_);
    return value_;
  }
  operator double() const { return value(); }

  friend std::ostream& operator<<(std::ostream& out, const Score& score) {
    return score.is_defined() ? out << score.value_ : out << "undefined (" << score.reason_ << ")";
  }

 private:
  double value_;
  std::string reason_;
};

namespace detail {

/// Weights that sum to 1, for `rows` true values and as many predictions.
Vector metric_weights(Index rows, Index predicted, const Vector& weights);

/// True values less their predictions. A mean is over rows and outputs.
class Residuals {
 public:
  template <Targets Y, Targets P>
  Residuals(const Y& y, const P& predicted, const Vector& weights)
      : shares_(metric_weights(count_rows(y), count_rows(predicted), weights)),
        truth_(checked_targets(y, shares_.size())),
        errors_(checked_targets(predicted, shares_.size(), "predicted")),
        input_epsilon_(std::numeric_limits<std::remove_const_t<typename Y::value_type>>::epsilon()) {
    subtract_from_truth();
  }

  [[nodiscard]] const Vector& shares() const { return shares_; }
  [[nodiscard]] double mean_square() const;
  /// The mean of `above` times the positive ones, and `below` times the size of the negative ones.
  [[nodiscard]] double mean_size(double above, double below) const;
  [[nodiscard]] Score r_squared() const;

 private:
  void subtract_from_truth();

  Vector shares_;
  Matrix truth_;
  Matrix errors_;
  double input_epsilon_;
};

/// The weights of one class's rows: those predicted rightly, those that are of it, and those predicted as it.
struct ClassTally {
  std::string name;
  double right = 0;
  double actual = 0;
  double predicted = 0;

  [[nodiscard]] Score precision() const;
  [[nodiscard]] Score recall() const;
  [[nodiscard]] Score f1() const;
};

// In these, a class is given by its position: its code.

Matrix confusion_counts(const Vector& codes, const Vector& predicted, Index classes, const Vector& weights);
double log_loss_of(const Vector& codes, const Matrix& probabilities, const Vector& shares);
/// The AUC of the class `positive`, which has that `name`.
Score area_under_roc(const Vector& codes, Index positive, const std::string& name, const Vector& scores,
                     const Vector& shares);

}  // namespace detail

/// The mean of (y - predicted)^2.
template <Targets Y, Targets P>
[[nodiscard]] double mean_squared_error(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  return detail::Residuals(y, predicted, weights).mean_square();
}

/// The mean of |y - predicted|.
template <Targets Y, Targets P>
[[nodiscard]] double mean_absolute_error(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  return detail::Residuals(y, predicted, weights).mean_size(1, 1);
}

/// The mean of max(q e, (q - 1) e), with e = y - predicted: the loss of a prediction of the quantile q.
template <Targets Y, Targets P>
[[nodiscard]] double pinball_loss(const Y& y, const P& predicted, double quantile,
                                  const Eigen::VectorXd& weights = {}) {
  detail::check_fraction("quantile", quantile);
  return detail::Residuals(y, predicted, weights).mean_size(quantile, 1 - quantile);
}

/// One less the squared error over the variance of y; with several outputs, the mean of that.
template <Targets Y, Targets P>
[[nodiscard]] Score r_squared(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  return detail::Residuals(y, predicted, weights).r_squared();
}

/// The weight of each pair of a true and a predicted class.
template <class Label>
struct ConfusionMatrix {
  std::vector<Label> classes;  ///< sorted
  Eigen::MatrixXd counts;      ///< a row for each true class, and a column for each predicted one

  [[nodiscard]] double accuracy() const { return counts.trace() / counts.sum(); }
  [[nodiscard]] Score precision(const Label& positive) const { return tally(positive).precision(); }
  [[nodiscard]] Score recall(const Label& positive) const { return tally(positive).recall(); }
  [[nodiscard]] Score f1(const Label& positive) const { return tally(positive).f1(); }

  friend std::ostream& operator<<(std::ostream& out, const ConfusionMatrix& table) {
    const auto cell = [&](const std::string& text) {
      out << text << std::string(18 - std::min<std::size_t>(text.size(), 17), ' ');
    };
    cell("true \\ predicted");
    for (Eigen::Index i = -1; i < table.counts.rows(); ++i, out << '\n') {
      if (i >= 0) cell(detail::describe_label<Label>(table.classes[i], i));
      for (Eigen::Index k = 0; k < table.counts.cols(); ++k) {
        cell(i < 0 ? detail::describe_label<Label>(table.classes[k], k)
                   : detail::concat(static_cast<float>(table.counts(i, k))));
      }
    }
    return out;
  }

 private:
  [[nodiscard]] detail::ClassTally tally(const Label& label) const {
    const Eigen::Index k = std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
    const std::string name = detail::describe_label(label, k);
    if (k == std::ssize(classes) || label < classes[k]) return {name};
    return {name, counts(k, k), counts.row(k).sum(), counts.col(k).sum()};
  }
};

/// The `ConfusionMatrix` of the classes that either list holds.
template <Labels Y, Labels P>
[[nodiscard]] ConfusionMatrix<detail::LabelOf<Y>> confusion_matrix(const Y& y, const P& predicted,
                                                                   const Eigen::VectorXd& weights = {}) {
  using namespace detail;
  static_assert(std::same_as<LabelOf<Y>, LabelOf<P>>, "the true and the predicted labels must have one type");
  const auto truth = label_list(y);
  const auto guesses = label_list(predicted);
  metric_weights(std::ssize(truth), std::ssize(guesses), weights);
  check_no_nan(truth);
  check_no_nan(guesses);
  std::set<LabelOf<Y>> distinct(truth.begin(), truth.end());
  distinct.insert(guesses.begin(), guesses.end());
  const std::vector<LabelOf<Y>> classes(distinct.begin(), distinct.end());
  return {classes,
          confusion_counts(class_codes(truth, classes), class_codes(guesses, classes), std::ssize(classes), weights)};
}

/// The share of rows whose class is predicted rightly.
template <Labels Y, Labels P>
[[nodiscard]] double accuracy(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  return confusion_matrix(y, predicted, weights).accuracy();
}

/// Of the rows that are predicted positive, the share that are.
template <Labels Y, Labels P>
[[nodiscard]] Score precision(const Y& y, const P& predicted, const detail::LabelOf<Y>& positive,
                              const Eigen::VectorXd& weights = {}) {
  return confusion_matrix(y, predicted, weights).precision(positive);
}

/// Of the positive rows, the share that are predicted so.
template <Labels Y, Labels P>
[[nodiscard]] Score recall(const Y& y, const P& predicted, const detail::LabelOf<Y>& positive,
                           const Eigen::VectorXd& weights = {}) {
  return confusion_matrix(y, predicted, weights).recall(positive);
}

/// The harmonic mean of precision and recall.
template <Labels Y, Labels P>
[[nodiscard]] Score f1(const Y& y, const P& predicted, const detail::LabelOf<Y>& positive,
                       const Eigen::VectorXd& weights = {}) {
  return confusion_matrix(y, predicted, weights).f1(positive);
}

/// The mean of minus the logarithm of the true class's probability, which is infinite if one is zero. `probabilities`
/// has a column for each of the sorted `classes`.
template <Labels Y, detail::Dense P>
[[nodiscard]] double log_loss(const Y& y, const P& probabilities, const std::vector<detail::LabelOf<Y>>& classes,
                              const Eigen::VectorXd& weights = {}) {
  using namespace detail;
  const Matrix& table = probabilities.template cast<double>();
  const Vector shares = metric_weights(count_rows(y), table.rows(), weights);
  if (table.cols() != std::ssize(classes))
    reject("there are ", table.cols(), " columns of probabilities for ", classes.size(), " classes");
  if (!std::is_sorted(classes.begin(), classes.end())) reject(at_setting("classes"), " must be sorted");
  return log_loss_of(class_codes(label_list(y), classes), table, shares);
}

/// The chance that a row of the `positive` class has a higher score than another row, where a tie counts half.
template <Labels Y, Targets S>
[[nodiscard]] Score roc_auc(const Y& y, const S& scores, const detail::LabelOf<Y>& positive,
                            const Eigen::VectorXd& weights = {}) {
  using namespace detail;
  const auto truth = label_list(y);
  check_no_nan(truth);
  const Vector shares = metric_weights(std::ssize(truth), count_rows(scores), weights);
  const Matrix z = checked_targets(scores, shares.size(), "scores");
  if (z.cols() != 1) reject(at_setting("scores"), " must be one column, but has ", z.cols());
  Vector codes(z.size());
  for (Index i = 0; i < z.size(); ++i) codes[i] = truth[i] < positive || positive < truth[i] ? 0 : 1;
  return area_under_roc(codes, 1, describe_label(positive, 1), z, shares);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/metrics.ipp>
#endif
