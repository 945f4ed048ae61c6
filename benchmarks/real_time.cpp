// One tick of a real-time loop, each beside the plain Eigen that it replaces.
//   ridgeline_real_time [--benchmark_filter=PATTERN]

#include <benchmark/benchmark.h>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/model_file.hpp>

#include <Eigen/Cholesky>
#include <chrono>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;
using benchmark::DoNotOptimize;
using benchmark::State;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

constexpr Index rows = 4096;
constexpr Index window = 200;
using Vector9 = Eigen::Vector<double, 9>;  // eight features and the intercept's one
using Matrix9 = Eigen::Matrix<double, 9, 9>;

struct Stream {
  Eigen::Matrix<double, 9, Eigen::Dynamic> samples = rl::detail::Random(1).normal(9, rows);
  VectorXd y = samples.colwise().sum().transpose();
  Stream() { samples.row(8).setOnes(); }
  [[nodiscard]] auto x(Index i) const { return samples.col(i).head<8>(); }
};

/// Also times a million ticks one by one, clock included, for their 99.9th percentile.
void time_ticks(State& state, const auto& tick) {
  Index count = 0;
  for ([[maybe_unused]] const auto iteration : state) DoNotOptimize(tick(count++ % rows));
  std::vector<double> times(std::min<std::size_t>(1'000'000, state.iterations()));
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    DoNotOptimize(tick(count++ % rows));
    time = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  const auto percentile = times.end() - 1 - std::ssize(times) / 1000;
  std::ranges::nth_element(times, percentile);
  state.counters["p99.9_ns"] = *percentile;
}

void time_filter(State& state, const rl::RecursiveOptions& options) {
  const Stream data;
  rl::RecursiveLeastSquares<8> filter(options);
  time_ticks(state, [&](Index i) {
    const double guess = filter.predict_one(data.x(i));
    filter.update_one(data.x(i), data.y[i]);
    return guess;
  });
}

void recursive(State& state) { time_filter(state, {.forgetting = 0.99}); }
void windowed(State& state) { time_filter(state, {.window = window}); }

void recursive_plain(State& state) {
  const Stream data;
  Matrix9 P = Matrix9::Identity();
  Vector9 w = Vector9::Zero();
  time_ticks(state, [&](Index i) {
    const double guess = w.dot(data.samples.col(i));
    const Vector9 Px = P.lazyProduct(data.samples.col(i));
    const Vector9 gain = Px / (0.99 + data.samples.col(i).dot(Px));
    w += gain * (data.y[i] - guess);
    P = (P - gain.lazyProduct(Px.transpose())) * (1 / 0.99);
    if (i == 0) P.setIdentity();  // or it blows up
    return guess;
  });
}

void windowed_plain(State& state) {
  const Stream data;
  Matrix9 G = Matrix9::Identity() + data.samples.rightCols(window) * data.samples.rightCols(window).transpose();
  Vector9 b = data.samples.rightCols(window) * data.y.tail(window);
  Vector9 w = Vector9::Zero();
  time_ticks(state, [&](Index i) {
    const Index old = (i + rows - window) % rows;
    const Vector9 x = data.samples.col(i);
    const Vector9 z = data.samples.col(old);
    const double guess = w.dot(x);
    G += x.lazyProduct(x.transpose()) - z.lazyProduct(z.transpose());
    b += data.y[i] * x - data.y[old] * z;
    w = G.llt().solve(b);
    return guess;
  });
}

/// The largest relative error of a coefficient after ten million steps, with a timestamp among the features.
void drift(State& state) {
  constexpr Index steps = 10'000'000;
  constexpr Index kept = 5000;
  const bool slides = state.range(0) > 0;
  rl::RecursiveLeastSquares<8> filter({.forgetting = slides ? 1 : 0.99, .window = state.range(0)});
  rl::detail::Random random(1);
  MatrixXd X(kept, 8);
  VectorXd y(kept);
  for ([[maybe_unused]] const auto iteration : state) {
    for (Index t = 0; t < steps; ++t) {
      auto x = X.row(t % kept);
      for (double& entry : x) entry = random.uniform();
      y[t % kept] = x.sum() + 1e-3 * static_cast<double>(t);
      x[7] = 1.7e9 + static_cast<double>(t);
      filter.update_one(x, y[t % kept]);
    }
  }
  const Eigen::ArrayXd age = Eigen::ArrayXd::LinSpaced(kept, kept - 1, 0);
  const VectorXd weights = slides ? VectorXd((age < window).cast<double>()) : VectorXd(Eigen::pow(0.99, age));
  const VectorXd batch = rl::Ridge{.lambda = slides ? 1.0 : 0.0}.fit(X, y, {.weights = weights}).coef();
  state.counters["error"] = (filter.coef().array() / batch.array() - 1).abs().maxCoeff();
}

/// Rows of 30 nonzeros among 2^18 features, with labels 0 and 1.
struct Texts {
  static constexpr Index features = 1 << 18;
  std::vector<Eigen::SparseVector<double>> x{rows, Eigen::SparseVector<double>(features)};
  VectorXd y{rows};
  Texts() {
    rl::detail::Random random(1);
    for (Index i = 0; i < rows; ++i) {
      while (x[i].nonZeros() < 30) x[i].coeffRef(random.below(features)) = 1;
      y[i] = static_cast<double>(random.below(2));
    }
  }
};

/// Without a penalty, as the plain step is.
template <class Optimizer>
void online_update(State& state) {
  const Texts data;
  rl::OnlineLearner learner(rl::LogisticRegression<Optimizer>{.lambda = 0}, std::vector{0.0, 1.0});
  time_ticks(state, [&](Index i) {
    learner.update_one(data.x[i], data.y[i]);
    return i;
  });
}

