#pragma once

namespace ridgeline {

/// What a table's column of numbers is written as.
enum class Notation {
  number,
  date,  ///< `2024-03-01`, or with a time and any zone `2024-03-01T14:30:00+02:00`; in days since 1970-01-01
  time,  ///< `14:30` or `14:30:05.2`; in hours since midnight
};

}  // namespace ridgeline
