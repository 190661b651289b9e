find_package(GTest REQUIRED)
include(GoogleTest)

# These measure real processes, so they run alone.
set(timed_suites CompareSamples.*:CompareNativeSamples.*:CompareCommands.*:Scale.*)

# A GoogleTest program of the directory's *_test.cpp files, and any other sources given. They are
# compiled as one, which parses GoogleTest's headers only once.
function(sunlit_add_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources} ${ARGN})
  sunlit_target_defaults(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE -O1)
  target_compile_definitions(${name} PRIVATE SUNLIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             SUNLIT_SAMPLES_DIR="${PROJECT_BINARY_DIR}/tests/io/mesh/samples")
  target_link_libraries(${name} PRIVATE sunlit GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_FILTER -${timed_suites})
  if(name STREQUAL perf_tests)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_FILTER ${timed_suites}
                         PROPERTIES RUN_SERIAL ON)
  endif()
endfunction()

foreach(directory parallel scene render batch field io/file io/image io/las io/map io/mesh io/point_cloud io/raster io/scene_file)
  add_subdirectory(${directory})
endforeach()
if(SUNLIT_BUILD_APPS)
  add_subdirectory(apps/perf)
  add_subdirectory(apps)
endif()
