// Under mpirun: times fits to the images with one thread on each rank, and counts what the ranks exchange.

#include <cstdio>
#include <ridgeline/distributed/shard.hpp>
#include <ridgeline/ridgeline.hpp>

#include "data.hpp"

namespace rl = ridgeline;

namespace {

int exchanges = 0;
double bytes = 0;

}  // namespace

/// Each exchange ends by broadcasting a header of integers, and then its numbers.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  exchanges += datatype == MPI_DOUBLE ? 0 : 1;
  bytes += 8.0 * count;
  return PMPI_Bcast(buffer, count, datatype, root, comm);
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Eigen::Index rows = data::images().rows() / ranks;
  const auto X = data::images().middleRows(rank * rows, rows);
  const Eigen::VectorXd labels = data::image_labels().segment(rank * rows, rows);
  const Eigen::VectorXd is_shirt = (labels.array() == 6).cast<double>();

  const auto run = [&](const char* name, const auto& estimator, const Eigen::VectorXd& y) {
    double best = std::numeric_limits<double>::infinity();
    rl::Report report;
    for (int repeat = 0; repeat < 3; ++repeat) {
      exchanges = 0;
      bytes = 0;
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      report = estimator.fit(rl::Shard(MPI_COMM_WORLD, X, y), {.threads = 1}).report();
      best = std::min(best, MPI_Wtime() - start);
    }
    if (rank > 0) return;
    std::printf("%-12s %d ranks %7.2f s %4d exchanges %7.1f MB  objective %.9g, %s\n", name, ranks, best, exchanges,
                bytes / 1e6, report.objective, std::string(to_string(report.status)).c_str());
  };
  run("ridge", rl::Ridge{}, labels);
  run("logistic", rl::LogisticRegression{.optimizer = rl::Auto{.tolerance = 1e-6}}, is_shirt);
  run("softmax", rl::SoftmaxRegression{.optimizer = rl::Auto{.tolerance = 1e-6}}, labels);
  MPI_Finalize();
}
