add_library(ridgeline_example_base INTERFACE)
target_link_libraries(ridgeline_example_base INTERFACE ridgeline_strict ridgeline::io)
target_compile_definitions(ridgeline_example_base INTERFACE RIDGELINE_EXAMPLE_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Its parts share most of their templates, so they are compiled as a few units.
find_package(Threads REQUIRED)
file(GLOB parts CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ridgeline_cli ${parts})
set_source_files_properties(${parts} PROPERTIES UNITY_GROUP commands)
set_source_files_properties(cli/additive.cpp cli/classifiers.cpp cli/generalized.cpp cli/inference.cpp cli/kernel_models.cpp
  cli/regressors.cpp cli/stream.cpp PROPERTIES UNITY_GROUP fitters)
set_source_files_properties(cli/terminal.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(ridgeline_cli PROPERTIES OUTPUT_NAME ridgeline UNITY_BUILD ON UNITY_BUILD_MODE GROUP
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
if(WIN32)
  target_link_libraries(ridgeline_cli PRIVATE normaliz)
endif()
if(MINGW)  # its assembler cannot take such large units
  set_target_properties(ridgeline_cli PROPERTIES UNITY_BUILD OFF)
  target_compile_options(ridgeline_cli PRIVATE -Wa,-mbig-obj)
endif()
target_link_libraries(ridgeline_cli PRIVATE ridgeline_example_base CLI11::CLI11 Threads::Threads utf8proc::utf8proc)
if(RIDGELINE_INSTALL)
  install(TARGETS ridgeline_cli OPTIONAL)  # if it has been built
endif()

foreach(name IN ITEMS bayesian_optimization claim_costs co2_forecast custom_loss drifting_plant load_and_predict motor_insurance
                      online_spam scoring_service spam_filter string_regression table_to_model)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ridgeline_example_base)
endforeach()

target_link_libraries(scoring_service PRIVATE Threads::Threads)

if(TARGET ridgeline::mpi)
  add_executable(sharded_fit sharded_fit.cpp)
  target_link_libraries(sharded_fit PRIVATE ridgeline_example_base ridgeline::mpi)
endif()

foreach(name IN ITEMS shrinkage double_descent posteriors classification optimizers)
  add_executable(lecture_${name} lectures/${name}.cpp)
  target_link_libraries(lecture_${name} PRIVATE ridgeline_example_base)
endforeach()
