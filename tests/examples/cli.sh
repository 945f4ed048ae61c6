#!/usr/bin/env bash
# Runs the example program as a user would.
set -uo pipefail
program=$1
data=$(cd "$(dirname "$0")/../../examples/data" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failures=0

# expect CODE PATTERN ARGUMENT...: the program exits with CODE and prints PATTERN; an error is one line.
expect() {
  local code=$1 pattern=$2 output
  shift 2
  output=$("$program" "$@" 2>&1)
  if [[ $? != "$code" || $output != *$pattern* || ($code == 1 && $output == *$'\n'*) ]]; then
    printf 'FAILED: %s\nwanted exit %s and %s, got:\n%s\n' "$*" "$code" "$pattern" "$output"
    ((++failures))
  fi
}

# with_file CODE PATTERN TEXT [MODEL]: the same, for a fit of y to a file that holds TEXT.
with_file() {
  printf '%b' "$3" >"$work/file.csv"
  expect "$1" "$2" fit "$work/file.csv" --target y --model "${4:-least-squares}" --json "${@:5}"
}

line='{"features":\["x"\],"coef":\[2.0\],"intercept":1.0,"status":"converged","rows":3}'
with_file 0 "$line" 'x,y\n1,3\n2,5\n4,9\n'
with_file 0 "$line" '\xef\xbb\xbf"y"; "x"\r\n3; +1\r\n\r\n"5";2e0\r\n9;4\r\n;\r\n'
with_file 0 "$line" 'x\ty\r1\t3\r2\t5\r4\t9'
with_file 0 '"features":\["a, \\"b\\""\]' '"a, ""b""",y\n1,3\n2,5\n'
with_file 1 'line 3, column 2: "five" in "y" is not a finite number' 'x,y\n1,3\n2,five\n'
with_file 1 'line 2, column 1: "nan"' 'x,y\nnan,3\n2,5\n'
with_file 1 'line 2, column 1: "1,5"*decimal point' 'x;y\n1,5;3\n'
with_file 1 'line 4, column 1: the value of "x" is missing' 'x,y\n1,3\n\n,5\n'
with_file 1 'line 2, column 3: the row has 3 fields' 'x,y\n1,3,4\n'
with_file 1 'line 2, column 1: a quote is never closed' 'x,y\n"1,3\n2,5\n'
with_file 1 'line 1, column 1: the header has no column "y"' 'x,z\n1,3\n'
with_file 1 'line 1, column 1: the column has no name' ',x,y\n0,1,3\n'
with_file 1 'line 1, column 2: the name "x" is used twice' 'x,x,y\n0,1,3\n'
with_file 1 'no rows' 'x,y\n'
with_file 1 'empty' ''
with_file 1 'lambda must be >= 0, got -1' 'x,y\n1,3\n' ridge --lambda=-1
with_file 1 '--lambda does not apply' 'x,y\n1,3\n' least-squares --lambda 1
with_file 2 '"status":"separable"' 'x,y\n1,0\n2,0\n3,1\n' logistic --lambda 0
expect 1 'cannot open' fit "$work/absent.csv" --target y --model ridge
expect 1 'not in' fit "$data/diabetes.csv" --target progression --model forest
for model in least-squares ridge lasso elastic-net; do
  expect 0 'bmi*442 rows; converged' fit "$data/diabetes.csv" --target progression --model "$model"
done
expect 0 'mean_radius*569 rows; converged' fit "$data/breast_cancer.csv" --target malignant --model logistic
expect 0 'bmi*held-out R^2*held-out accuracy' demo
exit $((failures > 0))
