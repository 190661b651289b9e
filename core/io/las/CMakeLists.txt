sunlit_add_layer(sunlit_io_las DEPENDS sunlit_io_map)

# Debian has no LAZ library; conda-forge has LASzip. laz-perf crashes on damaged files.
find_library(LASZIP_LIBRARY laszip HINTS ${LASZIP_ROOT}/lib)
find_path(LASZIP_INCLUDE_DIR laszip/laszip_api.h HINTS ${LASZIP_ROOT}/include)
if(LASZIP_LIBRARY AND LASZIP_INCLUDE_DIR)
  sunlit_add_module(sunlit_laz maps laz ${LASZIP_LIBRARY})
  target_include_directories(sunlit_laz SYSTEM PRIVATE ${LASZIP_INCLUDE_DIR})
endif()
