# Uses sunlit from another project, with the CMake and C++ of docs/library.md.
set(examples ${CMAKE_CURRENT_BINARY_DIR})
set(project ${examples}/${way})
file(REMOVE_RECURSE ${project})
configure_file(${examples}/library_example_1.cpp ${project}/main.cpp COPYONLY)
file(READ ${examples}/library_example_1.cmake lists)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${project} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
set(configure ${CMAKE_COMMAND} -S . -B build -G ${generator} -DCMAKE_CXX_COMPILER=${compiler}
    -DCMAKE_CXX_FLAGS=${flags})

if(way STREQUAL installed)
  run(${CMAKE_COMMAND} --install ${build} --prefix prefix --component main)
  file(WRITE ${project}/CMakeLists.txt "${lists}")
  file(COPY ${project}/prefix/share/sunlit/teapot.obj DESTINATION ${project})
  run(${configure} -DCMAKE_PREFIX_PATH=${project}/prefix)
  run(${CMAKE_COMMAND} --build build)
  run(build/example)
  run(prefix/bin/sunlit render teapot.obj --reference teapot.png --tolerance 0 --tolerance-area 0)
else()
  # Building the library a second time would take minutes, so this stops at the list of targets.
  file(READ ${examples}/library_example_2.cmake fetch)
  string(REGEX REPLACE "find_package[^\n]*" "${fetch}" lists "${lists}")
  file(WRITE ${project}/CMakeLists.txt "${lists}" [[
    if(TARGET sunlit_cli OR TARGET command_tests OR TARGET sunlit_shared)
      message(FATAL_ERROR "an embedded sunlit builds more than its library")
    endif()]])
  list(JOIN prefixes ":" search_path)
  set(ENV{CMAKE_PREFIX_PATH} "${search_path}")
  run(${configure} -DSUNLIT_URL=${source} -DFETCHCONTENT_SOURCE_DIR_SUNLIT=${source})
endif()
