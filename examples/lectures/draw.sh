#!/usr/bin/env bash
# Builds and runs the lecture programs, and draws their figures into docs/gallery with matplotlib.
set -euo pipefail
cd "$(dirname "$0")/../.."
programs=(shrinkage double_descent posteriors classification optimizers)
.ci/setup examples
bin=$(.ci/conda-env chart python=3.12 matplotlib-base)
cmake --preset release >&2
cmake --build --preset release --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${programs[@]/#/lecture_}" >&2
mkdir -p docs/gallery
for program in "${programs[@]}"; do "build/release/examples/lecture_$program"; done |
  "$bin/python" examples/lectures/draw.py docs/gallery
