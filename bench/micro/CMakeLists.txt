if(NOT SUNLIT_BUILD_BENCHMARKS)
  return()
endif()

sunlit_add_benchmark(field_benchmark field_benchmark.cpp field_scenes.cpp)
sunlit_add_benchmark(load_benchmark load_benchmark.cpp model_files.cpp)
find_library(tinyobjloader_LIBRARY tinyobjloader REQUIRED)
target_link_libraries(load_benchmark PRIVATE ${tinyobjloader_LIBRARY})

sunlit_add_benchmark(frame_benchmark frame_benchmark.cpp)
target_compile_definitions(frame_benchmark PRIVATE SUNLIT_VIEWS="${PROJECT_SOURCE_DIR}/bench/meshes/views.tsv")

find_package(PNG REQUIRED)
sunlit_add_benchmark(write_benchmark write_benchmark.cpp)
target_compile_definitions(write_benchmark PRIVATE SUNLIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(write_benchmark PRIVATE PNG::PNG)
