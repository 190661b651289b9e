pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)
sunlit_add_layer(sunlit_io_scene_file COLD DEPENDS sunlit_io_map
                 LIBRARIES PkgConfig::tomlplusplus)
