sunlit_add_benchmark(slowed_benchmark slowed.cpp)
if(TARGET slowed_benchmark)
  target_link_libraries(slowed_benchmark PRIVATE sunlit_perf_benchmark)
endif()
