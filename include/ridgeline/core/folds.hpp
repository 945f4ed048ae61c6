#pragma once

// Ways to divide rows into training and test sets. Each has `split(y)`, where `y` has an entry or a row for each.

#include <map>
#include <ridgeline/core/labels.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/engine/warnings.hpp>
#include <set>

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
  explicit Splits(std::vector<Eigen::Index> fold, std::optional<Eigen::Index> gap = {})
      : fold_(std::move(fold)), gap_(gap) {
    for (const Eigen::Index k : fold_) size_ = std::max(size_, k + 1);
  }

  [[nodiscard]] Eigen::Index size() const { return size_; }
  [[nodiscard]] Eigen::Index rows() const { return std::ssize(fold_); }

  [[nodiscard]] Split operator[](Eigen::Index k) const {
    Split split;
    for (Eigen::Index i = 0; i < rows(); ++i) (fold_[i] == k ? split.test : split.train).push_back(i);
    if (gap_ && !split.test.empty()) split.train.resize(std::max<Eigen::Index>(split.test[0] - *gap_, 0));
    if (split.test.empty() || split.train.empty()) {
      detail::reject("split ", k, " has no ", split.test.empty() ? "test" : "training", " rows");
    }
    return split;
  }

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

inline void check_folds(Index folds, Index items, const char* what) {
  check_at_least("folds", folds, 2);
  if (folds > items) reject("there are ", folds, " folds but only ", items, " ", what);
}

inline Indices row_order(Index rows, bool shuffle, std::uint64_t seed) {
  check_seed(seed, shuffle, "shuffle = true");
  Indices order = identity_order(rows);
  if (shuffle) Random(seed).shuffle(order.data(), rows);
  return order;
}

/// For each distinct label, its rows as they come in `order`.
template <Labels Y>
std::vector<Indices> rows_by_label(const Y& y, const Indices& order) {
  const auto labels = label_list(y);
  check_no_nan(labels);
  std::map<LabelOf<Y>, Indices> found;
  for (const Index i : order) found[labels[i]].push_back(i);
  std::vector<Indices> lists;
  lists.reserve(found.size());
  for (auto& entry : found) lists.push_back(std::move(entry.second));
  return lists;
}

}  // namespace detail

/// Folds of nearly equal size.
struct KFold {
  [[no_unique_address]] detail::ByName by_name{};
  int folds = 5;
  /// Without it, each fold is a run of rows.
  bool shuffle = true;
  std::uint64_t seed = 0;

  [[nodiscard]] Splits split(const auto& y) const {
    const Eigen::Index n = detail::count_rows(y);
    detail::check_folds(folds, n, "rows");
    const detail::Indices order = detail::row_order(n, shuffle, seed);
    detail::Indices fold(n);
    for (Eigen::Index at = 0; at < n; ++at) fold[order[at]] = at * folds / n;
    return Splits(std::move(fold));
  }
};

/// Folds that each hold their share of every class.
struct StratifiedKFold {
  [[no_unique_address]] detail::ByName by_name{};
  int folds = 5;
  bool shuffle = true;
  std::uint64_t seed = 0;

  template <Labels Y>
  [[nodiscard]] Splits split(const Y& y) const {
    using namespace detail;
    const Index n = count_rows(y);
    check_folds(folds, n, "rows");
    Indices fold(n);
    Index dealt = 0;
    for (const Indices& rows : rows_by_label(y, row_order(n, shuffle, seed))) {
      for (const Index i : rows) fold[i] = dealt++ % folds;
    }
    return Splits(std::move(fold));
  }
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
      reject("groups has ", groups.size(), " rows but X has ", count_rows(y),
             ": inside another split, leave GroupKFold's groups empty and give them in the options");
    }
    std::vector<Indices> members = rows_by_label(groups, identity_order(std::ssize(groups)));
    check_folds(folds, std::ssize(members), "groups");
    std::sort(members.begin(), members.end(), [](const Indices& a, const Indices& b) {
      return a.size() != b.size() ? a.size() > b.size() : a[0] < b[0];
    });
    Indices fold(groups.size());
    Indices sizes(folds, 0);
    for (const Indices& rows : members) {
      const auto smallest = std::min_element(sizes.begin(), sizes.end());
      *smallest += std::ssize(rows);
      for (const Index i : rows) fold[i] = smallest - sizes.begin();
    }
    return Splits(std::move(fold));
  }
};

