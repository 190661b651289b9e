# What `sunlit` and `sunlit-mpi` share.
sunlit_add_library(sunlit_commands COLD EXCLUDE main.cpp DEPENDS sunlit sunlit_app_common LIBRARIES CLI11::CLI11)
# CLI11 compares every new option with all the others, at each start.
target_compile_options(sunlit_commands PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O1>)
target_compile_definitions(sunlit_commands PRIVATE SUNLIT_VERSION="${PROJECT_VERSION}")

add_executable(sunlit_cli main.cpp)
sunlit_target_defaults(sunlit_cli)
set_target_properties(sunlit_cli PROPERTIES OUTPUT_NAME sunlit)
target_link_libraries(sunlit_cli PRIVATE sunlit_commands sunlit_perf_commands)
