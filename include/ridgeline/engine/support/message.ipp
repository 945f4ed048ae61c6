#pragma once

#include <charconv>
#include <ridgeline/engine/message.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE MessagePart at_row(Index i) { return {.text = concat("row ", i), .row = i}; }
RIDGELINE_INLINE MessagePart at_column(Index j) { return {.text = concat("column ", j), .column = j}; }
RIDGELINE_INLINE MessagePart at_line(Index number) { return {.text = concat("line ", number), .line = number}; }

RIDGELINE_INLINE MessagePart at_entry(std::string_view name, Index i) {
  return {.text = concat(name, "(", i, ")"), .row = i, .setting = std::string(name)};
}

RIDGELINE_INLINE MessagePart at_entry(std::string_view name, Index i, Index j) {
  return {.text = concat(name, "(", i, ", ", j, ")"), .row = i, .column = j, .setting = std::string(name)};
}

RIDGELINE_INLINE MessagePart at_file(std::string_view path) {
  return {.text = std::string(path), .file = std::string(path)};
}

RIDGELINE_INLINE MessagePart at_setting(std::string_view name, std::string_view words) {
  return {.text = std::string(words.empty() ? name : words), .setting = std::string(name)};
}

RIDGELINE_INLINE MessagePart advising(std::string_view setting, std::string_view words) {
  return {.text = std::string(words), .setting = std::string(setting), .is_advice = true};
}

RIDGELINE_INLINE MessagePart advising_option(std::string_view setting, std::vector<std::string> values) {
  MessagePart part = advising(setting, concat("set the option \"", setting, "\""));
  for (const std::string& value : values)
    part.text += concat(&value == values.data() ? " to \"" : " or \"", value, "\"");
  part.values = std::move(values);
  return part;
}

RIDGELINE_INLINE std::string printable(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = [&](std::size_t place) { return static_cast<unsigned char>(text[place]); };
    if (byte(at) < ' ' || byte(at) == 0x7F) text[at] = ' ';
    if (byte(at) == 0xC2 && byte(at + 1) >= 0x80 && byte(at + 1) < 0xA0)
      text.replace(at, 2, 1, ' ');  // U+0080 to U+009F
  }
  return text;
}

RIDGELINE_INLINE void Phrase::append_to(std::string& text) const {
  const auto append_number = [&](auto number) {
    std::array<char, 48> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  };
  const bool is_whole = real_ != 0 && std::abs(real_) < 1e15 && real_ == std::floor(real_);  // 100000, and not 1e+05
  if (std::isnan(real_)) return static_cast<void>(text += "NaN");
  switch (kind_) {
    case Kind::text: text += text_; break;
    case Kind::integer: append_number(integer_); break;
    case Kind::natural: append_number(static_cast<std::uint64_t>(integer_)); break;
    case Kind::single: append_number(static_cast<float>(real_)); break;
    case Kind::real: is_whole ? append_number(static_cast<std::int64_t>(real_)) : append_number(real_); break;
    case Kind::parts:
      for (const MessagePart& part : parts_) text += part.text;
  }
}

RIDGELINE_INLINE void Phrase::append_to(std::vector<MessagePart>& parts) const {
  if (kind_ == Kind::parts) {
    parts.insert(parts.end(), parts_.begin(), parts_.end());
  } else {
    append_to(parts.emplace_back().text);
  }
}

RIDGELINE_INLINE std::string text_of(std::initializer_list<Phrase> phrases) {
  std::string text;
  for (const Phrase& phrase : phrases) phrase.append_to(text);
  return text;
}

RIDGELINE_INLINE std::vector<MessagePart> parts_of(std::initializer_list<Phrase> phrases) {
  std::vector<MessagePart> parts;
  for (const Phrase& phrase : phrases) phrase.append_to(parts);
  return parts;
}

RIDGELINE_INLINE void throw_invalid_argument(std::initializer_list<Phrase> phrases) {
  throw InvalidArgument(parts_of(phrases));
}

RIDGELINE_INLINE void throw_parse_error(std::initializer_list<Phrase> phrases) { throw ParseError(parts_of(phrases)); }

}  // namespace ridgeline::detail
