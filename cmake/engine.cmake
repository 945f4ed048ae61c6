# Makes the static library behind ridgeline::precompiled. Each project compiles it once, with its own compiler and flags,
# so Ridgeline's build and the installed package share this file.

function(ridgeline_add_engine include_dir)
  file(GLOB pieces CONFIGURE_DEPENDS ${include_dir}/ridgeline/precompiled/*.cpp)
  set(io_piece ${include_dir}/ridgeline/precompiled/io.cpp)
  list(FILTER pieces EXCLUDE REGEX "/io\\.cpp$")

  if(NOT TARGET ridgeline_engine)
    add_library(ridgeline_engine STATIC EXCLUDE_FROM_ALL ${pieces})
    target_link_libraries(ridgeline_engine PRIVATE ridgeline::ridgeline)
    target_compile_definitions(ridgeline_engine PRIVATE RIDGELINE_PRECOMPILED)
    # It may end up in a shared library. Its pieces are there to be compiled in parallel, so they are never joined.
    set_target_properties(ridgeline_engine PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD OFF)
    if(NOT MSVC)
      target_compile_options(ridgeline_engine PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>
                                                      $<$<PLATFORM_ID:Windows>:-Wa,-mbig-obj>)
      # Eigen is many times slower without optimization, so a build whose flags name no level gets one here.
      foreach(config IN ITEMS "" Debug)
        string(TOUPPER "${config}" upper)
        if(NOT " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${upper}}" MATCHES " -O")
          target_compile_options(ridgeline_engine PRIVATE $<$<STREQUAL:$<CONFIG>,${config}>:-O2>)
        endif()
      endforeach()
    endif()
  endif()

  get_target_property(has_io ridgeline_engine RIDGELINE_HAS_IO)
  if(TARGET ridgeline::io AND NOT has_io)
    target_sources(ridgeline_engine PRIVATE ${io_piece})
    target_link_libraries(ridgeline_engine PRIVATE ridgeline::io)
    set_target_properties(ridgeline_engine PROPERTIES RIDGELINE_HAS_IO ON)
  endif()
endfunction()