void online_predict(State& state) {
  const Texts data;
  rl::OnlineLearner learner(rl::LogisticRegression{}, std::vector{0.0, 1.0});
  for (Index i = 0; i < rows; ++i) learner.update_one(data.x[i], data.y[i]);
  time_ticks(state, [&](Index i) { return learner.predict_one(data.x[i]); });
}

void online_plain(State& state) {
  const Texts data;
  VectorXd w = VectorXd::Zero(Texts::features);
  VectorXd squares = w;
  time_ticks(state, [&](Index i) {
    const double guess = 1 / (1 + std::exp(-data.x[i].dot(w)));
    for (Eigen::SparseVector<double>::InnerIterator entry(data.x[i]); entry; ++entry) {
      const double gradient = (guess - data.y[i]) * entry.value();
      squares[entry.index()] += gradient * gradient;
      w[entry.index()] -= 0.1 * gradient / (std::sqrt(squares[entry.index()]) + 1e-8);
    }
    return guess;
  });
}

void time_fit(State& state, const auto& fit) {
  const MatrixXd X = rl::detail::Random(1).normal(state.range(0), state.range(1));
  const VectorXd y = X.rowwise().sum() + rl::detail::Random(2).normal(X.rows(), 1);
  for ([[maybe_unused]] const auto iteration : state) DoNotOptimize(fit(X, y));
}

void small_ridge(State& state) {
  time_fit(state, [](const MatrixXd& X, const VectorXd& y) { return rl::Ridge{}.fit(X, y); });
}

void small_ridge_plain(State& state) {
  time_fit(state, [](const MatrixXd& X, const VectorXd& y) -> VectorXd {
    MatrixXd G = X.transpose() * X;
    G.diagonal().array() += 1;
    return G.llt().solve(X.transpose() * y);
  });
}

void process_mean(State& state) {
  const Stream data;
  const auto model = rl::GaussianProcess{.kernel = {.length_scale = 1}, .noise = 1e-2}.fit(
      MatrixXd(data.samples.topLeftCorner(8, window).transpose()), VectorXd(data.y.head(window)));
  time_ticks(state, [&](Index i) { return model.predict_one(data.x(i)); });
}

void process_mean_plain(State& state) {
  const Stream data;
  const MatrixXd X = data.samples.topLeftCorner(8, window).transpose();
  Eigen::ArrayXd squares(window);
  time_ticks(state, [&](Index i) {
    squares.setZero();
    for (Index j = 0; j < X.cols(); ++j) squares += (X.col(j).array() - data.samples(j, i)).square();
    return ((-0.5 * squares).exp() * data.y.head(window).array()).sum();
  });
}

/// A logistic model of 15 numbers and 5 columns of 12 categories, and a record of it.
struct Service {
  static constexpr Index numbers = 15;
  std::vector<rl::CsvColumn> columns;
  rl::AnyModel model = fit();
  rl::Record record = model.record();

  rl::AnyModel fit() {
    rl::detail::Random random(1);
    for (Index j = 0; j < 20; ++j) {
      rl::Names labels;
      for (Index i = 0; i < rows; ++i) labels.push_back("level " + std::to_string(random.below(12)));
      columns.push_back({"column " + std::to_string(j), labels});
      if (j < numbers) columns.back().values = VectorXd(random.normal(rows, 1));
    }
    const VectorXd y = (random.normal(rows, 1).array() > 0).cast<double>();
    const rl::Pipeline pipeline{rl::MixedEncoder{}, rl::Standardizer{}, rl::LogisticRegression{}};
    return rl::AnyModel(pipeline.fit(rl::Table(columns), y));
  }

  /// `keys` are the columns' names, or their fields.
  double set_and_score(const auto& keys, Index i) {
    for (std::size_t j = 0; j < columns.size(); ++j)
      std::visit([&](const auto& values) { record.set(keys[j], values[i]); }, columns[j].values);
    return model.predict_proba_one(record);
  }
};

void record_alone(State& state) {
  Service service;
  service.set_and_score(rl::Table(service.columns).names(), 0);
  time_ticks(state, [&](Index) -> double { return service.model.predict_proba_one(service.record); });
}

void record_by_names(State& state) {
  Service service;
  const rl::Names names = rl::Table(service.columns).names();
  time_ticks(state, [&](Index i) { return service.set_and_score(names, i); });
}

void record_by_fields(State& state) {
  Service service;
  std::vector<rl::Record::Field> fields;
  fields.reserve(service.columns.size());
  for (const rl::CsvColumn& column : service.columns) fields.push_back(service.record.field(column.name));
  time_ticks(state, [&](Index i) { return service.set_and_score(fields, i); });
}

}  // namespace

BENCHMARK(record_alone);
BENCHMARK(record_by_names);
BENCHMARK(record_by_fields);
BENCHMARK(recursive);
BENCHMARK(recursive_plain);
BENCHMARK(windowed);
BENCHMARK(windowed_plain);
BENCHMARK(drift)->Arg(0)->Arg(window)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK(online_update<rl::Auto>);
BENCHMARK(online_update<rl::AdaGrad>);
BENCHMARK(online_predict);
BENCHMARK(online_plain);
BENCHMARK(small_ridge)->Args({20, 3})->Args({100, 5});
BENCHMARK(small_ridge_plain)->Args({20, 3})->Args({100, 5});
BENCHMARK(process_mean);
BENCHMARK(process_mean_plain);
