#pragma once

#include <ridgeline/core/survival.hpp>

namespace ridgeline {

RIDGELINE_INLINE Survival Survival::take_rows(const std::vector<Eigen::Index>& rows) const {
  const auto some = [&](const char* name, const Eigen::VectorXd& list) {
    if (list.size() == 0) return list;
    detail::check_rows(name, list.size(), time.size());
    return detail::gather(list, rows);
  };
  return {some("time", time), some("event", event), some("entry", entry), some("strata", strata)};
}

RIDGELINE_INLINE detail::Matrix detail::checked_targets(const Survival& y, Index rows) {
  Matrix Y = Matrix::Zero(rows, survival_columns);
  Y.col(entry_column).setConstant(-infinity);
  const auto take = [&](const char* name, const Vector& list, Index column) {
    if (list.size() == 0 && column > event_column) return;
    check_rows(name, list.size(), rows);
    check_finite(name, list);
    Y.col(column) = list;
  };
  take("time", y.time, time_column);
  take("event", y.event, event_column);
  take("entry", y.entry, entry_column);
  take("strata", y.strata, stratum_column);
  for (Index i = 0; i < rows; ++i) {
    if (y.event[i] != 0 && y.event[i] != 1)
      reject("the event of ", at_row(i), " is ", y.event[i], ", but must be 1 if it came and 0 if it did not",
             advising("event", ""));
    if (!(y.time[i] > Y(i, entry_column)))
      reject("the time of ", at_row(i), " is ", y.time[i], ", which is not after its entry at ", y.entry[i]);
  }
  return Y;
}

}  // namespace ridgeline
