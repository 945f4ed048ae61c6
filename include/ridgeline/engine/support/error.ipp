#pragma once

#include <ridgeline/core/error.hpp>

namespace ridgeline {

namespace detail {

inline std::string joined_text(const std::vector<MessagePart>& parts) {
  std::string text;
  for (const MessagePart& part : parts) text += part.text;
  return text;
}

template <class Field>
Field first_given(const std::vector<MessagePart>& parts, Field MessagePart::* field) {
  for (const MessagePart& part : parts) {
    if (part.*field != Field{}) return part.*field;
  }
  return {};
}

}  // namespace detail

RIDGELINE_INLINE Message::Message(std::vector<MessagePart> parts)
    : text_(detail::joined_text(parts)), parts_(std::move(parts)) {}

RIDGELINE_INLINE Message::Message(std::string_view text) : text_(text), parts_{{.text = text_}} {}

RIDGELINE_INLINE Error::Error(const std::string& message) : Error(std::vector<MessagePart>{{.text = message}}) {}

RIDGELINE_INLINE Error::Error(std::vector<MessagePart> parts)
    : std::runtime_error(detail::joined_text(parts)),
      parts_(std::make_shared<const std::vector<MessagePart>>(std::move(parts))) {}

RIDGELINE_INLINE std::optional<Eigen::Index> Error::row() const {
  return detail::first_given(parts(), &MessagePart::row);
}
RIDGELINE_INLINE std::optional<Eigen::Index> Error::column() const {
  return detail::first_given(parts(), &MessagePart::column);
}
RIDGELINE_INLINE std::optional<Eigen::Index> Error::line() const {
  return detail::first_given(parts(), &MessagePart::line);
}
RIDGELINE_INLINE std::string Error::file() const { return detail::first_given(parts(), &MessagePart::file); }
RIDGELINE_INLINE std::string Error::setting() const { return detail::first_given(parts(), &MessagePart::setting); }

}  // namespace ridgeline
