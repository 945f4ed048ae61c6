#pragma once

// Each metric takes the truth first. Its weights are empty for ones.

#include <ostream>
#include <ridgeline/core/folds.hpp>
#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/linalg/rounding.hpp>
#include <ridgeline/engine/linalg/tile.hpp>
#include <ridgeline/engine/memory.hpp>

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
inline Vector metric_weights(Index rows, Index predicted, const Vector& weights) {
  if (rows == 0) reject("y is empty");
  if (predicted != rows) reject("y has ", rows, " rows but there are ", predicted, " predictions");
  const Vector checked = checked_weights(weights, rows);
  return 1 / checked.sum() * checked;
}

struct Residuals {
  template <Targets Y, Targets P>
  Residuals(const Y& y, const P& predicted, const Vector& weights)
      : shares(metric_weights(count_rows(y), count_rows(predicted), weights)),
        truth(checked_targets(y, shares.size())) {
    const Matrix guesses = checked_targets(predicted, shares.size(), "predicted");
    if (guesses.cols() != truth.cols()) reject("y has ", truth.cols(), " columns but predicted has ", guesses.cols());
    errors = truth - guesses;
  }

  /// Over rows and outputs.
  [[nodiscard]] double mean(const Matrix& values) const {
    return Vector(values.transpose() * shares).sum() / static_cast<double>(truth.cols());
  }

  Vector shares;
  Matrix truth;
  Matrix errors;
};

}  // namespace detail

template <Targets Y, Targets P>
[[nodiscard]] double mean_squared_error(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  const detail::Residuals residuals(y, predicted, weights);
  return residuals.mean(residuals.errors.cwiseAbs2());
}

template <Targets Y, Targets P>
[[nodiscard]] double mean_absolute_error(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  const detail::Residuals residuals(y, predicted, weights);
  return residuals.mean(detail::Matrix(residuals.errors.cwiseAbs()));
}

/// The mean of max(q e, (q - 1) e), with e = y - predicted: the loss of a prediction of the quantile q.
template <Targets Y, Targets P>
[[nodiscard]] double pinball_loss(const Y& y, const P& predicted, double quantile,
                                  const Eigen::VectorXd& weights = {}) {
  detail::check_fraction("quantile", quantile);
  const detail::Residuals residuals(y, predicted, weights);
  return residuals.mean((quantile * residuals.errors).cwiseMax((quantile - 1) * residuals.errors));
}

/// One less the squared error over the variance of y; with several outputs, the mean of that.
template <Targets Y, Targets P>
[[nodiscard]] Score r_squared(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  using namespace detail;
  Residuals r(y, predicted, weights);
  const Index heaviest = place_of_largest(r.shares);
  double unexplained = 0;
  for (Index k = 0; k < r.truth.cols(); ++k) {
    auto centred = r.truth.col(k);
    const Vector counted = gather(centred, positive_entries(r.shares));
    const double rounding = std::numeric_limits<std::remove_const_t<typename Y::value_type>>::epsilon();
    if (is_constant({counted.data(), counted.data() + counted.size()}, rounding))
      return Score::undefined("y is constant");
    centred.array() -= centred[heaviest];  // keeps the digits of a y that is far from zero
    centred.array() -= centred.dot(r.shares);
    const double variance = r.shares.cwiseProduct(centred).dot(centred);
    if (variance == 0) return Score::undefined("y is constant");
    unexplained += r.shares.cwiseProduct(r.errors.col(k)).dot(r.errors.col(k)) / variance;
  }
  return 1 - unexplained / static_cast<double>(r.truth.cols());
}

/// The weight of each pair of a true and a predicted class.
template <class Label>
struct ConfusionMatrix {
  std::vector<Label> classes;  ///< sorted
  Eigen::MatrixXd counts;      ///< a row for each true class, and a column for each predicted one

  [[nodiscard]] double accuracy() const { return counts.trace() / counts.sum(); }

  [[nodiscard]] Score precision(const Label& positive) const {
    const Tally t = tally(positive);
    return t.predicted > 0 ? Score(t.right / t.predicted) : Score::undefined("no row is predicted as " + t.name);
  }

