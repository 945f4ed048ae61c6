#!/usr/bin/env bash
# Times one tick beside plain Eigen, and then one pass over the SMS Spam Collection beside Vowpal Wabbit.
#   benchmarks/real_time.sh SMS_FILE
set -euo pipefail
messages=$(realpath "$1")
cd "$(dirname "$0")/.."
.ci/setup benchmarks
bin=$(.ci/conda-env online python=3.11 vowpalwabbit 'setuptools<80')
cmake --preset native -DRIDGELINE_BUILD_BENCHMARKS=ON -DRIDGELINE_BUILD_EXAMPLES=ON >&2
cmake --build --preset native --target ridgeline_real_time online_spam --parallel "$(nproc)" >&2
build/native/benchmarks/ridgeline_real_time
build/native/examples/online_spam "$messages"
"$bin/python" benchmarks/online_peer.py "$messages"
