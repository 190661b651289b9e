sunlit_add_test(field_test shape_test.cpp normals_test.cpp height_map_test.cpp height_file_test.cpp
                terrain_test.cpp points_test.cpp cloud_test.cpp together_test.cpp)
find_package(PkgConfig REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)
find_package(TIFF REQUIRED)
target_link_libraries(field_test PRIVATE PkgConfig::spng TIFF::TIFF)
