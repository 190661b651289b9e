sunlit_add_test(file_tests)
