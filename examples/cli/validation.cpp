// Which rows score a fit to which others.

#include <ridgeline/selection/train_test_split.hpp>

#include "program.hpp"

namespace cli {
namespace {

/// The first of the rising `times` that equals the one of this row.
Index first_at_same_time(const Eigen::VectorXd& times, Index row) {
  return std::lower_bound(times.data(), times.data() + row, times[row]) - times.data();
}

/// As `TimeSeriesFolds`, but rows of the same time stay together.
struct FoldsInTime {
  Eigen::VectorXd times;
  int folds;

  [[nodiscard]] rl::Splits split(const Eigen::VectorXd& /*y*/) const {
    const Index n = times.size();
    const auto run_of = [&](Index row) { return first_at_same_time(times, row) * (folds + Index{1}) / n; };
    Indices fold(n, -1);
    for (Index i = 1; i < n; ++i) fold[i] = fold[i - 1] + (run_of(i) > run_of(i - 1) ? 1 : 0);
    if (fold.back() < 1)
      throw rl::InvalidArgument("the column of --time has too few distinct values for cross-validation");
    return rl::Splits(std::move(fold), 0);
  }
};

rl::Split latest_rows(const Eigen::VectorXd& times, double share) {
  const Index n = times.size();
  const Index row = n - std::clamp<Index>(std::llround(share * static_cast<double>(n)), 1, n);
  Index first = first_at_same_time(times, row);
  if (first == 0) first = std::upper_bound(times.data(), times.data() + n, times[0]) - times.data();
  if (first == n) throw rl::InvalidArgument("all rows have the same --time, so none is later than the others");
  Indices fold(n, 0);
  std::fill_n(fold.begin(), first, -1);
  return rl::Splits(std::move(fold))[0];
}

/// Leaves at least one of that many on each side.
double feasible_share(double share, Index count, const char* what) {
  if (count < 2) throw rl::InvalidArgument(concat("--holdout needs at least two ", what));
  const double one = 1 / static_cast<double>(count);
  return std::clamp(share, one, 1 - one);
}

rl::Split rows_of_some_groups(const Eigen::VectorXi& groups, double share) {
  const Index count = groups.maxCoeff() + 1;
  Indices fold_of_group(count, -1);
  for (const Index g :
       rl::HoldOut{.test_share = feasible_share(share, count, "groups")}.split(first_indices(count))[0].test)
    fold_of_group[g] = 0;
  return rl::Splits(rl::take_rows(fold_of_group, Indices(groups.begin(), groups.end())))[0];
}

}  // namespace

std::optional<rl::Folds> folds_for(const Flags& flags, const Prepared& prepared) {
  constexpr int usual = 5;
  if (prepared.times.size() > 0) return FoldsInTime{prepared.times, flags.folds.value_or(usual)};
  const Eigen::VectorXi& groups = prepared.groups;
  if (groups.size() == 0) return flags.folds;
  return rl::GroupKFold<int>{.groups = {groups.begin(), groups.end()},
                             .folds = flags.folds.value_or(std::clamp(groups.maxCoeff() + 1, 2, usual))};
}

bool leaves_one_out(const Flags& flags, const Problem& problem) {
  constexpr Index most = 2000;  // rows or columns, beyond which five folds are faster
  return flags.model == "ridge" &&
         std::visit([](const auto& X) { return std::min(X.rows(), X.cols()); }, problem.X) <= most;
}

Eigen::VectorXd training_weights(const Problem& problem, const rl::Split& split) {
  const Eigen::VectorXd& all = problem.options.weights;
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(std::visit([](const auto& X) { return X.rows(); }, problem.X));
  for (const Index i : split.train) weights[i] = all.size() > 0 ? all[i] : 1.0;
  return weights;
}

rl::Split held_out_rows(const Flags& flags, const Prepared& prepared) {
  const double share = flags.holdout.value();
  if (prepared.groups.size() > 0) return rows_of_some_groups(prepared.groups, share);
  if (prepared.times.size() > 0) return latest_rows(prepared.times, share);
  const auto split = [&](const auto& y) {
    return rl::HoldOut{.test_share = feasible_share(share, std::ssize(y), "rows"),
                       .stratify = is_classifier(flags.model) || flags.model == "cox"}
        .split(y)[0];
  };
  const Problem& problem = prepared.problem;
  return flags.model == "cox" ? split(Eigen::VectorXd(problem.survival.event)) : std::visit(split, problem.y);
}

}  // namespace cli
