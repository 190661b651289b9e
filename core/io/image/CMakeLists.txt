pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)
pkg_check_modules(turbojpeg REQUIRED IMPORTED_TARGET GLOBAL libturbojpeg)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET GLOBAL OpenEXR)
pkg_check_modules(webp_encoder REQUIRED IMPORTED_TARGET GLOBAL libwebp libwebpmux)
sunlit_add_layer(sunlit_io_image DEPENDS sunlit_io_map
                 LIBRARIES PkgConfig::isal PkgConfig::turbojpeg PkgConfig::openexr PkgConfig::webp_encoder)

find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(sunlit_io_image SYSTEM PRIVATE ${STB_INCLUDE_DIR})

pkg_check_modules(texture_decoders REQUIRED IMPORTED_TARGET GLOBAL spng libwebp libtiff-4>=4.5)
target_link_libraries(sunlit_io_image PRIVATE PkgConfig::texture_decoders)
