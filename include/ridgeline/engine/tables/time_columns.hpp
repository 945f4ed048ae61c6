#pragma once

// Which of a table's columns hold dates or times of day, and in which format.

#include <ridgeline/engine/tables/table_cells.hpp>
#include <ridgeline/engine/tables/times.hpp>

namespace ridgeline::detail {

/// Reads one column in the format that most of its cells fit. `known` formats are tried too, and settle a tie.
class TimeColumnReader {
 public:
  TimeColumnReader(const TableCells& cells, TableColumn& column, const Names& known)
      : cells_(cells), column_(column), known_(known) {}

  /// Returns whether the column holds dates or times.
  bool read() {
    std::vector<Reading> readings;
    for (const std::string& format : likely_formats()) readings.push_back(read_all(format));
    if (readings.empty()) return false;
    const Reading& best = *std::ranges::max_element(readings, {}, &Reading::count);
    // A number is a date only if that was asked for, and all of them are.
    if (best.count == 0 || (column_.is_numeric && best.count < best.filled)) return false;
    column_.times_are = best.format.empty() ? Notation::time : Notation::date;
    column_.times = best.values;
    const Index count = best.count + (best.format.empty() || best.count == best.filled ? 0 : read_other_formats());
    if (2 * count <= best.filled || (best.format == "%Y-%m" && are_seasons())) return false;
    column_.notation = column_.times_are;
    column_.is_numeric = false;
    column_.doubtful_row = -1;
    if (!best.format.empty()) settle_format(best, readings);
    return true;
  }

 private:
  struct Reading {
    std::string format;  // empty for times of day
    std::vector<double> values;
    Index count = 0;   // of cells that fit
    Index filled = 0;  // of those that are not missing
  };

  [[nodiscard]] std::string_view cell(Index row) const { return cells_.field(row, column_).raw(cells_.text); }
  [[nodiscard]] bool is_known(const std::string& format) const { return std::ranges::count(known_, format) > 0; }

  double value_in(std::string_view text, const std::string& format) {
    return format.empty() ? reader_.hours(text) : reader_.days(text, format);
  }

  /// Those that fit one of the first few cells with digits.
  Names likely_formats() {
    constexpr std::size_t few = 8;
    constexpr std::size_t shortest = 4;
    std::set<std::string_view> sample;
    for (Index row = 0, looked = 0; row < cells_.rows() && sample.size() < few && looked < 1000; ++row) {
      if (std::ranges::none_of(cell(row), is_digit) || cells_.is_missing(row, column_)) continue;
      ++looked;
      if (cell(row).size() >= (column_.is_numeric ? 6 : shortest)) sample.insert(cell(row));
    }
    Names formats = known_;
    for (const char* format : usual_date_formats) {
      if (!column_.is_numeric && !is_known(format)) formats.emplace_back(format);
    }
    formats.emplace_back();
    std::erase_if(formats, [&](const std::string& format) {
      return std::ranges::all_of(sample, [&](std::string_view text) { return std::isnan(value_in(text, format)); });
    });
    return formats;
  }

  Reading read_all(const std::string& format) {
    Reading reading{format, std::vector(cells_.rows(), not_a_number)};
    for (Index row = 0; row < cells_.rows(); ++row) {
      if (cells_.is_missing(row, column_)) continue;
      double& value = reading.values[row];
      value = row > 0 && cell(row) == cell(row - 1) ? reading.values[row - 1] : value_in(cell(row), format);
      ++reading.filled;
      reading.count += std::isnan(value) ? 0 : 1;
    }
    return reading;
  }

  /// Reads the cells that are left in any format that needs no decision, and returns how many fit.
  Index read_other_formats() {
    Index count = 0;
    for (const std::string format : usual_date_formats) {
      const bool is_whole = format.find("%Y") != std::string::npos && format.find("%d") != std::string::npos;
      for (Index row = 0; row < cells_.rows() && is_whole && with_other_order(format).empty(); ++row) {
        if (!std::isnan(column_.times[row]) || !std::ranges::any_of(cell(row), is_digit) ||
            cells_.is_missing(row, column_))
          continue;
        column_.times[row] = reader_.days(cell(row), format);
        count += std::isnan(column_.times[row]) ? 0 : 1;
      }
    }
    return count;
  }

  /// Whether each cell is a year and the next, such as 2010-11, and so no month.
  [[nodiscard]] bool are_seasons() const {
    const auto is_other = [&](Index row) {
      const std::string_view text = cell(row);
      return !cells_.is_missing(row, column_) &&
             (text.size() != 7 || std::fmod(plain_number(text.substr(2, 2)) + 1, 100) != plain_number(text.substr(5)));
    };
    return first_row(is_other) < 0;
  }

  /// The first row that `test` holds for, or -1.
  [[nodiscard]] Index first_row(FunctionRef<bool(Index)> test) const {
    for (Index row = 0; row < cells_.rows(); ++row) {
      if (test(row)) return row;
    }
    return -1;
  }

  void doubt(Index row, const Message& why) {
    if (row < 0 || column_.doubtful_row >= 0) return;
    column_.doubtful_row = row;
    column_.doubt = why;
  }

  /// Leaves a doubt unless the cells or a known format rule out every other reading.
  void settle_format(const Reading& best, const std::vector<Reading>& readings) {
    const auto fits = [](const Reading& reading, Index row) { return !std::isnan(reading.values[row]); };
    const std::string other_order = with_other_order(best.format);
    const Index first = first_row([&](Index row) { return fits(best, row); });
    Names tied;
    Index differing = -1;
    for (const Reading& other : readings) {
      if (other.format.empty() || (other.count == best.count && is_known(other.format) != is_known(best.format)))
        continue;
      if (other.count == best.count) tied.push_back(other.format);
      if (other.count == best.count && differing < 0)
        differing = first_row([&](Index row) { return fits(best, row) && other.values[row] != best.values[row]; });
    }
    if (!other_order.empty()) {
      const auto is_reversed = [&](Index row) {
        return !fits(best, row) && !std::isnan(reader_.days(cell(row), other_order));
      };
      doubt(first_row(is_reversed), "has the day and the month in another order than other rows: correct it");
    }
    if (!other_order.empty() && is_known(other_order) && !is_known(best.format)) {
      doubt(first_row([&](Index row) { return fits(best, row) && std::isnan(reader_.days(cell(row), other_order)); }),
            compose("is no date in the format ", other_order, ": correct it, or ",
                    advising_option("date_format", {best.format})));
    }
    if (best.format.find("%y") != std::string::npos && !is_known(best.format)) {
      doubt(first, compose("has a year of two digits. To read 69 to 99 as 1969 to 1999, and the rest as from 2000, ",
                           advising_option("date_format", tied)));
    }
    doubt(differing, compose("may have the day or the month first: ", advising_option("date_format", tied)));
    if (column_.doubtful_row < 0 && tied.size() == 1 && !other_order.empty()) column_.date_format = best.format;
  }

  const TableCells& cells_;
  TableColumn& column_;
  const Names& known_;
  TimeReader reader_;
};

/// The date formats that were given, and those that the columns have shown.
inline Names date_formats_of(const TableCells& cells) {
  Names formats = cells.given.date_formats;
  for (const TableColumn& one : cells.columns) {
    if (!one.date_format.empty() && std::ranges::count(formats, one.date_format) == 0)
      formats.push_back(one.date_format);
  }
  return formats;
}

}  // namespace ridgeline::detail
