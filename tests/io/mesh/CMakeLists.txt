find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(samples ${CMAKE_CURRENT_BINARY_DIR}/samples)
add_custom_command(OUTPUT ${samples}/expected.tsv
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/make_inputs.py ${samples}
                   DEPENDS make_inputs.py)

sunlit_add_test(mesh_file_tests
                ${samples}/expected.tsv)
# An independent OBJ reader, and encoders of the model and image formats.
pkg_check_modules(mesh_test_libraries REQUIRED IMPORTED_TARGET assimp libzip libpng libtiff-4
                  libturbojpeg libwebp OpenEXR)
find_library(tinyobjloader_LIBRARY tinyobjloader REQUIRED)
target_link_libraries(mesh_file_tests PRIVATE PkgConfig::mesh_test_libraries ${tinyobjloader_LIBRARY})

option(SUNLIT_BUILD_FUZZERS "Build a libFuzzer program for each mesh reader (needs clang)" OFF)
if(SUNLIT_BUILD_FUZZERS)
  add_subdirectory(../../fuzz ${PROJECT_BINARY_DIR}/tests/fuzz)
endif()
