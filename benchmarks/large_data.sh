#!/usr/bin/env bash
# Measures fits to data that outgrows memory, and the machine.
#   benchmarks/large_data.sh stream    time, passes and peak memory on CSV files of 0.3 and 3 GB, kept in build/data
#   benchmarks/large_data.sh ranks     one MPI rank against two
set -euo pipefail
cd "$(dirname "$0")/.."
.ci/setup examples mpi benchmarks
cmake --preset native -DRIDGELINE_BUILD_BENCHMARKS=ON >/dev/null
bin=$(.ci/conda-env peers python=3.12 scikit-learn=1.9 scikit-learn-intelex pandas r-glmnet=5)

if [[ ${1:-} == ranks ]]; then
  "$bin/python" benchmarks/datasets.py
  cmake --build --preset native --target ridgeline_ranks --parallel "$(nproc)" >&2
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  for ranks in 1 2; do mpirun --oversubscribe -n $ranks build/native/benchmarks/ridgeline_ranks; done
elif [[ ${1:-} == stream ]]; then
  cmake --build --preset native --target ridgeline_cli --parallel "$(nproc)" >&2
  "$bin/python" benchmarks/datasets.py tables
  for rows in 2000000 20000000; do
    for job in 'ridge --target y --drop label' 'logistic --target label --drop y'; do
      read -ra words <<<"$job"
      /usr/bin/time -f "${words[0]}: %e s, %M kB at the peak" \
        build/native/examples/ridgeline fit "build/data/table-$rows.csv" --stream --model "${words[@]}" 2>&1 | grep -E 'rows;|peak'
    done
  done
else
  sed -n '2,4s/^# //p' "$0"
  exit 2
fi
