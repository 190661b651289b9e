foreach(directory detection_power embree micro path_tracer)
  add_subdirectory(${directory})
endforeach()
