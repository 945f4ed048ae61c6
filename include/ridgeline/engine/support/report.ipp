#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/engine/message.hpp>

namespace ridgeline {

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const UsedSetting& setting) {
  constexpr std::size_t most = 10;
  out << setting.name << " = " << detail::printable(setting.word);
  for (std::size_t at = 0; at < std::min(setting.values.size(), most); ++at)
    out << (at > 0 ? ", " : "") << detail::padded(setting.values[at], 6);
  return out << (setting.values.size() > most ? ", ... (" : " (") << setting.source << ')';
}

RIDGELINE_INLINE UsedSetting Report::setting(std::string_view name) const {
  for (const UsedSetting& one : settings) {
    if (one.name == name) return one;
  }
  detail::reject("this fit did not estimate or assume a setting \"", name, "\"");
}

}  // namespace ridgeline
