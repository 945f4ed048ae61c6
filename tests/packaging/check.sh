#!/usr/bin/env bash
# Builds and runs a user's project that takes Ridgeline in the given way.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

source=$root
case $1 in
  include_path)
    "$CXX" -std=c++20 -I"$root/include" -isystem "$EIGEN_INCLUDE" "$here/user.cpp" -o "$work/user"
    "$work/user"
    exit
    ;;
  find_package)
    # As on a machine that has nothing but Eigen.
    cmake -S "$root" -B "$work/library" -DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,CLI11,nlohmann_json}=ON
    cmake --install "$work/library" --prefix "$work/staged"
    mv "$work/staged" "$work/prefix"
    ;;
  fetch_content)
    git init -q -b main "$work/remote"
    cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include} "$work/remote"
    git -C "$work/remote" add .
    git -C "$work/remote" -c user.name=test -c user.email=test@example.invalid commit -q -m snapshot
    source=file://$work/remote
    ;;
esac
cmake -S "$here" -B "$work/user" -DWAY="$1" -DSOURCE="$source" -DCMAKE_PREFIX_PATH="$work/prefix" \
  -DCMAKE_UNITY_BUILD=ON -DRIDGELINE_USE_OPENMP="$USE_OPENMP" -DCMAKE_CXX_COMPILER_LAUNCHER="$here/reuse_engine.sh"
cmake --build "$work/user"
"$work/user/user"
"$work/user/reader"
