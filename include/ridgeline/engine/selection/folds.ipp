#pragma once

#include <ridgeline/core/folds.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline {
namespace detail {

inline void check_folds(Index folds, Index items, const char* what) {
  check_at_least("folds", folds, 2);
  if (folds > items) reject("there are ", folds, " ", at_setting("folds"), " but only ", items, " ", what);
}

inline Indices row_order(Index rows, bool shuffle, std::uint64_t seed) {
  check_seed(seed, shuffle, "shuffle = true");
  Indices order = identity_order(rows);
  if (shuffle) Random(seed).shuffle(order.data(), rows);
  return order;
}

/// For each of the `codes`, its rows as they come in `order`.
inline std::vector<Indices> rows_by_code(const Vector& codes, const Indices& order) {
  std::vector<Indices> lists;
  for (const Index i : order) {
    const auto code = static_cast<std::size_t>(codes[i]);
    if (code >= lists.size()) lists.resize(code + 1);
    lists[code].push_back(i);
  }
  return lists;
}

RIDGELINE_INLINE Splits split_by_groups(const Vector& codes, int folds) {
  std::vector<Indices> members = rows_by_code(codes, identity_order(codes.size()));
  check_folds(folds, std::ssize(members), "groups");
  std::sort(members.begin(), members.end(), [](const Indices& a, const Indices& b) {
    return a.size() != b.size() ? a.size() > b.size() : a[0] < b[0];
  });
  Indices fold(codes.size());
  Indices sizes(folds, 0);
  for (const Indices& rows : members) {
    const auto smallest = std::min_element(sizes.begin(), sizes.end());
    *smallest += std::ssize(rows);
    for (const Index i : rows) fold[i] = smallest - sizes.begin();
  }
  return Splits(std::move(fold));
}

inline void check_keeps_groups(const Splits& splits, const Eigen::VectorXi& groups) {
  check_rows("the list of folds", splits.rows(), groups.size());
  const Vector codes = label_codes(groups);
  for (Index k = 0; k < splits.size(); ++k) {
    const Split split = splits[k];
    std::vector<bool> is_tested(codes.size());
    for (const Index i : split.test) is_tested[static_cast<Index>(codes[i])] = true;
    for (const Index i : split.train) {
      if (is_tested[static_cast<Index>(codes[i])])
        reject("these ", at_setting("folds"), " part the rows of group ", groups[i],
               ": give a number of folds or GroupKFold, or leave out the groups");
    }
  }
}

}  // namespace detail

RIDGELINE_INLINE Splits::Splits(std::vector<Eigen::Index> fold, std::optional<Eigen::Index> gap)
    : fold_(std::move(fold)), gap_(gap) {
  for (const Eigen::Index k : fold_) size_ = std::max(size_, k + 1);
}

RIDGELINE_INLINE Split Splits::operator[](Eigen::Index k) const {
  Split split;
  for (Eigen::Index i = 0; i < rows(); ++i) (fold_[i] == k ? split.test : split.train).push_back(i);
  if (gap_ && !split.test.empty()) split.train.resize(std::max<Eigen::Index>(split.test[0] - *gap_, 0));
  if (split.test.empty() || split.train.empty())
    detail::reject("split ", k, " has no ", split.test.empty() ? "test" : "training", " rows");
  return split;
}

RIDGELINE_INLINE Splits KFold::split_rows(Eigen::Index n) const {
  detail::check_folds(folds, n, "rows");
  const detail::Indices order = detail::row_order(n, shuffle, seed);
  detail::Indices fold(n);
  for (Eigen::Index at = 0; at < n; ++at) fold[order[at]] = at * folds / n;
  return Splits(std::move(fold));
}

RIDGELINE_INLINE Splits StratifiedKFold::split_classes(const detail::Vector& codes) const {
  using namespace detail;
  check_folds(folds, codes.size(), "rows");
  Indices fold(codes.size());
  Index dealt = 0;
  for (const Indices& rows : rows_by_code(codes, row_order(codes.size(), shuffle, seed))) {
    for (const Index i : rows) fold[i] = dealt++ % folds;
  }
  return Splits(std::move(fold));
}

RIDGELINE_INLINE Splits TimeSeriesFolds::split_rows(Eigen::Index n) const {
  detail::check_folds(folds, n - 1, "rows after the first");
  detail::check_at_least("gap", gap, 0);
  detail::Indices fold(n);
  for (Eigen::Index i = 0; i < n; ++i) fold[i] = i * (folds + Eigen::Index{1}) / n - 1;
  return Splits(std::move(fold), gap);
}

RIDGELINE_INLINE Splits HoldOut::split_classes(Eigen::Index n, const detail::Vector& codes) const {
  using namespace detail;
  if (!(test_share > 0 && test_share < 1))
    reject(at_setting("test_share"), " must be between 0 and 1, got ", test_share);
  const Indices order = row_order(n, shuffle, seed);
  Indices fold(n, -1);
  Index seen = 0;
  Index tested = 0;
  for (const Indices& rows : stratify ? rows_by_code(codes, order) : std::vector<Indices>{order}) {
    seen += std::ssize(rows);
    const Index due = std::llround(test_share * static_cast<double>(seen));
    for (auto i = rows.rbegin(); tested < due; ++i, ++tested) fold[*i] = 0;
  }
  if (tested == 0) reject("a ", at_setting("test_share"), " of ", test_share, " takes none of ", seen, " rows");
  return Splits(std::move(fold));
}

RIDGELINE_INLINE Folds::Folds(Splits splits)
    : split_([splits = std::move(splits)](const Eigen::VectorXd&) { return splits; }) {}

RIDGELINE_INLINE Splits splits_for(const Folds& folds, const Eigen::VectorXd& y, bool of_classes,
                                   const Eigen::VectorXi& groups) {
  if (groups.size() > 0) detail::check_rows("groups", groups.size(), y.size());
  if (folds.split_) {
    Splits splits = folds.split_(y);
    if (groups.size() > 0) detail::check_keeps_groups(splits, groups);
    return splits;
  }
  if (groups.size() > 0) return detail::split_by_groups(detail::label_codes(groups), folds.count_);
  if (folds.needs_groups_) detail::reject("GroupKFold needs groups: its own, or those in the options");
  return of_classes ? StratifiedKFold{.folds = folds.count_}.split(y) : KFold{.folds = folds.count_}.split(y);
}

}  // namespace ridgeline
