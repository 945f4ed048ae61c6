add_executable(ridgeline_cli cli/main.cpp cli/demo.cpp cli/models.cpp cli/table.cpp)
set_target_properties(ridgeline_cli PROPERTIES OUTPUT_NAME ridgeline)
target_link_libraries(ridgeline_cli PRIVATE ridgeline_strict CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(ridgeline_cli PRIVATE RIDGELINE_EXAMPLE_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

foreach(name IN ITEMS custom_loss)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ridgeline_strict)
endforeach()
