# Each misuse in misuse.cpp must fail to compile, with a message that holds the given words.
function(ridgeline_misuse name message)
  add_test(NAME "misuse: ${name}" COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${name} ${ARGN}
    -I${PROJECT_SOURCE_DIR}/include "-I$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>"
    ${CMAKE_CURRENT_SOURCE_DIR}/misuse/misuse.cpp)
  set_tests_properties("misuse: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${message}")
endfunction()

ridgeline_misuse(INTEGER_X "X must hold float or double")
ridgeline_misuse(POSITIONAL_SETTINGS "ByName")
ridgeline_misuse(SETTINGS_OUT_OF_ORDER "designator" -pedantic-errors)
ridgeline_misuse(CLASSIFIER_ON_ACCUMULATOR "serves only regression")
ridgeline_misuse(SGD_ON_CHUNKS "need the optimizer Auto")
ridgeline_misuse(LASSO_WITH_NEWTON "an L1 penalty is not smooth")
ridgeline_misuse(HINGE_WITH_LBFGS "this loss has a kink")
ridgeline_misuse(FAST_MATH "cannot detect NaN" -ffast-math)
