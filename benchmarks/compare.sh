#!/usr/bin/env bash
# Installs the data and the peers, builds the benchmarks, runs both sides and prints the ratios.
#   benchmarks/compare.sh [--alone] [--one-thread] [WORKLOAD...]
# PRESET=release builds without -march=native, and OPENMP=OFF without threads.
# KIN40K names that data set as a CSV file of 40,000 rows and 9 columns, without a header; sparse_gp_tuned needs it.
set -euo pipefail
cd "$(dirname "$0")/.."
.ci/setup benchmarks
bin=$(.ci/conda-env peers python=3.12 scikit-learn=1.9 scikit-learn-intelex pandas r-glmnet=5)
tables=$(.ci/conda-env tables python=3.11 glum pandas r-glmnet=5 r-fixest r-nycflights13)
[[ -z ${KIN40K:-} ]] || .ci/conda-env torch python=3.12 gpytorch pytorch-cpu >/dev/null
mkdir -p build/data
[[ -e build/data/flights.csv ]] || "$tables/Rscript" benchmarks/flights.R build/data/flights.csv write
preset=${PRESET:-native}
cmake --preset "$preset" -DRIDGELINE_BUILD_BENCHMARKS=ON -DRIDGELINE_USE_OPENMP="${OPENMP:-ON}" >&2
cmake --build --preset "$preset" --target ridgeline_benchmarks --parallel "$(nproc)" >&2
# The peers get the fastest kernels that OpenBLAS has for this processor.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
exec "$bin/python" benchmarks/compare.py "build/$preset/benchmarks/ridgeline_benchmarks" "$@"
