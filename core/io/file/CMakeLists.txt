find_library(DEFLATE_LIBRARY deflate REQUIRED)
sunlit_add_layer(sunlit_io_file DEPENDS sunlit_base LIBRARIES ${DEFLATE_LIBRARY} ${CMAKE_DL_LIBS})

# Helper programs and modules are in LIBDIR/sunlit, which find_runtime_file reaches from a program in
# BINDIR or from the shared library. The build tree has the same layout.
file(RELATIVE_PATH program_to_runtime ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/sunlit)
cmake_path(SET runtime_build_directory NORMALIZE ${PROJECT_BINARY_DIR}/bin/${program_to_runtime})
set_property(GLOBAL PROPERTY SUNLIT_RUNTIME_BUILD_DIRECTORY ${runtime_build_directory})
set(runtime_directories "\"${program_to_runtime}\",\"sunlit\"")
if(NOT PROJECT_IS_TOP_LEVEL)
  # A program that embeds sunlit may be anywhere in its build tree.
  string(APPEND runtime_directories ",\"${runtime_build_directory}\"")
endif()
target_compile_definitions(sunlit_io_file PRIVATE SUNLIT_RUNTIME_DIRECTORIES=${runtime_directories})

# Builds an executable or MODULE target with the library, and installs it as part of `component`.
function(sunlit_add_runtime_file target component)
  get_property(directory GLOBAL PROPERTY SUNLIT_RUNTIME_BUILD_DIRECTORY)
  set_target_properties(${target} PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON
                        RUNTIME_OUTPUT_DIRECTORY ${directory} LIBRARY_OUTPUT_DIRECTORY ${directory})
  add_dependencies(sunlit ${target})
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/sunlit COMPONENT ${component})
  endif()
endfunction()
