cmake_minimum_required(VERSION 3.22)
project(sunlit VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Sun-lit, shadowed pictures of huge meshes, terrain and point clouds on the CPU")

option(SUNLIT_BUILD_APPS "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(SUNLIT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SUNLIT_BUILD_BENCHMARKS "Build the benchmark programs" OFF)
option(SUNLIT_BUILD_PEERS "Build the benchmarks that time other renderers beside sunlit" OFF)
option(SUNLIT_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A program that embeds sunlit and names no build type should still get a fast renderer.
  add_compile_options(-O3 -DNDEBUG)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/target_defaults.cmake)

# One library; each folder adds its own sources and dependencies to it.
add_library(sunlit STATIC)
add_library(sunlit::sunlit ALIAS sunlit)
sunlit_target_defaults(sunlit)
add_subdirectory(simd)
add_subdirectory(parallel)
add_subdirectory(core)

if(SUNLIT_BUILD_APPS)
  add_subdirectory(bench)
  add_subdirectory(apps)
endif()
if(SUNLIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)
