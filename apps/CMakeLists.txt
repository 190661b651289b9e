find_package(CLI11 REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)

sunlit_add_library(sunlit_app_common COLD DIRECTORIES common DEPENDS sunlit_io_file LIBRARIES CLI11::CLI11)

add_subdirectory(perf)
add_subdirectory(cli)
add_subdirectory(mpi)
