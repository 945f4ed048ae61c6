// A pass over the library that .ci/portability builds with each compiler, system and macro. It needs no test framework.
// Every check is an equation that defines the answer, computed here with plain Eigen. Its argument is a scratch folder.

#ifdef _WIN32
#include <windows.h>
#else
// What <windows.h> would define.
#define near
#define far
#endif
#define small char

#include <fstream>
#include <iostream>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>
#include <sstream>

namespace {

namespace rl = ridgeline;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

int failures = 0;

void check(const char* fact, bool holds) {
  if (!holds) std::cout << "false: " << fact << '\n';
  failures += holds ? 0 : 1;
}

void check_zero(const char* fact, const MatrixXd& error, double tolerance = 1e-7) {
  check(fact, error.allFinite() && error.cwiseAbs().maxCoeff() <= tolerance);
}

MatrixXd times(const MatrixXd& A, const MatrixXd& B) { return A.lazyProduct(B); }
MatrixXd normal(Index rows, Index cols, int seed) { return rl::detail::Random(seed).normal(rows, cols); }

const MatrixXd X = normal(150, 60, 1).array() + 0.5;
const MatrixXd Y = times(X.leftCols(4), normal(4, 3, 2)) + normal(150, 3, 3);
const VectorXd y = Y.col(0);

struct RowNorms {
  static double value(const MatrixXd& W) { return 0.2 * W.rowwise().norm().sum(); }
  static void prox(MatrixXd& W, double step) {
    for (auto w : W.rowwise()) w *= w.norm() > 0.2 * step ? 1 - 0.2 * step / w.norm() : 0.0;
  }
};

void regressions() {
  const auto ridge = rl::Ridge{.lambda = 2}.fit(X, Y);
  check_zero("ridge predicts X W + b",
             ridge.predict(X) - (times(X, ridge.coef()).rowwise() + ridge.intercept().transpose()));
  check_zero("ridge solves its equations", times(X.transpose(), Y - ridge.predict(X)) - 2 * ridge.coef());
  const Eigen::SparseMatrix<double> sparse = X.sparseView();
  check_zero("sparse ridge is the same", rl::Ridge{.lambda = 2}.fit(sparse, Y).coef() - ridge.coef());
  const MatrixXd wide = X(Eigen::seq(0, Eigen::indexing::last, 5), Eigen::indexing::all);
  const VectorXd few = y.head(30);
  const auto dual = rl::Ridge{}.fit(X(Eigen::seq(0, Eigen::indexing::last, 5), Eigen::indexing::all), few);
  check_zero("wide ridge solves its equations", times(wide.transpose(), few - dual.predict(wide)) - dual.coef());

  const auto lasso = rl::LassoCV{}.fit(X, y);
  const VectorXd pull = times(X.transpose(), y - lasso.predict(X)) / 150;
  check("no feature pulls harder than the lasso's penalty", pull.cwiseAbs().maxCoeff() < lasso.lambda() + 1e-7);
  check_zero("those in use pull exactly so",
             pull.cwiseProduct(lasso.coef()) - lasso.lambda() * lasso.coef().cwiseAbs());

  const auto grouped = rl::LinearEstimator{.penalty = RowNorms{}}.fit(X, Y);
  const MatrixXd pulls = times(X.transpose(), Y - grouped.predict(X)) / 150;
  check_zero("a user's penalty gets a row for each feature", pulls.row(0) - 0.2 * grouped.coef().row(0).normalized(),
             1e-6);

  // Integers, so the answer is exact. It takes doubled precision.
  const MatrixXd powers =
      MatrixXd::NullaryExpr(21, 7, [](Index i, Index j) { return std::round(std::pow(i + 10, j + 1)); });
  const VectorXd sums = powers.rowwise().sum();
  check_zero("least squares keeps its digits", rl::LeastSquares{}.fit(powers, sums).coef().array() - 1, 1e-11);
}

void classifiers() {
  std::vector<Index> labels(150);
  MatrixXd indicators = MatrixXd::Zero(150, 3);
  for (Index i = 0; i < 150; ++i) {
    Y.row(i).maxCoeff(&labels[i]);
    indicators(i, labels[i]) = 1;
  }
  const auto softmax = rl::SoftmaxRegression{.lambda = 0.1}.fit(X, labels);
  check_zero("softmax is stationary",
             times(X.transpose(), indicators - softmax.predict_proba(X)) / 150 - 0.1 * softmax.coef());
  const auto loaded = rl::parse_model(rl::to_json(softmax));
  check_zero("a saved classifier is the same", loaded.predict_proba(X) - softmax.predict_proba(X), 0);

  const auto svm = rl::LinearSVM{.lambda = 0.1}.fit(X, labels);
  const MatrixXd margins = svm.decision_function(X).cwiseProduct(2 * indicators - MatrixXd::Ones(150, 3));
  const double objective = (1 - margins.array()).max(0.0).sum() / 150 + 0.05 * svm.coef().squaredNorm();
  check("the SVM converges to its objective",
        svm.report().status == rl::Status::converged && std::abs(svm.report().objective - objective) < 1e-9);
}

void posteriors_and_maps() {
  const MatrixXd A = X.leftCols(4);
  const auto bayes = rl::BayesianLinearRegression{.lambda = 1, .noise = 1, .fit_intercept = false}.fit(A, y);
  const MatrixXd covariance =
      rl::parse_model<decltype(rl::BayesianLinearRegression{}.fit(A, y))>(rl::to_json(bayes)).posterior().covariance();
  const MatrixXd identity = MatrixXd::Identity(4, 4);
  check_zero("the covariance inverts the precision",
             times(covariance.topLeftCorner(4, 4), times(A.transpose(), A) + identity) - identity);

  const MatrixXd K = MatrixXd::NullaryExpr(
      150, 150, [&](Index i, Index k) { return std::exp(-(A.row(i) - A.row(k)).squaredNorm() / 2); });
  const rl::GaussianKernel unit{.length_scale = 1};
  check_zero("the kernel is its formula", rl::gram_matrix(unit, A.topRows(7), A) - K.topRows(7));
  const MatrixXd alpha = rl::KernelRidge{.kernel = unit, .lambda = 1}.fit(A, Y).dual_coef();
  check_zero("kernel ridge solves its equations", times(K, alpha) + alpha - Y);
  check_zero("the process has that mean",
             rl::GaussianProcess{.kernel = unit, .noise = 1}.fit(A, y).predict(A) - times(K, alpha.col(0)));

  const MatrixXd Z = rl::Standardizer{}.fit(A).transform(A);
  check_zero("standardized columns have unit variance", Z.colwise().squaredNorm().array() - 150);
  const auto features = rl::RandomReLUFeatures{.count = 5, .length_scale = 1}.fit(A);
  const auto copy = rl::parse_model<rl::ProjectionMap>(rl::to_json(features));
  check_zero("a saved map is its formula",
             copy.transform(A) - std::sqrt(0.4) * times(A, features.directions()).cwiseMax(0));

  const auto bowl = [](const VectorXd& x, VectorXd& gradient) {
    return (gradient = 2 * (x.array() - 3)).squaredNorm() / 4;
  };
  check_zero("minimize finds the minimum", rl::minimize(bowl, VectorXd::Zero(3)).x.array() - 3);
}

void encoded_files(const std::filesystem::path& folder) {
  const auto in_column = [](const std::string& bytes, const rl::CsvOptions& options) {
    return rl::parse_csv(bytes, options).names()[0];
  };
  check("Windows-1252 is read",
        in_column("\x80\xE9,b\r\n1,2\r\n", {.encoding = "WINDOWS-1252"}) == "\xE2\x82\xAC\xC3\xA9");
  check("ISO-8859-2 is read", in_column("\xB3,b\n1,2\n", {.encoding = "iso-8859-2"}) == "\xC5\x82");
  check("UTF-16 is read", in_column(std::string("\xFF\xFE\x3D\xD8\x00\xDE\n\0"
                                                "1\0",
                                                10),
                                    {.header = true}) == "\xF0\x9F\x98\x80");
  std::string fault;
  try {
    in_column("a,b\n1,2\n\xFF,3\n", {.encoding = "UTF-8"});
  } catch (const rl::ParseError& error) {
    fault = error.what();
  }
  check("a bad byte is named by its line", fault.find("line 3") != std::string::npos);

  const std::filesystem::path table = folder / u8"dane-\u0142\u4E2D.csv";
  std::ostringstream text;
  rl::write_csv(text, {{"a", VectorXd(X.col(0))}, {"b", VectorXd(X.col(1))}, {"y", y}});
  std::string wide = "\xFF\xFE";
  for (const char c : text.str()) wide += {c, '\0'};
  std::ofstream(table, std::ios::binary) << wide;
  check_zero("a table comes back", rl::read_csv(table).matrix({"a", "b"}) - X.leftCols(2), 0);
  const auto streamed = rl::Ridge{}.fit(rl::CsvChunks(table, {.target = "y"}, {}, {.bytes = 1001}));
  check_zero("chunks give the same fit", streamed.coef() - rl::Ridge{}.fit(MatrixXd(X.leftCols(2)), y).coef());
}

void model_files(const std::filesystem::path& folder) {
  const auto newer = rl::Ridge{.lambda = 3}.fit(X, y);
  const std::filesystem::path saved = folder / u8"model-\u0142.json";
  rl::save(saved, rl::Ridge{}.fit(X, y));
  rl::save(saved, newer);
  check_zero("a model replaces an older one", rl::load<rl::LinearRegressor<double>>(saved).coef() - newer.coef(), 0);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  regressions();
  classifiers();
  posteriors_and_maps();
  model_files(argv[1]);
  if (argc == 2 || std::string_view(argv[2]) != "--no-encodings") encoded_files(argv[1]);
  std::cout << failures << " checks failed\n";
  return failures == 0 ? 0 : 1;
}
