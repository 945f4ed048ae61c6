#pragma once

// What every test file needs: Catch2, seeded data, and comparisons.

#ifdef RIDGELINE_CATCH3
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <Eigen/SparseCore>
#include <cstdio>
#include <functional>
#include <limits>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/ridgeline.hpp>
#include <string>

#include "files.hpp"

namespace rl = ridgeline;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using rl::Status;

/// Ends the test, which CTest then reports as skipped.
#define SKIP_UNLESS(condition, what)        \
  if (!(condition)) {                       \
    std::puts("skipped for lack of " what); \
    return;                                 \
  }
#define NEEDS_REFERENCE_DATA() SKIP_UNLESS(test::has_reference_data(), "the reference data")

/// The statement throws `InvalidArgument` with these words in its message.
#define CHECK_REJECTS(statement, words) test::check_rejects([&] { static_cast<void>(statement); }, words)
/// The same for `ParseError`.
#define CHECK_UNREADABLE(statement, words) \
  test::check_rejects<rl::ParseError>([&] { static_cast<void>(statement); }, words)

namespace test {

using rl::detail::Random;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Csr = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Csc = Eigen::SparseMatrix<double>;

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

/// For fits that are meant to end short of their goal.
inline const rl::FitOptions quiet{.warn = nullptr};

template <class Exception = rl::InvalidArgument>
void check_rejects(const std::function<void()>& statement, const std::string& words) {
  std::string message = "(nothing was thrown)";
  try {
    statement();
  } catch (const Exception& error) {
    message = error.what();
  }
  CAPTURE(message, words);
  CHECK(message.find(words) != std::string::npos);
}

/// The largest difference, relative to the largest entry of `want`. Infinite for NaN or another shape.
inline double error(const MatrixXd& got, const MatrixXd& want) {
  if (got.rows() != want.rows() || got.cols() != want.cols() || !got.allFinite() || !want.allFinite()) return inf;
  const double difference = (got - want).cwiseAbs().maxCoeff();
  return difference == 0 ? 0.0 : difference / want.cwiseAbs().maxCoeff();
}

inline double error(double got, double want) {
  return error(MatrixXd::Constant(1, 1, got), MatrixXd::Constant(1, 1, want));
}

/// The largest difference, each relative to its own entry of `want`.
inline double entrywise_error(const MatrixXd& got, const MatrixXd& want) {
  double worst = got.size() == want.size() ? 0 : inf;
  for (Index i = 0; worst < inf && i < want.size(); ++i) worst = std::max(worst, error(got(i), want(i)));
  return worst;
}

/// A linear model's coefficients, with its intercepts as a last row.
inline MatrixXd parameters(const rl::Start& model) {
  MatrixXd W(model.coef().rows() + 1, model.coef().cols());
  W << model.coef(), model.intercept().transpose();
  return W;
}

inline MatrixXd with_ones(const MatrixXd& X) {
  MatrixXd A = MatrixXd::Ones(X.rows(), X.cols() + 1);
  A.leftCols(X.cols()) = X;
  return A;
}

/// The product, compiled once.
inline MatrixXd times(const MatrixXd& A, const MatrixXd& B) { return A * B; }

inline VectorXd uniform(Index n, double low, double high, std::uint64_t seed) {
  Random random(seed);
  VectorXd v(n);
  for (double& entry : v) entry = low + (high - low) * random.uniform();
  return v;
}

struct Data {
  MatrixXd X;
  VectorXd y;
};

/// Correlated features with a mean, of which a share `density` is nonzero, and a noisy target that
/// depends on the first ten.
inline Data regression_data(Index n, Index p, std::uint64_t seed, double density = 1) {
  Random random(seed);
  MatrixXd X = random.normal(n, p);
  X.colwise() += VectorXd(0.7 * random.normal(n, 1).array() + 0.5);
  for (Index i = 0; density < 1 && i < X.size(); ++i) X(i) = random.uniform() < density ? X(i) : 0.0;
  const Index used = std::min<Index>(p, 10);
  // One draw to a statement, as compilers order operands differently.
  VectorXd y = random.normal(n, 1);
  y += times(X.leftCols(used), random.normal(used, 1));
  return {X, y.array() + 2};
}

/// The same features, and labels 0 and 1 drawn from a logistic model.
inline Data binary_data(Index n, Index p, std::uint64_t seed, double density = 1) {
  Data data = regression_data(n, p, seed, density);
  Random random(seed + 1);
  const double mean = data.y.mean();
  for (double& y : data.y) y = random.uniform() * (1 + std::exp((mean - y) / 2)) < 1 ? 1 : 0;
  return data;
}

/// The same features, and labels 0, ..., `classes - 1` drawn from a softmax model.
inline Data multiclass_data(Index n, Index p, Index classes, std::uint64_t seed, double density = 1) {
  Data data = regression_data(n, p, seed, density);
  Random random(seed + 1);
  const Index used = std::min<Index>(p, 10);
  const MatrixXd scores = times(data.X.leftCols(used), random.normal(used, classes)) / 3;
  for (Index i = 0; i < n; ++i) {
    double best = -inf;
    for (Index k = 0; k < classes; ++k) {
      const double score = i == k ? inf : scores(i, k) - std::log(-std::log(random.uniform()));
      if (score > best) data.y[i] = static_cast<double>(k);
      best = std::max(best, score);
    }
  }
  return data;
}

/// A sparse matrix too large to build densely, with about `per_row` entries a row.
inline Csr sparse_matrix(Index n, Index p, Index per_row, std::uint64_t seed) {
  Random random(seed);
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(n * per_row);
  for (Index e = 0; e < n * per_row; ++e) {
    const Index col = random.below(p);
    entries.emplace_back(e / per_row, col, 0.5 + random.uniform());
  }
  Csr X(n, p);
  X.setFromTriplets(entries.begin(), entries.end());
  return X;
}

/// How far `w` is from optimal for a smooth loss with this `gradient` plus l1 |w| + l2 w^2 / 2.
inline double kkt_violation(const VectorXd& w, const VectorXd& gradient, const VectorXd& l1, const VectorXd& l2) {
  double worst = w.allFinite() && gradient.allFinite() ? 0 : inf;
  for (Index j = 0; j < w.size(); ++j) {
    const double g = gradient[j] + l2[j] * w[j];
    worst = std::max(worst, w[j] == 0 ? std::abs(g) - l1[j] : std::abs(g + (w[j] > 0 ? l1[j] : -l1[j])));
  }
  return worst;
}

inline double kkt_violation(const VectorXd& w, const VectorXd& gradient, double l1, double l2) {
  return kkt_violation(w, gradient, VectorXd::Constant(w.size(), l1), VectorXd::Constant(w.size(), l2));
}

}  // namespace test
