set(RIDGELINE_REFERENCE_DIR ${PROJECT_SOURCE_DIR}/../shared/reference CACHE PATH
    "Outside data with published answers; the tests that need it are skipped without it")

add_library(ridgeline_test_support STATIC support/files.cpp support/allocations.cpp)
target_include_directories(ridgeline_test_support PUBLIC .)
target_link_libraries(ridgeline_test_support PUBLIC ridgeline_solvers ridgeline::io)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
  "RIDGELINE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";RIDGELINE_REFERENCE_DIR=\"${RIDGELINE_REFERENCE_DIR}\"")
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(ridgeline_test_support PRIVATE support/main.cpp)
  set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_link_libraries(ridgeline_test_support PUBLIC Catch2::Catch2)
else()
  target_link_libraries(ridgeline_test_support PUBLIC Catch2::Catch2WithMain)
  target_compile_definitions(ridgeline_test_support PUBLIC RIDGELINE_CATCH3)
endif()

# Most of a test file's compile time goes to Eigen and the solvers, so the files of a folder are compiled
# as one unit. Their helpers' names must therefore differ.
include(Catch)
foreach(folder IN ITEMS compatibility io streaming property races selection contract general kernels processes features online regression classification margins solvers optim linalg losses models core)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  target_link_libraries(test_${folder} PRIVATE ridgeline_test_support)
  catch_discover_tests(test_${folder} TEST_PREFIX "${folder}: " PROPERTIES SKIP_REGULAR_EXPRESSION "skipped for lack of")
endforeach()

# Optimizing sanitized code takes longer than these tests take to run without it.
foreach(folder IN ITEMS io property selection kernels features online regression optim losses models core)
  target_compile_options(test_${folder} PRIVATE $<$<CONFIG:Debug>:-O0>)
endforeach()

# It is mostly a test of compiling, on tiny data.
target_compile_options(test_compatibility PRIVATE -O0)
if(TARGET ridgeline::mpi)
  target_link_libraries(test_compatibility PRIVATE ridgeline::mpi)
  target_compile_definitions(test_compatibility PRIVATE RIDGELINE_HAS_MPI)
endif()
find_package(Threads REQUIRED)
target_link_libraries(test_races PRIVATE Threads::Threads)

# Only for the linter to see; fuzz/run.sh builds the fuzzer.
add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL fuzz/harness.cpp)
target_link_libraries(fuzz_harness PRIVATE ridgeline_test_support)

include(docs/snippets.cmake)
include(misuse/misuse.cmake)
include(distributed/distributed.cmake)

foreach(way IN ITEMS find_package fetch_content add_subdirectory include_path)
  add_test(NAME "packaging: ${way}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/check.sh ${way})
  set_tests_properties("packaging: ${way}" PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};Eigen3_DIR=${Eigen3_DIR};EIGEN_INCLUDE=$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
endforeach()

if(TARGET ridgeline_cli)
  add_test(NAME "examples: the ridgeline program" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/cli.sh $<TARGET_FILE:ridgeline_cli>)
  # Runs an example, whose output must match the pattern.
  function(ridgeline_example name pattern)
    add_test(NAME "examples: ${name}" COMMAND ${name} ${ARGN})
    set_tests_properties("examples: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
  endfunction()
  ridgeline_example(bayesian_optimization "least value found: 0\\.(39|40)")
  ridgeline_example(co2_forecast "log evidence -11[45].*2002\\.5: 37[2-5]")
  ridgeline_example(string_regression "about 44.*about 198.*about 375")
  set(saved ${CMAKE_CURRENT_BINARY_DIR}/iris.json)
  ridgeline_example(table_to_model "species=virginica +1\\.04.*r_squared: 0\\.9" ${PROJECT_SOURCE_DIR}/examples/data/iris.csv petal_width ${saved})
  ridgeline_example(load_and_predict "petal_width: 1\\.3" ${saved})
  set_tests_properties("examples: table_to_model" PROPERTIES FIXTURES_SETUP saved_model)
  set_tests_properties("examples: load_and_predict" PROPERTIES FIXTURES_REQUIRED saved_model)
  ridgeline_example(spam_filter "accuracy: 0\\.9[89].*roc_auc: 0\\.99.*went from" ${RIDGELINE_REFERENCE_DIR}/text/SMSSpamCollection)
  if(NOT EXISTS ${RIDGELINE_REFERENCE_DIR}/text)
    set_tests_properties("examples: spam_filter" PROPERTIES DISABLED ON)
  endif()
  foreach(name IN ITEMS shrinkage double_descent posteriors classification optimizers)
    add_test(NAME "examples: the lectures' ${name}" COMMAND lecture_${name})
  endforeach()
  ridgeline_example(custom_loss "2\\.59[0-9]*, converged.*2\\.59[0-9]*, converged.*2\\.59[0-9]*, completed")
endif()
