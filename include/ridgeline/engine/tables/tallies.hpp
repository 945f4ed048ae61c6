#pragma once

// What an encoder counts in a table's columns, and how several processes join their counts.

#include <map>
#include <ridgeline/engine/communicator.hpp>
#include <ridgeline/engine/tables/table_cells.hpp>
#include <ridgeline/features/bag_of_words.hpp>
#include <set>

namespace ridgeline::detail {

struct Tally {
  std::string name;
  bool is_number;
  bool may_identify;  // as far as its cells have shown
  Notation notation;
  char mark;
  std::string unit;
  Index count = 0;  // of values with weight
  double total = 0;
  double mean = 0;
  std::map<std::string, double> categories{};
  std::set<double> numbers{};     // while it may be an identifier
  std::set<std::string> words{};  // among numbers, if those are imputed
  Index gaps = 0;
  Message written_gap{};  // An empty cell is what the user had in mind; any other may be a value.
  bool is_log = false;    // The mean is that of the logarithms.
  std::optional<TermMap> vocabulary{};
};

/// An interaction, with the pairs of texts that it has met if both its columns have categories.
struct Crossing {
  Index first;
  Index second;
  std::set<std::pair<std::string, std::string>> seen{};
};

/// The texts of all ranks, each with the sum of its numbers.
inline std::map<std::string, double> summed_over(const Communicator& ranks, const std::map<std::string, double>& own) {
  std::map<std::string, double> all;
  for (const auto& [text, number] : ranks.gather({own.begin(), own.end()})) all[text] += number;
  return all;
}

inline std::set<std::string> joined_over(const Communicator& ranks, const std::set<std::string>& own) {
  std::map<std::string, double> marked;
  for (const std::string& text : own) marked[text] = 1;
  std::set<std::string> all;
  for (const auto& entry : summed_over(ranks, marked)) all.insert(entry.first);
  return all;
}

/// The place of each column in the first rank's order. All ranks must have the same columns.
inline Indices common_order(const Communicator& ranks, const std::vector<Tally>& tallies) {
  std::vector<std::pair<std::string, double>> own;
  own.reserve(tallies.size());
  for (const Tally& tally : tallies) own.emplace_back(tally.name, 0);
  std::map<std::string, std::pair<Index, Index>> seen;  // each name's place, and the ranks that have it
  for (const auto& entry : ranks.gather(own)) ++seen.try_emplace(entry.first, std::ssize(seen), 0).first->second.second;
  const Index count = ranks.gather(0).size();
  for (const auto& [name, found] : seen) {
    if (found.second < count)
      fail_to_parse("only ", found.second, " of the ", count, " ranks have the column ", in_quotes(name));
  }
  Indices places;
  for (const Tally& tally : tallies) places.push_back(seen.at(tally.name).first);
  return places;
}

inline void share_tally(const Communicator& ranks, Tally& tally) {
  const std::string kind = concat(tally.is_number ? static_cast<int>(tally.notation) : -1, tally.unit);
  if (joined_over(ranks, {kind}).size() > 1) {
    fail_to_parse("the ranks differ in what ", in_quotes(tally.name), " holds, or in its unit: correct it",
                  advising_categories(tally.name));
  }
  tally.categories = summed_over(ranks, tally.categories);
  tally.words = joined_over(ranks, tally.words);
  const Vector totals = ranks.gather(tally.total);
  tally.total = totals.sum();
  const Vector means = ranks.gather(tally.mean);
  tally.mean = tally.total > 0 ? means.dot(totals / tally.total) : 0.0;
  tally.count = static_cast<Index>(ranks.gather(static_cast<double>(tally.count)).sum());
  tally.gaps = static_cast<Index>(ranks.gather(static_cast<double>(tally.gaps)).sum());
  tally.may_identify = ranks.gather(tally.may_identify ? 1 : 0).minCoeff() > 0;
  tally.mark = static_cast<char>(ranks.gather(tally.mark)[0]);
}

/// Gives every rank the counts of all, with the columns in the first rank's order.
inline void share_tallies(const Communicator& ranks, std::vector<Tally>& tallies, std::vector<Crossing>& crossings) {
  const Indices places = common_order(ranks, tallies);
  std::vector<Tally> ordered(tallies.size());
  for (std::size_t j = 0; j < tallies.size(); ++j) ordered[places[j]] = std::move(tallies[j]);
  tallies = std::move(ordered);
  for (Tally& tally : tallies) share_tally(ranks, tally);
  ranks.agree("the encoder's interactions", crossings.size());
  for (Crossing& crossing : crossings) {
    crossing = {places[crossing.first], places[crossing.second], std::move(crossing.seen)};
    std::set<std::string> pairs;  // No cell holds a zero byte.
    for (const auto& [a, b] : crossing.seen) pairs.insert(std::string(a).append(1, '\0').append(b));
    for (const std::string& pair : joined_over(ranks, pairs))
      crossing.seen.emplace(pair.substr(0, pair.find('\0')), pair.substr(pair.find('\0') + 1));
  }
}

}  // namespace ridgeline::detail
