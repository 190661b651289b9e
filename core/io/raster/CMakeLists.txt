pkg_check_modules(spng REQUIRED IMPORTED_TARGET GLOBAL spng)
sunlit_add_layer(sunlit_io_raster DEPENDS sunlit_io_map LIBRARIES PkgConfig::spng)
