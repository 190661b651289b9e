# `sunlit-gate`, for a build without the renderer. It compiles the few sources that it needs from the
# lower layers, whose targets would require the renderer's libraries.
find_package(Threads REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)

set(lower_layer_sources apps/common/console.cpp apps/common/signals.cpp
    core/base/allocator.cpp core/base/parse_value.cpp
    core/io/file/atomic_file.cpp core/io/file/decompress.cpp core/io/file/input_file.cpp)
list(TRANSFORM lower_layer_sources PREPEND ${PROJECT_SOURCE_DIR}/)

add_executable(sunlit_gate main.cpp ../commands/command_builder.cpp ${lower_layer_sources})
sunlit_target_defaults(sunlit_gate)
set_target_properties(sunlit_gate PROPERTIES OUTPUT_NAME sunlit-gate UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(sunlit_gate PRIVATE -O0)
target_compile_definitions(sunlit_gate PRIVATE SUNLIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(sunlit_gate PRIVATE sunlit_perf CLI11::CLI11 Threads::Threads ${DEFLATE_LIBRARY})
install(TARGETS sunlit_gate)
