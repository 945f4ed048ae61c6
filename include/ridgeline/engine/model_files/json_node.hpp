#pragma once

#include <nlohmann/json.hpp>
#include <ridgeline/engine/files/encodings.hpp>

namespace ridgeline::detail {

using Json = nlohmann::ordered_json;

/// `write(value)` and `read(node)` for each type that a model file holds.
template <class T>
struct Codec {
  static_assert(!std::is_same_v<T, T>, "a model file cannot hold this type; a function of your own has no file form");
};

template <class T>
Json write_json(const T& value) {
  return Codec<T>::write(value);
}

/// A value in a model file, and the way to it, which messages give.
class Node {
 public:
  Node(const Json& value, const std::string& source) : value_(&value), path_(source + ": ") {}

  [[noreturn]] void fail(const std::string& what) const {
    fail_to_parse(path_, path_.ends_with(' ') ? "the file " : " ", what);
  }

  [[nodiscard]] const Json& json() const { return *value_; }
  [[nodiscard]] bool has(const char* key) const {
    return value_->is_object() && value_->contains(key) && !value_->at(key).is_null();
  }

  [[nodiscard]] Node operator[](const char* key) const {
    if (!has(key)) fail(concat("lacks \"", key, "\""));
    return {&value_->at(key), concat(path_, path_.ends_with(' ') ? "" : ".", key)};
  }

  [[nodiscard]] Index size() const {
    if (!value_->is_array()) fail("is not a list");
    return static_cast<Index>(value_->size());
  }

  [[nodiscard]] Node at(Index i) const {
    if (i >= size()) fail("is too short a list");
    return {&value_->at(static_cast<std::size_t>(i)), concat(path_, "[", i, "]")};
  }

  /// A constructor's objection becomes the file's fault.
  template <class T>
  [[nodiscard]] T as() const {
    try {
      if constexpr (requires { Codec<T>::type; }) expect_type(Codec<T>::type);
      return Codec<T>::read(*this);
    } catch (const InvalidArgument& error) {
      fail(concat("is inconsistent: ", error.what()));
    }
  }

  template <class T>
  [[nodiscard]] T get(const char* key, const T& otherwise) const {
    return has(key) ? (*this)[key].as<T>() : otherwise;
  }

  [[nodiscard]] std::string type() const;
  void expect_type(std::string_view wanted) const {
    if (type() != wanted) fail(concat("is of type ", in_quotes(type()), ", but \"", wanted, "\" was asked for"));
  }

 private:
  Node(const Json* value, std::string path) : value_(value), path_(std::move(path)) {}

  const Json* value_;
  std::string path_;
};

template <class T>
  requires std::is_arithmetic_v<T>
struct Codec<T> {
  static Json write(T value) { return value; }

  static T read(const Node& node) {
    const Json& value = node.json();
    if constexpr (std::same_as<T, bool>) {
      if (!value.is_boolean()) node.fail("is not true or false");
    } else if constexpr (std::floating_point<T>) {
      if (!value.is_number() || !(std::abs(value.get<double>()) <= std::numeric_limits<T>::max()))
        node.fail("is not a finite number");
    } else {
      using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
      const auto fits = [](auto x) {
        return std::cmp_greater_equal(x, Wide{std::numeric_limits<T>::min()}) &&
               std::cmp_less_equal(x, Wide{std::numeric_limits<T>::max()});
      };
      constexpr double exact = 0x1p53;
      const bool is_whole = value.is_number_float() && std::abs(value.get<double>()) <= exact &&
                            std::floor(value.get<double>()) == value.get<double>();
      if (value.is_number_unsigned() ? !fits(value.get<std::uint64_t>())
                                     : !(value.is_number_integer() || is_whole) || !fits(value.get<std::int64_t>())) {
        node.fail("is not a whole number in range");
      }
    }
    return value.get<T>();
  }
};

/// An enumeration of the user's, as a class label.
template <class T>
  requires std::is_enum_v<T>
struct Codec<T> {
  static Json write(T value) { return static_cast<std::underlying_type_t<T>>(value); }
  static T read(const Node& node) { return static_cast<T>(node.as<std::underlying_type_t<T>>()); }
};

template <>
struct Codec<std::string> {
  static Json write(const std::string& text) {
    if (!is_utf8(text)) reject("a model file can hold only UTF-8 text");
    return text;
  }

  static std::string read(const Node& node) {
    if (!node.json().is_string()) node.fail("is not text");
    return node.json().get<std::string>();
  }
};

inline std::string Node::type() const { return (*this)["type"].as<std::string>(); }

/// A vector or a set, or a string of wide characters.
template <class T>
  requires(!std::same_as<T, std::string>) &&
          requires(T list, typename T::value_type item) { list.insert(list.end(), item); }
struct Codec<T> {
  static Json write(const T& list) {
    Json items = Json::array();
    for (const auto& item : list) items.push_back(write_json<typename T::value_type>(item));
    return items;
  }

  static T read(const Node& node) {
    T list;
    for (Index i = 0; i < node.size(); ++i) list.insert(list.end(), node.at(i).as<typename T::value_type>());
    return list;
  }
};

inline Json finite_or_null(double value) { return std::isfinite(value) ? Json(value) : Json(); }

inline Json write_numbers(const ConstVectorRef& values) {
  return std::vector<double>(values.data(), values.data() + values.size());
}

template <>
struct Codec<Vector> {
  static Json write(const Vector& values) { return write_numbers(values); }

  static Vector read(const Node& node) {
    Vector values(node.size());
    for (Index i = 0; i < values.size(); ++i) {
      const Json& item = node.json()[static_cast<std::size_t>(i)];
      values[i] = item.is_number() ? item.get<double>() : node.at(i).as<double>();
    }
    return values;
  }
};

/// As a list of its columns.
template <int order>
struct Codec<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, order>> {
  static Json write(const Matrix& A) {
    Json columns = Json::array();
    for (Index j = 0; j < A.cols(); ++j) columns.push_back(write_numbers(A.col(j)));
    return columns;
  }

  static Matrix read(const Node& node) {
    const Index rows = node.size() > 0 ? node.at(0).size() : 0;
    for (Index j = 0; j < node.size(); ++j) {
      if (node.at(j).size() != rows)
        node.at(j).fail(concat("has ", node.at(j).size(), " entries, but the first has ", rows));
    }
    Matrix A(rows, node.size());
    for (Index j = 0; j < A.cols(); ++j) A.col(j) = node.at(j).as<Vector>();
    return A;
  }
};

/// One of our enumerations, by the names of its values in order.
template <class Enum, std::size_t count>
struct NamedValues {
  std::array<std::string_view, count> names;

  [[nodiscard]] Json write(Enum value) const { return names.at(static_cast<std::size_t>(value)); }

  [[nodiscard]] Enum read(const Node& node) const {
    const auto name = node.as<std::string>();
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) node.fail("has the unknown value " + in_quotes(name));
    return static_cast<Enum>(found - names.begin());
  }

  [[nodiscard]] Enum get(const Node& node, const char* key) const { return node.has(key) ? read(node[key]) : Enum{}; }
};

}  // namespace ridgeline::detail
