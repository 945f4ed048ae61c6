# A user's project. check.sh sets WAY and SOURCE.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)

if(WAY STREQUAL find_package)
  find_package(ridgeline REQUIRED)
elseif(WAY STREQUAL fetch_content)
  include(FetchContent)
  FetchContent_Declare(ridgeline GIT_REPOSITORY ${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(ridgeline)
else()
  add_subdirectory(${SOURCE} ridgeline)
endif()

get_target_property(forced_flags ridgeline::ridgeline INTERFACE_COMPILE_OPTIONS)
if(forced_flags OR CMAKE_BUILD_TYPE OR RIDGELINE_BUILD_TESTS OR RIDGELINE_BUILD_EXAMPLES OR RIDGELINE_BUILD_BENCHMARKS)
  message(FATAL_ERROR "Ridgeline changed its user's build")
endif()

add_executable(user user.cpp)
target_link_libraries(user PRIVATE ridgeline::ridgeline)

if(WAY STREQUAL find_package)
  add_executable(quick_user user.cpp)
  target_link_libraries(quick_user PRIVATE ridgeline::precompiled)
endif()

add_executable(reader reader.cpp)
target_link_libraries(reader PRIVATE ridgeline::io)
