#pragma once

#include <ridgeline/views/dense_view.hpp>
#include <ridgeline/views/one_row.hpp>

namespace ridgeline::detail {

inline void check_fitted(Index features) {
  if (features == 0) reject("the model has not been fitted");
}

inline void check_features(Index cols, Index fitted) {
  check_fitted(fitted);
  if (cols == fitted) return;
  reject("X has ", cols, " columns but the model was fitted on ", fitted,
         cols == 1 ? ": a sample is a row, or goes to predict_one" : "");
}

inline void check_intercepts(Index count, Index outputs) {
  if (count != outputs) reject("intercept has ", count, " entries but coef has ", outputs, " columns");
}

/// Also catches coefficients that are right in double but too large for a float model.
template <class Coef>
void check_parameters(const Coef& W, const typename Coef::Scalar* b) {
  for (Index k = 0; k < W.cols(); ++k) {
    for (Index j = 0; j < W.rows(); ++j) {
      if (!std::isfinite(W(j, k))) reject("the coefficient of ", at_column(j), " is ", W(j, k), ": rescale the data");
    }
    if (!std::isfinite(b[k])) reject("the intercept is ", b[k], ": rescale the data");
  }
}

/// A copy of `A` with another scalar or storage order, or another shape at compile time.
template <class Result, class Source>
Result converted(const Source& A) {
  return A.template cast<typename Result::Scalar>();
}

/// A number for each output, as a model with `Outputs` of them gives it: alone, or in a vector.
template <int Outputs, class Scalar>
auto one_or_each(const Eigen::VectorX<Scalar>& values) {
  if constexpr (Outputs == 1) {
    return values[0];
  } else {
    return values;
  }
}

template <class Values>
void check_results(const Values& values) {
  for (Index at = 0; at < values.size(); ++at) {
    const Index i = at % values.rows();
    if (!std::isfinite(values(i, at / values.rows()))) reject("the result for ", at_row(i), " overflows");
  }
}

/// `values` in a model's scalar, checked.
template <class Result, class Source>
Result as_result(const Source& values) {
  auto result = converted<Result>(values);
  check_results(result);
  return result;
}

/// X W. It rejects an X that is not finite.
Matrix checked_product(const DenseView& X, const Matrix& W);
Matrix checked_product(const MixedMatrix& X, const Matrix& W);

/// X W + 1 b', checked, and summed in double whatever the scalars. An `offset` that is not empty is added to the first
/// column.
template <DesignMatrix Data, class Coef>
Matrix linear_scores(const Data& data, const Coef& W, const typename Coef::Scalar* b, const Vector& offset = {}) {
  check_features(data.cols(), W.rows());
  if (data.rows() == 0) return Matrix::Zero(0, W.cols());
  Matrix scores;
  if constexpr (Dense<Data>) {
    scores = checked_product(DenseView(data), converted<Matrix>(W));
  } else if constexpr (Mixed<Data>) {
    scores = checked_product(data, converted<Matrix>(W));
  } else {
    const auto& X = stored_sparse(data);
    scores = Matrix::Zero(X.rows(), W.cols());
    const auto add = [&](Index row, Index col, double x) {
      for (Index k = 0; k < W.cols(); ++k) scores(row, k) += x * W(col, k);
    };
    const int threads = Data::IsRowMajor ? threads_for(X.nonZeros(), 2 * W.cols()) : 1;
    parallel_ranges(X.outerSize(), threads, [&](int, Range lines) { for_each_entry(X, lines, add, [] {}); });
  }
  for (Index i = 0; i < offset.size(); ++i) scores(i) += offset[i];
  for (Index k = 0; k < scores.cols(); ++k) {
    for (Index i = 0; i < scores.rows(); ++i) {
      scores(i, k) += b[k];
      if (!std::isfinite(static_cast<typename Coef::Scalar>(scores(i, k))))
        reject("the score of ", at_row(i), " overflows");
    }
  }
  return scores;
}

/// x . W.col(k) + b, checked, for one row or column `x`. Allocates nothing.
template <DesignMatrix Row, class Coef>
double linear_score(const Row& x, const Coef& W, Index k, double b) {
  check_features(length_of(x), W.rows());
  double score = 0;
  if constexpr (Mixed<Row>) {
    for_each_in_row(x, 0, [&](Index j, double value) { score += value * W(j, k); });
  } else if constexpr (Sparse<Row>) {
    const auto add = [&](Index row, Index col, double value) { score += value * W(row + col, k); };
    for_each_entry(x, {0, x.outerSize()}, add, [] {});
  } else {
    const auto at = [&](Index j) { return static_cast<double>(x.rows() == 1 ? x(0, j) : x(j, 0)); };
    if constexpr (Row::IsVectorAtCompileTime) {
      score = x.matrix().template cast<double>().dot(W.col(k).template cast<double>());
    } else {
      for (Index j = 0; j < W.rows(); ++j) score += at(j) * W(j, k);
    }
    for (Index j = 0; !std::isfinite(score) && j < W.rows(); ++j) {
      if (!std::isfinite(at(j))) reject(at_entry("x", j), " is ", at(j));
    }
  }
  score += b;
  if (!std::isfinite(static_cast<typename Coef::Scalar>(score))) reject("the score of x overflows");
  return score;
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/design/scores.ipp>
#endif
