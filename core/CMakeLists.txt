foreach(layer base scene io kernel accel material render batch)
  add_subdirectory(${layer})
endforeach()
