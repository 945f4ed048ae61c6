// Runs under mpirun. A failed REQUIRE would leave the other ranks waiting, so there are only CHECKs.

#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/distributed/shard.hpp>
#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/libsvm_chunks.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/least_squares.hpp>
#include <ridgeline/regression/sparse_gaussian_process.hpp>
#include <ridgeline/selection/fit_path.hpp>

#include <thread>

#include "support/in_chunks.hpp"
#include "support/scratch.hpp"

namespace {

struct World {
  World() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { MPI_Finalize(); }

  int rank = 0;
  int size = 1;
};

const World& world() {
  static const World one;
  return one;
}

bool is_last() { return world().rank + 1 == world().size; }

/// How a fault on the last rank is introduced.
std::string from_last(const std::string& text) {
  return world().size > 1 ? "rank " + std::to_string(world().size - 1) + ": " + text : text;
}

/// This rank's rows. The shares are uneven, and of four ranks the first has none.
MatrixXd own(const MatrixXd& A) {
  const auto first = [&](Index rank) {
    return rank < world().size / 2 ? 0 : A.rows() * rank * rank / world().size / world().size;
  };
  const Index count = first(world().rank + 1) - first(world().rank);
  return count > 0 ? MatrixXd(A.middleRows(first(world().rank), count)) : MatrixXd(0, 1);
}

auto shard_of(const test::Data& data) { return rl::Shard(MPI_COMM_WORLD, own(data.X), VectorXd(own(data.y))); }

void check_same_on_all(const rl::Start& model) {
  MatrixXd first = test::parameters(model);
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  CHECK(first == test::parameters(model));
}

Index largest_message = 0;
bool is_network_slow = false;

}  // namespace

/// Watches the library through MPI's profiling interface. Every exchange ends in a broadcast.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  largest_message = std::max<Index>(largest_message, count);
  if (is_network_slow) std::this_thread::sleep_for(std::chrono::milliseconds(30));
  return PMPI_Bcast(buffer, count, datatype, root, comm);
}

TEST_CASE("a shard keeps its temporaries") {
  const test::Data data = test::regression_data(50, 3, 8);
  const rl::Shard<MatrixXd, VectorXd> shard = shard_of(data);
  test::check_same(rl::Ridge{}.fit(shard), rl::Ridge{}.fit(data.X, data.y), 1e-12);
}

TEST_CASE("every rank gets the one-process model") {
  const VectorXd w = test::uniform(400, 0.1, 3, 2);
  const auto check = [&](const auto& estimator, const test::Data& data, double tolerance) {
    const auto got = estimator.fit(shard_of(data), {.weights = own(w)});
    test::check_same(got, estimator.fit(data.X, data.y, {.weights = w}), tolerance);
    check_same_on_all(got);
  };
  test::Data numbers = test::regression_data(400, 20, 1);
  numbers.X.col(0).array() += 1.7e9;
  check(rl::LeastSquares{}, numbers, 1e-10);
  check(rl::Ridge{.lambda = 10}, numbers, 1e-10);
  check(rl::Lasso{.lambda = 0.1}, numbers, 1e-10);
  check(rl::ElasticNet{.lambda = 0.1}, numbers, 1e-10);
  check(rl::Lasso{.lambda = 0.3}, test::regression_data(400, 1200, 1), 1e-6);
  for (const double l1_ratio : {0.0, 1.0}) {
    check(rl::LogisticRegression{.lambda = 0.01, .l1_ratio = l1_ratio}, test::binary_data(400, 20, 1), 1e-6);
    check(rl::SoftmaxRegression{.lambda = 0.01, .l1_ratio = l1_ratio, .class_weights = rl::ClassWeights::balanced()},
          test::multiclass_data(400, 20, 3, 1), 1e-6);
  }
  test::check_same(rl::lasso_path(shard_of(numbers), {.count = 5}).model(4),
                   rl::lasso_path(numbers.X, numbers.y, {.count = 5}).model(4), 1e-10);
}

TEST_CASE("ranks may hold sparse rows, dense ones or chunks, and use any number of threads") {
  const test::Data data = test::binary_data(20000, 60, 3, 0.5);
  const rl::LogisticRegression<> logistic;
  const rl::Chunks chunks = test::in_chunks(own(data.X), own(data.y), 3000, {}, is_last());
  const auto got = logistic.fit(rl::Shard(MPI_COMM_WORLD, chunks), {.threads = 1 + world().rank % 2});
  test::check_same(got, logistic.fit(data.X, data.y), 1e-5);
  check_same_on_all(got);
}

TEST_CASE("any smooth loss is fitted across ranks, which must agree on its settings") {
  const test::Data data = test::regression_data(120, 4, 5);
  rl::LinearEstimator robust{.loss = rl::HuberLoss{.delta = 0.5}, .penalty = {.lambda = 0.01}};
  const auto model = robust.fit(shard_of(data));
  test::check_same(model, robust.fit(data.X, data.y), 1e-7);
  check_same_on_all(model);
  if (is_last()) robust.loss.delta = 0.6;
  if (world().size > 1) CHECK_REJECTS(robust.fit(shard_of(data)), "differ in the settings");
}

