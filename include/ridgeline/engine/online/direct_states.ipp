#pragma once

// The online states of the estimators that follow no gradient.

#include <ridgeline/engine/classifiers/generative.hpp>
#include <ridgeline/engine/first_order/perceptron_rule.hpp>
#include <ridgeline/engine/linalg/gram.hpp>
#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/linalg/rounding.hpp>
#include <ridgeline/engine/online_states.hpp>
#include <ridgeline/engine/target_coding.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

inline void check_generative(const OnlineSetup& setup) {
  if (setup.input.has_offset) reject("a generative classifier takes no ", at_setting("offset"));
}

inline void check_direct(const OnlineSetup& setup, bool takes_start = false) {
  if (!setup.constraint.empty())
    reject(at_setting("constraint", "a constraint"), " needs a model that follows gradients");
  if (!takes_start && !setup.start.empty())
    reject("this model learns from the rows alone, and takes no ", at_setting("start"));
}

/// Calls `f(x, row)` on each row that has weight, with x as a dense vector with a last entry of 1.
template <class F>
void for_dense_rows(const OnlineBatch& batch, Index features, const F& f) {
  Vector x(features + 1);
  batch.for_each([&](const OnlineRow& row) {
    row.x.add_to(1, x.setZero().data());
    x[features] = 1;
    f(x, row);
  });
}

class PerceptronState final : public OnlineStateOf<PerceptronState> {
 public:
  PerceptronState(double margin, bool fit_intercept, bool average, const OnlineSetup& setup)
      : first_(first_parameters(setup, fit_intercept)), rule_(first_, margin, fit_intercept, average) {}

  [[nodiscard]] bool takes_one_row() const override { return true; }

  void update_one(const OnlineRow& row) override {
    check_not_diverged();
    learn(row);
  }

  void update(const OnlineBatch& batch) override {
    check_not_diverged();
    batch.for_each([&](const OnlineRow& row) { learn(row); });
  }

  [[nodiscard]] double score(const Line& x, Index k) const override {
    return score_by_coefficients(x, first_.rows() - 1,
                                 [&](Index j) { return has_diverged() ? first_(j, k) : rule_.coefficient(j, k); });
  }

  [[nodiscard]] std::string kind() const override { return "perceptron"; }
  static void archive(auto& self, auto& archive) {
    archive("rule", self.rule_)("wrong", self.wrong_)("weight", self.weight_);
  }

  [[nodiscard]] bool has_diverged() const override { return rule_.has_diverged(); }
  [[nodiscard]] double average_loss() const override { return wrong_ / weight_; }

  [[nodiscard]] Solution solution() const override {
    Solution solution{rule_.result(),
                      {.objective = average_loss(), .solver = "perceptron", .mistakes = rule_.mistakes()}};
    if (has_diverged() || !std::isfinite(solution.parameters.lpNorm<1>())) {
      solution.parameters = first_;
      solution.report.status = Status::diverged;
    }
    return solution;
  }

 private:
  void check_not_diverged() const {
    if (has_diverged()) reject("the learner has diverged: start a new one, and rescale X");
  }

  void learn(const OnlineRow& row) {
    wrong_ += rule_.visit(row.x, static_cast<Index>(row.target), row.weight, row.offset) ? row.weight : 0.0;
    weight_ += row.weight;
  }

  static Matrix first_parameters(const OnlineSetup& setup, bool fit_intercept) {
    check_direct(setup, true);
    if (setup.input.has_offset) check_offset_suits(binary_problems(setup.classes));
    Matrix W = checked_start(setup.start, setup.features, binary_problems(setup.classes));
    for (Index k = 0; !fit_intercept && k < W.cols(); ++k) W(setup.features, k) = 0;
    return W.size() > 0 ? W : large_zeros(setup.features + 1, binary_problems(setup.classes));
  }

  Matrix first_;
  PerceptronRule rule_;
  double wrong_ = 0;
  double weight_ = 0;
};

class NaiveBayesState final : public OnlineStateOf<NaiveBayesState> {
 public:
  NaiveBayesState(const NaiveBayesSettings& settings, const OnlineSetup& setup)
      : sums_(settings, setup.features, setup.classes) {
    check_direct(setup);
    check_generative(setup);
  }

  void update(const OnlineBatch& batch) override {
    sums_.add(batch.rows, batch.targets, batch.weights, Range{0, batch.targets.size()});
  }
  [[nodiscard]] Solution solution() const override { return sums_.solution(); }

  [[nodiscard]] std::string kind() const override { return sums_.kind(); }
  static void archive(auto& self, auto& archive) { ClassSums::archive(self.sums_, archive); }

 private:
  ClassSums sums_;
};

/// Class means and the within-class scatter, by Welford's update.
class DiscriminantState final : public OnlineStateOf<DiscriminantState> {
 public:
  DiscriminantState(double lambda, Vector class_priors, const OnlineSetup& setup)
      : priors_(std::move(class_priors)),
        first_row_(Vector::Zero(setup.features + 1)),
        means_(Matrix::Zero(setup.features, setup.classes)),
        totals_(Vector::Zero(setup.classes)) {
    check_direct(setup);
    check_generative(setup);
    check_nonnegative("lambda", lambda);
    check_memory("the covariance", setup.features, setup.features, 2);
    scatter_ = lambda * Matrix::Identity(setup.features, setup.features);
  }

