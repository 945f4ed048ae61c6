#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// Turns tokens, or pairs of a name and a value, into sparse rows without a vocabulary (Weinberger and others, 2009). A
/// hash of each name gives its column, and a sign that lets collisions cancel on average.
///
///     ridgeline::FeatureHasher hasher{.features = 1 << 18};
///     auto x = hasher.transform_one(std::vector<std::pair<std::string, double>>{{"town=Porto", 1}, {"age", 31}});
///
/// A sample is a list of tokens, a list or a map of pairs, or a text, whose tokens are its words in lower case. It
/// learns nothing, so it is its own fitted map. The hash is the same on every platform and in every release.
struct FeatureHasher {
  [[no_unique_address]] detail::ByName by_name{};
  Eigen::Index features = 1 << 20;
  std::uint64_t seed = 0;

  template <detail::List Samples>
  [[nodiscard]] FeatureHasher fit(const Samples& samples, const FitOptions& options = {}) const {
    check();
    detail::check_no_start_or_offset(options, "a feature map");
    detail::checked_weights(options.weights, std::ssize(samples));
    return *this;
  }

  [[nodiscard]] static Eigen::Index inputs() { return 1; }
  [[nodiscard]] Eigen::Index outputs() const { return features; }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    detail::check_memory("the list of names", features, 1, 8);
    return detail::numbered_names("hash", features, of_inputs, 1);
  }

  /// A row for each sample.
  template <detail::List Samples>
  [[nodiscard]] detail::SparseRows<double> transform(const Samples& samples) const {
    check();
    detail::Compressed rows{.length = features};
    for (const auto& sample : samples) add_row(sample, rows);
    return detail::to_sparse<double>(rows);
  }

  template <class Sample>
  [[nodiscard]] Eigen::SparseVector<double> transform_one(const Sample& sample) const {
    check();
    detail::Compressed row{.length = features};
    add_row(sample, row);
    Eigen::SparseVector<double> x(features);
    x.reserve(row.entries());
    row[0].for_each(
        [&](Eigen::Index j, double value) { x.insertBack(j) = detail::checked_feature<double>(value, 0, j); });
    return x;
  }

 private:
  void check() const;

  /// FNV-1a over the bytes, mixed with the seed by SplitMix64. The lowest bit is the sign.
  void add(std::string_view name, double value, detail::Compressed& rows) const;

  void add_words(std::string_view text, detail::Compressed& rows) const;

  template <class Sample>
  void add_row(const Sample& sample, detail::Compressed& rows) const {
    if constexpr (std::convertible_to<const Sample&, std::string_view>) {
      add_words(sample, rows);
    } else {
      for (const auto& item : sample) {
        if constexpr (std::convertible_to<decltype(item), std::string_view>)
          add(item, 1, rows);
        else
          add(std::get<0>(item), static_cast<double>(std::get<1>(item)), rows);
      }
    }
    detail::tidy_last_line(rows);
    rows.end_line();
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/feature_hasher.ipp>
#endif