TEST_CASE("each rank gives the offsets of its own rows, to a fit or a path") {
  const test::Data data = test::regression_data(120, 4, 5);
  const test::Data counts{data.X, data.y.cwiseAbs().array().floor()};
  const VectorXd offset = test::uniform(120, -1, 2, 3);
  const rl::LinearEstimator claims{.loss = rl::PoissonLoss{}, .penalty = {.lambda = 0.01, .l1_ratio = 0.5}};
  const auto model = claims.fit(shard_of(counts), {.offset = own(offset)});
  test::check_same(model, claims.fit(counts.X, counts.y, {.offset = offset}), 1e-6);
  CHECK(model.needs_offset());
  test::check_same(rl::fit_path(claims, shard_of(counts), {.count = 3}, {.offset = own(offset)}).model(2),
                   rl::fit_path(claims, counts.X, counts.y, {.count = 3}, {.offset = offset}).model(2), 1e-6);
  if (world().size > 2)
    CHECK_REJECTS(claims.fit(shard_of(counts), {.offset = is_last() ? VectorXd() : VectorXd(own(offset))}), "offset");
}

TEST_CASE("a class that only one rank sees is known to all") {
  const MatrixXd X = test::regression_data(200, 3, 4).X;
  const auto label = [](Index row) { return std::string(row >= 190 ? "rare" : row % 2 == 0 ? "even" : ""); };
  std::vector<std::string> all(200);
  std::vector<std::string> mine;
  for (Index i = 0; i < 200; ++i) all[i] = label(i);
  for (const double row : VectorXd(own(VectorXd::LinSpaced(200, 0, 199)))) mine.push_back(label(std::lround(row)));
  const auto got = rl::SoftmaxRegression{}.fit(rl::Shard(MPI_COMM_WORLD, own(X), mine));
  CHECK(got.classes() == std::vector<std::string>{"", "even", "rare"});
  test::check_same(got, rl::SoftmaxRegression{}.fit(X, all), 1e-7);
}

TEST_CASE("a fault on one rank throws on all, and names it") {
  const test::Data data = test::binary_data(100, 4, 5);
  const auto with = [&](const auto& estimator, const std::function<void(MatrixXd&, VectorXd&)>& spoil) {
    MatrixXd X = data.X;
    VectorXd y = data.y;
    if (is_last()) spoil(X, y);
    return estimator.fit(rl::Shard(MPI_COMM_WORLD, std::move(X), std::move(y)));
  };
  const auto check = [&](auto estimator) {
    CHECK_REJECTS(with(estimator, [](MatrixXd& X, VectorXd&) { X(3, 1) = test::nan; }), from_last("X(3, 1) is NaN"));
    CHECK_REJECTS(with(estimator, [](MatrixXd&, VectorXd& y) { y.conservativeResize(99); }),
                  from_last("y has 99 rows"));
    if (world().size == 1) return;
    const std::string last = "rank " + std::to_string(world().size - 1);
    CHECK_REJECTS(with(estimator, [](MatrixXd& X, VectorXd&) { X.conservativeResize(100, 3); }),
                  last + " has 3 columns in X but rank 0 has 4");
    if (is_last()) estimator.lambda = -1;
    CHECK_REJECTS(estimator.fit(shard_of(data)), last + " and rank 0 differ in the settings");
  };
  check(rl::Ridge{});
  check(rl::LogisticRegression{});
  CHECK_REJECTS(rl::Ridge{}.fit(shard_of({})), "X is empty");
}

TEST_CASE("one rank's callback can stop all, or throw") {
  const auto shard = shard_of(test::binary_data(100, 4, 6));
  const auto stop = [](const rl::Progress&) { return !is_last(); };
  CHECK(rl::LogisticRegression{}.fit(shard, {.on_iteration = stop}).report().status == Status::cancelled);
  const auto fail = [](const rl::Progress& at) {
    if (is_last() && at.iteration == 2) throw std::runtime_error("enough");
  };
  test::check_rejects<rl::Error>(
      [&] { static_cast<void>(rl::LogisticRegression{}.fit(shard, {.on_iteration = fail})); }, from_last("enough"));
}

TEST_CASE("a rank whose on_progress throws while messages are slow takes all with it") {
  const auto shard = shard_of(test::binary_data(100, 4, 6));
  is_network_slow = true;
  for (const int last_call : {1, 2, 3}) {
    int calls = 0;
    const auto fail = [&](const rl::Progress&) {
      if (is_last() && ++calls == last_call) throw std::runtime_error("enough");
    };
    test::check_rejects<rl::Error>(
        [&] { static_cast<void>(rl::LogisticRegression{}.fit(shard, {.on_progress = fail})); }, from_last("enough"));
  }
  is_network_slow = false;
}

