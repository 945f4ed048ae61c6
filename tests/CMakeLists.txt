set(RIDGELINE_REFERENCE_DIR ${PROJECT_SOURCE_DIR}/../shared/reference CACHE PATH
    "Outside data with published answers; the tests that need it are skipped without it")

add_library(ridgeline_test_support STATIC support/files.cpp support/allocations.cpp)
target_include_directories(ridgeline_test_support PUBLIC .)
set_target_properties(ridgeline_test_support PROPERTIES OPTIMIZE_DEPENDENCIES ON)  # compiled beside the engine
target_link_libraries(ridgeline_test_support PUBLIC ridgeline_strict ridgeline::io)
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

# Most of a test file's compile time goes to reading Eigen and the library, so a program's files are compiled as one
# unit. Their helpers' names must therefore differ.
find_package(Threads REQUIRED)
function(ridgeline_test_program name)
  list(TRANSFORM ARGN REPLACE "^([a-z]+)$" "\\1/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  target_link_libraries(test_${name} PRIVATE ridgeline_test_support Threads::Threads)
endfunction()

# CTest runs the folders in a few large programs.
set(interfaces io property selection)
set(parts core features kernels losses models online optim regression)
set(fits classification contract general linalg margins processes solvers streaming)
ridgeline_test_program(fits ${fits})  # the longest to compile goes first
ridgeline_test_program(interfaces ${interfaces})
ridgeline_test_program(parts ${parts})
ridgeline_test_program(defaults defaults)
ridgeline_test_program(service service)
ridgeline_test_program(glm additive coupled glm)
ridgeline_test_program(races races)
# ThreadSanitizer learns of OpenMP's barriers from libarcher, which lies beside libomp and is loaded through the run
# path. CMake leaves that folder out if the compiler searches it anyway, as Clang does once libc++ is installed.
if(OpenMP_omp_LIBRARY)
  cmake_path(GET OpenMP_omp_LIBRARY PARENT_PATH openmp_folder)
  set_target_properties(test_races PROPERTIES BUILD_RPATH ${openmp_folder})
endif()
include(docs/snippets.cmake)
add_executable(test_manual ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
target_link_libraries(test_manual PRIVATE ridgeline_test_support $<TARGET_NAME_IF_EXISTS:ridgeline::mpi>)
include(Catch)
foreach(name IN ITEMS interfaces parts fits defaults glm races service manual)
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " TEST_SPEC ${RIDGELINE_TEST_SPEC}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped for lack of")
endforeach()
# Optimizing sanitized code takes longer than these tests take to run without it.
foreach(name IN ITEMS interfaces parts defaults glm service manual)
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Debug>:-O0>)
endforeach()

# Built only on request: each folder alone, for work on it.
foreach(folder IN LISTS interfaces parts fits ITEMS additive coupled)
  ridgeline_test_program(${folder} ${folder})
  set_target_properties(test_${folder} PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
endforeach()

# Only for the linter to see; packaging/ builds these.
add_library(packaging OBJECT EXCLUDE_FROM_ALL packaging/user.cpp packaging/reader.cpp)
target_link_libraries(packaging PRIVATE ridgeline_test_support)

# Likewise; fuzz/run.sh builds the fuzzer.
add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL fuzz/harness.cpp)
target_link_libraries(fuzz_harness PRIVATE ridgeline_test_support)

# Likewise; .ci/portability builds these.
add_library(portability OBJECT EXCLUDE_FROM_ALL portability/everywhere.cpp portability/two_files.cpp)
target_link_libraries(portability PRIVATE ridgeline_test_support)

include(distributed/distributed.cmake)

set(eigen_include $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
add_test(NAME "misuse: each gives its message" COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
  -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DEIGEN_INCLUDE=${eigen_include} -P ${CMAKE_CURRENT_SOURCE_DIR}/misuse/misuse.cmake)
add_test(NAME "flags: those that would give wrong answers are refused"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/misuse/flags.sh ${CMAKE_CXX_COMPILER} ${eigen_include})
add_test(NAME "packaging: exports, components, a fetched Eigen and pkg-config" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/rules.sh)

add_test(NAME "packaging: files that align matrices differently do not link, or do not start"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/alignment.sh ${CMAKE_CXX_COMPILER} ${eigen_include})

string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
set(user_settings CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} -O0" Eigen3_DIR=${Eigen3_DIR}
    EIGEN_INCLUDE=${eigen_include} USE_OPENMP=${RIDGELINE_USE_OPENMP} ENGINE_OBJECTS=${PROJECT_BINARY_DIR}/CMakeFiles/ridgeline_engine.dir)
