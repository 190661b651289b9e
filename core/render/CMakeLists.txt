target_sources(sunlit PRIVATE corner_normals.cpp kernels.cpp look.cpp prepared_scene.cpp query.cpp render.cpp)
