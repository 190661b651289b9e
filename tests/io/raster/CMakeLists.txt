sunlit_add_test(raster_tests)
target_link_libraries(raster_tests PRIVATE PkgConfig::gdal)
