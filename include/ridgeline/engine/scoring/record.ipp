#pragma once

#include <ridgeline/engine/scoring/record_plan.hpp>
#include <ridgeline/io/record.hpp>

namespace ridgeline {

RIDGELINE_INLINE Record::Record(std::shared_ptr<const detail::RecordPlan> plan) : state_{std::move(plan)} {
  state_.plan->make_room(state_);
  clear();
}

RIDGELINE_INLINE Names Record::names() const { return state_.plan->names(); }
RIDGELINE_INLINE bool Record::has(std::string_view name) const { return state_.plan->places.contains(name); }

RIDGELINE_INLINE Record::Field Record::field(std::string_view name) const {
  return {state_.plan, state_.plan->place_of(name)};
}

RIDGELINE_INLINE Eigen::Index Record::place_of(const Field& field) const {
  if (field.plan_.get() != state_.plan.get()) detail::reject("the field is not one of this record's model");
  return field.place_;
}

RIDGELINE_INLINE Record& Record::set(std::string_view name, double number) {
  return set_at(state_.plan->place_of(name), number);
}
RIDGELINE_INLINE Record& Record::set(const Field& field, double number) { return set_at(place_of(field), number); }
RIDGELINE_INLINE Record& Record::set(std::string_view name, std::string_view text) {
  return set_at(state_.plan->place_of(name), text);
}
RIDGELINE_INLINE Record& Record::set(const Field& field, std::string_view text) {
  return set_at(place_of(field), text);
}

template <class Value>
Record& Record::set_at(Eigen::Index place, Value value) {
  state_.plan->readers[place].read(value, state_.cells[place], state_.text);
  return *this;
}

RIDGELINE_INLINE Record& Record::clear() {
  for (std::size_t place = 0; place < state_.cells.size(); ++place)
    state_.plan->readers[place].clear(state_.cells[place]);
  return *this;
}

}  // namespace ridgeline
