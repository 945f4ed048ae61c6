#pragma once

// Ways to divide rows into training and test sets. Each has `split(y)`, where `y` has an entry or a row for each.

#include <any>
#include <ridgeline/core/labels.hpp>

namespace ridgeline {

/// Row numbers, increasing.
struct Split {
  std::vector<Eigen::Index> train;
  std::vector<Eigen::Index> test;
};

/// A list of splits, each built when it is asked for.
class Splits {
 public:
  /// Split k tests the rows whose `fold` is k, and trains on all others; a negative fold is never tested. With a `gap`,
  /// it trains only on rows more than that before its first test row.
  explicit Splits(std::vector<Eigen::Index> fold, std::optional<Eigen::Index> gap = {});

  [[nodiscard]] Eigen::Index size() const { return size_; }
  [[nodiscard]] Eigen::Index rows() const { return std::ssize(fold_); }
  [[nodiscard]] Split operator[](Eigen::Index k) const;

 private:
  std::vector<Eigen::Index> fold_;
  std::optional<Eigen::Index> gap_;
  Eigen::Index size_ = 0;
};

namespace detail {

template <class Data>
Index count_rows(const Data& X) {
  if constexpr (Dense<Data>)
    return Data::RowsAtCompileTime == 1 ? X.size() : X.rows();
  else if constexpr (requires { X.rows(); })
    return X.rows();
  else
    return std::ssize(X);
}

/// The position of each label among the distinct ones, sorted.
template <Labels Y>
Vector label_codes(const Y& y) {
  const auto labels = label_list(y);
  check_no_nan(labels);
  const std::set<LabelOf<Y>> distinct(labels.begin(), labels.end());
  return class_codes(labels, {distinct.begin(), distinct.end()});
}

Splits split_by_groups(const Vector& codes, int folds);

}  // namespace detail

/// Folds of nearly equal size.
struct KFold {
  [[no_unique_address]] detail::ByName by_name{};
  int folds = 5;
  /// Without it, each fold is a run of rows.
  bool shuffle = true;
  std::uint64_t seed = 0;

  [[nodiscard]] Splits split(const auto& y) const { return split_rows(detail::count_rows(y)); }

 private:
  [[nodiscard]] Splits split_rows(Eigen::Index n) const;
};

/// Folds that each hold their share of every class.
struct StratifiedKFold {
  [[no_unique_address]] detail::ByName by_name{};
  int folds = 5;
  bool shuffle = true;
  std::uint64_t seed = 0;

  [[nodiscard]] Splits split(const Labels auto& y) const { return split_classes(detail::label_codes(y)); }

 private:
  [[nodiscard]] Splits split_classes(const detail::Vector& codes) const;
};

/// Folds that keep each group whole. The largest groups are placed first, each in the smallest fold.
template <class Group = int>
struct GroupKFold {
  [[no_unique_address]] detail::ByName by_name{};
  /// One for each row. Leave it empty for the `groups` in the options of the fit, which follow their rows into the
  /// folds of another split.
  std::vector<Group> groups{};
  int folds = 5;

  [[nodiscard]] Splits split(const auto& y) const {
    using namespace detail;
    if (std::ssize(groups) != count_rows(y)) {
      reject(at_setting("groups"), " has ", groups.size(), " rows but X has ", count_rows(y),
             ": inside another split, leave GroupKFold's groups empty and give them in the options");
    }
    return split_by_groups(label_codes(groups), folds);
  }
};

/// For rows in order of time: it cuts them into `folds + 1` runs, and tests each but the first on a fit to those
/// before.
struct TimeSeriesFolds {
  [[no_unique_address]] detail::ByName by_name{};
  int folds = 5;
  /// The rows left out just before each test run.
  int gap = 0;

  [[nodiscard]] Splits split(const auto& y) const { return split_rows(detail::count_rows(y)); }

 private:
  [[nodiscard]] Splits split_rows(Eigen::Index n) const;
};

/// A split for each row, which tests that row alone.
struct LeaveOneOut {
  [[nodiscard]] Splits split(const auto& y) const { return Splits(detail::identity_order(detail::count_rows(y))); }
};

/// One split.
struct HoldOut {
  [[no_unique_address]] detail::ByName by_name{};
  double test_share = 0.25;
  /// Whether each class gives that share.
  bool stratify = false;
  /// Without it, the last rows are the test set.
  bool shuffle = true;
  std::uint64_t seed = 0;

  [[nodiscard]] Splits split(const Labels auto& y) const {
    return split_classes(detail::count_rows(y), stratify ? detail::label_codes(y) : detail::Vector());
  }

 private:
  [[nodiscard]] Splits split_classes(Eigen::Index n, const detail::Vector& codes) const;
};

/// A number of folds; or `Splits`; or anything whose `split(y)` gives them. That `y` is an `Eigen::VectorXd` of the
/// first output, or of the classes' positions. A number means `GroupKFold` if the options have `groups`. Else its folds
/// are shuffled with seed 0, and stratified for a classifier.
class Folds {
 public:
  Folds() = default;
  Folds(int count) : count_(count) {}
  Folds(Splits splits);

  template <class Splitter>
    requires requires(const Splitter& folds, const Eigen::VectorXd& y) { folds.split(y); }
  Folds(Splitter folds) : split_([folds = std::move(folds)](const Eigen::VectorXd& y) { return folds.split(y); }) {}

  template <class Group>
  Folds(GroupKFold<Group> folds) : count_(folds.folds), needs_groups_(folds.groups.empty()) {
    if (!needs_groups_) split_ = [folds = std::move(folds)](const Eigen::VectorXd& y) { return folds.split(y); };
  }

  /// What makes a split's own X, for all rows.
  using Features = std::function<std::any(const Split&)>;

  /// The same folds, each with an X of its own, so that what the features learn stays within its training rows. `make`
  /// may be called from several threads. It returns a matrix of the type of X; for an estimator that chooses lambda,
  /// an `Eigen::MatrixXd`, a row-major sparse matrix of doubles, or a `MixedMatrix`.
  [[nodiscard]] Folds with_features(Features make) const {
    Folds same = *this;
    same.features_ = std::move(make);
    return same;
  }
  [[nodiscard]] const Features& features() const { return features_; }

 private:
  friend Splits splits_for(const Folds& folds, const Eigen::VectorXd& y, bool of_classes,
                           const Eigen::VectorXi& groups);

  int count_ = 5;
  bool needs_groups_ = false;
  std::function<Splits(const Eigen::VectorXd&)> split_;
  Features features_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/folds.ipp>
#endif
