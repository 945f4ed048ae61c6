#pragma once

#include <map>
#include <ridgeline/core/labels.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// What to do with a category that the training data did not have.
enum class Unseen { reject, ignore };

/// One indicator for each category of a list, in sorted order.
template <class Label>
class CategoryMap {
 public:
  CategoryMap() = default;

  /// With `drop_first`, the first category has no indicator. An ignored one has none either.
  CategoryMap(std::vector<Label> categories, bool drop_first, Unseen unseen)
      : categories_(std::move(categories)), drop_first_(drop_first), unseen_(unseen) {
    if (categories_.empty() || !detail::strictly_increase(categories_)) {
      detail::reject("the categories must be sorted, distinct, and at least one");
    }
  }

  [[nodiscard]] const std::vector<Label>& categories() const& { return categories_; }
  [[nodiscard]] std::vector<Label> categories() && { return std::move(categories_); }
  [[nodiscard]] bool drop_first() const { return drop_first_; }
  [[nodiscard]] Unseen unseen() const { return unseen_; }
  [[nodiscard]] Eigen::Index inputs() const { return categories_.empty() ? 0 : 1; }
  [[nodiscard]] Eigen::Index outputs() const { return std::ssize(categories_) - (drop_first_ ? 1 : 0); }

  /// Such as `color=red`.
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    const std::string name = detail::input_names(of_inputs, inputs())[0];
    Names result;
    for (Eigen::Index k = drop_first_ ? 1 : 0; k < std::ssize(categories_); ++k) {
      if constexpr (std::same_as<Label, std::string>) {
        result.push_back(name + "=" + categories_[k]);
      } else {
        result.push_back(name + "=" + detail::describe_label<Label>(categories_[k], k));
      }
    }
    return result;
  }

  template <detail::List Values>
  [[nodiscard]] detail::SparseRows<double> transform(const Values& values) const {
    static_assert(std::same_as<detail::LabelOf<Values>, Label>,
                  "the values must have the type that the map was fitted on");
    detail::check_fitted(inputs());
    detail::Compressed rows{.length = outputs()};
    double rounding = 0;
    if constexpr (std::is_floating_point_v<Label>) rounding = std::numeric_limits<Label>::epsilon();
    for (const auto& value : values) {
      if (const auto at = indicator(Label(value), rows.lines(), 0, rounding); at >= 0) rows.push(at, 1);
      rows.end_line();
    }
    return detail::to_sparse<double>(rows);
  }

 private:
  friend class OneHotMap;

  /// Negative if there is none. A constant has one category, which also takes the values that rounding makes of it.
  [[nodiscard]] Eigen::Index indicator(const Label& value, Eigen::Index row, Eigen::Index col,
                                       [[maybe_unused]] double input_epsilon) const {
    if constexpr (std::is_floating_point_v<Label>) {
      if (!std::isfinite(value)) detail::reject_entry("X", row, col, value);
      if (categories_.size() == 1 && detail::equal_but_for_rounding(categories_[0], value, input_epsilon))
        return drop_first_ ? -1 : 0;
    }
    const auto found = std::lower_bound(categories_.begin(), categories_.end(), value);
    if (found != categories_.end() && !(value < *found)) return found - categories_.begin() - (drop_first_ ? 1 : 0);
    if (unseen_ == Unseen::ignore) return -1;
    detail::reject("X(", row, ", ", col, ") is the unseen category ", detail::describe_label(value, row),
                   "; Unseen::ignore would give it no indicator");
  }

  std::vector<Label> categories_;
  bool drop_first_ = false;
  Unseen unseen_ = Unseen::reject;
};

/// Replaces some columns of a matrix by their indicators, in place, and keeps the others.
class OneHotMap {
 public:
  using Columns = std::map<Eigen::Index, CategoryMap<double>>;

  OneHotMap() = default;

  OneHotMap(Eigen::Index inputs, Columns columns) : inputs_(inputs), outputs_(inputs), columns_(std::move(columns)) {
    for (const auto& [j, map] : columns_) {
      if (j < 0 || j >= inputs) detail::reject("columns holds ", j, ", but X has ", inputs, " columns");
      outputs_ += map.outputs() - 1;
    }
  }

