find_package(nlohmann_json REQUIRED)
sunlit_add_layer(sunlit_batch COLD DEPENDS sunlit_render sunlit_io sunlit_io_camera LIBRARIES nlohmann_json::nlohmann_json)

if(TARGET sunlit_parallel_mpi)
  sunlit_add_library(sunlit_batch_mpi COLD DIRECTORIES mpi DEPENDS sunlit_batch sunlit_parallel_mpi)
endif()