TEST_CASE("ranks whose files have other categories, gaps or another order of columns get the in-memory fit") {
  std::string whole = "town,x,kind,y\n";
  std::string part = world().rank % 2 == 0 ? whole : "y,kind,x,town\n";
  for (int i = 0; i < 120; ++i) {
    const std::string town = rl::detail::concat("t", i / 10);
    const std::string x = i % 17 == 3 ? "" : rl::detail::concat(i * i % 13);
    const std::string kind = i % 3 == 0 ? "u" : "v";
    const std::string y = rl::detail::concat(i * 7 % 11 + i / 10);
    const std::string row = rl::detail::concat(town, ",", x, ",", kind, ",", y, "\n");
    whole += row;
    if (i * world().size / 120 == world().rank)
      part += world().rank % 2 == 0 ? row : rl::detail::concat(y, ",", kind, ",", x, ",", town, "\n");
  }
  const test::Scratch folder;
  rl::write_file(folder.path / "part.csv", part);
  const rl::ColumnEncoder encoder{.drop = {"y"}, .impute = true, .interactions = {{"town", "kind"}}};
  const rl::CsvChunks rows(folder.path / "part.csv", {.target = "y", .encoder = encoder});
  const auto got = rl::Ridge{.lambda = 1}.fit(rl::Shard(MPI_COMM_WORLD, rows));
  const rl::Table table = rl::parse_csv(whole);
  const rl::ColumnMap columns = encoder.fit(table);
  CHECK(rows.columns().names() == columns.names());
  test::check_same(got, rl::Ridge{.lambda = 1}.fit(columns.transform(table), table.numbers("y")), 1e-10);

  const auto fit_to = [&](const std::string& name) {
    return rl::Ridge{}.fit(rl::Shard(MPI_COMM_WORLD, rl::CsvChunks(folder.path / name, {.target = "y"})));
  };
  rl::write_file(folder.path / "plain.csv", "x,y\n1,2\n2,5\n");
  CHECK_UNREADABLE(fit_to(is_last() ? "absent.csv" : "plain.csv"), from_last("cannot open"));
  if (world().size == 1) return;
  rl::write_file(folder.path / "words.csv", "x,y\na,2\nb,5\n");
  CHECK_UNREADABLE(fit_to(is_last() ? "words.csv" : "plain.csv"), "the ranks differ in what \"x\" holds");
  rl::write_file(folder.path / "other.csv", "z,y\n1,2\n2,5\n");
  CHECK_UNREADABLE(fit_to(is_last() ? "other.csv" : "plain.csv"), "ranks have the column \"x\"");
}

TEST_CASE("ranks number the features of their LIBSVM files alike") {
  const std::string usual = "1 1:1 3:2\n2 2:1\n";
  const std::string last = "4 0:1 2:1\n0 1:2\n";
  std::string whole = last;
  for (int rank = 1; rank < world().size; ++rank) whole += usual;
  const test::Scratch folder;
  rl::write_file(folder.path / "part.svm", is_last() ? last : usual);
  const rl::LibsvmData data = rl::parse_libsvm(whole);
  test::check_same(rl::Ridge{.lambda = 1}.fit(rl::Shard(MPI_COMM_WORLD, rl::LibsvmChunks(folder.path / "part.svm"))),
                   rl::Ridge{.lambda = 1}.fit(data.X, data.y), 1e-10);
}

TEST_CASE("messages do not grow with the rows") {
  const auto largest_at = [](Index n) {
    const auto shard = shard_of(test::binary_data(n, 10, 7));
    largest_message = 0;
    CHECK(rl::LogisticRegression{}.fit(shard).report().status == Status::converged);
    CHECK(rl::Ridge{}.fit(shard).report().status == Status::converged);
    return largest_message;
  };
  constexpr Index summary = Index{17} * 11;
  CHECK(largest_at(500) == summary);
  CHECK(largest_at(50000) == summary);
}

TEST_CASE("a sparse Gaussian process on shards is that on all the rows") {
  const test::Data data = test::regression_data(120, 2, 31);
  const rl::SparseGaussianProcess process{.mean = rl::TargetMean{}, .inducing = 10};
  const auto whole = process.fit(data.X, data.y);
  const auto sharded = process.fit(shard_of(data));
  CHECK(sharded.inducing_points() == whole.inducing_points());
  CHECK(test::error(sharded.predict_interval(data.X).upper, whole.predict_interval(data.X).upper) < 1e-10);
  auto tuned = process;
  tuned.tune = true;
  CHECK(test::error(tuned.fit(shard_of(data)).log_evidence(), tuned.fit(data.X, data.y).log_evidence()) < 1e-3);
  tuned.kernel.variance += world().rank;
  if (world().size > 1) CHECK_REJECTS(tuned.fit(shard_of(data)), "differ in the kernel");
}
