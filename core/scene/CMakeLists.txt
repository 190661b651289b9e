sunlit_add_layer(sunlit_scene DIRECTORIES . DEPENDS sunlit_base)
