#pragma once

#include <ridgeline/engine/text/words.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <unordered_map>

namespace ridgeline {

/// What a term's entry holds.
enum class TermWeight {
  count,
  presence,  ///< 1
  tf_idf,    ///< the count times 1 + log((1 + n) / (1 + the texts with the term)), in a row scaled to length 1
};

class TermMap;

namespace detail {

template <class T>
concept Texts = List<T> && std::convertible_to<typename T::value_type, std::string_view>;

}  // namespace detail

/// Turns UTF-8 texts into sparse rows, with a column for each word or run of words in the training texts.
///
///     auto terms = ridgeline::BagOfWords{.max_ngram = 2, .weight = ridgeline::TermWeight::tf_idf}.fit(texts);
///     auto X = terms.transform(texts);
struct BagOfWords {
  [[no_unique_address]] detail::ByName by_name{};
  /// The fewest and the most words in a term.
  int min_ngram = 1;
  int max_ngram = 1;
  bool lowercase = true;
  /// Words of fewer characters are dropped.
  int min_length = 1;
  /// Terms in fewer training texts, counted by weight, are dropped.
  double min_texts = 0;
  TermWeight weight = TermWeight::count;

  template <detail::Texts Texts>
  [[nodiscard]] TermMap fit(const Texts& texts, const FitOptions& options = {}) const;
};

namespace detail {

inline void check_settings(const BagOfWords& settings) {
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

}  // namespace detail

/// A fitted vocabulary. It ignores terms that it does not hold.
class TermMap {
 public:
  TermMap() = default;

  /// A column for each of `terms`. `idf` holds the factor of each, and counts only under `TermWeight::tf_idf`.
  TermMap(BagOfWords settings, Names terms, Eigen::VectorXd idf)
      : settings_(settings), terms_(std::move(terms)), idf_(std::move(idf)) {
    using namespace detail;
    check_settings(settings);
    if (idf_.size() != outputs()) reject("idf has ", idf_.size(), " entries for ", outputs(), " terms");
    check_nonnegative("idf", idf_);
    auto columns = std::make_shared<TermTable<std::int32_t>>(terms_.size());
    for (const std::string& term : terms_) {
      if (!columns->emplace(term, columns->size()).second) reject("the term \"", term, "\" is listed twice");
    }
    columns_ = std::move(columns);
  }

  [[nodiscard]] BagOfWords settings() const { return settings_; }
  [[nodiscard]] Eigen::VectorXd idf() const { return idf_; }
  [[nodiscard]] Eigen::Index inputs() const { return terms_.empty() ? 0 : 1; }
  [[nodiscard]] Eigen::Index outputs() const { return std::ssize(terms_); }

  /// The terms, with their words joined by spaces.
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    detail::input_names(of_inputs, inputs());
    return terms_;
  }

  template <detail::Texts Texts>
  [[nodiscard]] detail::SparseRows<double> transform(const Texts& texts) const {
    using namespace detail;
    check_fitted(inputs());
    const int parts = parts_for(std::ssize(texts), 1000);
    std::vector<Compressed> pieces(parts, {.length = outputs()});
    parallel_ranges(std::ssize(texts), parts, [&](int part, Range some) {
      Words words;
      for (Index i = some.first; i < some.end(); ++i) {
        words.split(texts[i], settings_.lowercase, settings_.min_length, i);
        add_row(words, pieces[part]);
      }
    });
    for (int part = 1; part < parts; ++part) {
      for (Index i = 0; i < pieces[part].lines(); ++i) {
        pieces[part][i].for_each([&](Index j, double x) { pieces[0].push(j, x); });
        pieces[0].end_line();
      }
    }
    return to_sparse<double>(pieces[0]);
  }

 private:
  void add_row(const detail::Words& words, detail::Compressed& rows) const {
    using namespace detail;
    words.for_ngrams(settings_.min_ngram, settings_.max_ngram, [&](std::string_view term) {
      if (const auto found = columns_->find(term); found != columns_->end()) rows.push(found->second, 1);
    });
    tidy_last_line(rows);
    const Index first = rows.entries();
    rows.end_line();
    VectorMap values(rows.value.data() + first, rows.entries() - first);
    if (settings_.weight == TermWeight::presence) values.setConstant(1);
    if (settings_.weight != TermWeight::tf_idf) return;
    for (Index e = 0; e < values.size(); ++e) values[e] *= idf_[rows.index[first + e]];
    if (const double length = values.norm(); length > 0) values *= 1 / length;
  }

  BagOfWords settings_;
  Names terms_;
  Eigen::VectorXd idf_;
  std::shared_ptr<const detail::TermTable<std::int32_t>> columns_;
};

template <detail::Texts Texts>
TermMap BagOfWords::fit(const Texts& texts, const FitOptions& options) const {
  using namespace detail;
  check_settings(*this);
  check_not_empty(std::ssize(texts), 1);
  check_no_start_or_offset(options, "a feature map");
  const Vector weights = checked_weights(options.weights, std::ssize(texts));
  struct Tally {
    double texts = 0;
    Index last_text = -1;
  };
  TermTable<Tally> tallies;
  Words words;
  for (const Index i : positive_entries(weights)) {
    words.split(texts[i], lowercase, min_length, i);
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
  for (const auto& [term, count] : kept) {
    idf[std::ssize(terms)] = 1 + std::log((1 + total) / (1 + count));
    terms.emplace_back(term);
  }
  return {*this, std::move(terms), std::move(idf)};
}

}  // namespace ridgeline
