// Ridgeline's side of each workload; peers.py has the other, and docs/performance.md the method.

#include <ridgeline/engine/problem/objective.hpp>

#include "runs.hpp"

namespace {

Eigen::SparseMatrix<double> glosses_by_column() { return data::glosses(); }

void least_squares(State& state) { run_ridge(state, data::images(), data::image_labels(), 0); }
void ridge(State& state) { run_ridge(state, data::images(), data::image_labels(), 1); }
void lasso_tall(State& state) { run_lasso(state, MatrixXd(data::images()), data::image_labels(), 1e-3); }
/// The objective is the lambda that it picks.
void ridge_loo(State& state) {
  const Eigen::ArrayXd lambdas = Eigen::pow(10, Eigen::ArrayXd::LinSpaced(50, -2, 5));
  const rl::RidgeCV estimator{.lambdas = {lambdas.begin(), lambdas.end()}};
  const auto& X = data::images();
  measure(
      state, [&] { return estimator.fit(X, data::image_labels()); }, [](const auto& model) { return model.lambda(); });
}

/// The objective is the least cross-validated error. The grid is the peer's, spelled out so that it is not extended.
void lasso_tall_cv(State& state) {
  const MatrixXd X = data::images();
  const VectorXd grid = lambda_max(X, data::image_labels()) * Eigen::pow(10.0, Eigen::ArrayXd::LinSpaced(100, 0, -3));
  const rl::LassoCV estimator{
      .lambdas = {grid.begin(), grid.end()}, .folds = rl::KFold{.shuffle = false}, .optimizer = accuracy};
  measure(
      state, [&] { return estimator.fit(X, data::image_labels()); },
      [](const auto& model) { return model.curve().errors[model.curve().best()]; });
}

void lasso_wide(State& state) { run_lasso(state, data::images().transpose(), data::test_image(), 1e-2); }
void lasso_wide_path(State& state) { run_path(state, data::images().transpose(), data::test_image(), 1e-2); }
void lasso_sparse(State& state) { run_lasso(state, glosses_by_column(), data::is_noun(), 1e-3); }
void lasso_sparse_path(State& state) { run_path(state, glosses_by_column(), data::is_noun(), 1e-3); }

void logistic_dense(State& state) {
  run_logistic(state, data::images(), is_shirt(), rl::LogisticRegression{.lambda = 1e-4, .optimizer = accuracy});
}

void logistic_sparse(State& state) {
  run_logistic(state, data::glosses(), data::is_noun(), rl::LogisticRegression{.lambda = 1e-6, .optimizer = accuracy});
}

void logistic_l1_sparse(State& state) {
  const double lambda = 1e-3 * lambda_max(data::glosses(), data::is_noun());
  run_logistic(state, data::glosses(), data::is_noun(),
               rl::LogisticRegression{.lambda = lambda, .l1_ratio = 1, .optimizer = accuracy});
}

void softmax_dense(State& state) {
  const auto& X = data::images();
  const auto& y = data::image_labels();
  measure(
      state, [&] { return rl::SoftmaxRegression{.lambda = 1e-4, .optimizer = accuracy}.fit(X, y); },
      [&](const auto& model) {
        const MatrixXd scores = (X * model.coef()).rowwise() + model.intercept().transpose();
        double sum = scores.array().exp().rowwise().sum().log().sum();
        for (Eigen::Index i = 0; i < y.size(); ++i) sum -= scores(i, static_cast<Eigen::Index>(y[i]));
        return sum / static_cast<double>(y.size()) + 1e-4 * model.coef().squaredNorm() / 2;
      });
}

void svm_sparse(State& state) {
  const auto& X = data::glosses();
  const auto& y = data::is_noun();
  measure(
      state, [&] { return rl::LinearSVM{.lambda = 1e-5, .fit_intercept = false, .optimizer = accuracy}.fit(X, y); },
      [&](const auto& model) {
        return (1 - margins(X, y, model)).max(0.0).mean() + 1e-5 * model.coef().squaredNorm() / 2;
      });
}

/// Five epochs of single rows, at a rate that falls to zero from 3 / |x|^2 for a typical row. That is
/// just under 1 / L, since the logistic loss has curvature at most |x|^2 / 4.
template <class Data>
void run_sgd(State& state, const Data& X, const VectorXd& y, double lambda) {
  const auto rows = static_cast<double>(X.rows());
  const rl::SGD sgd{
      .learning_rate = 3 * rows / X.squaredNorm(), .epochs = 5, .schedule = rl::Schedule::linear(5 * rows)};
  run_logistic(state, X, y, rl::LogisticRegression{.lambda = lambda, .optimizer = sgd});
}

void sgd_dense(State& state) { run_sgd(state, data::images(), is_shirt(), 1e-4); }
void sgd_sparse(State& state) { run_sgd(state, data::glosses(), data::is_noun(), 1e-6); }

// Other shapes, scalars and storage orders.

using FloatRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
const rl::LogisticRegression<> logistic{.lambda = 1e-4, .optimizer = accuracy};

/// Runs of 21 pixels: the last is the target.
struct Runs {
  Runs(Eigen::Index rows, Eigen::Index cols, Eigen::Index first) {
    const auto all = data::RowMatrix::Map(data::images().data() + first, rows, cols + 1);
    X = all.leftCols(cols);
    y = all.col(cols);
    is_bright = (y.array() > 0.5).cast<double>();
  }

