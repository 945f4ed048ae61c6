#!/usr/bin/env bash
# Measures every table of docs/performance.md and docs/large-data.md. It takes about an hour, on an otherwise idle machine.
#   benchmarks/all.sh KIN40K_FILE SMS_FILE
set -euo pipefail
kin40k=$(realpath "$1")
messages=$(realpath "$2")
cd "$(dirname "$0")/.."

# The first column of each table under that heading of the page.
workloads_under() {
  awk -F ' *\\| *' -v heading="## $1" '/^## / { within = $0 == heading } within && $2 ~ /^[a-z0-9_]+$/ { print $2 }' docs/performance.md
}

compare() {
  echo "== $1"
  workloads_under "$1" | xargs benchmarks/compare.sh "${@:2}"
}

benchmarks/suite.sh --chart
KIN40K=$kin40k compare 'Kernel methods on many rows'
compare 'Larger workloads'
compare 'Generalized linear models'
echo '== Against R'
benchmarks/statistics.sh
compare 'Threads' --alone --one-thread
(
  yes >/dev/null &
  trap 'kill $!' EXIT
  echo 'While another process keeps a core busy:'
  compare 'Threads' --alone --one-thread
)
echo '== Compiler flags'
PRESET=release benchmarks/compare.sh --alone least_squares ridge lasso_tall kernel_ridge logistic_dense softmax_dense
echo '== One tick'
benchmarks/real_time.sh "$messages"
echo '== Large data'
benchmarks/large_data.sh stream
benchmarks/large_data.sh ranks
echo '== Compile time'
RUNS=1 benchmarks/compile_time.sh
