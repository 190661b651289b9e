foreach(directory file camera image importer map las mesh point_cloud raster scene_file)
  add_subdirectory(${directory})
endforeach()

# Chooses a reader by extension. Scene files name other files, so they call back into it.
sunlit_add_layer(sunlit_io COLD DEPENDS sunlit_io_importer sunlit_io_las sunlit_io_mesh sunlit_io_point_cloud
                 sunlit_io_raster sunlit_io_scene_file LIBRARIES FastFloat::fast_float)
target_link_libraries(sunlit_io_scene_file PRIVATE sunlit_io)
