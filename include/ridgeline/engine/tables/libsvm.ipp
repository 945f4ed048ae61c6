#pragma once

#include <charconv>
#include <ridgeline/engine/files/encodings.hpp>
#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/tables/numbers.hpp>
#include <ridgeline/io/libsvm.hpp>

namespace ridgeline::detail {

/// Some lines of a file, with the indices as they are written.
class LibsvmRows {
 public:
  Compressed rows;
  std::vector<double> labels;
  std::vector<std::int64_t> groups;
  Index least = std::numeric_limits<Index>::max();
  Index most = -1;

  /// Reads the lines of `text` that begin within `bytes`.
  void read(std::string_view text, Range bytes, const LibsvmOptions& options, const std::string& source,
            Index first_line = 1) {
    const auto ends_line = [](char c) { return c == '\n' || c == '\r'; };
    auto at = static_cast<std::size_t>(bytes.first);
    while (at > 0 && at < text.size() && !ends_line(text[at - 1])) ++at;
    rows.reserve(bytes.size / 8);
    for (std::size_t end = at; at < static_cast<std::size_t>(bytes.end()); at = ++end) {
      while (end < text.size() && !ends_line(text[end])) ++end;
      const std::string_view line = text.substr(at, end - at);
      const Message fault = read_line(line.substr(0, line.find('#')), options);
      if (fault.parts().empty()) continue;
      fail_to_parse(at_file(source), ", ", at_line(first_line + count_lines(text.substr(0, at))), ": ", fault);
    }
  }

 private:
  static std::string_view next_word(std::string_view& line) {
    const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
    const char* first = std::find_if_not(line.data(), line.data() + line.size(), is_space);
    const char* last = std::find_if(first, line.data() + line.size(), is_space);
    line.remove_prefix(static_cast<std::size_t>(last - line.data()));
    return {first, last};
  }

  /// Returns what is wrong, if anything.
  Message read_line(std::string_view line, const LibsvmOptions& options) {
    constexpr Index largest = std::numeric_limits<std::int32_t>::max() - 2;
    std::string_view word = next_word(line);
    if (word.empty()) return {};
    if (std::isnan(labels.emplace_back(plain_number(word))))
      return "the label " + in_quotes(word) + " is not a finite number";
    const Index first = rows.entries();
    const Index beyond = options.features ? *options.features + options.first_index.value_or(1) : largest + 1;
    for (word = next_word(line); !word.empty(); word = next_word(line)) {
      const char* begin = word.data();
      const char* last = begin + word.size();
      std::int64_t index = 0;
      if (word.starts_with("qid:") && groups.size() < labels.size() && word.size() > 4) {
        if (const auto [end, error] = std::from_chars(begin + 4, last, index); end == last && error == std::errc()) {
          groups.push_back(index);
          continue;
        }
      }
      const auto [colon, error] = std::from_chars(begin, last, index);
      const double value =
          colon != begin && colon != last && *colon == ':' ? plain_number({colon + 1, last}) : not_a_number;
      if (std::isnan(value)) return in_quotes(word) + " is not an index, a colon and a finite number";
      if (error != std::errc() || index < options.first_index.value_or(0) || index > largest) {
        return concat("the index of ", in_quotes(word), " is not from ", options.first_index.value_or(0), " to ",
                      largest);
      }
      if (index >= beyond && !options.ignore_extra) {
        return compose(in_quotes(word), " is beyond the ", *options.features, " features; ",
                       advising("ignore_extra", "the option \"ignore_extra\""), " would ignore it");
      }
      least = std::min<Index>(least, index);
      if (index >= beyond) continue;
      most = std::max<Index>(most, index);
      rows.push(index, value);
    }
    const Index count = std::ssize(rows.index) - first;
    tidy_last_line(rows);
    rows.end_line();
    return rows.entries() - first == count ? Message() : Message("an index is used twice");
  }
};

RIDGELINE_INLINE void check_options(const LibsvmOptions& options) {
  if (options.first_index && *options.first_index != 0 && *options.first_index != 1)
    reject(at_setting("first_index"), " must be 0 or 1, got ", *options.first_index);
  if (options.features && (*options.features < 1 || *options.features >= std::numeric_limits<std::int32_t>::max())) {
    reject(at_setting("features"), " must be from 1 to 2^31 - 2, got ", *options.features);
  }
}

RIDGELINE_INLINE LibsvmData parse_libsvm_text(std::string_view text, const LibsvmOptions& options,
                                              const std::string& source, Index first_line) {
  check_options(options);
  std::vector<LibsvmRows> parts(threads_for(std::ssize(text), 1));
  parallel_ranges(std::ssize(text), static_cast<int>(parts.size()),
                  [&](int part, Range bytes) { parts[part].read(text, bytes, options, source, first_line); });
  LibsvmRows& all = parts[0];
  for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
    const Index offset = all.rows.entries();
    for (Index i = 1; i <= part->rows.lines(); ++i) all.rows.start.push_back(offset + part->rows.start[i]);
    all.rows.index.insert(all.rows.index.end(), part->rows.index.begin(), part->rows.index.end());
    all.rows.value.insert(all.rows.value.end(), part->rows.value.begin(), part->rows.value.end());
    all.labels.insert(all.labels.end(), part->labels.begin(), part->labels.end());
    all.groups.insert(all.groups.end(), part->groups.begin(), part->groups.end());
    all.least = std::min(all.least, part->least);
    all.most = std::max(all.most, part->most);
  }
  const int first_index = options.first_index.value_or(all.least == 0 ? 0 : 1);
  if (!options.first_index && first_index == 0 && options.features) {  // the lines were checked as if from 1
    return parse_libsvm_text(text,
                             {.first_index = 0, .features = options.features, .ignore_extra = options.ignore_extra},
                             source, first_line);
  }
  if (!all.groups.empty() && all.groups.size() != all.labels.size())
    fail_to_parse(at_file(source), " has a qid on some lines but not on all");
  for (std::int32_t& index : all.rows.index) index -= first_index;
  all.rows.length = options.features.value_or(std::max<Index>(all.most + 1 - first_index, 0));
  return {to_sparse<double>(all.rows), as_vector(all.labels), std::move(all.groups), first_index};
}

RIDGELINE_INLINE void write_libsvm_rows(const std::filesystem::path& path, const Samples& samples,
                                        const Matrix& labels) {
  const Compressed& rows = samples.points().lines();
  if (labels.cols() != 1) reject(at_setting("y"), " must be one column, but has ", labels.cols());
  std::string text;
  for (Index i = 0; i < rows.lines(); ++i) {
    Phrase(labels(i)).append_to(text);
    rows[i].for_each([&](Index j, double x) {
      if (x != 0) text += concat(" ", j + 1, ":", x);
    });
    text += '\n';
  }
  write_file(path, text);
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE LibsvmData parse_libsvm(std::string bytes, const LibsvmOptions& options, const std::string& source) {
  const std::string text = detail::decode(std::move(bytes), {options.encoding, source});
  LibsvmData data = detail::parse_libsvm_text(text, options, source, 1);
  if (data.y.size() == 0) detail::fail_to_parse(detail::at_file(source), " is empty");
  return data;
}

RIDGELINE_INLINE LibsvmData read_libsvm(const std::filesystem::path& path, const LibsvmOptions& options) {
  return parse_libsvm(read_file(path), options, detail::name_of_path(path));
}

RIDGELINE_INLINE LibsvmData read_libsvm(std::istream& in, const LibsvmOptions& options) {
  return parse_libsvm(read_file(in), options, "the input");
}

}  // namespace ridgeline
