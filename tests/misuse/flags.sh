#!/usr/bin/env bash
# Checks that flags under which Ridgeline would be wrong stop the build, with one error that says why.
#   flags.sh COMPILER EIGEN_INCLUDE
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

# refused WORDS HEADER FLAG...
refused() {
  local said
  if said=$("$compiler" -std=c++20 -fsyntax-only -I"$root/include" -isystem "$eigen" "${@:3}" -x c++ - <<<"#include <ridgeline/$2>" 2>&1) ||
    [[ $said != *"$1"* || $(grep -c 'error:' <<<"$said") != 1 ]]; then
    echo "${*:3} should give one error that says \"$1\", but gave:"
    echo "$said"
    exit 1
  fi
}

compiler=$1
eigen=$2
refused 'needs C++20' ridgeline.hpp -std=c++17
refused 'needs C++20' regression/ridge.hpp -std=c++17
refused 'without -fno-exceptions' ridgeline.hpp -fno-exceptions
refused 'cannot detect NaN' core/error.hpp -ffast-math
refused 'loses digits' core/error.hpp -fassociative-math -fno-signed-zeros -fno-trapping-math
refused 'loses digits' core/error.hpp -freciprocal-math
refused 'without EIGEN_NO_AUTOMATIC_RESIZING' core/error.hpp -DEIGEN_NO_AUTOMATIC_RESIZING
if [[ $("$compiler" --version) == *clang* ]]; then
  refused 'cannot detect NaN' core/error.hpp -fno-honor-nans
else
  refused 'without EIGEN_DEFAULT_DENSE_INDEX_TYPE' core/types.hpp -DEIGEN_DEFAULT_DENSE_INDEX_TYPE=int
  refused 'loses digits' core/error.hpp -fsingle-precision-constant
  [[ $(uname -m) != x86_64 ]] || refused 'x87' core/error.hpp -mfpmath=387
fi
