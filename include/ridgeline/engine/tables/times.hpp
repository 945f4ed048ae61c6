#pragma once

// Dates and times of day, as files spell them.

#pragma GCC diagnostic push
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // of a value that it reads from a stream
#pragma GCC diagnostic ignored "-Wstringop-overflow"    // at -O3, of the digits of an int
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

#include <array>
#include <optional>
#include <ridgeline/engine/message.hpp>
#include <ridgeline/engine/tables/numbers.hpp>

namespace ridgeline::detail {

/// The formats that are tried unasked. A space stands for any number of spaces, and `%b` for a month's English name.
inline constexpr std::array usual_date_formats{
    "%Y-%m-%d",      "%Y/%m/%d",    "%Y.%m.%d",    "%d/%m/%Y",  "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y",
    "%d-%m-%Y",      "%m-%d-%Y",    "%d %b %Y",    "%d. %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%b %d, %Y",
    "%b. %d, %Y",    "%b %d %Y",    "%Y-%b-%d",    "%Y-%m",     "%b %Y",    "%b-%Y",    "%a, %d %b %Y",
    "%a, %b %d, %Y", "%a %d %b %Y", "%a %b %d %Y", "%d/%m/%y",  "%m/%d/%y", "%y/%m/%d", "%d.%m.%y",
    "%d-%m-%y",      "%m-%d-%y",    "%y-%m-%d",    "%d-%b-%y",  "%d %b %y", "%b-%y",    "%a %b %d %T %Y"};

/// The same with the day and the month exchanged, if it starts with those as numbers; else nothing.
inline std::string with_other_order(std::string format) {
  const auto starts = [&](const char* first, const char* second) {
    return format.size() >= 5 && format.starts_with(first) && format.substr(3, 2) == second;
  };
  if (!starts("%d", "%m") && !starts("%m", "%d")) return "";
  std::swap(format[1], format[4]);
  return format;
}

/// Whether it is shaped like a date in some format or language: `1/2/3`, `30. März 2015`, `May 4th, 2015`, or a year
/// and a time.
inline bool looks_like_date(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  const auto is_year = [](std::string_view some) {
    return some.size() == 4 && plain_number(some) >= 1800 && plain_number(some) < 2200;
  };
  const std::size_t first = text.find_first_of(digits);
  const std::size_t end = text.find_first_not_of(digits, first);
  if (end == std::string_view::npos || text.size() > 40) return false;
  if (first == 0 && std::string_view("/.-").find(text[end]) != std::string_view::npos &&
      std::ranges::count(text, text[end]) >= 2)
    return looks_like_quantity(text.substr(0, text.find(' ')));
  constexpr std::string_view months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
  const bool starts_so = first == 0 || (first >= 3 && months.find(text.substr(0, 3)) % 4 == 0);
  return starts_so && end - first <= 2 && is_year(text.substr(std::min(text.find_first_of(digits, end), text.size())));
}

/// Its functions give NaN unless all of the text is what they read.
class TimeReader : std::streambuf {
 public:
  TimeReader() { in_.imbue(std::locale::classic()); }

  /// Since 1970-01-01 UTC. A time and its zone may follow what the format describes. Without a zone, it is UTC.
  double days(std::string_view text, const std::string& format) {
    const std::size_t first_digits = text.find_first_not_of("0123456789");
    if (!take(text, format.c_str())) return not_a_number;
    date::year_month_day day = fields_.ymd;
    if (day.day() == date::day(0) && format.find("%d") == std::string::npos) day = day.year() / day.month() / 1;
    // `%Y` also takes a year of fewer than four digits.
    if (!day.ok() || (day.year() < date::year(1000) && !(format.starts_with("%Y") && first_digits >= 4)))
      return not_a_number;
    const auto whole = static_cast<double>(date::sys_days(day).time_since_epoch().count());
    if (text.empty()) return whole + (taken_hours() - taken_zone()) / 24;
    const std::size_t gap = text.find_first_not_of("T ,");
    if (gap == 0 || gap > 2 || fields_.has_tod) return not_a_number;
    text.remove_prefix(gap);
    const double time = take_time(text);
    return whole + (time - zone(text)) / 24;
  }

  /// Since midnight.
  double hours(std::string_view text) {
    const double time = take_time(text);
    return text.empty() ? time : not_a_number;
  }

 private:
  /// Reads the front of `text`, and takes it off.
  bool take(std::string_view& text, const char* format) {
    char* first = const_cast<char*>(text.data());  // it is only read
    setg(first, first, first + text.size());
    in_.clear();
    fields_ = {};
    zone_ = {};
    date::from_stream(in_, format, fields_, static_cast<std::string*>(nullptr), &zone_);
    text = {gptr(), egptr()};
    return !in_.fail();
  }

  [[nodiscard]] double taken_zone() const { return static_cast<double>(zone_.count()) / 60; }

  [[nodiscard]] double taken_hours() const {
    const auto& time = fields_.tod;
    const auto minutes = static_cast<double>(time.minutes().count());
    const double seconds = std::chrono::duration<double>(time.seconds() + time.subseconds()).count();
    const double total = static_cast<double>(time.hours().count()) + (minutes + seconds / 60) / 60;
    return minutes < 60 && seconds < 61 && total <= 24 ? total : not_a_number;
  }

  double take_time(std::string_view& text) {
    const std::size_t colon = text.find(':');
    // A score such as 2:1 is no time.
    if (colon > 2 || text.size() < colon + 3 || !is_digit(text[colon + 2])) return not_a_number;
    const bool has_seconds = text.substr(colon + 3).starts_with(':');
    if (text.find_first_of("AaPp") != std::string_view::npos) {
      const bool is_narrow = text.find("\u202F") != std::string_view::npos;  // as the space before PM often is
      const std::string format = concat(has_seconds ? "%I:%M:%S" : "%I:%M", is_narrow ? "\u202F" : " ", "%p");
      return take(text, format.c_str()) ? taken_hours() : not_a_number;
    }
    if (!take(text, has_seconds ? "%T" : "%R")) return not_a_number;
    // The library leaves a fraction after a comma, and any digits beyond the ninth.
    const bool has_comma = has_seconds && text.size() > 1 && text[0] == ',' && is_digit(text[1]);
    const std::string_view rest =
        text.substr(0, has_seconds ? text.find_first_not_of("0123456789", has_comma ? 1 : 0) : 0);
    text.remove_prefix(rest.size());
    return taken_hours() + (has_comma ? plain_number(rest, ',') / 3600 : 0.0);
  }

  /// How many hours one such as `Z`, `+02` or `-03:30` is ahead of UTC.
  double zone(std::string_view text) {
    if (text.starts_with(' ')) text.remove_prefix(1);
    if (text.empty() || text == "Z" || text == "UTC" || text == "GMT") return 0;
    const bool is_read =
        (text[0] == '+' || text[0] == '-') && take(text, text.find(':') != std::string_view::npos ? "%Ez" : "%z");
    return is_read && text.empty() && std::abs(taken_zone()) <= 24 ? taken_zone() : not_a_number;
  }

  std::istream in_{this};
  date::fields<std::chrono::nanoseconds> fields_;
  std::chrono::minutes zone_{};
};

}  // namespace ridgeline::detail
