#pragma once

#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>

namespace ridgeline::detail {

/// Solves for Newton's steps on the groups that are not zero. Their matrix is a part of a stored Hessian, plus a block
/// for each group. Conjugate gradients on a float copy come first. If they once cost as much as a factorization, that
/// takes over.
class FaceSystem {
 public:
  struct Block {
    Indices places;  ///< among the open parameters
    Matrix added;
  };

  /// On the rows and columns `open` of `H`. The result is zero if that is singular beyond repair.
  Vector solve(const Matrix& H, const Indices& open, const std::vector<Block>& blocks, Vector b, double accuracy) {
    constexpr Index cheap_size = 128;  // a factorization costs no more than a dozen products
    if (b.size() > cheap_size && !is_hard_) {
      LinearSolution solution = iterate(H, open, blocks, b, accuracy);
      if (solution.done) return std::move(solution.x);
      is_hard_ = true;
    }
    Matrix L;
    const auto try_factor = [&](double jitter) {
      copy_part(H, open, L);
      for (const Block& block : blocks) {
        for (Index j = 0; j < block.added.cols(); ++j) {
          for (Index i = 0; i < block.added.rows(); ++i) L(block.places[i], block.places[j]) += block.added(i, j);
        }
      }
      L.diagonal() *= 1 + jitter;
      return factor_large_cholesky(L);
    };
    // Dependent columns make it singular. Jitter only shortens the step.
    if (!factor_with_jitter({1e-14, 1e-11, 1e-6}, try_factor)) return Vector::Zero(b.size());
    solve_cholesky(L, b);
    return b;
  }

 private:
  template <class Part>
  static void copy_part(const Matrix& H, const Indices& places, Part& part) {
    part.resize(std::ssize(places), std::ssize(places));
    for (Index j = 0; j < part.cols(); ++j) {
      const double* column = &H(0, places[j]);
      for (Index i = 0; i < part.rows(); ++i) part(i, j) = static_cast<typename Part::Scalar>(column[places[i]]);
    }
  }

  /// Each group is preconditioned by its own block.
  LinearSolution iterate(const Matrix& H, const Indices& open, const std::vector<Block>& blocks, const Vector& b,
                         double accuracy) {
    constexpr double jitter = 1e-5;  // above a float's rounding
    if (open != copied_) copy_part(H, copied_ = open, floats_);
    std::vector<Matrix> factors(blocks.size());
    for (std::size_t g = 0; g < blocks.size(); ++g) {
      Indices own;
      for (const Index at : blocks[g].places) own.push_back(open[at]);
      copy_part(H, own, factors[g]);
      factors[g].diagonal() *= 1 + jitter;
      factors[g] += blocks[g].added;
      if (!factor_cholesky(factors[g])) return {};
    }
    const double size = b.lpNorm<Eigen::Infinity>();
    if (!(size > 0)) return {};
    Vector buffer(b.size());
    const auto of_block = [&](const Vector& v, const Block& block) {
      VectorMap own(buffer.data(), std::ssize(block.places));
      for (Index i = 0; i < own.size(); ++i) own[i] = v[block.places[i]];
      return own;
    };
    const auto times = [&](const Vector& v) {
      Vector image = Eigen::VectorXf(floats_.transpose() * v.cast<float>().eval()).cast<double>();
      for (const Block& block : blocks) {
        const VectorMap own = of_block(v, block);
        for (Index i = 0; i < own.size(); ++i) image[block.places[i]] += block.added.col(i).dot(own);
      }
      return image;
    };
    const auto precondition = [&](const Vector& r) {
      Vector z = r.cwiseQuotient(floats_.diagonal().cast<double>());
      for (std::size_t g = 0; g < blocks.size(); ++g) {
        const VectorMap own = of_block(r, blocks[g]);
        solve_cholesky(factors[g], own);
        for (Index i = 0; i < own.size(); ++i) z[blocks[g].places[i]] = own[i];
      }
      return z;
    };
    // The penalty is not quadratic, so a step gains no more than two digits anyway.
    const double goal = std::max(accuracy / size / 2, 0.01);
    const auto is_done = [&](const Vector& r) { return r.lpNorm<Eigen::Infinity>() <= goal; };
    LinearSolution solution =
        conjugate_gradient(times, precondition, b / size, static_cast<int>(12 + b.size() / 12), is_done);
    solution.x *= size;
    return solution;
  }

  Indices copied_;  // the rows and columns that `floats_` has
  Eigen::MatrixXf floats_;
  bool is_hard_ = false;
};

}  // namespace ridgeline::detail
