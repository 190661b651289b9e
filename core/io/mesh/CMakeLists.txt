find_package(FastFloat REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED)
# Found by file name: the CMake packages of these libraries differ from one system to the next.
foreach(name draco meshoptimizer)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  list(APPEND codecs ${${name}_LIBRARY})
endforeach()

sunlit_add_layer(sunlit_io_mesh DIRECTORIES . DEPENDS sunlit_io_image sunlit_scene
                 LIBRARIES ${codecs} FastFloat::fast_float nlohmann_json::nlohmann_json)
