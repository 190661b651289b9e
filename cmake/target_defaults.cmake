find_package(PkgConfig REQUIRED)

# clang's -Og is its -O1, which takes minutes longer under the sanitizers.
set(SUNLIT_COLD_OPTIMIZATION $<IF:$<OR:$<CONFIG:Debug>,$<CXX_COMPILER_ID:Clang>>,-O0,-Og>)

# The system's runtime may be older than the compiler's, as on Debian 12. So libstdc++ and libgcc's
# arithmetic are linked in. The unwinder stays shared, since exceptions cross shared libraries.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -static-libstdc++ -l:libstdc++.a -lgcc")
endif()

# What every target of ours is compiled with.
function(sunlit_target_defaults target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
  # A product fused by the compiler would no longer mirror the neighbouring triangle's.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno
                         -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${SUNLIT_WARNINGS_AS_ERRORS}>:-Werror>)
  # Each library that is loaded in vain costs start-up time.
  target_link_options(${target} PRIVATE LINKER:--as-needed)
endfunction()

# A static library of the sources in the current directory, or in and below DIRECTORIES.
# DEPENDS names the project's targets below it, LIBRARIES the third-party ones.
# COLD marks code that is never hot, and is optimized little, to compile faster.
function(sunlit_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg COLD "" "DIRECTORIES;EXCLUDE;DEPENDS;LIBRARIES")
  if(arg_DIRECTORIES)
    list(TRANSFORM arg_DIRECTORIES APPEND /*.cpp)
    file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${arg_DIRECTORIES})
  else()
    file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  endif()
  list(REMOVE_ITEM sources ${arg_EXCLUDE})
  add_library(${target} STATIC ${sources})
  sunlit_target_defaults(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SUNLIT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PUBLIC ${arg_DEPENDS} PRIVATE ${arg_LIBRARIES})
  if(arg_COLD)
    target_compile_options(${target} PRIVATE ${SUNLIT_COLD_OPTIMIZATION})
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Outside the kernels, all that -O3 adds besides compile time is its vectorizer.
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O2;-fvect-cost-model=dynamic>")
  endif()
endfunction()

# The same, as a part of the sunlit library.
function(sunlit_add_layer target)
  sunlit_add_library(${target} ${ARGN})
  target_link_libraries(sunlit INTERFACE ${target})
  set_property(TARGET sunlit APPEND PROPERTY SUNLIT_LAYERS ${target})
endfunction()

# A Google Benchmark program that is built on request.
function(sunlit_add_benchmark name)
  if(SUNLIT_BUILD_BENCHMARKS)
    find_package(benchmark REQUIRED)
    add_executable(${name} ${ARGN})
    sunlit_target_defaults(${name})
    target_link_libraries(${name} PRIVATE sunlit benchmark::benchmark)
  endif()
endfunction()
