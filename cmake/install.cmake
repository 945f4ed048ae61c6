# The install rules: the headers, a CMake package and a pkg-config file.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/ridgeline)

# A project that embeds Ridgeline can export its build tree only if ours is exported too. That in turn is possible only
# if what we link was found, and is not a part of the same build.
set(exports_build_tree ON)
foreach(dependency IN ITEMS Eigen3::Eigen nlohmann_json::nlohmann_json FastFloat::fast_float date::date)
  if(TARGET ${dependency})
    get_target_property(is_imported ${dependency} IMPORTED)
    if(NOT is_imported)
      set(exports_build_tree OFF)
    endif()
  endif()
endforeach()

function(ridgeline_export name)
  install(TARGETS ${ARGN} EXPORT ${name})
  install(EXPORT ${name} NAMESPACE ridgeline:: DESTINATION ${package_dir})
  if(exports_build_tree)
    export(EXPORT ${name} NAMESPACE ridgeline::)
  endif()
endfunction()
ridgeline_export(ridgelineTargets ridgeline ridgeline_precompiled)
if(exports_build_tree)  # it is never installed: the package compiles its own
  export(TARGETS ridgeline_engine NAMESPACE ridgeline:: FILE ridgelineEngineTargets.cmake)
endif()
ridgeline_export(ridgelineIoTargets ridgeline_io)
ridgeline_export(ridgelineMpiTargets ridgeline_mpi)

write_basic_package_version_file(ridgelineConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/ridgelineConfig.cmake cmake/engine.cmake cmake/io.cmake ${PROJECT_BINARY_DIR}/ridgelineConfigVersion.cmake DESTINATION ${package_dir})

# Its path to the headers is relative, so that an installed tree can be moved.
file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ridgeline.pc.in ridgeline.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ridgeline.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(DIRECTORY include/ridgeline TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