  [[nodiscard]] Columns columns() const { return columns_; }
  [[nodiscard]] Eigen::Index inputs() const { return inputs_; }
  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    const Names features = detail::input_names(of_inputs, inputs_);
    Names result;
    for (Eigen::Index j = 0; j < inputs_; ++j) {
      const Names own = columns_.contains(j) ? columns_.at(j).names({features[j]}) : Names{features[j]};
      result.insert(result.end(), own.begin(), own.end());
    }
    return result;
  }

  /// A sparse X stays sparse.
  template <DesignMatrix Data>
  [[nodiscard]] detail::SameKind<Data> transform(const Data& X) const {
    using namespace detail;
    check_features(X.cols(), inputs_);
    if (Dense<Data>) check_output_memory<ScalarOf<Data>>(X.rows(), outputs_);
    return SameKind<Data>(to_sparse<ScalarOf<Data>>(encode(Points(X), std::numeric_limits<ScalarOf<Data>>::epsilon())));
  }

 private:
  friend detail::Access;

  template <class Scalar>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    out.setZero();
    for (Eigen::Index j = 0, first = 0; j < inputs_; ++j) {
      const auto found = columns_.find(j);
      if (found == columns_.end()) {
        out[first++] = x[j];
        continue;
      }
      if (const auto at = found->second.indicator(x[j], 0, j, std::numeric_limits<Scalar>::epsilon()); at >= 0)
        out[first + at] = 1;
      first += found->second.outputs();
    }
  }

  [[nodiscard]] detail::Compressed encode(const detail::Points& points, double input_epsilon) const {
    using detail::Index;
    detail::Compressed rows{.length = outputs_};
    for (Index i = 0; i < points.size(); ++i) {
      auto next = columns_.begin();
      Index shift = 0;
      const auto emit_categories = [&](Index through, double last) {
        for (; next != columns_.end() && next->first <= through; ++next) {
          const Index at = next->second.indicator(next->first == through ? last : 0.0, i, next->first, input_epsilon);
          if (at >= 0) rows.push(next->first + shift + at, 1);
          shift += next->second.outputs() - 1;
        }
      };
      points[i].for_each([&](Index j, double x) {
        emit_categories(j, x);
        if (x != 0 && !columns_.contains(j)) rows.push(j + shift, x);
      });
      emit_categories(inputs_, 0);
      rows.end_line();
    }
    return rows;
  }

  Eigen::Index inputs_ = 0;
  Eigen::Index outputs_ = 0;
  Columns columns_;
};

/// Indicators of categories, for a `std::vector` of any type with `<`, or for columns of a matrix that hold codes.
struct OneHot {
  [[no_unique_address]] detail::ByName by_name{};
  /// The columns of a matrix to encode. Empty for all.
  std::vector<Eigen::Index> columns{};
  /// Whether the first category goes without an indicator, so that they do not add up to the intercept.
  bool drop_first = false;
  Unseen unseen = Unseen::reject;

  template <detail::List Values>
  [[nodiscard]] CategoryMap<detail::LabelOf<Values>> fit(const Values& values, const FitOptions& options = {}) const {
    using namespace detail;
    if (!columns.empty()) reject("a list has no columns to choose from");
    check_not_empty(std::ssize(values), 1);
    check_no_start_or_offset(options, "a feature map");
    std::set<LabelOf<Values>> seen;
    for (const Index i : positive_entries(checked_weights(options.weights, std::ssize(values)))) {
      if constexpr (std::is_floating_point_v<LabelOf<Values>>) {
        if (!std::isfinite(values[i])) reject_entry("X", i, 0, values[i]);
      }
      seen.emplace(values[i]);
    }
    if constexpr (std::is_floating_point_v<LabelOf<Values>>) {
      if (equal_but_for_rounding(*seen.rbegin(), *seen.begin(), std::numeric_limits<LabelOf<Values>>::epsilon()))
        seen = {*seen.rbegin()};
    }
    return {{seen.begin(), seen.end()}, drop_first, unseen};
  }

  template <DesignMatrix Data>
  [[nodiscard]] OneHotMap fit(const Data& X, const FitOptions& options = {}) const {
    using namespace detail;
    const WeightedPoints data(X, options);
    std::map<Index, std::pair<std::set<double>, Index>> seen;  // the values, and how many are stored
    for (const Index j : columns.empty() ? identity_order(X.cols()) : columns) seen[j];
    for (Index i = 0; i < data.points.size(); ++i) {
      data.points[i].for_each([&](Index j, double x) {
        if (const auto found = seen.find(j); found != seen.end()) {
          found->second.first.insert(x);
          ++found->second.second;
        }
      });
    }
    OneHotMap::Columns maps;
    for (auto& [j, column] : seen) {
      if (column.second < data.points.size()) column.first.insert(0);
      maps[j] = {{column.first.begin(), column.first.end()}, drop_first, unseen};
    }
    return {X.cols(), std::move(maps)};
  }
};

}  // namespace ridgeline
