#pragma once

#include <Eigen/SVD>

#include "support/test.hpp"

namespace test {

/// Ridge, or least squares of least norm, from the singular values of the centred and weighted X.
inline VectorXd ridge_by_svd(MatrixXd X, VectorXd y, const VectorXd& s, double lambda, bool intercept) {
  const VectorXd mean = intercept ? VectorXd(times(X.transpose(), s) / s.sum()) : VectorXd::Zero(X.cols());
  const double y_mean = intercept ? y.dot(s) / s.sum() : 0.0;
  const double noise = 1e-12 * X.norm();
  X = s.cwiseSqrt().asDiagonal() * MatrixXd(X.rowwise() - mean.transpose());
  y = s.cwiseSqrt().array() * (y.array() - y_mean);
  // Padded to a square, so that the SVD needs no QR step, which is slow to compile.
  const Index size = std::max(X.rows(), X.cols());
  MatrixXd square = MatrixXd::Zero(size, size);
  square.topLeftCorner(X.rows(), X.cols()) = X;
#if EIGEN_VERSION_AT_LEAST(5, 0, 0)
  const Eigen::JacobiSVD<MatrixXd, int{Eigen::NoQRPreconditioner} | int{Eigen::ComputeFullU} | int{Eigen::ComputeFullV}>
      svd(square);
#else
  const Eigen::JacobiSVD<MatrixXd, Eigen::NoQRPreconditioner> svd(square, Eigen::ComputeFullU | Eigen::ComputeFullV);
#endif
  VectorXd along = times(svd.matrixU().topRows(X.rows()).transpose(), y);
  for (Index k = 0; k < size; ++k) {
    const double sigma = svd.singularValues()[k];
    along[k] *= sigma > noise ? sigma / (sigma * sigma + lambda) : 0.0;
  }
  const VectorXd w = times(svd.matrixV().topRows(X.cols()), along);
  VectorXd all(w.size() + 1);
  all << w, y_mean - mean.dot(w);
  return all;
}

/// The gradient of the weighted mean of r^2 / 2, with the intercept's last.
inline VectorXd squares_gradient(const MatrixXd& X, const VectorXd& y, const VectorXd& s, const rl::Start& model) {
  const MatrixXd A = with_ones(X);
  return times(A.transpose(), s.cwiseProduct(times(A, parameters(model)) - y)) / s.sum();
}

}  // namespace test
