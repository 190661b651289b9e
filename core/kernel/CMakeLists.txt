# The kernels are written once and compiled for each instruction set.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS *.cpp)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(all_isas neon)
else()
  set(all_isas avx512 avx2 sse42)
endif()
set(SUNLIT_ISAS "${all_isas}" CACHE STRING "The instruction sets to build kernels for")
set(flags_sse42 -msse4.2 -mpopcnt)
set(flags_avx2 ${flags_sse42} -mavx2 -mfma -mbmi -mbmi2)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)

find_program(GNU_LD NAMES ${_CMAKE_TOOLCHAIN_PREFIX}ld.bfd ld.bfd ld REQUIRED)

add_library(sunlit_kernels STATIC)
set_target_properties(sunlit_kernels PROPERTIES LINKER_LANGUAGE CXX)

foreach(isa IN LISTS SUNLIT_ISAS)
  set(target sunlit_kernel_${isa})
  add_library(${target} OBJECT ${kernel_sources})
  sunlit_target_defaults(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SUNLIT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PRIVATE sunlit_simd)
  target_compile_definitions(${target} PRIVATE SUNLIT_KERNEL_ENTRY=${target})
  target_compile_options(${target} PRIVATE ${flags_${isa}} -fno-lto
    $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

  # Or the sealed object would register the whole program's globals with ASan a second time.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_FLAGS MATCHES sanitize=address)
    target_compile_options(${target} PRIVATE -fno-sanitize-address-globals-dead-stripping)
  endif()

  # The linker keeps one copy of each inline function, and might give an AVX2 copy to code that
  # runs on older CPUs. So each kernel is linked alone, and all but its entry point made private.
  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${target}.o)
  add_custom_command(
    OUTPUT ${sealed}
    COMMAND ${GNU_LD} -r --force-group-allocation $<TARGET_OBJECTS:${target}> -o ${sealed}
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=${target} ${sealed}
    DEPENDS ${target} $<TARGET_OBJECTS:${target}>
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_sealed DEPENDS ${sealed})
  add_dependencies(sunlit_kernels ${target}_sealed)
  target_sources(sunlit_kernels PRIVATE ${sealed})
  target_compile_definitions(sunlit_kernels INTERFACE SUNLIT_HAS_${isa})
endforeach()
