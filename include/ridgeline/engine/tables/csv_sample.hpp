#pragma once

// A CSV file's first rows, and the separator that they suggest.

#include <map>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/engine/tables/csv_records.hpp>
#include <ridgeline/engine/tables/numbers.hpp>

namespace ridgeline::detail {

struct Record {
  std::vector<std::string> cells;
  std::size_t width;  ///< without the empty cells at its end
  bool starts_quoted;
  Index line;
  std::size_t first;
  std::size_t end;

  [[nodiscard]] bool has_number() const { return std::any_of(cells.begin(), cells.end(), is_number); }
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
  const bool runs_fit = runs.usual_count == std::ssize(runs.records) - static_cast<Index>(runs.first_usual);
  return !(runs_fit && runs.usual_count > 1) && single.usual_count > runs.usual_count ? std::move(single)
                                                                                      : std::move(runs);
}

/// Whether rows that were split at spaces are a table, and not one column of phrases.
inline bool is_spaced_table(const CsvSample& spaced) {
  const Index below_titles = std::ssize(spaced.records) - static_cast<Index>(spaced.first_usual);
  if (spaced.usual_count == 0 || 10 * spaced.usual_count < 9 * below_titles) return false;
  const Record& first = spaced.records[spaced.first_usual];
  const Record& last = spaced.records.back();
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
  const bool fails = 2 * best.usual_count <= std::ssize(best.records) || !best.fault.empty();
  if (!fails && !leaves_numbers_joined(best)) return best;
  CsvSample spaced = sample_by_spaces(sample);
  // A table may be aligned by both spaces and tabs.
  const bool wins_tie = !fails && best.separator.delimiter == '\t';
  const bool wins = is_spaced_table(spaced) && spaced.usual_count >= best.usual_count + (wins_tie ? 0 : 1);
  return wins ? std::move(spaced) : std::move(best);
}

}  // namespace ridgeline::detail
