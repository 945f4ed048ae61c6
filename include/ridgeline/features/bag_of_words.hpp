#pragma once

#include <ridgeline/features/feature_map.hpp>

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

/// Passes text `i` of a list to a function.
using TextSource = FunctionRef<void(Index i, FunctionRef<void(std::string_view)>)>;

auto source_of_texts(const Texts auto& texts) {
  return [&texts](Index i, FunctionRef<void(std::string_view)> use) { use(texts[i]); };
}

struct TermColumns;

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

 private:
  [[nodiscard]] TermMap fit_texts(Eigen::Index count, detail::TextSource texts, const FitOptions& options) const;
};

/// A fitted vocabulary. It ignores terms that it does not hold.
class TermMap {
 public:
  TermMap() = default;

  /// A column for each of `terms`. `idf` holds the factor of each, and counts only under `TermWeight::tf_idf`.
  TermMap(BagOfWords settings, Names terms, Eigen::VectorXd idf);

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
    return detail::to_sparse<double>(count_terms(std::ssize(texts), detail::source_of_texts(texts)));
  }

 private:
  [[nodiscard]] detail::Compressed count_terms(Eigen::Index count, detail::TextSource texts) const;

  BagOfWords settings_;
  Names terms_;
  Eigen::VectorXd idf_;
  std::shared_ptr<const detail::TermColumns> columns_;
};

template <detail::Texts Texts>
TermMap BagOfWords::fit(const Texts& texts, const FitOptions& options) const {
  return fit_texts(std::ssize(texts), detail::source_of_texts(texts), options);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/bag_of_words.ipp>
#endif
