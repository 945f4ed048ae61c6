#!/usr/bin/env bash
# Configures small projects that use the package's less common rules. Nothing is compiled.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# configure NAME [CMAKE ARGUMENTS], with the project's lines on stdin
configure() {
  mkdir "$work/$1"
  { echo 'cmake_minimum_required(VERSION 3.24)'; echo 'project(user CXX)'; cat; } >"$work/$1/CMakeLists.txt"
  cmake -S "$work/$1" -B "$work/$1/build" -DCMAKE_PREFIX_PATH="$work/prefix" -DRIDGELINE_USE_MPI=OFF "${@:2}"
}

echo '== a parent exports a target that links ridgeline::io and ridgeline::precompiled'
configure parent <<END
add_subdirectory("$root" ridgeline)
add_library(own INTERFACE)
target_link_libraries(own INTERFACE ridgeline::io ridgeline::precompiled)
install(TARGETS own EXPORT ownTargets)
install(EXPORT ownTargets DESTINATION share/own)
export(EXPORT ownTargets)
END
cmake --install "$work/parent/build" --prefix "$work/staged" >/dev/null
mv "$work/staged" "$work/prefix"
grep -q 'ridgeline::io' "$work/prefix/share/own/ownTargets.cmake"

echo '== a parent switches the install rules off'
configure quiet -DRIDGELINE_INSTALL=OFF <<<"add_subdirectory(\"$root\" ridgeline)"
cmake --install "$work/quiet/build" --prefix "$work/nothing"
[[ ! -e $work/nothing ]]

echo '== each find_package checks its own components'
configure components -DCMAKE_DISABLE_FIND_PACKAGE_FastFloat=ON <<'END'
find_package(ridgeline REQUIRED)
find_package(ridgeline QUIET COMPONENTS io)
if(ridgeline_FOUND OR ridgeline_io_FOUND)
  message(FATAL_ERROR "io was found without fast_float")
endif()
set(CMAKE_DISABLE_FIND_PACKAGE_FastFloat OFF)
find_package(ridgeline REQUIRED COMPONENTS io)
if(NOT ridgeline_io_FOUND OR NOT TARGET ridgeline::io)
  message(FATAL_ERROR "io was not found")
endif()
END

echo '== the engine is one target for all folders, optimized in a Debug build, and never joined into one unit'
configure engine -DCMAKE_BUILD_TYPE=Debug -DCMAKE_UNITY_BUILD=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON <<'END'
foreach(name IN ITEMS first second)
  file(WRITE ${CMAKE_BINARY_DIR}/${name}/${name}.cpp "int main() {}")
  file(WRITE ${CMAKE_BINARY_DIR}/${name}/CMakeLists.txt "find_package(ridgeline REQUIRED)
add_executable(${name} ${name}.cpp)
target_link_libraries(${name} PRIVATE ridgeline::precompiled)")
  add_subdirectory(${CMAKE_BINARY_DIR}/${name} ${name}_build)
endforeach()
END
[[ $(grep -c '"command".* -O2 .*precompiled/solvers\.cpp' "$work/engine/build/compile_commands.json") == 1 ]]

echo '== a later minor version is not taken for the one asked for'
configure version <<'END'
find_package(ridgeline 0.1 QUIET)
if(ridgeline_FOUND)
  message(FATAL_ERROR "it was taken for 0.1")
endif()
END

echo '== Eigen comes from FetchContent'
mkdir "$work/eigen"
cat >"$work/eigen/CMakeLists.txt" <<'END'
add_library(eigen INTERFACE)
add_library(Eigen3::Eigen ALIAS eigen)
END
fetch="include(FetchContent)
FetchContent_Declare(Eigen3 SOURCE_DIR \"$work/eigen\" OVERRIDE_FIND_PACKAGE)"
configure fetched_embedded <<<"$fetch
add_subdirectory(\"$root\" ridgeline)"
configure fetched_installed <<<"$fetch
find_package(ridgeline REQUIRED)"

echo '== pkg-config'
headers=$(PKG_CONFIG_PATH=$work/prefix/share/pkgconfig pkg-config --variable=includedir ridgeline)
[[ -f $headers/ridgeline/ridgeline.hpp ]]
PKG_CONFIG_PATH=$work/prefix/share/pkgconfig pkg-config --cflags ridgeline | grep eigen3
