sunlit_add_layer(sunlit_io_map DEPENDS sunlit_io_file sunlit_scene LIBRARIES ${CMAKE_DL_LIBS})

# A module of the sources in `directory`, which exports only its table of functions.
function(sunlit_add_module target component directory)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(${target} MODULE ${sources})
  sunlit_target_defaults(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SUNLIT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/module.map)
  sunlit_add_runtime_file(${target} ${component})
endfunction()

pkg_check_modules(gdal IMPORTED_TARGET GLOBAL gdal>=3.6 proj>=9.1)
if(gdal_FOUND)
  sunlit_add_module(sunlit_gdal maps gdal PkgConfig::gdal)
endif()