  void update(const OnlineBatch& batch) override {
    const Index p = means_.rows();
    for_dense_rows(batch, p, [&](Vector& x, const OnlineRow& row) {
      if (totals_.sum() == 0) first_row_ = x;
      for (Index j = 0; j < p; ++j) {
        if (equal_but_for_rounding(first_row_[j], x[j], batch.input_epsilon)) x[j] = first_row_[j];
      }
      const auto k = static_cast<Index>(row.target);
      const double before = std::exchange(totals_[k], totals_[k] + row.weight);
      const Vector change = x.head(p) - means_.col(k);
      const double share = row.weight / totals_[k];
      means_.col(k) += share * change;
      for (Index j = 0; j < p; ++j) scatter_.col(j) += before * share * change[j] * change;
    });
  }

  [[nodiscard]] Solution solution() const override {
    check_all_seen(totals_);
    const Index p = means_.rows();
    const auto inverse = Inverse::by_cholesky(scatter_, gram_error);
    if (!inverse || inverse->rank() < p)
      reject("the within-class covariance is singular: give more rows, or lambda > 0");
    const Vector shares = totals_ / totals_.sum();
    const Vector centre = means_ * shares;
    Matrix W(p + 1, totals_.size());
    for (Index k = 0; k < W.cols(); ++k) {
      const Vector offset = means_.col(k) - centre;
      const Vector w = totals_.sum() * inverse->solve(offset);
      W.col(k).segment(0, p) = w;
      W(p, k) = -w.dot(centre + 0.5 * offset);
    }
    add_log_priors(W, priors_, totals_);
    return {std::move(W), {.status = Status::converged, .optimality = 0, .solver = "closed form"}};
  }

  [[nodiscard]] std::string kind() const override { return "linear discriminant"; }
  static void archive(auto& self, auto& archive) {
    archive("first_row", self.first_row_)("means", self.means_)("totals", self.totals_)("scatter", self.scatter_);
  }

 private:
  Vector priors_;
  Vector first_row_;  // an entry within rounding of it counts as equal, so that a constant has no scatter
  Matrix means_;
  Vector totals_;
  Matrix scatter_;
};

/// A Gaussian over the parameters, which takes Laplace's approximation again after each row, in O(p^2).
class LaplaceState final : public OnlineStateOf<LaplaceState> {
 public:
  LaplaceState(double lambda, bool fit_intercept, const OnlineSetup& setup) : mean_(Vector::Zero(setup.features + 1)) {
    constexpr double wide = 3;  // the intercept's prior deviation; after one row, a flat prior has no mode
    check_direct(setup);
    check_positive("lambda", lambda);
    if (setup.classes > 2) reject("BayesianLogisticRegression needs two classes, but has ", setup.classes);
    check_memory("the posterior's covariance", mean_.size(), mean_.size(), 2);
    root_ = 1 / std::sqrt(lambda) * Matrix::Identity(mean_.size(), mean_.size());
    root_(setup.features, setup.features) = fit_intercept ? wide : 0;
  }

  void update(const OnlineBatch& batch) override {
    for_dense_rows(batch, mean_.size() - 1, [&](const Vector& x, const OnlineRow& row) {
      const double sign = row.target > 0 ? 1 : -1;
      const Vector u = root_.transpose() * x;
      const Vector direction = root_ * u;
      const double miss = miss_at_mode(sign * (x.dot(mean_) + row.offset), row.weight * u.squaredNorm());
      mean_ += sign * row.weight * miss * direction;
      add_precision(root_, row.weight * miss * (1 - miss), u, direction);
    });
  }

  [[nodiscard]] Solution solution() const override { return {mean_, {.solver = "sequential Laplace"}}; }
  [[nodiscard]] Matrix posterior_root() const override { return root_; }

  [[nodiscard]] std::string kind() const override { return "sequential Laplace"; }
  static void archive(auto& self, auto& archive) { archive("mean", self.mean_)("root", self.root_); }

 private:
  /// The probability q of the wrong class at the mode, whose margin is `prior + variance * q`; by bisection on log q.
  static double miss_at_mode(double prior, double variance) {
    double low = -745;  // the logarithm of the least double
    double high = 0;
    for (int bit = 0; bit < 64; ++bit) {
      const double q = std::exp((low + high) / 2);
      (q * (1 + std::exp(prior + variance * q)) < 1 ? low : high) = (low + high) / 2;
    }
    return std::exp(high);
  }

  Vector mean_;
  Matrix root_;
};

RIDGELINE_INLINE std::unique_ptr<OnlineState> perceptron_state(double margin, bool fit_intercept, bool average,
                                                               const OnlineSetup& setup) {
  return std::make_unique<PerceptronState>(margin, fit_intercept, average, setup);
}

RIDGELINE_INLINE std::unique_ptr<OnlineState> naive_bayes_state(const NaiveBayesSettings& settings,
                                                                const OnlineSetup& setup) {
  return std::make_unique<NaiveBayesState>(settings, setup);
}

RIDGELINE_INLINE std::unique_ptr<OnlineState> discriminant_state(double lambda, const Vector& class_priors,
                                                                 const OnlineSetup& setup) {
  return std::make_unique<DiscriminantState>(lambda, class_priors, setup);
}

RIDGELINE_INLINE std::unique_ptr<OnlineState> laplace_state(double lambda, bool fit_intercept,
                                                            const OnlineSetup& setup) {
  return std::make_unique<LaplaceState>(lambda, fit_intercept, setup);
}

}  // namespace ridgeline::detail
