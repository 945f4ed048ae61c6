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
      if (categories_.size() == 1 && detail::is_rounding_of(categories_[0], value, input_epsilon))
        return drop_first_ ? -1 : 0;
    }
    const auto found = std::lower_bound(categories_.begin(), categories_.end(), value);
    if (found != categories_.end() && !(value < *found)) return found - categories_.begin() - (drop_first_ ? 1 : 0);
    if (unseen_ == Unseen::ignore) return -1;
    detail::reject(detail::at_entry("X", row, col), " is the unseen category ", detail::describe_label(value, row),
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

  OneHotMap(Eigen::Index inputs, Columns columns);

  [[nodiscard]] Columns columns() const { return columns_; }
  [[nodiscard]] Eigen::Index inputs() const { return inputs_; }
  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  [[nodiscard]] Names names(const Names& of_inputs = {}) const;

  /// A sparse X stays sparse.
  template <DesignMatrix Data>
  [[nodiscard]] detail::SameKind<Data> transform(const Data& X) const {
    using namespace detail;
    check_features(X.cols(), inputs_);
    if (Dense<Data>) check_output_memory<ScalarOf<Data>>(X.rows(), outputs_);
    return SameKind<Data>(
        to_sparse<ScalarOf<Data>>(encode(row_samples(X).points(), std::numeric_limits<ScalarOf<Data>>::epsilon())));
  }

 private:
  friend detail::OneRowAccess;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double input_epsilon) const;

  [[nodiscard]] detail::Compressed encode(const detail::Points& points, double input_epsilon) const;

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
  /// Left out, a new category is an error, except in a `Pipeline` with a penalty, where it gets no level's effect.
  FromData<Unseen> unseen = detail::left_out(Unseen::reject);

  /// The map that such a `Pipeline` fits.
  [[nodiscard]] OneHot under_penalty() const {
    OneHot same = *this;
    if (!drop_first && !unseen.is_given) same.unseen.value = Unseen::ignore;
    return same;
  }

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
      if (is_rounding_of(*seen.rbegin(), *seen.begin(), std::numeric_limits<LabelOf<Values>>::epsilon()))
        seen = {*seen.rbegin()};
    }
    return {{seen.begin(), seen.end()}, drop_first, unseen};
  }

  template <DesignMatrix Data>
  [[nodiscard]] OneHotMap fit(const Data& X, const FitOptions& options = {}) const {
    return fit_rows(detail::training_rows(X, options).samples.points());
  }

 private:
  [[nodiscard]] OneHotMap fit_rows(const detail::Points& points) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/one_hot.ipp>
#endif
