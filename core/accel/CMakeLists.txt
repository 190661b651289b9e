sunlit_add_layer(sunlit_accel DIRECTORIES . DEPENDS sunlit_scene)
