#pragma once

// The values in a model file. Only the engine knows the JSON library behind them.

#include <ridgeline/engine/checks.hpp>

namespace ridgeline::detail {

struct JsonFile;

/// Chooses the overload of `read_json` that returns a `T`.
template <class T>
using As = std::type_identity<T>;

/// A place in a model file that is being written. It is valid until the list or object around it grows.
class Writer {
 public:
  explicit Writer(void* json) : json_(json) {}

  /// Makes this an object, and gives it a key:  out("type", "spline")("degree", 3)
  template <class T>
  const Writer& operator()(const char* key, const T& value) const {
    write_json((*this)[key], value);
    return *this;
  }
  /// The place under a key, which holds null until it is written.
  Writer operator[](const char* key) const;
  /// Makes this a list, and returns a new place at its end.
  [[nodiscard]] Writer append() const;

  void make_empty_list() const;
  void make_empty_object() const;

 private:
  friend struct JsonAccess;

  void* json_;
};

/// A value in a model file that is being read. It is valid for as long as its file is.
class Node {
 public:
  Node(const JsonFile& file, const void* json) : file_(&file), json_(json) {}

  /// Throws a `ParseError` that gives the file, the way to this value, and then these words.
  template <class... Phrases>
  [[noreturn, gnu::cold]] void fail(Phrases... phrases) const {  // NOLINT(performance-unnecessary-value-param)
    fail_with({phrases...});
  }

  enum class Kind { null, boolean, number, text, list, object };
  [[nodiscard]] Kind kind() const;

  /// A key whose value is null counts as absent.
  [[nodiscard]] bool has(const char* key) const;
  [[nodiscard]] Node operator[](const char* key) const;
  [[nodiscard]] Index count_keys() const;

  /// Of a list.
  [[nodiscard]] Index size() const;
  [[nodiscard]] Node at(Index i) const;
  /// The values at any depth below this one, other than lists and objects.
  [[nodiscard]] Index count_values() const;

  /// A constructor's objection becomes the file's fault.
  template <class T>
  [[nodiscard]] T as() const {
    try {
      return read_json(*this, As<T>());
    } catch (const InvalidArgument& error) {
      fail_as_inconsistent(error);
    }
  }
  [[noreturn]] void fail_as_inconsistent(const Error& error) const;

  template <class T>
  [[nodiscard]] T get(const char* key, const T& otherwise) const {
    return has(key) ? (*this)[key].as<T>() : otherwise;
  }

  /// The position of this text among `names`.
  [[nodiscard]] std::size_t one_of(std::span<const char* const> names) const;

  [[nodiscard]] std::string type() const;
  void expect_type(std::string_view wanted) const;

 private:
  friend struct JsonAccess;

  [[noreturn]] void fail_with(std::initializer_list<Phrase> phrases) const;

  const JsonFile* file_;
  const void* json_;
};

// Each type that a file can hold has an overload of `write_json` and one of `read_json`. These two catch the others.

template <class T>
void write_json(Writer /*out*/, const T& /*value*/) {
  static_assert(!std::is_same_v<T, T>, "a model file cannot hold this type; a function of your own has no file form");
}

template <class T>
T read_json(const Node& /*node*/, As<T> /*type*/) {
  static_assert(!std::is_same_v<T, T>, "a model file cannot hold this type; a function of your own has no file form");
}

void write_json(Writer out, bool value);
bool read_json(const Node& node, As<bool>);

/// A number that is not finite is written as null.
void write_number(Writer out, double value);
void write_number(Writer out, std::int64_t value);
void write_number(Writer out, std::uint64_t value);
double read_real(const Node& node, double largest);
/// A negative one wraps around.
std::uint64_t read_whole(const Node& node, std::int64_t least, std::uint64_t most);

/// A number, or an enumeration as its number.
template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
void write_json(Writer out, const T& value) {
  if constexpr (std::is_enum_v<T>)
    write_json(out, static_cast<std::underlying_type_t<T>>(value));
  else if constexpr (std::floating_point<T>)
    write_number(out, static_cast<double>(value));
  else
    write_number(out, static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(value));
}

template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
T read_json(const Node& node, As<T> /*type*/) {
  if constexpr (std::is_enum_v<T>)
    return static_cast<T>(node.as<std::underlying_type_t<T>>());
  else if constexpr (std::floating_point<T>)
    return static_cast<T>(read_real(node, static_cast<double>(std::numeric_limits<T>::max())));
  else
    return static_cast<T>(read_whole(node, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

void write_json(Writer out, const char* text);
void write_json(Writer out, const std::string& text);
std::string read_json(const Node& node, As<std::string>);

/// What stands for a setting that was left out.
inline constexpr const char* left_out_word = "auto";
bool is_left_out(const Node& node);

template <MayBeLeftOut T>
void write_json(Writer out, const T& setting) {
  setting.is_given ? write_json(out, setting.value) : write_json(out, left_out_word);
}

/// Into a `setting` that has its default.
template <class T>
void read_setting(const Node& node, T& setting) {
  if constexpr (!MayBeLeftOut<T>) {
    setting = node.as<T>();
  } else if (!is_left_out(node)) {
    setting = node.as<decltype(setting.value)>();
  }
}

/// A vector or a set, or a string of wide characters.
template <class T>
concept Growing = requires(T list, typename T::value_type item) { list.insert(list.end(), item); };

template <Growing T>
void write_json(Writer out, const T& list) {
  out.make_empty_list();
  for (const typename T::value_type& item : list) write_json(out.append(), item);
}

template <Growing T>
T read_json(const Node& node, As<T> /*type*/) {
  T list;
  for (Index i = 0; i < node.size(); ++i) list.insert(list.end(), node.at(i).as<typename T::value_type>());
  return list;
}

void write_numbers(Writer out, const double* values, Index count);
inline void write_json(Writer out, const Vector& values) { write_numbers(out, values.data(), values.size()); }
Vector read_json(const Node& node, As<Vector>);

/// A matrix is a list of its columns.
void write_json(Writer out, const Matrix& A);
Matrix read_json(const Node& node, As<Matrix>);

template <int order>
void write_json(Writer out, const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, order>& A) {
  write_json(out, Matrix(A));
}

template <int order>
auto read_json(const Node& node, As<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, order>> /*type*/) {
  return node.as<Matrix>();
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/json.ipp>
#endif
