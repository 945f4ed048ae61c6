cmake_minimum_required(VERSION 3.21)
project(ridgeline VERSION 0.3.0 DESCRIPTION "Linear models on Eigen" LANGUAGES CXX)

option(RIDGELINE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RIDGELINE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(RIDGELINE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(RIDGELINE_USE_OPENMP "Use threads if OpenMP is found" ON)
option(RIDGELINE_USE_MPI "Offer ridgeline::mpi if MPI is found" ON)
option(RIDGELINE_INSTALL "Add Ridgeline's install rules" ON)

include(GNUInstallDirs)

# No one version request matches both Eigen 3.4 and 5, so ask for none and check afterwards. An Eigen that
# FetchContent supplies has no version here, and the headers check it.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION AND Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Ridgeline needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
  endif()
endif()

add_library(ridgeline INTERFACE)
add_library(ridgeline::ridgeline ALIAS ridgeline)
target_compile_features(ridgeline INTERFACE cxx_std_20)
if(MSVC)  # The headers are in UTF-8, and their templates need more sections than it allows by default.
  target_compile_options(ridgeline INTERFACE "$<BUILD_INTERFACE:/bigobj;/utf-8>")
endif()
target_include_directories(ridgeline INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ridgeline INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>)
if(RIDGELINE_USE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(ridgeline INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
  endif()
endif()

# Files need three more header-only libraries, and MPI is optional too. Without them there is no ridgeline::io or
# ridgeline::mpi here, but both are installed, since their user's machine may have what they need.
foreach(part IN ITEMS io mpi)
  add_library(ridgeline_${part} INTERFACE)
  target_link_libraries(ridgeline_${part} INTERFACE ridgeline)
  set_target_properties(ridgeline_${part} PROPERTIES EXPORT_NAME ${part})
endforeach()
include(cmake/io.cmake)
if(ridgeline_io_libraries)
  add_library(ridgeline::io ALIAS ridgeline_io)
  list(TRANSFORM ridgeline_io_libraries REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(ridgeline_io INTERFACE ${ridgeline_io_libraries})
endif()
if(RIDGELINE_USE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)  # Ridgeline uses MPI's C interface, from C++
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    add_library(ridgeline::mpi ALIAS ridgeline_mpi)
    target_link_libraries(ridgeline_mpi INTERFACE $<BUILD_INTERFACE:MPI::MPI_CXX>)
  endif()
endif()

# The same headers with the engine's definitions hidden, and a static library that has them.
include(cmake/engine.cmake)
ridgeline_add_engine(${PROJECT_SOURCE_DIR}/include)
add_library(ridgeline_precompiled INTERFACE)
add_library(ridgeline::precompiled ALIAS ridgeline_precompiled)
target_link_libraries(ridgeline_precompiled INTERFACE ridgeline $<BUILD_INTERFACE:ridgeline_engine>)
target_compile_definitions(ridgeline_precompiled INTERFACE RIDGELINE_PRECOMPILED)
set_target_properties(ridgeline_precompiled PROPERTIES EXPORT_NAME precompiled)

if(RIDGELINE_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT (RIDGELINE_BUILD_TESTS OR RIDGELINE_BUILD_EXAMPLES OR RIDGELINE_BUILD_BENCHMARKS))
  return()
endif()

# What follows is for Ridgeline's own programs, and never reaches a user's targets.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_program(RIDGELINE_CCACHE ccache)
if(RIDGELINE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${RIDGELINE_CCACHE})
endif()
option(RIDGELINE_WARNINGS_AS_ERRORS "Fail on a compiler warning in Ridgeline's own programs" OFF)
if(MSVC)
  set(warnings /W3 $<$<BOOL:${RIDGELINE_WARNINGS_AS_ERRORS}>:/WX>)
else()
  set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wfloat-conversion -Wnon-virtual-dtor -Wold-style-cast
      $<$<BOOL:${RIDGELINE_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
target_compile_options(ridgeline_engine PRIVATE ${warnings})
set_target_properties(ridgeline_engine PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
                                                  CXX_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}")

# What the tests, the examples and the benchmarks link.
add_library(ridgeline_strict INTERFACE)
target_link_libraries(ridgeline_strict INTERFACE ridgeline::precompiled)
target_compile_options(ridgeline_strict INTERFACE ${warnings})
# The engine is always compiled as users compile it. With GCC, -Og halves the time for the code that calls it.
option(RIDGELINE_QUICK_BUILD "Optimize the tests and the examples only lightly" OFF)
if(RIDGELINE_QUICK_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(ridgeline_strict INTERFACE -Og -Wno-maybe-uninitialized)
endif()

# A plain `cmake --install` needs only Eigen, so a part whose packages are missing is left out, with a note.
function(ridgeline_add_part folder)
  foreach(package IN LISTS ARGN)
    find_package(${package} QUIET)
    if(NOT ${package}_FOUND)
      message(STATUS "Ridgeline: leaving out ${folder}/, because ${package} was not found")
      return()
    endif()
  endforeach()
  add_subdirectory(${folder})
endfunction()

if(RIDGELINE_BUILD_EXAMPLES)
  list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
  ridgeline_add_part(examples CLI11 nlohmann_json FastFloat date utf8proc)
endif()
if(RIDGELINE_BUILD_TESTS)
  enable_testing()
  ridgeline_add_part(tests Catch2 nlohmann_json FastFloat date)
endif()
if(RIDGELINE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
