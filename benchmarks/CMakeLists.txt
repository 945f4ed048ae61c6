find_package(benchmark REQUIRED)
add_executable(ridgeline_benchmarks workloads.cpp kernel_workloads.cpp file_workloads.cpp data.cpp)
target_link_libraries(ridgeline_benchmarks PRIVATE ridgeline_strict ridgeline::io benchmark::benchmark_main)
target_compile_definitions(ridgeline_benchmarks PRIVATE RIDGELINE_BENCHMARK_DATA="${PROJECT_SOURCE_DIR}/build/data")
