# A kernel defines only its entry point, and calls no function of the layers above it.
execute_process(COMMAND ${nm} --extern-only --demangle ${archive} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]*sunlit::[^\n]*" project_symbols "${symbols}")
if(project_symbols OR NOT symbols MATCHES " T sunlit_kernel_")
  message(FATAL_ERROR "unexpected symbols in the kernels: ${project_symbols}")
endif()
