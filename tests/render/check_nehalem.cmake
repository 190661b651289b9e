# Renders a model on an emulated SSE4.2 CPU, where any newer instruction raises SIGILL.
find_program(qemu qemu-x86_64)
if(NOT qemu OR NOT is_supported)
  message("SKIPPED: this needs qemu-x86_64, and sse42 kernels built without sanitizers")
  return()
endif()
execute_process(COMMAND ${qemu} -cpu Nehalem ${program} render ${model} --resolution 48x27 -o /dev/null --stats -
                OUTPUT_VARIABLE statistics COMMAND_ERROR_IS_FATAL ANY)
string(JSON isa GET "${statistics}" isa)
if(NOT isa STREQUAL "sse4.2")
  message(FATAL_ERROR "expected the sse4.2 kernel, not ${isa}")
endif()
