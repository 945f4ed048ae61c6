# What the tests of the program share. Its path is their argument.
set -uo pipefail
program=$1
data=$(cd "$(dirname "$0")/../../examples/data" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failures=0

fail() {
  printf 'FAILED: %s\n' "$*"
  ((++failures))
}

# expect CODE PATTERN ARGUMENT...: the program exits with CODE and prints PATTERN; an error is one line.
expect() {
  local code=$1 pattern=$2 output
  shift 2
  output=$("$program" "$@" 2>&1)
  if [[ $? != "$code" || $output != *$pattern* || ($code == 1 && $output == *$'\n'*) ]]; then
    fail "$*"$'\n'"wanted exit $code and $pattern, got:"$'\n'"$output"
  fi
}

# with_file CODE PATTERN TEXT [MODEL]: the same, for a fit of y to a file that holds TEXT.
with_file() {
  printf '%b' "$3" >"$work/file.csv"
  expect "$1" "$2" fit "$work/file.csv" --target y --model "${4:-least-squares}" --json "${@:5}"
}
