#pragma once

#include <ridgeline/core/input_form.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_offset(const Vector& offset, Index rows) {
  if (offset.size() == 0) return;
  check_rows("offset", offset.size(), rows);
  check_finite("offset", offset);
}

RIDGELINE_INLINE void check_offset_suits(Index scores) {
  if (scores > 1) reject("an offset needs one score a row, but this model has ", scores);
}

RIDGELINE_INLINE void check_no_offset(const Vector& offset, const char* who) {
  if (offset.size() > 0) reject(who, " takes no offset");
}

RIDGELINE_INLINE void InputForm::check_same_levels(const Indices& given) const {
  if (levels.empty() || given.empty()) return;
  if (given.size() != levels.size())
    reject("X has ", given.size(), " categoricals but the earlier rows had ", levels.size());
  for (std::size_t c = 0; c < levels.size(); ++c) {
    if (given[c] != levels[c]) {
      reject("categorical ", c, " has ", given[c], " levels but had ", levels[c],
             " in the earlier rows: ", given[c] < levels[c] ? "set its `levels`" : "a new level has no coefficient");
    }
  }
}

RIDGELINE_INLINE void InputForm::check_same(const InputForm& more) const {
  if (more.has_offset != has_offset)
    reject("these rows have ", has_offset ? "no offset" : "an offset", " but the earlier ones had ",
           has_offset ? "one" : "none");
  check_same_levels(more.levels);
}

}  // namespace ridgeline::detail