/// For rows in order of time: it cuts them into `folds + 1` runs, and tests each but the first on a fit to those
/// before.
struct TimeSeriesFolds {
  [[no_unique_address]] detail::ByName by_name{};
  int folds = 5;
  /// The rows left out just before each test run.
  int gap = 0;

  [[nodiscard]] Splits split(const auto& y) const {
    const Eigen::Index n = detail::count_rows(y);
    detail::check_folds(folds, n - 1, "rows after the first");
    detail::check_at_least("gap", gap, 0);
    detail::Indices fold(n);
    for (Eigen::Index i = 0; i < n; ++i) fold[i] = i * (folds + Eigen::Index{1}) / n - 1;
    return Splits(std::move(fold), gap);
  }
};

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

  template <Labels Y>
  [[nodiscard]] Splits split(const Y& y) const {
    using namespace detail;
    if (!(test_share > 0 && test_share < 1)) reject("test_share must be between 0 and 1, got ", test_share);
    const Indices order = row_order(count_rows(y), shuffle, seed);
    Indices fold(order.size(), -1);
    Index seen = 0;
    Index tested = 0;
    for (const Indices& rows : stratify ? rows_by_label(y, order) : std::vector<Indices>{order}) {
      seen += std::ssize(rows);
      const Index due = std::llround(test_share * static_cast<double>(seen));
      for (auto i = rows.rbegin(); tested < due; ++i, ++tested) fold[*i] = 0;
    }
    if (tested == 0) reject("a test_share of ", test_share, " takes none of ", seen, " rows");
    return Splits(std::move(fold));
  }
};

/// A number of folds; or `Splits`; or anything whose `split(y)` gives them. That `y` is an `Eigen::VectorXd` of the
/// first output, or of the classes' positions. A number means `GroupKFold` if the options have `groups`. Else its folds
/// are shuffled with seed 0, and stratified for a classifier.
class Folds {
 public:
  Folds() = default;
  Folds(int count) : count_(count) {}
  Folds(Splits splits) : split_([splits = std::move(splits)](const Eigen::VectorXd&) { return splits; }) {}

  template <class Splitter>
    requires requires(const Splitter& folds, const Eigen::VectorXd& y) { folds.split(y); }
  Folds(Splitter folds) : split_([folds = std::move(folds)](const Eigen::VectorXd& y) { return folds.split(y); }) {}

  template <class Group>
  Folds(GroupKFold<Group> folds) : count_(folds.folds), needs_groups_(folds.groups.empty()) {
    if (!needs_groups_) split_ = [folds = std::move(folds)](const Eigen::VectorXd& y) { return folds.split(y); };
  }

 private:
  friend Splits splits_for(const Folds& folds, const Labels auto& y, bool of_classes, const Eigen::VectorXi& groups) {
    if (groups.size() > 0) detail::check_rows("groups", groups.size(), detail::count_rows(y));
    if (folds.split_) return folds.split_(y);
    if (groups.size() > 0)
      return GroupKFold<int>{.groups = {groups.begin(), groups.end()}, .folds = folds.count_}.split(y);
    if (folds.needs_groups_) detail::reject("GroupKFold needs groups: its own, or those in the options");
    return of_classes ? StratifiedKFold{.folds = folds.count_}.split(y) : KFold{.folds = folds.count_}.split(y);
  }

  int count_ = 5;
  bool needs_groups_ = false;
  std::function<Splits(const Eigen::VectorXd&)> split_;
};

namespace detail {

/// A splitter that was named takes no notice of the groups in the options.
inline void warn_if_groups_leak(const Splits& splits, const Eigen::VectorXi& groups, const Warn& warn) {
  if (groups.size() == 0 || !warn || splits.size() == 0) return;
  const Split split = splits[0];
  std::set<int> tested;
  for (const Index i : split.test) tested.insert(groups[i]);
  if (std::ranges::any_of(split.train, [&](Index i) { return tested.contains(groups[i]); }))
    warn("these folds part the rows of a group: to keep groups whole, give a number of folds or GroupKFold");
}

}  // namespace detail
}  // namespace ridgeline
