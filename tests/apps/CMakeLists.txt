find_package(nlohmann_json REQUIRED)
sunlit_add_test(command_tests)
target_link_libraries(command_tests PRIVATE nlohmann_json::nlohmann_json)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(command_tests PRIVATE
                           SUNLIT_COMMAND="${emulator} '$<TARGET_FILE:sunlit_cli>'")
add_dependencies(command_tests sunlit_cli)
if(TARGET sunlit_mpi AND MPIEXEC_EXECUTABLE)
  set(mpi_program $<TARGET_FILE:sunlit_mpi>)
  add_dependencies(command_tests sunlit_mpi)
endif()
target_compile_definitions(command_tests PRIVATE SUNLIT_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                           SUNLIT_MPI_PROGRAM="${mpi_program}")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  get_property(runtime_directory GLOBAL PROPERTY SUNLIT_RUNTIME_BUILD_DIRECTORY)
  add_test(NAME Runtime.IsThatOfDebian12
           COMMAND ${CMAKE_COMMAND} -Dobjdump=${CMAKE_OBJDUMP} -Dprogram=$<TARGET_FILE:sunlit_cli>
                   -Ddirectory=${runtime_directory} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_runtime_versions.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(library)
endif()
