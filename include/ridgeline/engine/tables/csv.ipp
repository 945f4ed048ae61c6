#pragma once

#include <ridgeline/engine/tables/csv_cells.hpp>
#include <ridgeline/engine/tables/memory_cells.hpp>
#include <ridgeline/io/csv.hpp>

namespace ridgeline {

RIDGELINE_INLINE Table parse_csv(std::string bytes, const CsvOptions& options, const std::string& source) {
  using namespace detail;
  std::string text = decode(std::move(bytes), {options.encoding, source});
  const CsvLayout layout = LayoutGuesser(text, options, source).guess();
  TableCells cells = cells_in(std::move(text), layout, options, source);
  RowSplitter splitter(layout, options);
  std::vector<Marks> marks;
  read_cells(cells, layout, splitter, marks);
  splitter.finish(source);
  return TableAccess::make(std::make_shared<const TableCells>(std::move(cells)));
}

RIDGELINE_INLINE Table read_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return parse_csv(read_file(path), options, detail::name_of_path(path));
}

RIDGELINE_INLINE Table read_csv(std::istream& in, const CsvOptions& options) {
  return parse_csv(read_file(in), options, "the input");
}

namespace detail {

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe. Signs alone are no formula.
inline void append_field(std::string& row, const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos &&
                          std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos &&
                          std::isnan(plain_number(text)) && text.find_first_not_of("+- ") != std::string::npos;
  const bool needs_quotes = first != 0 || text.back() == ' ' || text.find_first_of(",;|\"\t\r\n") != std::string::npos;
  if (needs_quotes) row += '"';
  if (is_formula) row += '\'';
  for (const char c : text) row.append(c == '"' ? 2 : 1, c);
  if (needs_quotes) row += '"';
}

}  // namespace detail

RIDGELINE_INLINE void write_csv(std::ostream& out, const std::vector<CsvColumn>& columns) {
  using namespace detail;
  const Index rows = common_length(columns);
  std::string row;
  for (Index i = -1; i < rows; ++i, row.clear()) {
    for (const CsvColumn& one : columns) {
      if (i < 0)
        append_field(row, one.name);
      else if (const auto* numbers = std::get_if<Eigen::VectorXd>(&one.values))
        Phrase((*numbers)[i]).append_to(row);
      else
        append_field(row, std::get<Names>(one.values)[i]);
      row += &one == &columns.back() ? '\n' : ',';
    }
    out << row;
  }
  if (!out.flush()) throw Error("the CSV could not be written");
}

}  // namespace ridgeline
