// Ridgeline's side of the suite: it takes the arguments that run_program in statement.py
// describes. It prints its time, and fails unless the fit has converged.

#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

constexpr rl::Auto accuracy{.tolerance = 1e-6};

template <class Number>
std::vector<Number> numbers_in(const std::filesystem::path& file) {
  std::vector<Number> numbers(std::filesystem::file_size(file) / sizeof(Number));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(numbers.data()), static_cast<std::streamsize>(std::span(numbers).size_bytes()));
  return numbers;
}

struct Job {
  std::filesystem::path folder;
  std::string loss;
  std::string kind;
  Index rows;
  Index features;
  double l1_ratio;
  std::vector<double> lambdas = numbers_in<double>(folder / "lambdas");
  std::vector<double> targets = numbers_in<double>(folder / "y");
  VectorXd y = VectorXd::Map(targets.data(), rows);
  rl::FitOptions options{.threads = 1};

  /// Times `fit`, and writes the parameters of the model that `answer` takes from its result.
  template <class Answer = std::identity>
  void time(const auto& fit, const Answer& answer = {}) const {
    const std::clock_t start = std::clock();
    const auto result = fit();
    std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n';
    write(answer(result));
  }

  void write(const auto& model) const {
    if (model.report().status != rl::Status::converged) throw std::runtime_error("the fit has not converged");
    const rl::Start start(model);
    MatrixXd parameters(features + 1, start.coef().cols());
    parameters << start.coef(), start.intercept().transpose();
    const auto bytes = static_cast<std::streamsize>(sizeof(double)) * parameters.size();
    std::ofstream(folder / "parameters", std::ios::binary)
        .write(reinterpret_cast<const char*>(parameters.data()), bytes);
  }

  void run_path(const auto& X, const auto& estimator) const {
    const auto path = [&] { return rl::fit_path(estimator, X, y, {.lambdas = lambdas}, options); };
    const auto last = [](const auto& fits) { return fits.model(fits.size() - 1); };
    if (kind != "cv") return time(path, last);
    const rl::PathCV choice{.estimator = estimator, .lambdas = lambdas, .folds = rl::KFold{.shuffle = false}};
    time([&] { return choice.fit(X, y, options); }, [&](const auto&) { return last(path()); });
  }

  void run(const auto& X) const {
    const rl::ElasticNetPenalty penalty{.lambda = lambdas.back(), .l1_ratio = l1_ratio};
    const auto with = [&](auto own) {
      return rl::LinearEstimator{.loss = own, .penalty = penalty, .optimizer = accuracy};
    };
    const auto fit = [&](const auto& estimator) { time([&] { return estimator.fit(X, y, options); }); };
    if (kind == "groups") {
      constexpr int size = 5;
      const Eigen::VectorXi groups = Eigen::VectorXi::LinSpaced(features, 0, static_cast<int>(features - 1)) / size;
      return run_path(X,
                      rl::LinearEstimator{.penalty = rl::GroupLassoPenalty{.groups = groups}, .optimizer = accuracy});
    }
    if (lambdas.size() > 1)
      return loss == "squared" ? run_path(X, with(rl::SquaredLoss{})) : run_path(X, with(rl::LogisticLoss{}));
    if (loss == "logistic") return fit(with(rl::LogisticLoss{}));
    if (loss == "softmax") return fit(with(rl::SoftmaxLoss{}));
    if (loss == "hinge") return fit(with(rl::HingeLoss{}));
    if (loss == "poisson") return fit(with(rl::PoissonLoss{}));
    if (loss == "huber") return fit(with(rl::HuberLoss{.delta = 1}));
    if (loss == "absolute") return fit(with(rl::AbsoluteLoss{}));
    const MatrixXd Y = MatrixXd::Map(targets.data(), rows, std::ssize(targets) / rows);
    time([&] { return with(rl::SquaredLoss{}).fit(X, Y, options); });
  }

  /// Each row of X has a number and two indicators.
  void run_absorbed(const std::vector<double>& values, const std::vector<int>& columns) const {
    const Eigen::ArrayXXi places = Eigen::ArrayXXi::Map(columns.data(), 3, rows).transpose();
    const auto categorical = [&](Index c) {
      return rl::Categorical{.codes = places.col(c) - places.col(c).minCoeff()};
    };
    const rl::MixedMatrix X(MatrixXd::Map(values.data(), 3, rows).topRows(1).transpose(),
                            {categorical(1), categorical(2)});
    const rl::LeastSquaresInference inference{.errors = rl::StandardErrors::classical, .absorb = {0, 1}};
    time([&] { return inference.fit(X, y, options); }, [](const auto& summary) { return summary.model(); });
  }

  void run() const {
    if (exists(folder / "dense"))
      return run(MatrixXd::Map(numbers_in<double>(folder / "dense").data(), rows, features));
    const auto values = numbers_in<double>(folder / "values");
    const auto columns = numbers_in<int>(folder / "columns");
    const auto starts = numbers_in<int>(folder / "starts");
    if (kind == "absorb") return run_absorbed(values, columns);
    using ByRow = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>;
    run(ByRow(rows, features, std::ssize(values), starts.data(), columns.data(), values.data()));
  }
};

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const Job job{words.at(0),           words.at(1), words.at(2), std::stol(words.at(3)), std::stol(words.at(4)),
                std::stod(words.at(5))};
  job.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
