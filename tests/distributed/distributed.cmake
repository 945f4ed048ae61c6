# Runs 1, 2 and 4 ranks on this machine alone, or reports them as skipped without MPI.
if(TARGET ridgeline::mpi)
  add_executable(test_distributed distributed/shard.cpp)
  target_link_libraries(test_distributed PRIVATE ridgeline_test_support ridgeline::mpi)
endif()

function(ridgeline_mpi_test name ranks program)
  if(NOT TARGET ridgeline::mpi OR NOT MPIEXEC_EXECUTABLE OR NOT TARGET ${program})
    add_test(NAME "distributed: ${name}" COMMAND ${CMAKE_COMMAND} -E echo "skipped for lack of MPI")
    set_tests_properties("distributed: ${name}" PROPERTIES SKIP_REGULAR_EXPRESSION "skipped for lack of")
    return()
  endif()
  add_test(NAME "distributed: ${name}" COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  # Open MPI's settings: shared memory only, more ranks than cores, and containers that run as root.
  set(settings OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
      OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0)
  set_tests_properties("distributed: ${name}" PROPERTIES TIMEOUT 240 PROCESSORS ${ranks} ENVIRONMENT "${settings}")
endfunction()

# All ranks must run the cases in one order, and Catch2 3 shuffles them by default.
foreach(ranks IN ITEMS 1 2 4)
  ridgeline_mpi_test("${ranks} ranks" ${ranks} test_distributed --order decl)
endforeach()

set(diabetes ${PROJECT_SOURCE_DIR}/examples/data/diabetes.csv)
ridgeline_mpi_test("the sharded example" 2 sharded_fit progression ${diabetes} ${diabetes} ${diabetes})
set_tests_properties("distributed: the sharded example" PROPERTIES PASS_REGULAR_EXPRESSION "bmi: 5\\.6.*converged")
