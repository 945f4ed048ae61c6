// The library's messages speak of options, types and positions. The program's users know flags, names and lines.

#include <iostream>

#include "program.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

/// Takes the number at `at`, if there is one below `limit`.
std::optional<Index> take_number(const std::string& text, std::size_t& at, std::size_t limit) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + std::min(at, text.size()), text.data() + text.size(), number);
  if (error != std::errc() || number >= limit) return std::nullopt;
  at = end - text.data();
  return static_cast<Index>(number);
}

void name_separating_columns(std::string& text, const Names& features) {
  const std::size_t lead = text.find("is best for column");
  if (lead == std::string::npos) return;
  const std::size_t first = text.find("column", lead);
  std::string names;
  std::size_t at = text.find(' ', first) + 1;
  for (std::size_t end = at; const auto j = take_number(text, end, features.size());) {
    if (text.compare(end, 5, " more") == 0) break;
    names += in_quotes(features[*j]);
    at = std::min(text.find_first_of(";0123456789", end), text.size());
    names += text.substr(end, at - end);
    end = at;
  }
  if (!names.empty()) text.replace(first, at - first, names);
}

/// `y(3)` and `X(3, 1)`
void name_cells(std::string& text, const Prepared& prepared) {
  const Names& features = prepared.problem.features;
  const std::size_t first = std::min(text.find("y("), text.find("X("));
  if (first == std::string::npos) return;
  std::size_t at = first + 2;
  const auto row = take_number(text, at, prepared.lines.size());
  const bool is_target = text[first] == 'y';
  const auto column = is_target ? std::nullopt : take_number(text, at += 2, features.size());
  if (!row || (!is_target && !column) || at >= text.size() || text[at] != ')') return;
  text.replace(
      first, at + 1 - first,
      concat(in_quotes(is_target ? prepared.info.target : features[*column]), " on line ", prepared.lines[*row]));
}

/// "row 5 has a leverage"
void name_row(std::string& text, const Indices& lines) {
  const std::size_t first = text.rfind("row ", text.find(" has a leverage"));
  std::size_t at = first + 4;
  const auto row = first == std::string::npos ? std::nullopt : take_number(text, at, lines.size());
  if (row && text.compare(at, 15, " has a leverage") == 0)
    text.replace(first, at - first, concat("line ", lines[*row]));
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text;
}

std::string in_terms_of_file(std::string text, const Prepared& prepared) {
  name_cells(text, prepared);
  name_row(text, prepared.lines);
  name_separating_columns(text, prepared.problem.features);
  return text;
}

void note(const std::string& text) {
  static const std::vector<std::pair<std::string, std::string>> flags{
      {R"(set the option "header" or "skip")", "give --header yes, --header no or --skip LINES"},
      {R"(set the option "header")", "give --header yes"},
      {R"(set the option "skip")", "give --skip LINES"},
      {R"(set the option "decimal")", "give --decimal . or --decimal ,"},
      {R"(set the option "encoding")", "give --encoding"},
      {R"(turn off the option "quotes")", "give --quotes no"},
      {R"(list it under the option "categorical" or "drop")", "name it after --categorical or --drop"},
      {R"(list it under the option "drop" or "categorical")", "name it after --drop or --categorical"},
      {R"(drop such rows, or impute)", "or give --missing drop or --missing impute"},
      {R"(drop such rows, impute, or make the column "categorical")", "or give --missing drop or --missing impute"},
      {"a fit with Unseen::ignore", "a fit with --ignore-unseen"},
      {"unless weighting is precision", "unless you give --weighting precision"},
      {"add a penalty there", "give a positive --lambda, or --drop the column"},
      {"standard errors: drop them", "standard errors: leave their columns out with --drop"},
      {"standard error: drop it", "standard error: leave its column out with --drop"},
      {"; see dropped()", ""},
      {"use stratified folds, and at least", "cross-validation needs at least"},
      {"use SoftmaxRegression", "use --model softmax"},
      {"LogisticRegressionCV", "--model logistic"},
      {"BayesianLogisticRegression", "--model bayesian-logistic"},
      {"LogisticRegression", "--model logistic"},
      {"LogisticInference", "--model logistic"},
      {"GammaLoss", "--model gamma"},
      {"TweedieLoss", "--model tweedie"},
      {"NegativeBinomialLoss", "--model negative-binomial"}};
  std::string line = printable(text);
  for (const auto& [words, flag] : flags) {
    if (const std::size_t at = line.find(words); at != std::string::npos) line.replace(at, words.size(), flag);
  }
  status_line().clear();
  std::cerr << "ridgeline: " << line << '\n';
}

}  // namespace cli
