// The workloads of the file readers; see workloads.cpp. The objective is the sum of the squares of what was read.

#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/libsvm.hpp>

#include "measure.hpp"

namespace rl = ridgeline;
using benchmark::State;

namespace {

void read_csv(State& state) {
  const auto read = [] {
    const rl::Table table = rl::read_csv(RIDGELINE_BENCHMARK_DATA "/images.csv");
    return table.matrix(table.names());
  };
  measure(state, read, [](const Eigen::MatrixXd& X) { return X.squaredNorm(); });
}

void read_libsvm(State& state) {
  measure(
      state, [] { return rl::read_libsvm(RIDGELINE_BENCHMARK_DATA "/glosses.libsvm"); },
      [](const rl::LibsvmData& data) { return data.X.squaredNorm(); });
}

}  // namespace

WORKLOAD(read_csv);
WORKLOAD(read_libsvm);
