#!/usr/bin/env bash
# Fuzzes a reader with libFuzzer, AddressSanitizer and UBSan, in at most 2 GB.
#   tests/fuzz/run.sh csv|libsvm|model [SECONDS]
# It starts from tests/data/fuzz/READER, which the tests replay. A finding is left in build/fuzz; once mended, it goes there.
set -euo pipefail
cd "$(dirname "$0")/../.."
export READER=$1
.ci/setup sanitizers
mkdir -p "build/fuzz/$READER"
ccache clang++-19 -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS \
  -Iinclude -Itests -isystem /usr/include/eigen3 -c tests/fuzz/harness.cpp -o "build/fuzz/$READER.o"
clang++-19 -fsanitize=fuzzer,address,undefined "build/fuzz/$READER.o" -o "build/fuzz/fuzz_$READER"
seeds=("tests/data/fuzz/$READER")
[[ $READER == model ]] && seeds+=(tests/data/models)
exec "build/fuzz/fuzz_$READER" -max_total_time="${2:-600}" -rss_limit_mb=2048 -timeout=20 -max_len=10000 -print_final_stats=1 \
  -artifact_prefix="build/fuzz/$READER-" "build/fuzz/$READER" "${seeds[@]}"
