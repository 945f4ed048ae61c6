#pragma once

#include <ostream>
#include <ridgeline/core/types.hpp>
#include <stdexcept>

namespace ridgeline {

/// A stretch of an error or a warning, and the place or the setting that it names, if any. A program that knows rows
/// and settings by other names can word those parts itself.
struct MessagePart {
  std::string text{};
  std::optional<Eigen::Index> row{};     ///< of X, y or a table, from 0
  std::optional<Eigen::Index> column{};  ///< from 0
  std::optional<Eigen::Index> line{};    ///< of a file, from 1
  std::string file{};
  std::string setting{};              ///< a field of an estimator or of some options; or an argument, such as "y"
  bool is_advice = false;             ///< The text says how to change that setting, and does not only name it.
  std::vector<std::string> values{};  ///< those that it advises, if it names any
};

/// A warning or a note. It converts to its text, so `warn` may also be a function of a `std::string_view`.
class Message {
 public:
  Message() = default;
  Message(std::vector<MessagePart> parts);
  Message(std::string_view text);
  Message(const std::string& text) : Message(std::string_view(text)) {}
  Message(const char* text) : Message(std::string_view(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Their texts, joined, are `text()`.
  [[nodiscard]] const std::vector<MessagePart>& parts() const { return parts_; }

  operator std::string_view() const { return text_; }
  friend std::ostream& operator<<(std::ostream& out, const Message& message) { return out << message.text_; }

 private:
  std::string text_;
  std::vector<MessagePart> parts_;
};

/// The base of every exception that Ridgeline throws. A file that cannot be written throws it as it is.
///
///     catch (const ridgeline::Error& error) {
///       if (error.row()) std::cerr << "check sample " << ids[*error.row()] << ": " << error.what();
///     }
class RIDGELINE_DETAIL_VISIBLE Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
  explicit Error(std::vector<MessagePart> parts);

  /// The first of each that the message names. Each is empty if it names none.
  [[nodiscard]] std::optional<Eigen::Index> row() const;
  [[nodiscard]] std::optional<Eigen::Index> column() const;
  [[nodiscard]] std::optional<Eigen::Index> line() const;
  [[nodiscard]] std::string file() const;
  [[nodiscard]] std::string setting() const;

  /// Their texts, joined, are `what()`.
  [[nodiscard]] const std::vector<MessagePart>& parts() const { return *parts_; }

 private:
  std::shared_ptr<const std::vector<MessagePart>> parts_;  // shared, since copying an exception must not throw
};

/// Data or settings that cannot be used. The message names the cause and the place.
class RIDGELINE_DETAIL_VISIBLE InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be opened or understood, or a table that lacks what is asked of it. The message names the place.
class RIDGELINE_DETAIL_VISIBLE ParseError : public Error {
 public:
  using Error::Error;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/error.ipp>
#endif
