find_package(benchmark REQUIRED)
add_executable(ridgeline_benchmarks workloads.cpp kernel_workloads.cpp file_workloads.cpp flights_workloads.cpp data.cpp)
target_link_libraries(ridgeline_benchmarks PRIVATE ridgeline_strict ridgeline::io benchmark::benchmark_main)
target_compile_definitions(ridgeline_benchmarks PRIVATE RIDGELINE_BENCHMARK_DATA="${PROJECT_SOURCE_DIR}/build/data")

if(TARGET ridgeline::mpi)
  add_executable(ridgeline_ranks ranks.cpp data.cpp)
  target_link_libraries(ridgeline_ranks PRIVATE ridgeline_strict ridgeline::io ridgeline::mpi)
  target_compile_definitions(ridgeline_ranks PRIVATE RIDGELINE_BENCHMARK_DATA="${PROJECT_SOURCE_DIR}/build/data")
endif()

add_executable(ridgeline_huge huge.cpp)
target_link_libraries(ridgeline_huge PRIVATE ridgeline_strict benchmark::benchmark)

add_executable(ridgeline_real_time real_time.cpp)
target_link_libraries(ridgeline_real_time PRIVATE ridgeline_strict ridgeline::io benchmark::benchmark_main)

add_executable(ridgeline_suite suite/fit.cpp)
target_link_libraries(ridgeline_suite PRIVATE ridgeline_strict)

add_executable(ridgeline_statistics statistics.cpp)
target_link_libraries(ridgeline_statistics PRIVATE ridgeline_strict ridgeline::io benchmark::benchmark_main)
target_compile_definitions(ridgeline_statistics PRIVATE RIDGELINE_BENCHMARK_DATA="${PROJECT_SOURCE_DIR}/build/data")
