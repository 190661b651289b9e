# Embree is a dependency of these benchmarks alone. Set SUNLIT_EMBREE4_ROOT to where version 4 is
# installed if it is not on the system's paths.
if(NOT SUNLIT_BUILD_PEERS)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)

add_library(sunlit_references STATIC comparison.cpp load_renderers.cpp)
sunlit_target_defaults(sunlit_references)
target_link_libraries(sunlit_references PUBLIC sunlit PRIVATE ${CMAKE_DL_LIBS})

foreach(major 3 4)
  find_library(EMBREE${major}_LIBRARY embree${major} HINTS ${SUNLIT_EMBREE${major}_ROOT}/lib)
  find_path(EMBREE${major}_HEADERS embree${major}/rtcore.h HINTS ${SUNLIT_EMBREE${major}_ROOT}/include)
  if(NOT EMBREE${major}_LIBRARY OR NOT EMBREE${major}_HEADERS)
    message(STATUS "Embree ${major} was not found, and will not be timed")
    continue()
  endif()
  set(module sunlit_embree${major})
  add_library(${module} MODULE embree_renderer.cpp)
  sunlit_target_defaults(${module})
  target_compile_definitions(${module} PRIVATE SUNLIT_EMBREE_MAJOR=${major})
  # Searched last, so that other libraries' headers beside Embree's do not replace the system's.
  target_compile_options(${module} PRIVATE -idirafter${EMBREE${major}_HEADERS} -march=native -fvisibility=hidden)
  target_link_libraries(${module} PRIVATE ${EMBREE${major}_LIBRARY} TBB::tbb sunlit_simd)
  add_dependencies(sunlit_references ${module})
  list(APPEND modules $<TARGET_FILE:${module}>)
endforeach()
if(NOT modules)
  message(FATAL_ERROR "SUNLIT_BUILD_PEERS needs Embree 3 or 4")
endif()
list(JOIN modules "|" modules)
target_compile_definitions(sunlit_references PRIVATE SUNLIT_REFERENCE_MODULES="${modules}")

add_executable(embree_mesh_benchmark mesh_benchmark.cpp)
sunlit_target_defaults(embree_mesh_benchmark)
target_compile_definitions(embree_mesh_benchmark PRIVATE SUNLIT_VIEWS="${PROJECT_SOURCE_DIR}/bench/meshes/views.tsv")
target_link_libraries(embree_mesh_benchmark PRIVATE sunlit_references CLI11::CLI11)

add_executable(embree_field_benchmark field_benchmark.cpp ../micro/field_scenes.cpp)
sunlit_target_defaults(embree_field_benchmark)
target_link_libraries(embree_field_benchmark PRIVATE sunlit_references)

add_executable(embree_instance_benchmark instance_benchmark.cpp)
sunlit_target_defaults(embree_instance_benchmark)
target_link_libraries(embree_instance_benchmark PRIVATE sunlit_references)

if(SUNLIT_EMBREE4_ROOT)
  # That Embree needs the newer C++ runtime that lies beside it.
  target_link_options(sunlit_references INTERFACE LINKER:-rpath,${SUNLIT_EMBREE4_ROOT}/lib)
endif()
