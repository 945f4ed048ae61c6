#pragma once

namespace ridgeline {

/// What a table's column of numbers is written as.
enum class Notation {
  number,
  date,  ///< `2024-03-01`, `1 Mar 2024` or the like, with any time and zone; in days since 1970-01-01
  time,  ///< `14:30`, `14:30:05.2` or `2:30 PM`; in hours since midnight
};

}  // namespace ridgeline
