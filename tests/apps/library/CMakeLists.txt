# The examples of docs/library.md, taken from the page itself.
set(page ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} rest)
configure_file(${PROJECT_SOURCE_DIR}/data/teapot.obj teapot.obj COPYONLY)

set(cpp_count 0)
set(cmake_count 0)
while(rest MATCHES "```(cpp|cmake)\n([^`]*)```(.*)")
  set(language ${CMAKE_MATCH_1})
  set(code "${CMAKE_MATCH_2}")
  set(rest "${CMAKE_MATCH_3}")
  math(EXPR ${language}_count "${${language}_count} + 1")
  set(name library_example_${${language}_count})
  file(CONFIGURE OUTPUT ${name}.${language} CONTENT "@code@" @ONLY)
  if(language STREQUAL cpp)
    add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_options(${name} PRIVATE -O0)
    target_link_libraries(${name} PRIVATE sunlit_shared)
    add_test(NAME Library.Example${cpp_count} COMMAND ${name})
  endif()
endwhile()

if(NOT CMAKE_CROSSCOMPILING)
  foreach(way installed embedded)
    add_test(NAME Library.${way}
             COMMAND ${CMAKE_COMMAND} -Dway=${way} -Dsource=${PROJECT_SOURCE_DIR}
                     -Dbuild=${PROJECT_BINARY_DIR} -Dcompiler=${CMAKE_CXX_COMPILER}
                     -Dflags=${CMAKE_CXX_FLAGS} "-Dprefixes=${CMAKE_PREFIX_PATH}"
                     -Dgenerator=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/use_library.cmake)
  endforeach()
endif()
