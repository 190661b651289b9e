# The library is loaded into other people's programs, so it depends on the C library alone.
add_library(sunlit_preload MODULE preload.cpp)
sunlit_target_defaults(sunlit_preload)
target_compile_options(sunlit_preload PRIVATE -O2 -fno-exceptions -fno-sanitize=all)
target_link_options(sunlit_preload PRIVATE -nostdlib++ -static-libgcc -fno-sanitize=all -s)

# It is embedded, so that `sunlit` stays one file.
set(image_source ${CMAKE_CURRENT_BINARY_DIR}/image.cpp)
file(GENERATE OUTPUT ${image_source} CONTENT [[
#include "apps/perf/preload/protocol.hpp"
std::string_view sunlit::bench::preload::get_library_image() {
    static const unsigned char bytes[] = {
#embed "$<TARGET_FILE:sunlit_preload>"
    };
    return {reinterpret_cast<const char*>(bytes), sizeof bytes};
}
]])
add_library(sunlit_preload_image STATIC ${image_source})
sunlit_target_defaults(sunlit_preload_image)
set_source_files_properties(${image_source} PROPERTIES OBJECT_DEPENDS sunlit_preload
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-c23-extensions>)
set_target_properties(sunlit_preload_image PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(sunlit_preload_image sunlit_preload)
