sunlit_add_layer(sunlit_io_importer COLD DEPENDS sunlit_io_mesh)

# assimp and lib3mf run in a helper process: a crash or hang there is an ordinary error, and
# start-up does not load them.
pkg_check_modules(import_libraries REQUIRED IMPORTED_TARGET assimp lib3MF)
add_executable(sunlit_import helper/main.cpp helper/assimp_import.cpp helper/assimp_material.cpp
               helper/lib3mf_import.cpp)
sunlit_target_defaults(sunlit_import)
target_compile_options(sunlit_import PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(sunlit_import PRIVATE sunlit_base PkgConfig::import_libraries)
set_target_properties(sunlit_import PROPERTIES OUTPUT_NAME sunlit-import UNITY_BUILD ${SUNLIT_UNITY_BUILD})
sunlit_add_runtime_file(sunlit_import main)
