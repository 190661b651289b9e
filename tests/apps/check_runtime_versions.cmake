# The programs and modules need no symbol version that Debian 12's C++ runtime lacks.
file(GLOB modules ${directory}/*)
execute_process(COMMAND ${objdump} --private-headers ${program} ${modules} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "GLIBCXX_3\\.4\\.(3[1-9]|[4-9][0-9])|CXXABI_1\\.3\\.1[4-9]|GCC_1[3-9]\\.[0-9.]+" versions "${headers}")
if(versions OR NOT headers MATCHES "GLIBC_2")
  message(FATAL_ERROR "unexpected runtime versions: ${versions}")
endif()