  data::RowMatrix X;
  VectorXd y;
  VectorXd is_bright;
};

void ridge_thin(State& state) {
  const Runs runs(2000000, 20, 0);
  run_ridge(state, runs.X, runs.y, 1);
}
void logistic_thin(State& state) {
  const Runs runs(2000000, 20, 0);
  run_logistic(state, runs.X, runs.is_bright, logistic);
}
void ridge_tiny(State& state) {
  const Runs runs(100, 5, 100);
  run_ridge(state, runs.X, runs.y, 1);
}
void logistic_tiny(State& state) {
  const Runs runs(100, 5, 100);
  run_logistic(state, runs.X, runs.is_bright, logistic);
}
void ridge_sparse(State& state) { run_ridge(state, data::glosses(), data::is_noun(), 1); }
void ridge_float(State& state) { run_ridge(state, FloatRows(data::images().cast<float>()), data::image_labels(), 1); }
void logistic_float(State& state) {
  run_logistic(state, FloatRows(data::images().cast<float>()), is_shirt(), logistic);
}
void ridge_by_column(State& state) { run_ridge(state, MatrixXd(data::images()), data::image_labels(), 1); }
void logistic_by_column(State& state) { run_logistic(state, MatrixXd(data::images()), is_shirt(), logistic); }
void lasso_by_row(State& state) { run_lasso(state, data::images(), data::image_labels(), 1e-3); }
void ridge_tenth(State& state) {
  run_ridge(state, data::RowMatrix(data::images().topRows(6000)), data::image_labels().head(6000), 1);
}
void logistic_tenth(State& state) {
  run_logistic(state, data::RowMatrix(data::images().topRows(6000)), is_shirt().head(6000), logistic);
}

// Predictions, and the pieces that fits are made of. The objective is a sum of squares of the result.

void predict(State& state) {
  const rl::LinearRegressor<double> model(data::test_image(), 1);
  const auto& X = data::images();
  measure(state, [&] { return model.predict(X); }, [](const VectorXd& y) { return y.squaredNorm(); });
}

void predict_one(State& state) {
  const rl::LinearRegressor<double> model(data::test_image(), 1);
  const auto& X = data::images();
  measure(state, [&] { return model.predict_one(X.row(0)); }, [](double y) { return y * y; });
}

void read_x(State& state) {
  using namespace rl::detail;
  const ConstVectorMap all(data::images().data(), data::images().size());
  const auto read = [&] {
    return parallel_sum(all.size(), max_threads(), 1, 1,
                        [&](Range some, Matrix& sum) { sum(0) = all.segment(some.first, some.size).sum(); })(0);
  };
  measure(state, read, [](double sum) { return sum * sum; });
}

void loss_and_gradient(State& state) {
  using namespace rl::detail;
  const Problem problem = make_problem(Statement<rl::LogisticLoss, rl::Auto>{}, data::images(), is_shirt(), 2, {});
  const RowLoss loss = problem.row_loss();
  Objective objective(*problem.rows, loss, problem.penalty);
  const VectorXd x = VectorXd::Constant(objective.size(), 1e-3);
  measure(state, [&] { return objective.evaluate(x); }, [](const Point& at) { return at.value; });
}

void gram(State& state) {
  const auto design = rl::detail::make_design(data::images(), {}, false);
  const VectorXd ones = VectorXd::Ones(design->rows());
  measure(
      state, [&] { return design->gram(ones, design->all_features()); },
      [](const MatrixXd& G) { return G.squaredNorm(); });
}

}  // namespace

WORKLOAD(least_squares);
WORKLOAD(ridge);
WORKLOAD(ridge_loo);
WORKLOAD(lasso_tall);
WORKLOAD(lasso_tall_cv);
WORKLOAD(lasso_wide);
WORKLOAD(lasso_wide_path);
WORKLOAD(lasso_sparse);
WORKLOAD(lasso_sparse_path);
WORKLOAD(logistic_dense);
WORKLOAD(logistic_sparse);
WORKLOAD(logistic_l1_sparse);
WORKLOAD(softmax_dense);
WORKLOAD(svm_sparse);
WORKLOAD(sgd_dense);
WORKLOAD(sgd_sparse);
WORKLOAD(ridge_thin);
WORKLOAD(logistic_thin);
WORKLOAD(ridge_tiny);
WORKLOAD(logistic_tiny);
WORKLOAD(ridge_sparse);
WORKLOAD(ridge_float);
WORKLOAD(logistic_float);
WORKLOAD(ridge_by_column);
WORKLOAD(logistic_by_column);
WORKLOAD(lasso_by_row);
WORKLOAD(ridge_tenth);
WORKLOAD(logistic_tenth);
WORKLOAD(predict);
WORKLOAD(predict_one);
WORKLOAD(read_x);
WORKLOAD(loss_and_gradient);
WORKLOAD(gram);
