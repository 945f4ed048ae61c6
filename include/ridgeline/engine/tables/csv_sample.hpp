#pragma once

// A CSV file's first rows, and the separator that they suggest.

#include <map>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/engine/tables/csv_records.hpp>
#include <ridgeline/engine/tables/numbers.hpp>

namespace ridgeline::detail {

/// A number, or a price, a date or the like.
inline bool is_value(std::string_view text) { return is_number(text) || looks_like_quantity(text); }

/// Whether a line starts with `#`, and is no row such as `#ff0000,3`.
inline bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return false;
  const bool has_cells = line.find_first_of(",;|\t") != std::string_view::npos && std::ranges::any_of(line, is_digit);
  return !has_cells || line[1] == ' ' || line[1] == '#';
}

struct Record {
  std::vector<std::string> cells;
  std::size_t width;  ///< without the empty cells at its end
  bool starts_quoted;
  Index line;
  std::size_t first;
  std::size_t end;

  [[nodiscard]] bool has_number() const { return std::any_of(cells.begin(), cells.end(), is_number); }
  [[nodiscard]] bool has_value() const { return std::ranges::any_of(cells, is_value); }
};

/// The first records that are not blank under one separator, up to any fault.
struct CsvSample {
  CsvSample() = default;

  /// `reader` uses that separator, and reads `text`.
  CsvSample(std::string_view text, RecordReader reader, Separator used) : separator(used) {
    constexpr std::size_t most = 100;
    const std::size_t enough = reader.position() + (std::size_t{1} << 20U);  // bytes
    std::vector<Field> fields;
    try {
      for (std::size_t at = reader.position(); records.size() < (at < enough ? most : 4) && reader.next(fields);
           at = reader.position()) {
        if (is_blank(fields)) continue;
        Record& record =
            records.emplace_back(Record{{}, 0, fields[0].is_quoted != 0, reader.line(), at, reader.position()});
        for (const Field& field : fields) {
          record.cells.push_back(field.unescaped(text));
          if (field.size > 0) record.width = record.cells.size();
        }
      }
    } catch (const ParseError& error) {
      fault = error.parts();
    }
    count_sizes();
  }

  /// Without the notes or the second table that may follow. A table has begun once two rows of one size have values,
  /// below a header or with a number first.
  [[nodiscard]] CsvSample first_table() const {
    CsvSample table = *this;
    for (std::size_t at = 2, run = 0; at < records.size(); ++at) {
      const Record& last = records[at - 1];
      const auto is_like_last = [&](const Record& other) {
        return other.cells.size() == last.cells.size() && other.has_value();
      };
      run =
          last.width > 1 && is_like_last(last) && is_like_last(records[at - 2]) ? std::max<std::size_t>(run + 1, 2) : 0;
      const bool has_header =
          run < at && !records[at - run - 1].has_value() && records[at - run - 1].width >= last.width;
      const bool has_begun = run > 0 && (has_header || is_number(last.cells[0]));
      const bool is_apart = records[at].first > last.end || !records[at].has_value() || separator.is_run;
      if (!has_begun || is_like_last(records[at]) || is_value(records[at].cells[0]) || !is_apart) continue;
      table.records.resize(at);
      table.fault.clear();
      table.count_sizes();
      break;
    }
    return table;
  }

  void count_sizes() {
    usual_size = first_usual = 0;
    usual_count = 0;
    std::map<std::size_t, Index> counts;
    for (const Record& record : records) ++counts[record.cells.size()];
    for (std::size_t at = 0; at < records.size(); ++at) {
      const std::size_t size = records[at].cells.size();
      if (size > 1 && counts[size] > usual_count)
        std::tie(usual_size, usual_count, first_usual) = std::tuple(size, counts[size], at);
    }
  }

  /// More rows of one size are better, and then an earlier start of those.
  [[nodiscard]] std::pair<Index, Index> merit() const {
    return {usual_count, usual_count > 0 ? -records[first_usual].line : 0};
  }

