find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(preload)

# Everything that needs no renderer. Only command_builder.cpp includes CLI11.
sunlit_add_library(sunlit_perf EXCLUDE commands/command_builder.cpp
                   DIRECTORIES stats report process compare bisect history scaling commands
                   LIBRARIES sunlit_preload_image nlohmann_json::nlohmann_json)
# It mostly waits for other processes, so compile time matters more than speed.
target_compile_options(sunlit_perf PRIVATE ${SUNLIT_COLD_OPTIMIZATION})
if(NOT SUNLIT_BUILD_RENDERER)
  add_subdirectory(standalone)
  return()
endif()

add_library(sunlit_perf_options STATIC commands/command_builder.cpp)
sunlit_target_defaults(sunlit_perf_options)
target_compile_options(sunlit_perf_options PRIVATE -O0)
target_link_libraries(sunlit_perf_options PRIVATE CLI11::CLI11 sunlit_app_common)
target_link_libraries(sunlit_perf PUBLIC sunlit_perf_options sunlit_app_common)

# Looked up at every build, but rewritten only when it changes.
set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
set(write_commit ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/write_commit.cmake)
execute_process(COMMAND ${write_commit})
add_custom_target(sunlit_commit COMMAND ${write_commit} BYPRODUCTS ${commit_source} VERBATIM)

find_package(benchmark REQUIRED)
sunlit_add_library(sunlit_perf_commands COLD DIRECTORIES benchmark DEPENDS sunlit_perf sunlit
                   LIBRARIES benchmark::benchmark ${DEFLATE_LIBRARY})
target_sources(sunlit_perf_commands PRIVATE ${commit_source})
set_source_files_properties(${commit_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(sunlit_perf_commands sunlit_commit)
target_compile_definitions(sunlit_perf_commands PRIVATE
                           SUNLIT_MIN_TIME_UNIT="$<$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>:s>")
