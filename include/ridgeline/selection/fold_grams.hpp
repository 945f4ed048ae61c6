#pragma once

#include <ridgeline/models/linear_regressor.hpp>
#include <ridgeline/selection/error_curve.hpp>
#include <ridgeline/solvers/gram_path.hpp>
#include <ridgeline/solvers/hessian.hpp>
#include <ridgeline/solvers/scaled_target.hpp>

namespace ridgeline::detail {

/// Cross-validates the elastic net on tall data from one Gram matrix for each fold's test rows: the others add up to
/// its training rows'.
template <OnDemand = {}>
class FoldGrams {
 public:
  static bool suits(const Design& design, const Splits& splits) {
    constexpr Index most_folds = 20;
    if (!is_tall(design) || splits.size() > most_folds) return false;
    Index tested = 0;
    for (Index k = 0; k < splits.size(); ++k) {
      const Split split = splits[k];
      tested += std::ssize(split.train) + std::ssize(split.test) == splits.rows() ? std::ssize(split.test) : 0;
    }
    return tested == splits.rows();
  }

  /// `design` must be standardized without a penalty, and outlive this object. `unit` is the penalty at lambda = 1.
  FoldGrams(const Design& design, const Vector& y, const Splits& splits, const PenaltyWeights& unit)
      : design_(design),
        target_(design, to_matrix(y, y.size()), 0),
        unit_(in_design_units(target_.scaled(unit), design)) {
    add_constant(target_.values, -target_.mean);
    Matrix weighted = zeros(design.rows(), splits.size());
    for (Index k = 0; k < splits.size(); ++k) {
      const Indices test = splits[k].test;
      const View h = column(weighted, k);
      for (Index i = 0; i < design.rows(); ++i)
        h[i] = Selection(test).find(design.kept_rows()[i]) >= 0 ? design.weights()[i] : 0.0;
      weights_.push_back(sum_of(h));
      tests_.push_back({design.gram(to_vector(h), design.all_features()), {}});
      multiply(h, target_.values);
      tests_.back().square = dot(h, target_.values);
    }
    const Matrix rights = design.transposed_times(weighted);
    all_ = {zeros(design.cols(), design.cols()), zeros(design.cols())};
    for (Index k = 0; k < splits.size(); ++k) {
      tests_[k].right = to_vector(column(rights, k));
      all_.add(1, tests_[k]);
    }
  }

  /// Nothing if rounding would spoil it.
  [[nodiscard]] std::optional<ErrorCurve> curve(const std::vector<double>& lambdas) {
    constexpr double least_error =
        1e-8;  // of the target's variance; a smaller one is a difference of nearly equal sums
    const Index folds = std::ssize(tests_);
    Matrix errors = zeros(folds, std::ssize(lambdas));
    parallel_tasks(folds + 1, all_.gram.size(), [&](Index k) {
      if (k == folds) {
        path_ = follow_gram_path(all_, 1, unit_, lambdas);
        return;
      }
      RowSums train = all_;
      train.add(-1, tests_[k]);
      const auto path = weights_[k] > 0 && train.resolves(all_)
                            ? follow_gram_path(train, 1 - weights_[k], unit_, lambdas)
                            : std::nullopt;
      const Vector sums = path ? tests_[k].squared_errors(*path) : Vector();
      for (Index l = 0; l < sums.size(); ++l) errors(k, l) = sums[l] / weights_[k];
    });
    if (!(*std::min_element(errors.data(), errors.data() + errors.size()) > least_error * all_.square))
      return std::nullopt;
    multiply(errors, 1 / target_.unit / target_.unit);
    return make_curve(lambdas, errors, {weights_.data(), folds});
  }

  /// After `curve`, the fit to all rows at one of its lambdas, as a start for the fit that certifies it.
  [[nodiscard]] Start start(Index l) const {
    if (!path_) return {};
    Matrix U = to_matrix(column(*path_, l), design_.cols());
    U(design_.features()) += target_.mean;
    Matrix W = design_.to_user(U);
    target_.to_user(W);
    return LinearRegressor<double>(gather(W, design_.all_features()), W(design_.features()));
  }

 private:
  const Design& design_;
  ScaledTarget target_;
  PenaltyWeights unit_;
  std::vector<RowSums> tests_;
  std::vector<double> weights_;
  RowSums all_;
  std::optional<Matrix> path_;
};

}  // namespace ridgeline::detail