  Separator separator;
  std::vector<Record> records;
  std::vector<MessagePart> fault;
  /// The commonest number of cells above one, the earliest of a tie; how many records have it; and the first that does.
  std::size_t usual_size = 0;
  Index usual_count = 0;
  std::size_t first_usual = 0;
};

using Sampler = FunctionRef<CsvSample(Separator)>;

/// With runs of spaces, unless single ones, which can enclose an empty cell, fit more rows.
inline CsvSample sample_by_spaces(Sampler sample) {
  CsvSample runs = sample({' ', true});
  CsvSample single = sample({' ', false});
  const CsvSample table = runs.first_table();
  const bool runs_fit = table.usual_count == std::ssize(table.records) - static_cast<Index>(table.first_usual);
  return !(runs_fit && runs.usual_count > 1) && single.usual_count > runs.usual_count ? std::move(single)
                                                                                      : std::move(runs);
}

/// Whether rows that were split at spaces are a table, and not one column of phrases.
inline bool is_spaced_table(const CsvSample& spaced) {
  const Index below_titles = std::ssize(spaced.records) - static_cast<Index>(spaced.first_usual);
  if (spaced.usual_count == 0) return false;
  const Record& first = spaced.records[spaced.first_usual];
  const Record& last = *std::ranges::find(spaced.records.rbegin(), spaced.records.rend(), spaced.usual_size,
                                          [](const Record& one) { return one.cells.size(); });
  // Rows of several numbers leave little doubt, even if some others do not fit.
  const bool is_of_numbers = std::ranges::count_if(last.cells, is_number) > 1;
  if (10 * spaced.usual_count < (is_of_numbers ? 6 : 9) * below_titles) return false;
  // A single word above the data is the name of the only column.
  const bool is_below_name = spaced.first_usual == 1 && spaced.records[0].width == 1;
  if (is_below_name && !last.starts_quoted && (first.has_number() || !last.has_number())) return false;
  return last.has_number() || last.starts_quoted || (spaced.usual_size > 2 && spaced.usual_count > 2);
}

/// Whether most rows have a cell that is several numbers, and next to nothing else, with spaces between them.
inline bool leaves_numbers_joined(const CsvSample& sample) {
  const auto holds_several = [](std::string_view cell) {
    Index numbers = 0;
    Index words = 0;
    for (std::size_t at = 0, end = 0; at < cell.size(); at = end + 1) {
      end = std::min(cell.find(' ', at), cell.size());
      if (end > at) ++(is_number(cell.substr(at, end - at)) ? numbers : words);
    }
    return numbers > 1 && numbers >= 4 * words && !is_number(cell);
  };
  const auto is_joined = [&](const Record& record) { return std::ranges::any_of(record.cells, holds_several); };
  return 2 * std::ranges::count_if(sample.records, is_joined) >= std::ssize(sample.records);
}

/// Under the separator that gives most rows the same number of cells, from the earliest row. A comma yields a tie,
/// since it is also part of numbers and of text. Spaces are part of most text, so they count only if all else fails.
inline CsvSample likeliest_sample(Sampler sample) {
  CsvSample best;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    CsvSample own = sample({delimiter});
    const bool is_rare = 2 * own.usual_count < std::ssize(own.records) && own.usual_count < 3;
    if (delimiter == ',' ? best.usual_count == 0 || own.merit() > best.merit() : !is_rare && own.merit() > best.merit())
      best = std::move(own);
  }
  const CsvSample table = best.first_table();
  const bool fails = 2 * table.usual_count <= std::ssize(table.records) || !table.fault.empty();
  if (!fails && !leaves_numbers_joined(best)) return best;
  CsvSample spaced = sample_by_spaces(sample);
  // A table may be aligned by both spaces and tabs.
  const bool wins_tie = !fails && best.separator.delimiter == '\t';
  const bool wins =
      is_spaced_table(spaced.first_table()) && spaced.usual_count >= best.usual_count + (wins_tie ? 0 : 1);
  return wins ? std::move(spaced) : std::move(best);
}

}  // namespace ridgeline::detail
