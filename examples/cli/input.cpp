#include <iostream>
#include <sstream>

#include "program.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

std::string source_of(const Flags& flags) { return flags.file == "-" ? "the input" : flags.file; }

/// Whether the first line of two words is a number and then `index:value`.
bool looks_like_libsvm(std::string_view bytes) {
  std::string top(bytes.substr(0, 2000));
  std::erase_if(top, [](unsigned char c) { return c == 0 || c >= 0x80; });  // so any encoding will do
  std::replace(top.begin(), top.end(), '\r', '\n');
  std::istringstream lines(top);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    std::string label;
    std::string entry;
    if (!(words >> label >> entry) && label.find_first_of(",;") == std::string::npos) continue;
    return label.find_first_not_of("+-.0123456789eE") == std::string::npos &&
           std::count(entry.begin(), entry.end(), ':') == 1 &&
           entry.find_first_not_of("qid:+-.0123456789eE") == std::string::npos;
  }
  return false;
}

}  // namespace

bool is_libsvm(const Flags& flags, std::string_view top) {
  if (flags.format.empty() ? !looks_like_libsvm(top) : flags.format != "libsvm") {
    if (flags.ignore_extra) throw rl::InvalidArgument("--ignore-extra is for LIBSVM files");
    return false;
  }
  if (!flags.keep.empty()) throw rl::InvalidArgument("a LIBSVM file has no named columns for --keep");
  const rl::CsvOptions& csv = flags.csv;
  const bool by_name =
      flags.is_additive() || flags.has_instruments() ||
      !(flags.target + flags.weights + flags.offset + flags.exposure + flags.time + flags.group).empty() ||
      std::ranges::any_of(std::array{flags.drop, flags.categorical, flags.absorb, flags.base, flags.interactions,
                                     flags.cluster, flags.features, flags.log, flags.text},
                          [](const Names& list) { return !list.empty(); });
  const bool by_layout = csv.delimiter || csv.decimal || csv.header || csv.skip || csv.rows || csv.units ||
                         csv.ignore_case || csv.flagged != rl::Flagged::reject || !flags.date_format.empty() ||
                         !csv.quotes || csv.missing != rl::CsvOptions{}.missing;
  if (by_name || by_layout || flags.allows_gaps() || flags.ignore_unseen) {
    throw rl::InvalidArgument(
        source_of(flags) +
        " was taken for LIBSVM, which the flags for CSV do not suit: leave them out, or give --format csv");
  }
  return true;
}

Input read_input(const Flags& flags, rl::LibsvmOptions libsvm, const std::string& only_column) {
  std::string bytes = flags.file == "-" ? rl::read_file(std::cin) : rl::read_file(path_of(flags.file));
  status_line().begin("reading");
  libsvm.encoding = flags.csv.encoding;
  if (is_libsvm(flags, bytes)) return rl::parse_libsvm(std::move(bytes), libsvm, source_of(flags));
  rl::CsvOptions csv = flags.csv;
  const bool is_one_column = !only_column.empty() && bytes.substr(0, bytes.find_first_of("\r\n")) == only_column;
  if (is_one_column && !csv.delimiter) csv.delimiter = ';';
  return rl::parse_csv(std::move(bytes), csv, source_of(flags)).read_as(flags.cell_format());
}

}  // namespace cli
