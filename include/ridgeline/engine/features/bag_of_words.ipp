#pragma once

#include <ridgeline/engine/text/words.hpp>
#include <ridgeline/features/bag_of_words.hpp>
#include <unordered_map>

namespace ridgeline::detail {

inline void check_bag_of_words(const BagOfWords& settings) {
  check_at_least("min_ngram", settings.min_ngram, 1);
  check_at_least("max_ngram", settings.max_ngram, settings.min_ngram);
  check_at_least("min_length", settings.min_length, 1);
  check_nonnegative("min_texts", settings.min_texts);
}

struct TermHash : std::hash<std::string_view> {
  using is_transparent = void;
};

template <class Value>
using TermTable = std::unordered_map<std::string, Value, TermHash, std::equal_to<>>;

struct TermColumns : TermTable<std::int32_t> {};

/// Adds the row of one text.
inline void add_terms(const Words& words, const BagOfWords& settings, const TermColumns& columns, const Vector& idf,
                      Compressed& rows) {
  words.for_ngrams(settings.min_ngram, settings.max_ngram, [&](std::string_view term) {
    if (const auto found = columns.find(term); found != columns.end()) rows.push(found->second, 1);
  });
  tidy_last_line(rows);
  const Index first = rows.entries();
  rows.end_line();
  VectorMap values(rows.value.data() + first, rows.entries() - first);
  if (settings.weight == TermWeight::presence) values.setConstant(1);
  if (settings.weight != TermWeight::tf_idf) return;
  for (Index e = 0; e < values.size(); ++e) values[e] *= idf[rows.index[first + e]];
  if (const double length = values.norm(); length > 0) values *= 1 / length;
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE TermMap::TermMap(BagOfWords settings, Names terms, Eigen::VectorXd idf)
    : settings_(settings), terms_(std::move(terms)), idf_(std::move(idf)) {
  using namespace detail;
  check_bag_of_words(settings);
  if (idf_.size() != outputs()) reject(at_setting("idf"), " has ", idf_.size(), " entries for ", outputs(), " terms");
  check_nonnegative("idf", idf_);
  auto columns = std::make_shared<TermColumns>();
  columns->reserve(terms_.size());
  for (const std::string& term : terms_) {
    if (!columns->emplace(term, columns->size()).second) reject("the term \"", term, "\" is listed twice");
  }
  columns_ = std::move(columns);
}

RIDGELINE_INLINE detail::Compressed TermMap::count_terms(Eigen::Index count, detail::TextSource texts) const {
  using namespace detail;
  check_fitted(inputs());
  const int threads = threads_for(count, 1000);
  std::vector<Compressed> pieces(threads, {.length = outputs()});
  parallel_ranges(count, threads, [&](int thread, Range some) {
    Words words;
    for (Index i = some.first; i < some.end(); ++i) {
      texts(i, [&](std::string_view text) { words.split(text, settings_.lowercase, settings_.min_length, i); });
      add_terms(words, settings_, *columns_, idf_, pieces[thread]);
    }
  });
  for (int thread = 1; thread < threads; ++thread) {
    for (Index i = 0; i < pieces[thread].lines(); ++i) {
      pieces[thread][i].for_each([&](Index j, double x) { pieces[0].push(j, x); });
      pieces[0].end_line();
    }
  }
  return std::move(pieces[0]);
}

RIDGELINE_INLINE TermMap BagOfWords::fit_texts(Eigen::Index count, detail::TextSource texts,
                                               const FitOptions& options) const {
  using namespace detail;
  check_bag_of_words(*this);
  check_not_empty(count, 1);
  check_no_start_or_offset(options, "a feature map");
  const Vector weights = checked_weights(options.weights, count);
  struct Tally {
    double texts = 0;
    Index last_text = -1;
  };
  TermTable<Tally> tallies;
  Words words;
  for (const Index i : positive_entries(weights)) {
    texts(i, [&](std::string_view text) { words.split(text, lowercase, min_length, i); });
    words.for_ngrams(min_ngram, max_ngram, [&](std::string_view term) {
      auto found = tallies.find(term);
      if (found == tallies.end()) found = tallies.emplace(term, Tally{}).first;
      if (std::exchange(found->second.last_text, i) != i) found->second.texts += weights[i];
    });
  }
  std::vector<std::pair<std::string_view, double>> kept;
  for (const auto& [term, tally] : tallies) {
    if (tally.texts >= min_texts) kept.emplace_back(term, tally.texts);
  }
  if (kept.empty()) reject("the texts hold no term", tallies.empty() ? "" : " as common as min_texts asks");
  std::sort(kept.begin(), kept.end());
  Names terms;
  Vector idf(std::ssize(kept));
  const double total = weights.sum();
  for (const auto& [term, in_texts] : kept) {
    idf[std::ssize(terms)] = 1 + std::log((1 + total) / (1 + in_texts));
    terms.emplace_back(term);
  }
  return {*this, std::move(terms), std::move(idf)};
}

}  // namespace ridgeline
