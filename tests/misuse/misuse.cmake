# A script for `cmake -P`, given COMPILER, SOURCE_DIR and EIGEN_INCLUDE. It compiles misuse.cpp once, and looks for an
# error with the words of each "error:" comment there.
set(source ${CMAKE_CURRENT_LIST_DIR}/misuse.cpp)
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -pedantic-errors -DRIDGELINE_PRECOMPILED
  -I${SOURCE_DIR}/include -isystem ${EIGEN_INCLUDE} ${source} ERROR_VARIABLE errors)
file(STRINGS ${source} expectations REGEX "^// error: ")
foreach(expectation IN LISTS expectations)
  string(REPLACE "// error: " "" words "${expectation}")
  if(NOT errors MATCHES "error: [^\n]*${words}")
    message(FATAL_ERROR "No error says \"${words}\":\n${errors}")
  endif()
endforeach()
