find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(sample_benchmarks sample_benchmarks.cpp)
sunlit_target_defaults(sample_benchmarks)
target_link_libraries(sample_benchmarks PRIVATE benchmark::benchmark)
# It stands for a user's program. A sanitizer's runtime would make its serial benchmark block.
target_compile_options(sample_benchmarks PRIVATE -fno-sanitize=all)
target_link_options(sample_benchmarks PRIVATE -fno-sanitize=all)

sunlit_add_test(perf_tests)
target_link_libraries(perf_tests PRIVATE sunlit_perf_commands nlohmann_json::nlohmann_json)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(perf_tests PRIVATE
                           SUNLIT_COMMAND="${emulator} '$<TARGET_FILE:sunlit_cli>'"
                           SAMPLE_COMMAND="${emulator} '$<TARGET_FILE:sample_benchmarks>'")
add_dependencies(perf_tests sunlit_cli sample_benchmarks)