  [[nodiscard]] Score recall(const Label& positive) const {
    const Tally t = tally(positive);
    return t.actual > 0 ? Score(t.right / t.actual) : Score::undefined("no row is of " + t.name);
  }

  [[nodiscard]] Score f1(const Label& positive) const {
    const Tally t = tally(positive);
    return t.actual > 0 ? Score(2 * t.right / (t.actual + t.predicted)) : recall(positive);
  }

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
  struct Tally {
    std::string name;
    double right = 0;
    double actual = 0;
    double predicted = 0;
  };

  [[nodiscard]] Tally tally(const Label& label) const {
    const Eigen::Index k = std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
    Tally t{"class " + detail::describe_label(label, k)};
    if (k == std::ssize(classes) || label < classes[k]) return t;
    return {t.name, counts(k, k), counts.row(k).sum(), counts.col(k).sum()};
  }
};

/// Over the classes that either list holds.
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
  check_memory("the confusion matrix", std::ssize(distinct), std::ssize(distinct));
  ConfusionMatrix<LabelOf<Y>> result{{distinct.begin(), distinct.end()},
                                     Matrix::Zero(std::ssize(distinct), std::ssize(distinct))};
  const Vector rows = class_codes(truth, result.classes);
  const Vector cols = class_codes(guesses, result.classes);
  for (Index i = 0; i < rows.size(); ++i) {
    result.counts(static_cast<Index>(rows[i]), static_cast<Index>(cols[i])) += weights.size() > 0 ? weights[i] : 1.0;
  }
  return result;
}

template <Labels Y, Labels P>
[[nodiscard]] double accuracy(const Y& y, const P& predicted, const Eigen::VectorXd& weights = {}) {
  return confusion_matrix(y, predicted, weights).accuracy();
}

template <Labels Y, Labels P>
[[nodiscard]] Score precision(const Y& y, const P& predicted, const detail::LabelOf<Y>& positive,
                              const Eigen::VectorXd& weights = {}) {
  return confusion_matrix(y, predicted, weights).precision(positive);
}

template <Labels Y, Labels P>
[[nodiscard]] Score recall(const Y& y, const P& predicted, const detail::LabelOf<Y>& positive,
                           const Eigen::VectorXd& weights = {}) {
  return confusion_matrix(y, predicted, weights).recall(positive);
}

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
  const auto& table = probabilities.template cast<double>().eval();
  const Vector shares = metric_weights(count_rows(y), table.rows(), weights);
  if (table.cols() != std::ssize(classes))
    reject("there are ", table.cols(), " columns of probabilities for ", classes.size(), " classes");
  if (!std::is_sorted(classes.begin(), classes.end())) reject("classes must be sorted");
  for (Index at = 0; at < table.size(); ++at) check_fraction("a probability", table(at));
  const Vector codes = class_codes(label_list(y), classes);
  double sum = 0;
  for (const Index i : positive_entries(shares)) sum -= shares[i] * std::log(table(i, static_cast<Index>(codes[i])));
  return sum;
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
  if (z.cols() != 1) reject("scores must be one column, but has ", z.cols());
  Indices order = identity_order(z.size());
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return z(a) < z(b); });
  double area = 0;
  std::array<double, 2> below{};  // the weight of negatives and of positives
  for (auto at = order.begin(); at != order.end();) {
    std::array<double, 2> tied{};
    for (const double level = z(*at); at != order.end() && z(*at) == level; ++at) {
      tied[truth[*at] < positive || positive < truth[*at] ? 0 : 1] += shares[*at];
    }
    area += tied[1] * (below[0] + tied[0] / 2);
    below = {below[0] + tied[0], below[1] + tied[1]};
  }
  if (below[0] == 0 || below[1] == 0) {
    return Score::undefined((below[1] == 0 ? "no row is of class " : "every row is of class ") +
                            describe_label(positive, 1));
  }
  return std::min(area / below[0] / below[1], 1.0);
}

}  // namespace ridgeline
