#!/usr/bin/env bash
# Prints the time to compile a one-model program at -O2, against that of a plain Eigen solve. Best of RUNS, or three.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
TIMEFORMAT=%R

seconds() {
  for _ in $(seq "${RUNS:-3}"); do
    { time "${CXX:-c++}" -std=c++20 -O2 -fopenmp -I"$root/include" -I/usr/include/eigen3 "${@:3}" -c -x c++ - -o /dev/null <<END
#include <$1>
Eigen::VectorXd fit(const Eigen::MatrixXd& X, const Eigen::VectorXd& y) { return $2; }
END
    } 2>&1
  done | sort -n | head -1
}

row() { awk -v name="$1" -v t="$2" -v base="$base" 'BEGIN { printf "%-48s %5.1f s %5.2fx\n", name, t, t / base }'; }

base=$(seconds Eigen/Dense '(X.transpose() * X).llt().solve(X.transpose() * y)')
row 'Eigen on the normal equations' "$base"
for pair in Ridge:regression/ridge Lasso:regression/lasso LogisticRegression:classification/logistic_regression; do
  fit="ridgeline::${pair%:*}{}.fit(X, y).coef()"
  for header in "${pair#*:}.hpp" ridgeline.hpp; do
    row "${pair%:*}, ${header#*/}" "$(seconds "ridgeline/$header" "$fit")"
    row "the same, precompiled" "$(seconds "ridgeline/$header" "$fit" -DRIDGELINE_PRECOMPILED)"
  done
done
row 'precompiled.cpp, once' "$(seconds ridgeline/precompiled.cpp y)"
