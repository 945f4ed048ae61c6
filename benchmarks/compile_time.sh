#!/usr/bin/env bash
# Prints the time to compile a file that fits one model and predicts with it, at -O2, against that of a plain Eigen solve.
# Each is the best of RUNS, or of three.
#   benchmarks/compile_time.sh [precompiled] [header-only] [engine]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
TIMEFORMAT=%R
(($#)) || set -- precompiled header-only engine

# seconds 'HEADER...' BODY [FLAG...]
seconds() {
  local headers
  read -ra headers <<<"$1"
  for _ in $(seq "${RUNS:-3}"); do
    { time "${CXX:-c++}" -std=c++20 -O2 -fopenmp -I"$root/include" -I/usr/include/eigen3 "${@:3}" -c -x c++ - -o /dev/null 2>&3 <<END || exit
$(printf '#include <%s>\n' "${headers[@]}")
namespace ridgeline {}
using namespace ridgeline;
auto fit_one(const Eigen::MatrixXd& X, const Eigen::VectorXd& y) { $2; }
END
    } 3>&2 2>&1
  done | sort -n | sed -n 1p
}

# row NAME 'HEADER...' BODY [FLAG...]
row() {
  local took
  took=$(seconds "${@:2}")
  base=${base:-$took}
  awk -v name="$1" -v t="$took" -v base="$base" 'BEGIN { printf "%-64s %5.1f s %5.2fx\n", name, t, t / base }'
}

all=ridgeline/ridgeline.hpp
row 'Eigen on the normal equations' Eigen/Dense 'return Eigen::VectorXd((X.transpose() * X).llt().solve(X.transpose() * y))'

if [[ " $* " == *' precompiled '* ]]; then
  echo 'With RIDGELINE_PRECOMPILED, through ridgeline.hpp:'
  row 'nothing' $all 'return 0' -DRIDGELINE_PRECOMPILED
  for estimator in 'Ridge{}' 'Lasso{}' 'LogisticRegression{}' 'SoftmaxRegression{}' 'LinearSVM{}' 'MultinomialNaiveBayes{}' \
    'LinearEstimator{.loss = TweedieLoss{}}' 'Ridge{.optimizer = Adam{}}' 'LassoCV{}' 'RidgeCV{}' 'LogisticRegressionCV{}' \
    'BayesianLinearRegression{}' 'KernelRidge{}' 'GaussianProcess{.tune = true}' 'SparseGaussianProcess{}' \
    'Additive{.smooths = {{.column = 0}}}' 'LinearEstimator{.loss = OrdinalLoss{}}' \
    'GaussianProcessClassification{}' 'Pipeline{Standardizer{}, SplineFeatures{}, Ridge{}}'; do
    row "$estimator" $all "return $estimator.fit(X, y).predict(X)" -DRIDGELINE_PRECOMPILED
  done
  row 'GLMInference{.loss = PoissonLoss{}}' $all 'return GLMInference{.loss = PoissonLoss{}}.fit(X, y).model().predict(X)' -DRIDGELINE_PRECOMPILED
  row 'GLMInference{.loss = CoxLoss{}}' $all 'return GLMInference{.loss = CoxLoss{}}.fit(X, Survival{y, y}).model().predict(X)' -DRIDGELINE_PRECOMPILED
  row 'Ridge{}, reading a table and saving' "$all ridgeline/io/csv.hpp ridgeline/io/model_file.hpp" \
    'const Table table = read_csv("in.csv");
     save("out.json", Pipeline{ColumnEncoder{.drop = {"y"}}, Ridge{}}.fit(table, table.numbers("y")))' -DRIDGELINE_PRECOMPILED
fi

if [[ " $* " == *' header-only '* ]]; then
  echo 'Header-only:'
  for pair in Ridge:regression/ridge Lasso:regression/lasso LogisticRegression:classification/logistic_regression; do
    for header in "ridgeline/${pair#*:}.hpp" $all; do
      row "${pair%:*}{}, through ${header##*/}" "$header" "return ${pair%:*}{}.fit(X, y).predict(X)"
    done
  done
fi

if [[ " $* " == *' engine '* ]]; then
  echo 'The engine, once for a project:'
  for piece in "$root"/include/ridgeline/precompiled/*.cpp; do
    row "${piece##*/}" "ridgeline/precompiled/${piece##*/}" 'return 0' -DRIDGELINE_PRECOMPILED
  done
fi
