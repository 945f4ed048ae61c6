#pragma once

#include <ridgeline/core/error.hpp>

namespace ridgeline::detail {

// The parts of a message that name a place or a setting. They become the fields of the error.

MessagePart at_row(Index i);                                    ///< "row 3"
MessagePart at_column(Index j);                                 ///< "column 1"
MessagePart at_line(Index number);                              ///< "line 4"
MessagePart at_entry(std::string_view name, Index i);           ///< "y(3)"
MessagePart at_entry(std::string_view name, Index i, Index j);  ///< "X(3, 1)"
MessagePart at_file(std::string_view path);
/// It reads as `words`, or without them as the setting's name.
MessagePart at_setting(std::string_view name, std::string_view words = {});
/// The same for `words` that advise a change of it, which a program replaces by advice on its own flags.
MessagePart advising(std::string_view setting, std::string_view words);
/// `set the option "skip"`, or with values `set the option "decimal" to "." or ","`
MessagePart advising_option(std::string_view setting, std::vector<std::string> values = {});

/// A view of one argument of `concat` or `reject`: a text, a number, or one or several parts.
class Phrase {
 public:
  Phrase(const char* text) : text_(text) {}
  Phrase(std::string_view text) : text_(text) {}
  Phrase(const std::string& text) : text_(text) {}
  Phrase(std::signed_integral auto number) : kind_(Kind::integer), integer_(number) {}
  Phrase(std::unsigned_integral auto number) : kind_(Kind::natural), integer_(static_cast<std::int64_t>(number)) {}
  Phrase(float number) : kind_(Kind::single), real_(number) {}
  Phrase(double number) : kind_(Kind::real), real_(number) {}
  Phrase(const MessagePart& part) : kind_(Kind::parts), parts_(&part, 1) {}
  Phrase(const std::vector<MessagePart>& parts) : kind_(Kind::parts), parts_(parts) {}
  Phrase(const Message& message) : Phrase(message.parts()) {}

  /// A number has the fewest digits that tell it from its neighbours, whatever the locale.
  void append_to(std::string& text) const;
  void append_to(std::vector<MessagePart>& parts) const;

 private:
  enum class Kind { text, integer, natural, single, real, parts };

  Kind kind_ = Kind::text;
  std::string_view text_{};
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::span<const MessagePart> parts_{};
};

/// A user's text with spaces in place of control characters, which a terminal would obey.
std::string printable(std::string text);

std::string text_of(std::initializer_list<Phrase> phrases);
std::vector<MessagePart> parts_of(std::initializer_list<Phrase> phrases);
[[noreturn]] void throw_invalid_argument(std::initializer_list<Phrase> phrases);
[[noreturn]] void throw_parse_error(std::initializer_list<Phrase> phrases);

// Taken by value, literals of every length share one instantiation.
// NOLINTBEGIN(performance-unnecessary-value-param)

/// Joins texts and numbers.
template <class... Phrases>
std::string concat(Phrases... phrases) {
  return text_of({phrases...});
}

/// The same, keeping the parts: for a warning, or for a piece of a longer message.
template <class... Phrases>
Message compose(Phrases... phrases) {
  return parts_of({phrases...});
}

/// Throws `InvalidArgument`:  reject(at_entry("y", i), " is ", y[i], ", but must be a count")
template <class... Phrases>
[[noreturn, gnu::cold]] void reject(Phrases... phrases) {
  throw_invalid_argument({phrases...});
}

/// The same with `ParseError`.
template <class... Phrases>
[[noreturn, gnu::cold]] void fail_to_parse(Phrases... phrases) {
  throw_parse_error({phrases...});
}

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/message.ipp>
#endif
