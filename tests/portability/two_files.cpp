// Compiled twice, with different flags, into one program: once with OTHER_FILE defined. Both halves hold the same
// inline functions, of which the linker keeps some from each.

#include <ridgeline/engine/random.hpp>
#include <ridgeline/regression/ridge.hpp>

[[gnu::visibility("default")]] Eigen::MatrixXd ridge_in_other_file(const Eigen::MatrixXd& X, const Eigen::MatrixXd& Y);

#ifdef OTHER_FILE
Eigen::MatrixXd ridge_in_other_file(const Eigen::MatrixXd& X, const Eigen::MatrixXd& Y) {
  return ridgeline::Ridge{.fit_intercept = false}.fit(X, Y).coef();
}
#else
int main() {
  const Eigen::MatrixXd X = ridgeline::detail::Random(1).normal(500, 130);
  const Eigen::MatrixXd Y = ridgeline::detail::Random(2).normal(500, 5);
  for (const Eigen::MatrixXd& W :
       {ridge_in_other_file(X, Y), ridgeline::Ridge{.fit_intercept = false}.fit(X, Y).coef()}) {
    const Eigen::MatrixXd residuals = Y - X.lazyProduct(W);
    if (!((X.transpose().lazyProduct(residuals) - W).norm() < 1e-9)) return 1;
  }
  try {
    ridge_in_other_file(X, Y.topRows(3));
  } catch (const ridgeline::InvalidArgument&) {
    return 0;
  }
  return 2;
}
#endif
