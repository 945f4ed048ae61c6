#!/usr/bin/env bash
# Prints the time to compile a one-model program at -O2, against that of a plain Eigen solve. Best of three.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
TIMEFORMAT=%R

seconds() {
  for _ in 1 2 3; do
    { time "${CXX:-c++}" -std=c++20 -O2 -fopenmp -I"$root/include" -I/usr/include/eigen3 "${@:3}" -c -x c++ - -o /dev/null <<END
#include <$1>
Eigen::VectorXd fit(const Eigen::MatrixXd& X, const Eigen::VectorXd& y) { return $2; }
END
    } 2>&1
  done | sort -n | head -1
}

row() { awk -v name="$1" -v t="$2" -v base="$base" 'BEGIN { printf "%-48s %5.1f s %5.2fx\n", name, t, t / base }'; }

base=$(seconds Eigen/Dense 'X.llt().solve(y)')
row 'X.llt().solve(y)' "$base"
normal='(X.transpose() * X).llt().solve(X.transpose() * y)'
row 'the same on the normal equations' "$(seconds Eigen/Dense "$normal")"
for model in Ridge Lasso LogisticRegression; do
  row "$model, through ridgeline.hpp" "$(seconds ridgeline/ridgeline.hpp "ridgeline::$model{}.fit(X, y).coef()")"
  row "$model, precompiled" "$(seconds ridgeline/ridgeline.hpp "ridgeline::$model{}.fit(X, y).coef()" -DRIDGELINE_PRECOMPILED)"
done
row 'precompiled.cpp, once' "$(seconds ridgeline/precompiled.cpp y)"
