#pragma once

// The state of a learner in a file. A class lists its members once, in `archive`, and these two visit the list.

#include <ridgeline/engine/model_files/kernel_codecs.hpp>

namespace ridgeline::detail {

/// Calls `f(name, setting)` on whichever settings an estimator, a loss, a penalty or an optimizer of ours has.
template <class Settings, class F>
void for_estimator_settings(Settings& settings, F& f) {
  static_assert(
      requires { settings.by_name; }, "a file cannot hold a loss, a penalty or a mean of your own that has members");
#define RIDGELINE_FIELD(name)                                                                      \
  if constexpr (requires { requires std::is_member_object_pointer_v<decltype(&Settings::name)>; }) \
    f(#name, settings.name);
  // clang-format off
  RIDGELINE_FIELD(loss) RIDGELINE_FIELD(penalty) RIDGELINE_FIELD(optimizer) RIDGELINE_FIELD(kernel) RIDGELINE_FIELD(features)
  RIDGELINE_FIELD(lambda) RIDGELINE_FIELD(l1_ratio) RIDGELINE_FIELD(penalty_factors) RIDGELINE_FIELD(lower)
  RIDGELINE_FIELD(upper) RIDGELINE_FIELD(groups) RIDGELINE_FIELD(fit_intercept) RIDGELINE_FIELD(class_weights)
  RIDGELINE_FIELD(threshold) RIDGELINE_FIELD(delta) RIDGELINE_FIELD(quantile) RIDGELINE_FIELD(power) RIDGELINE_FIELD(theta)
  RIDGELINE_FIELD(margin) RIDGELINE_FIELD(trials) RIDGELINE_FIELD(smoothing) RIDGELINE_FIELD(class_priors)
  RIDGELINE_FIELD(tolerance) RIDGELINE_FIELD(max_iterations) RIDGELINE_FIELD(learning_rate) RIDGELINE_FIELD(momentum)
  RIDGELINE_FIELD(nesterov) RIDGELINE_FIELD(decay) RIDGELINE_FIELD(beta1) RIDGELINE_FIELD(beta2) RIDGELINE_FIELD(epsilon)
  RIDGELINE_FIELD(batch_size) RIDGELINE_FIELD(epochs) RIDGELINE_FIELD(schedule) RIDGELINE_FIELD(average)
  RIDGELINE_FIELD(shuffle) RIDGELINE_FIELD(with_replacement) RIDGELINE_FIELD(seed) RIDGELINE_FIELD(lambda_bounds)
  RIDGELINE_FIELD(noise) RIDGELINE_FIELD(noise_bounds) RIDGELINE_FIELD(mean) RIDGELINE_FIELD(tune) RIDGELINE_FIELD(restarts)
  RIDGELINE_FIELD(forgetting) RIDGELINE_FIELD(window)
  // clang-format on
#undef RIDGELINE_FIELD
}

template <class T>
concept Optional = requires(const T& value) { value.has_value(); };

template <class T>
concept HasOwnCodec = std::is_integral_v<T> || std::is_enum_v<T> || std::same_as<T, std::string> ||
                      std::same_as<T, Bounds> || kernel_type<T> != nullptr;

/// A list of structs that hold nothing but doubles, as those.
template <class Items>
auto numbers_in(Items& items) {
  constexpr auto each = static_cast<Index>(sizeof(items[0]) / sizeof(double));
  if constexpr (std::is_const_v<Items>)
    return ConstVectorMap(reinterpret_cast<const double*>(items.data()), each * std::ssize(items));
  else
    return VectorMap(reinterpret_cast<double*>(items.data()), each * std::ssize(items));
}

class StateWriter {
 public:
  Json json = Json::object();

  template <class T>
  static Json write(const T& value) {
    if constexpr (std::floating_point<T>) {
      return std::isfinite(value) ? Json(static_cast<double>(value))
                                  : Json(std::isnan(value) ? "nan"
                                         : value > 0       ? "inf"
                                                           : "-inf");
    } else if constexpr (HasOwnCodec<T>) {
      return write_json(value);
    } else if constexpr (Dense<T>) {
      Json::array_t entries;
      entries.reserve(value.size());
      for (Index at = 0; at < value.size(); ++at) entries.push_back(write(value(at % value.rows(), at / value.rows())));
      return {{"columns", value.cols()}, {"entries", std::move(entries)}};
    } else if constexpr (List<T>) {
      Json items = Json::array();
      for (const auto& item : value) items.push_back(write<typename T::value_type>(item));
      return items;
    } else if constexpr (Optional<T>) {
      return value ? write(*value) : Json(false);
    } else {
      StateWriter members;
      if constexpr (requires { Access::archive(value, members); })
        Access::archive(value, members);
      else if constexpr (!std::is_empty_v<T> || requires { value.by_name; })
        for_estimator_settings(value, members);
      return std::move(members.json);
    }
  }

  StateWriter& operator()(const char* name, const auto& value) {
    json[name] = write(value);
    return *this;
  }
  StateWriter& settings(const char* name, const auto& value) { return (*this)(name, value); }
  StateWriter& constant(const char* name, const std::string& value) { return (*this)(name, value); }
  StateWriter& as_numbers(const char* name, const auto& items, bool /*may_grow*/ = false) {
    return (*this)(name, numbers_in(items));
  }
  void model(const char* name, const auto& optional) {
    if (optional) json[name] = write_json(*optional);
  }
  static void require(bool /*holds*/) {}
};

/// Reads into an object that was built from the same settings, so each member must keep its size. Only settings may
/// take any.
class StateReader {
 public:
  explicit StateReader(Node node, bool takes_any_size = false)
      : node_(std::move(node)), takes_any_size_(takes_any_size) {}

  template <class T>
  static void read(const Node& node, T& value, bool takes_any_size) {
    if constexpr (std::floating_point<T>) {
      value = static_cast<T>(read_number(node));
    } else if constexpr (HasOwnCodec<T>) {
      value = node.as<T>();
    } else if constexpr (Dense<T>) {
      read_matrix(node, value, takes_any_size);
    } else if constexpr (List<T>) {
      if (node.size() != std::ssize(value)) node.fail(concat("must have ", value.size(), " entries"));
      for (Index i = 0; i < node.size(); ++i) read(node.at(i), value[i], takes_any_size);
    } else if constexpr (Optional<T>) {
      if (value.has_value() != node.json().is_object()) node.fail("does not suit the settings");
      if (value) read(node, *value, takes_any_size);
    } else {
      StateReader members(node, takes_any_size);
      if constexpr (requires { Access::archive(value, members); })
        Access::archive(value, members);
      else if constexpr (!std::is_empty_v<T> || requires { value.by_name; })
        for_estimator_settings(value, members);
      if (takes_any_size && node.json().size() != members.count_) node.fail("is of another type than was asked for");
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
      node_[name].fail("must be " + in_quotes(value) + " for the type that was asked for");
    return *this;
  }
  StateReader& as_numbers(const char* name, auto& items, bool may_grow = false) {
    if (may_grow) items.resize(node_[name]["entries"].size() / (sizeof(items[0]) / sizeof(double)));
    VectorMap numbers = numbers_in(items);
    return (*this)(name, numbers);
  }
  template <class Model>
  void model(const char* name, std::optional<Model>& optional) {
    if (node_.has(name)) optional = node_[name].as<Model>();
  }
  void require(bool holds) const {
    if (!holds) node_.fail("is inconsistent");
  }

  /// Before a state of this shape is built: a declared size alone must allocate nothing.
  void require_numbers(Index rows, Index cols) const {
    require(rows > 0 && cols > 0 && rows <= count_numbers(node_.json()) / cols);
  }

 private:
  static Index count_numbers(const Json& json) {
    if (!json.is_structured()) return 1;
    Index count = 0;
    for (const Json& item : json) count += count_numbers(item);
    return count;
  }

  static double read_number(const Node& node) {
    if (!node.json().is_string()) return node.as<double>();
    return std::array{std::nan(""), infinity,
                      -infinity}[NamedValues<std::size_t, 3>{{"nan", "inf", "-inf"}}.read(node)];
  }

  template <class T>
  static void read_matrix(const Node& node, T& value, bool takes_any_size) {
    const Node entries = node["entries"];
    const auto columns = node["columns"].as<Index>();
    if constexpr (T::RowsAtCompileTime == Eigen::Dynamic && requires { value.conservativeResize(0, 0); }) {
      const bool is_shape = columns > 0 && entries.size() % columns == 0 && (T::ColsAtCompileTime != 1 || columns == 1);
      if (takes_any_size && is_shape && entries.size() > 0) value.resize(entries.size() / columns, columns);
    }
    if (entries.size() != value.size() || (value.size() > 0 && columns != value.cols()))
      node.fail(concat("must be ", value.rows(), " x ", value.cols()));
    for (Index at = 0; at < value.size(); ++at) {
      const Json& entry = entries.json()[static_cast<std::size_t>(at)];
      auto& place = value(at % value.rows(), at / value.rows());
      if (std::same_as<typename T::Scalar, double> && entry.is_number())
        place = entry.get<typename T::Scalar>();
      else
        read(entries.at(at), place, false);
    }
  }

  Node node_;
  bool takes_any_size_;
  std::size_t count_ = 0;  // of the members that have been read
};

}  // namespace ridgeline::detail
