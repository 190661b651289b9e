# The readers and the layers below them get coverage and sanitizers, in this entire build tree.
set(fuzzed_layers sunlit_base sunlit_scene sunlit_io_camera sunlit_io_file sunlit_io_image
                  sunlit_io_las sunlit_io_mesh sunlit_io_point_cloud)
set(instrumentation -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
foreach(layer IN LISTS fuzzed_layers)
  target_compile_options(${layer} PUBLIC -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${instrumentation})
  target_link_options(${layer} INTERFACE ${instrumentation})
endforeach()

function(sunlit_add_fuzzer name source)
  add_executable(${name} ${source})
  sunlit_target_defaults(${name})
  target_link_libraries(${name} PRIVATE ${fuzzed_layers})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

foreach(format obj ply stl off xyz gltf las)
  sunlit_add_fuzzer(fuzz_${format} fuzz_reader.cpp)
  target_compile_definitions(fuzz_${format} PRIVATE SUNLIT_READER=read_${format})
endforeach()
sunlit_add_fuzzer(fuzz_cameras fuzz_cameras.cpp)
sunlit_add_fuzzer(fuzz_mtl fuzz_mtl.cpp)
sunlit_add_fuzzer(fuzz_image fuzz_image.cpp)
