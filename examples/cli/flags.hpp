#pragma once

#include <filesystem>
#include <ridgeline/core/error.hpp>
#include <ridgeline/io/csv_options.hpp>

#include "text.hpp"

namespace rl = ridgeline;

namespace cli {

/// The command line.
struct Flags {
  std::string file;
  std::string format;
  rl::CsvOptions csv;
  std::string date_format;
  std::string missing;  ///< empty if it is not given; `impute` for `flag` too
  bool flags_missing = false;
  bool ignore_unseen = false;
  bool ignore_extra = false;

  // These name columns. Until `match_columns` has run, they are as the user typed them.
  std::string target;
  std::string weights;
  std::string offset;
  std::string exposure;
  std::string time;
  std::string group;
  std::string event;
  std::string event_value;  ///< what followed an equals sign in that
  std::string entry;
  std::string strata;
  Names cluster;
  Names features;
  Names drop;
  Names log;
  Names text;
  Names keep;
  Names categorical;
  Names absorb;
  Names base;
  Names interactions;
  Names smooth;
  Names increasing;
  Names decreasing;
  Names random;
  Names endogenous;
  Names instruments;

  std::string model;
  std::string lambda;
  std::optional<double> l1_ratio;
  std::optional<double> length_scale;
  std::optional<int> inducing;
  std::optional<int> centers;
  std::optional<int> basis;
  std::optional<int> lags;
  std::optional<double> power;
  std::optional<double> theta;
  std::optional<double> delta;
  std::optional<double> quantile;
  Names order;
  bool balanced = false;
  bool standardize = false;
  bool stream = false;
  std::string optimizer = "auto";
  std::optional<double> learning_rate;
  std::optional<int> epochs;
  std::string errors;
  std::string weighting;
  std::string dispersion;
  std::string positive;
  std::optional<int> folds;
  std::optional<double> holdout;

  std::string model_file;
  std::string plot;
  std::string header_file;
  std::string c_name = "model";
  bool use_float = false;
  bool json = false;
  bool probabilities = false;
  bool intervals = false;
  bool residuals = false;
  bool marginal_effects = false;
  double level = 0.95;
  std::vector<double> times;

  /// What a table is to be read with besides its options.
  [[nodiscard]] rl::CellFormat cell_format() const {
    return {.date_formats = date_format.empty() ? Names() : Names{date_format}};
  }
  [[nodiscard]] bool allows_gaps() const { return missing == "drop" || missing == "impute"; }
  [[nodiscard]] bool is_additive() const {
    return !smooth.empty() || !increasing.empty() || !decreasing.empty() || !random.empty();
  }
  [[nodiscard]] bool is_stochastic() const {
    return std::ranges::count(Names{"sgd", "momentum", "adagrad", "rmsprop", "adam"}, optimizer) > 0;
  }
  [[nodiscard]] bool has_instruments() const { return !endogenous.empty() || !instruments.empty(); }
  /// The first of the flags that only a table of coefficients can serve; null if there is none.
  [[nodiscard]] const char* flag_for_table() const {
    const std::array<std::pair<bool, const char*>, 8> all{{{!absorb.empty(), "--absorb"},
                                                           {!cluster.empty(), "--cluster"},
                                                           {!errors.empty(), "--errors"},
                                                           {!weighting.empty(), "--weighting"},
                                                           {!dispersion.empty(), "--dispersion"},
                                                           {lags.has_value(), "--lags"},
                                                           {has_instruments(), "--endogenous"},
                                                           {marginal_effects, "--marginal-effects"}}};
    const auto* const given = std::ranges::find(all, true, &std::pair<bool, const char*>::first);
    return given != all.end() ? given->second : nullptr;
  }
  [[nodiscard]] bool asks_for_errors() const { return flag_for_table() != nullptr; }
  [[nodiscard]] bool is_newey_west() const { return errors == "newey-west" || (errors.empty() && lags); }
  /// Whether cross-validation chooses a lambda that is left out.
  [[nodiscard]] bool searches_by_default() const {
    const Names always{"ridge", "lasso", "elastic-net", "softmax", "sparsemax", "svm", "bayesian-logistic"};
    const Names with_text{"logistic", "probit", "ordinal", "cox", "huber", "absolute", "quantile"};
    const bool has_many_words = !text.empty() && (has_log_link() || std::ranges::count(with_text, model) > 0);
    return lambda.empty() && !stream && (std::ranges::count(always, model) > 0 || l1_ratio || has_many_words);
  }
  /// Whether some rows may be scored by a fit to the others.
  [[nodiscard]] bool validates() const {
    return holdout || lambda == "cv" || searches_by_default() ||
           (model == "logistic" && lambda.empty() && !asks_for_errors() && !is_additive());
  }
  /// If it has none, its predictions do not depend on which category is the base.
  [[nodiscard]] bool has_penalty() const {
    const Names plain{"least-squares", "logistic", "huber", "absolute", "quantile", "lda", "probit", "ordinal", "cox"};
    const bool is_plain = has_log_link() || std::ranges::count(plain, model) > 0;
    if (lambda.empty())
      return !(is_plain || (model == "softmax" && asks_for_errors())) || l1_ratio ||
             (!text.empty() && searches_by_default());
    const Names linear{"ridge", "lasso", "elastic-net", "softmax", "sparsemax"};
    return lambda.find_first_not_of("0.") != std::string::npos || !(is_plain || std::ranges::count(linear, model) > 0);
  }
  [[nodiscard]] bool has_intercept() const { return model != "cox" && model != "ordinal"; }
  [[nodiscard]] bool has_offset() const { return !(offset + exposure).empty(); }
  [[nodiscard]] bool has_log_link() const {
    return model == "poisson" || model == "gamma" || model == "tweedie" || model == "negative-binomial";
  }
};

[[noreturn]] inline void refuse(const Flags& flags, const std::string& flag) {
  throw rl::InvalidArgument(flag + " does not apply to the model " + flags.model);
}

inline bool contains(const Names& list, const std::string& name) { return std::ranges::count(list, name) > 0; }

/// Arguments are in UTF-8 on every system.
inline std::filesystem::path path_of(const std::string& argument) {
  return std::u8string(argument.begin(), argument.end());
}
inline std::string name_of(const std::filesystem::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

}  // namespace cli
