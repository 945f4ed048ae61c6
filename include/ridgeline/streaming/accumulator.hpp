#pragma once

#include <ridgeline/engine/column_extremes.hpp>
#include <ridgeline/streaming/request.hpp>

namespace ridgeline {

/// Sums up any number of rows in O(p^2) memory, and loses nothing that the squared loss needs.
///
///     ridgeline::Accumulator rows;
///     rows.add(X_monday, y_monday);
///     rows.add(X_tuesday, y_tuesday);
///     auto model = ridgeline::Lasso{.lambda = 0.1}.fit(rows);
///
/// Every linear estimator with the squared loss takes it, and so does `lasso_path`, at any time. Its template arguments
/// are those of the `LinearRegressor` that they return.
template <std::floating_point Scalar = double, int Outputs = 1>
class Accumulator : detail::RowSourceBase {
 public:
  /// `X` is a matrix of any kind. Rows that are rejected leave the accumulator unchanged.
  template <DesignMatrix Data, Targets Y>
  void add(const Data& X, const Y& y, const UpdateOptions& options = {}) {
    using namespace detail;
    if (X.rows() == 0 && y.size() == 0 && options.weights.size() == 0) return;
    Chunk chunk(X, Statement<SquaredLoss, Auto>::with_offset(checked_targets(y, X.rows()), options.offset),
                options.weights, options.offset);
    if (Outputs == 1 && chunk.outputs != 1) {
      reject("y has ", chunk.outputs, " columns: use Accumulator<double, Eigen::Dynamic> for several outputs");
    }
    const Widths both = widths_.joined({chunk.features, chunk.outputs, chunk.input});
    if (chunk.design) {
      const Matrix extremes = column_extremes(*chunk.design);
      summary_.add(chunk);
      merge_extremes(extremes_, extremes);
    }
    widths_ = both;
  }

  /// Adds all the rows of `other`, such as those that another thread has read.
  void merge(const Accumulator& other) {
    const detail::Widths both = widths_.joined(other.widths_);
    summary_.merge(other.summary_);
    detail::merge_extremes(extremes_, other.extremes_);
    widths_ = both;
  }

  /// The number of rows so far that have weight.
  [[nodiscard]] Eigen::Index rows() const { return summary_.rows(); }

 private:
  template <class Request>
  friend auto fit_source(const Request& request, const Accumulator& accumulator, const FitOptions& options) {
    static_assert(detail::is_summable<Request>,
                  "an Accumulator serves only regression with the squared loss: give this estimator Chunks");
    detail::check_no_weights(options);
    const auto state = [&](detail::UseProblem use) {
      detail::ErasedStatement statement = detail::statement_of(request).given(accumulator.widths_.input).erased();
      statement.extremes = accumulator.extremes_;
      detail::state_on_summary(statement, accumulator.summary_, use);
    };
    return detail::answer<Scalar, Outputs>(request, state, std::vector<double>(), options);
  }

  detail::Widths widths_;
  detail::Summary summary_;
  detail::Matrix extremes_;
};

}  // namespace ridgeline
