find_package(PNG REQUIRED)
sunlit_add_test(image_tests)
target_link_libraries(image_tests PRIVATE PNG::PNG PkgConfig::openexr)
