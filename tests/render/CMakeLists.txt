sunlit_add_test(render_tests)

add_test(NAME Kernels.CallNoProjectSymbol
         COMMAND ${CMAKE_COMMAND} -Dnm=${CMAKE_NM} -Darchive=$<TARGET_FILE:sunlit_kernels>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/check_kernel_symbols.cmake)

if(TARGET sunlit_cli)
  if("sse42" IN_LIST SUNLIT_ISAS AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    set(is_supported ON)
  endif()
  foreach(model teapot.obj shapes.toml)
    add_test(NAME Nehalem.Renders/${model}
             COMMAND ${CMAKE_COMMAND} -Dis_supported=${is_supported} -Dprogram=$<TARGET_FILE:sunlit_cli>
                     -Dmodel=${PROJECT_SOURCE_DIR}/data/${model} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_nehalem.cmake)
    set_tests_properties(Nehalem.Renders/${model} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
  endforeach()
endif()
