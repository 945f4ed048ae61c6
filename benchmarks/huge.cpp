// Fits a float matrix of more than 2^31 entries, 8.8 GB, in both storage orders, and checks the answers.

#include <cstdio>
#include <ridgeline/ridgeline.hpp>

#include "measure.hpp"

namespace rl = ridgeline;

namespace {

template <int order>
bool is_right(const char* name) {
  constexpr Eigen::Index n = 11'000'000;
  constexpr Eigen::Index p = 200;
  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, order> X(n, p);
  rl::detail::Random random(1);
  std::generate_n(X.data(), X.size(), [&] { return static_cast<float>(random.uniform() - 0.5); });
  // The last column lies beyond entry 2^31 in one order, and the last rows do in the other.
  const Eigen::VectorXf y = 3 * X.col(0) - 2 * X.col(p - 1);
  Eigen::VectorXf truth = Eigen::VectorXf::Zero(p);
  truth[0] = 3;
  truth[p - 1] = -2;
  Eigen::VectorXi labels(n);
  for (Eigen::Index i = 0; i < n; ++i) labels[i] = random.uniform() * (1 + std::exp(-y[i])) < 1 ? 1 : 0;

  const auto check = [&](const char* model_name, const auto& fit, float allowed) {
    const auto start = std::chrono::steady_clock::now();
    const auto model = fit();
    const float error = (model.coef() - truth).cwiseAbs().maxCoeff();
    std::printf("%s, %s: %s in %.1f s, largest error %.1e\n", name, model_name,
                std::string(to_string(model.report().status)).c_str(), seconds_since(start), error);
    return error < allowed && model.report().status == rl::Status::converged;
  };
  const auto squares = [&] { return rl::LeastSquares{}.fit(X, y); };
  return check("least squares", squares, 1e-5F) &&
         check(
             "lasso", [&] { return rl::Lasso{.lambda = 1e-5}.fit(X, y); }, 1e-3F) &&
         check(
             "logistic", [&] { return rl::LogisticRegression{.lambda = 1e-8}.fit(X, labels); }, 2e-2F) &&
         (rl::LinearRegressor<float>(truth, 0).predict(X) - y).cwiseAbs().maxCoeff() < 1e-5F;
}

}  // namespace

int main() { return is_right<Eigen::RowMajor>("by rows") && is_right<Eigen::ColMajor>("by columns") ? 0 : 1; }
