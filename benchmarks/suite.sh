#!/usr/bin/env bash
# The headline: installs the data and the peers, builds Ridgeline, times both sides and prints each problem's ratio.
#   benchmarks/suite.sh [--chart] [PROBLEM...]
# --chart redraws docs/performance.svg from this run.
set -euo pipefail
cd "$(dirname "$0")/.."
.ci/setup benchmarks
bin=$(.ci/conda-env suite python=3.11 scikit-learn=1.9 pandas matplotlib-base glum \
  r-glmnet=5 r-quantreg r-gglasso r-fixest r-nycflights13)
mkdir -p build/data
[[ -e build/data/flights.csv ]] || "$bin/Rscript" benchmarks/flights.R build/data/flights.csv write
cmake --preset native -DRIDGELINE_BUILD_BENCHMARKS=ON >&2
cmake --build --preset native --target ridgeline_suite --parallel "$(nproc)" >&2
# The peers get the fastest kernels that OpenBLAS has for this processor.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 exec "$bin/python" -B benchmarks/suite/race.py build/native/benchmarks/ridgeline_suite "$@"
