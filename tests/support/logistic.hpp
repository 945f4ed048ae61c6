#pragma once

#include "test.hpp"

namespace test {

/// How far a logistic model is from optimal, for labels 0 and 1; the intercept counts if it is fitted.
template <class Stored>
double logistic_violation(const Stored& X, const VectorXd& y, const VectorXd& s, const rl::Start& model, double l1,
                          double l2, bool intercept = true) {
  const VectorXd w = model.coef();
  VectorXd residual = X * w;
  for (Index i = 0; i < y.size(); ++i)
    residual[i] = s[i] * (1 / (1 + std::exp(-residual[i] - model.intercept()[0])) - y[i]);
  residual /= s.sum();
  return std::max(kkt_violation(w, X.transpose() * residual, l1, l2),
                  std::abs(intercept ? residual.sum() : model.intercept()[0]));
}

}  // namespace test