foreach(way IN ITEMS find_package fetch_content add_subdirectory include_path)
  add_test(NAME "packaging: ${way}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/check.sh ${way})
  set_tests_properties("packaging: ${way}" PROPERTIES ENVIRONMENT "${user_settings}" COST 100)
endforeach()
set_tests_properties("packaging: include_path" PROPERTIES COST 1000)  # the longest starts first

if(TARGET ridgeline_cli)
  add_test(NAME "examples: the ridgeline program" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/cli.sh $<TARGET_FILE:ridgeline_cli>)
  add_test(NAME "examples: the program on tables" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/tables.sh $<TARGET_FILE:ridgeline_cli>)
  # It waits for the program to open a pipe, which a broken one never does.
  set_tests_properties("examples: the program on tables" PROPERTIES TIMEOUT 300)
  foreach(name IN ITEMS additive coupled defaults files inference manual outputs service)
    add_test(NAME "examples: the program's ${name}" COMMAND python3 -B tests/examples/${name}.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties("examples: the program's ${name}" PROPERTIES ENVIRONMENT RIDGELINE=$<TARGET_FILE:ridgeline_cli> TIMEOUT 300)
  endforeach()
  # Runs an example, whose output must match the pattern.
  function(ridgeline_example name pattern)
    add_test(NAME "examples: ${name}" COMMAND ${name} ${ARGN})
    set_tests_properties("examples: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
  endfunction()
  ridgeline_example(ridgeline_cli "^ridgeline ${PROJECT_VERSION}\n" --version)
  ridgeline_example(bayesian_optimization "least value found: 0\\.(39|40)")
  ridgeline_example(claim_costs "increasing.*Student +5[0-9][0-9][0-9] .*Pilot +1[0-9][0-9] ")
  ridgeline_example(co2_forecast "log evidence -11[45].*2002\\.5: 37[2-5]")
  ridgeline_example(string_regression "about 44.*about 198.*about 375")
  set(saved ${CMAKE_CURRENT_BINARY_DIR}/iris.json)
  ridgeline_example(table_to_model "species=virginica +1\\.04.*r_squared: 0\\.9" ${PROJECT_SOURCE_DIR}/examples/data/iris.csv petal_width ${saved})
  ridgeline_example(load_and_predict "petal_width: 1\\.3" ${saved})
  set_tests_properties("examples: table_to_model" PROPERTIES FIXTURES_SETUP saved_model)
  set_tests_properties("examples: load_and_predict" PROPERTIES FIXTURES_REQUIRED saved_model)
  ridgeline_example(spam_filter "accuracy: 0\\.9[89].*roc_auc: 0\\.99.*went from" ${RIDGELINE_REFERENCE_DIR}/text/SMSSpamCollection)
  ridgeline_example(online_spam "^1[01][0-9] mistakes in 5574" ${RIDGELINE_REFERENCE_DIR}/text/SMSSpamCollection)
  add_test(NAME "examples: from a table to a service and to firmware" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/ship.sh
    $<TARGET_FILE:ridgeline_cli> $<TARGET_FILE:scoring_service> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  ridgeline_example(drifting_plant "gain 1, estimated 1\\.0[0-3]")
  ridgeline_example(motor_insurance "bonus +0\\.8[0-9]* .*zone 7" ${CMAKE_CURRENT_SOURCE_DIR}/data/tables/motorins.csv)
  if(NOT EXISTS ${RIDGELINE_REFERENCE_DIR}/text)
    set_tests_properties("examples: spam_filter" "examples: online_spam" PROPERTIES DISABLED ON)
  endif()
  foreach(name IN ITEMS shrinkage double_descent posteriors classification optimizers)
    add_test(NAME "examples: the lectures' ${name}" COMMAND lecture_${name})
  endforeach()
  ridgeline_example(custom_loss "2\\.59[0-9]*, converged.*2\\.59[0-9]*, converged.*2\\.59[0-9]*, completed")
endif()
