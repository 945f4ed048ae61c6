#pragma once

#include <ridgeline/engine/random.hpp>
#include <ridgeline/engine/text/words.hpp>
#include <ridgeline/features/feature_hasher.hpp>

namespace ridgeline {

RIDGELINE_INLINE void FeatureHasher::check() const {
  constexpr Eigen::Index most = std::numeric_limits<std::int32_t>::max() - 1;
  if (features < 1 || features > most)
    detail::reject(detail::at_setting("features"), " must be from 1 to ", most, ", got ", features);
}

RIDGELINE_INLINE void FeatureHasher::add(std::string_view name, double value, detail::Compressed& rows) const {
  if (!std::isfinite(value)) detail::reject("the value of \"", name, "\" in sample ", rows.lines(), " is ", value);
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : name) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  hash = detail::Random(hash ^ detail::Random(seed).bits()).bits();
  rows.push(static_cast<Eigen::Index>((hash >> 1U) % static_cast<std::uint64_t>(features)),
            (hash & 1U) == 0 ? value : -value);
}

RIDGELINE_INLINE void FeatureHasher::add_words(std::string_view text, detail::Compressed& rows) const {
  detail::Words words;
  words.split(text, true, 1, rows.lines());
  words.for_ngrams(1, 1, [&](std::string_view word) { add(word, 1, rows); });
}

}  // namespace ridgeline
