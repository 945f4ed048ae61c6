#pragma once

#include <ridgeline/engine/inference/information.hpp>
#include <ridgeline/inference/coefficient_table.hpp>

namespace ridgeline {
namespace detail {

/// Average marginal effects, with their errors as rows of a root of their covariance.
class AverageEffects {
 public:
  /// The first two must outlive this object.
  AverageEffects(const TableParts& table, const MixedMatrix& X, const UpdateOptions& options)
      : table_(table),
        X_(X),
        scores_(table.scores(X, options.offset)),
        shares_(checked_weights(options.weights, X.rows())),
        effects_(table.estimates.mean()),
        root_(table.estimates.root()) {
    shares_ /= shares_.sum();
    differentiate();
    for (Index c = 0; c < std::ssize(X.categoricals()); ++c) {
      if (X.categoricals()[c].values.size() == 0) compare_with_base(c);
    }
  }

  [[nodiscard]] LinearPosterior result() const { return {effects_, root_}; }

 private:
  /// A number's effect is its coefficient times the mean's average slope.
  void differentiate() {
    const Eigen::ArrayXd slopes = shares_ * slopes_of_mean(table_.link, scores_);
    const Vector of_slope =
        table_.spread(X_, table_.link == Link::log      ? slopes
                          : table_.link == Link::probit ? Eigen::ArrayXd(-slopes * scores_)
                                                        : Eigen::ArrayXd(slopes * (1 - 2 * sigmoid(scores_))));
    root_ = slopes.sum() * root_ + effects_ * of_slope.transpose();
    effects_ *= slopes.sum();
  }

  /// A level's is the average of the mean if all rows had it, less that if all had the base.
  void compare_with_base(Index c) {
    const Categorical& one = X_.categoricals()[c];
    const LinearPosterior& estimates = table_.estimates;
    Indices places(one.levels + 1, -1);  // among the terms, of the base and of each level
    for (Index j = 0; j < std::ssize(table_.columns); ++j) {
      if (const Index level = table_.columns[j] - first_column(X_, c); level >= 0 && level < one.levels)
        places[level + 1] = j;
    }
    Eigen::ArrayXd at_base = scores_;
    for (Index i = 0; i < at_base.size(); ++i) {
      if (const Index j = places[one.codes[i] + 1]; j >= 0) at_base[i] -= estimates.mean()[j];
    }
    const Eigen::ArrayXd base_means = means_at(table_.link, at_base);
    const Eigen::ArrayXd base_slopes = slopes_of_mean(table_.link, at_base);
    for (const Index j : places) {
      if (j < 0) continue;
      const Eigen::ArrayXd moved = at_base + estimates.mean()[j];
      const Eigen::ArrayXd slopes = slopes_of_mean(table_.link, moved);
      const Vector changes = shares_ * (slopes - base_slopes);
      Vector of_terms = Vector::Zero(effects_.size());  // the rows' own levels do not count, and this one does
      for (Index i = 0; i < changes.size(); ++i) {
        if (const Index own = places[one.codes[i] + 1]; own >= 0) of_terms[own] -= changes[i];
      }
      of_terms[j] += (shares_ * slopes).sum();
      effects_[j] = (shares_ * (means_at(table_.link, moved) - base_means)).sum();
      root_.row(j) = table_.spread(X_, changes) + estimates.root().transpose() * of_terms;
    }
  }

  const TableParts& table_;
  const MixedMatrix& X_;
  Eigen::ArrayXd scores_;
  Eigen::ArrayXd shares_;
  Vector effects_;
  Matrix root_;
};

}  // namespace detail

RIDGELINE_INLINE CoefficientTable CoefficientTable::average_effects(const MixedMatrix& X,
                                                                    const UpdateOptions& options) const {
  using namespace detail;
  check_not_empty(X.rows(), X.cols());
  if (!parts_.has_mean) reject("ordered classes and hazards have no mean, and so no marginal effects");
  if (parts_.link != Link::none && !parts_.scores)
    reject(parts_.link == Link::softmax
               ? "softmax regression has no marginal effects"
               : "marginal effects under a link need the errors of the absorbed effects: do not absorb them");
  return CoefficientTable(
      {.estimates = parts_.link == Link::none ? parts_.estimates : AverageEffects(parts_, X, options).result(),
       .names = parts_.names,
       .columns = parts_.columns,
       .has_intercept = false,
       .freedom = parts_.freedom,
       .most_tested = parts_.most_tested,
       .level = parts_.level});
}

}  // namespace ridgeline
