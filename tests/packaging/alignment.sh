#!/usr/bin/env bash
# Checks that files which align Eigen's matrices differently cannot run as one program, and that the message says why.
#   alignment.sh COMPILER EIGEN_INCLUDE
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
compiler=$1
eigen=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The macro has the effect of -march on alignment, on any processor.
for bytes in 16 32 64; do
  "$compiler" -std=c++20 -fPIC -fvisibility=hidden -DEIGEN_MAX_ALIGN_BYTES=$bytes -I"$root/include" -isystem "$eigen" \
    -c -x c++ - -o $bytes.o <<<'#include <ridgeline/core/types.hpp>'
done
"$compiler" -c -x c++ - -o main.o <<<'int main() {}'

# fails WORDS COMMAND...
fails() {
  local said
  if said=$("${@:2}" 2>&1) || [[ $said != *"$1"* ]]; then
    echo "${*:2} should fail and say \"$1\", but gave: $said"
    exit 1
  fi
}

for pair in '16.o 32.o' '32.o 16.o' '32.o 64.o' '64.o 16.o'; do
  read -ra objects <<<"$pair"
  fails same_march "$compiler" main.o "${objects[@]}" -o program
done

"$compiler" -shared 64.o -o lib64.so
"$compiler" main.o 16.o -Wl,--no-as-needed "$work/lib64.so" -o program && fails 'the same -march' ./program
"$compiler" main.o 64.o 64.o -Wl,--no-as-needed "$work/lib64.so" -o program
./program
