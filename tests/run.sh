#!/usr/bin/env bash
# Builds and runs the tests. Arguments go to CTest; PRESET picks another preset of CMakePresets.json.
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${PRESET:-tests}
jobs=$(getconf _NPROCESSORS_ONLN)

.ci/setup tests
cmake --preset "$preset"
cmake --build --preset "$preset" --parallel "$jobs"
# The tests share the cores, so idle threads should sleep and not spin.
OMP_WAIT_POLICY=passive ctest --preset "$preset" --parallel "$jobs" "$@"
