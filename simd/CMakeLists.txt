sunlit_add_layer(sunlit_cpu)

# xsimd's headers alone: Debian's target for it also links a library, xtl, that does not exist.
find_package(xsimd REQUIRED)
add_library(sunlit_simd INTERFACE)
target_include_directories(sunlit_simd SYSTEM INTERFACE ${xsimd_INCLUDE_DIRS})
# GCC warns about the undefined lanes in its own AVX-512 intrinsics, and xsimd 8 does not
# compile for AVX-512 without optimisation.
target_compile_options(sunlit_simd INTERFACE $<$<CONFIG:Debug,>:-O1>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
