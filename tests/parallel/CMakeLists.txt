sunlit_add_test(parallel_tests)
find_package(TBB REQUIRED)
target_link_libraries(parallel_tests PRIVATE TBB::tbb)
