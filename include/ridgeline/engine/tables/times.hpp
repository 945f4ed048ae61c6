#pragma once

// Dates and times in the spelling of ISO 8601.

#include <chrono>
#include <ridgeline/engine/tables/numbers.hpp>

namespace ridgeline::detail {

/// Takes a number of that many digits from the front of `text`, after the character `lead` if one is given. Returns -1,
/// and takes nothing, if it is not there.
inline int take_digits(std::string_view& text, std::size_t digits, char lead = '\0') {
  const std::size_t first = lead != '\0' ? 1 : 0;
  if (text.size() < first + digits || (first > 0 && text[0] != lead)) return -1;
  int value = 0;
  for (const char c : text.substr(first, digits)) {
    if (!is_digit(c)) return -1;
    value = 10 * value + (c - '0');
  }
  text.remove_prefix(first + digits);
  return value;
}

/// NaN unless all of `text` is a time of day.
inline double hours_in(std::string_view text) {
  const int hours = take_digits(text, text.find(':') == 1 ? 1 : 2);
  const int minutes = take_digits(text, 2, ':');
  const bool has_seconds = text.size() >= 3 && text[0] == ':' && is_digit(text[1]) && is_digit(text[2]) &&
                           text.find_first_not_of(".0123456789", 1) == std::string_view::npos;
  const double seconds = has_seconds ? plain_number(text.substr(1)) : text.empty() ? 0.0 : not_a_number;
  const double total = hours + (minutes + seconds / 60) / 60;
  return hours >= 0 && minutes >= 0 && minutes < 60 && seconds < 61 && total <= 24 ? total : not_a_number;
}

/// How far a zone such as `Z`, `+02` or `-03:30` is ahead of UTC. No zone counts as UTC.
inline double hours_of_zone(std::string_view zone) {
  if (zone.empty() || zone == "Z" || zone == " UTC") return 0;
  const char sign = zone[0];
  const int hours = sign == '+' || sign == '-' ? take_digits(zone, 2, sign) : -1;
  const int minutes = zone.empty() ? 0 : take_digits(zone, 2, zone[0] == ':' ? ':' : '\0');
  if (hours < 0 || hours > 24 || minutes < 0 || minutes >= 60 || !zone.empty()) return not_a_number;
  return (sign == '-' ? -1 : 1) * (hours + minutes / 60.0);
}

/// NaN unless all of `text` is a date. With the year first, slashes leave no doubt either.
inline double days_in(std::string_view text) {
  const int year = take_digits(text, 4);
  const char mark = text.starts_with('/') ? '/' : '-';
  const int month = take_digits(text, 2, mark);
  const int day = take_digits(text, 2, mark);
  if (year < 0 || month < 0 || day < 0) return not_a_number;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return not_a_number;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  if (text.empty()) return days;
  if (text[0] != 'T' && text[0] != ' ') return not_a_number;
  const std::size_t zone = std::min(text.find_first_of("Z+- ", 1), text.size());
  return days + (hours_in(text.substr(1, zone - 1)) - hours_of_zone(text.substr(zone))) / 24;
}

}  // namespace ridgeline::detail
