#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// Keeps some of the columns of X. A model behind it costs what those need, however many others there are.
///
///     auto used = ridgeline::SelectionMap::of_filled_columns(X);
///     ridgeline::PipelineModel model{used, ridgeline::Ridge{}.fit(used.transform(X), y)};
class SelectionMap {
 public:
  SelectionMap() = default;

  /// `columns` must increase.
  SelectionMap(Eigen::Index inputs, std::vector<Eigen::Index> columns);

  /// Keeps those in which a sparse X has an entry.
  template <detail::Sparse Data>
  [[nodiscard]] static SelectionMap of_filled_columns(const Data& X) {
    return of_rows(detail::rows_of(X));
  }

  [[nodiscard]] std::vector<Eigen::Index> columns() const { return columns_; }
  [[nodiscard]] Eigen::Index inputs() const { return inputs_; }
  [[nodiscard]] Eigen::Index outputs() const { return std::ssize(columns_); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const;

  template <DesignMatrix Data>
  [[nodiscard]] detail::SameKind<Data> transform(const Data& X) const {
    using namespace detail;
    check_features(X.cols(), inputs());
    if constexpr (Dense<Data>) {
      const auto& whole = readable(X);
      SameKind<Data> some(X.rows(), outputs());
      for (Index j = 0; j < outputs(); ++j) some.col(j) = whole.col(columns_[j]);
      return some;
    } else {
      return to_sparse<ScalarOf<Data>>(select(rows_of(X)));
    }
  }

 private:
  friend detail::OneRowAccess;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double /*input_epsilon*/) const {
    for (Eigen::Index j = 0; j < outputs(); ++j) out[j] = x[columns_[j]];
  }

  static SelectionMap of_rows(const detail::Compressed& rows);
  [[nodiscard]] detail::Compressed select(const detail::Compressed& rows) const;

  Eigen::Index inputs_ = 0;
  detail::Indices columns_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/selection_map.ipp>
#endif
