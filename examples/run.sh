#!/usr/bin/env bash
# Builds the example program and runs it: a demonstration with no arguments, else with those given.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
{
  "$root/.ci/setup" examples
  if [[ ! -d $root/build/native/examples ]]; then
    echo "Building the example program; the first time takes a few minutes."
    cmake -S "$root" --preset native
  fi
  cmake --build "$root/build/native" --target ridgeline_cli --parallel "$(getconf _NPROCESSORS_ONLN)" -- -s
} >&2 </dev/null
exec "$root/build/native/examples/ridgeline" "${@:-demo}"
