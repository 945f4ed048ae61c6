#!/usr/bin/env bash
# Times the models that statisticians fit in R against their packages there, with one thread on each side.
#   benchmarks/statistics.sh [WORKLOAD...]
set -euo pipefail
cd "$(dirname "$0")/.."
.ci/setup benchmarks
r=$(.ci/conda-env statistics r-mgcv r-lme4 r-fixest r-survival r-ordinal r-glmnet=5 r-nycflights13)/Rscript
mkdir -p build/data
"$r" benchmarks/statistics.R build/data write
cmake --preset native -DRIDGELINE_BUILD_BENCHMARKS=ON >&2
cmake --build --preset native --target ridgeline_statistics --parallel "$(nproc)" >&2
program=build/native/benchmarks/ridgeline_statistics
# The peers get the fastest kernels that OpenBLAS has for this processor.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

printf '%-20s%14s%6s%9s%14s%9s%7s  %s\n' workload 'our figure' MB 'ours, s' "peer's figure" 'peer, s' ratio peer
for workload in ${@:-$("$program" --benchmark_list_tests | cut -d/ -f1)}; do
  "$program" --benchmark_filter="^$workload/" --benchmark_format=json | python3 -c '
import json, sys
runs = [run for run in json.load(sys.stdin)["benchmarks"] if run["run_type"] == "iteration"]
best = min(runs, key=lambda run: run["real_time"])
figure, memory, seconds, peer = best["objective"], best["megabytes"], best["real_time"], sys.argv[2].split()
row = f"{sys.argv[1]:20}{figure:14.8g}{memory:6.0f}{seconds:9.3g}"
print(row + (f"{float(peer[1]):14.8g}{float(peer[0]):9.3g}{float(peer[0]) / seconds:7.1f}  {peer[2]}" if peer else ""))
' "$workload" "$("$r" benchmarks/statistics.R build/data "$workload")"
done
