// Fits ridge regression to a CSV file that has been cut into parts, each with the header. Each rank reads its own.
//
//   mpirun -n 4 sharded_fit TARGET part-*.csv

#include <iostream>
#include <ridgeline/distributed/shard.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/regression/ridge.hpp>

namespace rl = ridgeline;

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);  // lets each rank use its cores
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // The files are read within the fit, so a fault in any of them becomes an exception on every rank.
  rl::Names features;
  const rl::Chunks<> own_rows([&](const auto& add) {
    if (argc < 3) throw rl::InvalidArgument("usage: sharded_fit TARGET FILE...");
    features = rl::read_csv(argv[2]).names();
    std::erase(features, argv[1]);
    for (int file = 2 + rank; file < argc; file += ranks) {
      const rl::Table table = rl::read_csv(argv[file]);
      add(table.matrix(features), table.numbers(argv[1]));
    }
  });

  int code = 0;
  try {
    const auto model = rl::Ridge{.lambda = 1}.fit(rl::Shard(MPI_COMM_WORLD, own_rows));
    for (Eigen::Index j = 0; rank == 0 && j < model.coef().size(); ++j)
      std::cout << features[j] << ": " << model.coef()[j] << '\n';
    if (rank == 0) std::cout << "(intercept): " << model.intercept() << '\n' << model.report().status << '\n';
  } catch (const rl::Error& error) {
    if (rank == 0) std::cerr << error.what() << '\n';
    code = 1;
  }
  MPI_Finalize();
  return code;
}
