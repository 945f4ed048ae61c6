#pragma once

// The state of a learner in a file. A class lists its members once, in `archive` or `list_settings`, and these two
// visit the list.

#include <ridgeline/io/codecs/kernels.hpp>
#include <ridgeline/views/settings.hpp>

namespace ridgeline::detail {

template <class T>
concept Optional = requires(const T& value) { value.has_value(); };

template <class T>
concept HasOwnCodec = std::is_integral_v<T> || std::is_enum_v<T> || std::same_as<T, std::string> ||
                      std::same_as<T, Bounds> || MayBeLeftOut<T> || kernel_type<T> != nullptr;

/// A state's numbers may be any, so those that JSON lacks are written as these words.
inline constexpr std::array words_for_numbers{"nan", "inf", "-inf"};

class StateWriter {
 public:
  explicit StateWriter(Writer out) : out_(out) {}

  template <class T>
  static void write(Writer out, const T& value) {
    if constexpr (std::floating_point<T>) {
      if (std::isfinite(value)) return write_json(out, value);
      write_json(out, words_for_numbers[std::isnan(value) ? 0 : value > 0 ? 1 : 2]);
    } else if constexpr (HasOwnCodec<T>) {
      write_json(out, value);
    } else if constexpr (Dense<T>) {
      const Writer entries = out("columns", value.cols())["entries"];
      entries.make_empty_list();
      for (Index at = 0; at < value.size(); ++at) write(entries.append(), value(at % value.rows(), at / value.rows()));
    } else if constexpr (List<T>) {
      out.make_empty_list();
      for (const typename T::value_type& item : value) write(out.append(), item);
    } else if constexpr (Optional<T>) {
      static_assert(std::is_class_v<typename T::value_type>, "a file cannot hold an optional number");
      value ? write(out, *value) : write_json(out, false);
    } else {
      out.make_empty_object();
      StateWriter members(out);
      if constexpr (requires { Access::archive(value, members); })
        Access::archive(value, members);
      else
        for_each_setting(value, [&](const char* name, const auto& setting) { members(name, setting); });
    }
  }

  StateWriter& operator()(const char* name, const auto& value) {
    write(out_[name], value);
    return *this;
  }
  StateWriter& settings(const char* name, const auto& value) { return (*this)(name, value); }
  StateWriter& constant(const char* name, const std::string& value) { return (*this)(name, value); }
  StateWriter& as_numbers(const char* name, const std::vector<double>& numbers, bool /*may_grow*/) {
    return (*this)(name, as_vector(numbers));
  }
  void model(const char* name, const auto& optional) {
    if (optional) out_(name, *optional);
  }
  static void require(bool /*holds*/) {}
  static bool has(const char* /*name*/) { return true; }

 private:
  Writer out_;
};

/// Reads into an object that was built from the same settings, so each member must keep its size. Only settings may
/// take any.
class StateReader {
 public:
  explicit StateReader(const Node& node, bool takes_any_size = false) : node_(node), takes_any_size_(takes_any_size) {}

  template <class T>
  static void read(const Node& node, T& value, bool takes_any_size) {
    if constexpr (std::floating_point<T>) {
      value = static_cast<T>(read_number(node));
    } else if constexpr (HasOwnCodec<T>) {
      read_setting(node, value);
    } else if constexpr (Dense<T>) {
      read_matrix(node, value, takes_any_size);
    } else if constexpr (List<T>) {
      if constexpr (Growing<T> && std::default_initializable<typename T::value_type>) {
        if (takes_any_size) value.resize(node.size());
      }
      if (node.size() != std::ssize(value)) node.fail("must have ", value.size(), " entries");
      for (Index i = 0; i < node.size(); ++i) read(node.at(i), value[i], takes_any_size);
    } else if constexpr (Optional<T>) {
      if (value.has_value() != (node.kind() == Node::Kind::object)) node.fail("does not suit the settings");
      if (value) read(node, *value, takes_any_size);
    } else {
      StateReader members(node, takes_any_size);
      if constexpr (requires { Access::archive(value, members); })
        Access::archive(value, members);
      else
        for_each_setting(value, [&](const char* name, auto& setting) { members(name, setting); });
      if (takes_any_size && node.count_keys() != members.count_) node.fail("is of another type than was asked for");
    }
  }

  StateReader& operator()(const char* name, auto& value) {
    read(node_[name], value, takes_any_size_);
    ++count_;
    return *this;
  }
  template <class T>
  StateReader& settings(const char* name, T& value) {
    if constexpr (List<T>)
      value = node_[name].as<T>();
    else
      read(node_[name], value, true);
    return *this;
  }
  StateReader& constant(const char* name, const std::string& value) {
    if (node_[name].as<std::string>() != value)
      node_[name].fail("must be \"", value, "\" for the type that was asked for");
    return *this;
  }
  StateReader& as_numbers(const char* name, std::vector<double>& numbers, bool may_grow) {
    if (may_grow) numbers.resize(node_[name]["entries"].size());
    VectorMap view(numbers.data(), std::ssize(numbers));
    return (*this)(name, view);
  }
  template <class Model>
  void model(const char* name, std::optional<Model>& optional) {
    if (node_.has(name)) optional = node_[name].as<Model>();
  }
  [[nodiscard]] bool has(const char* name) const { return node_.has(name); }
  void require(bool holds) const {
    if (!holds) node_.fail("is inconsistent");
  }

  /// Before a state of this shape is built: a declared size alone must allocate nothing.
  void require_numbers(Index rows, Index cols) const {
    require(rows > 0 && cols > 0 && rows <= node_.count_values() / cols);
  }

 private:
  static double read_number(const Node& node) {
    if (node.kind() != Node::Kind::text) return node.as<double>();
    return std::array{std::nan(""), infinity, -infinity}[node.one_of(words_for_numbers)];
  }

  template <class T>
  static void read_matrix(const Node& node, T& value, bool takes_any_size) {
    const Node entries = node["entries"];
    const Index size = entries.size();
    const auto columns = node["columns"].as<Index>();
    if constexpr (T::SizeAtCompileTime == Eigen::Dynamic && requires { value.conservativeResize(0, 0); }) {
      const auto suits = [](int fixed, Index found) { return fixed == Eigen::Dynamic || fixed == found; };
      if (takes_any_size && size == 0) value = T();
      if (takes_any_size && size > 0 && columns > 0 && suits(T::RowsAtCompileTime, size / columns) &&
          suits(T::ColsAtCompileTime, columns))
        value.resize(size / columns, columns);
    }
    if (size != value.size() || (size > 0 && columns != value.cols()))
      node.fail("must be ", value.rows(), " x ", value.cols());
    for (Index at = 0; at < size; ++at) read(entries.at(at), value(at % value.rows(), at / value.rows()), false);
  }

  Node node_;
  bool takes_any_size_;
  Index count_ = 0;  // of the members that have been read
};

}  // namespace ridgeline::detail
