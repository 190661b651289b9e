// The decoder of each image format. Each throws an Error without the file's name.
#pragma once

#include <cstdint>
#include <string_view>
#include <sunlit/material.hpp>
#include <sunlit/options.hpp>

namespace sunlit {

/// Throws Error for an image above the pixel limit, or above `max_encodable_pixels`: the most that
/// the format can encode in a file of this size. Call it before allocating.
void check_image_size(std::int64_t width, std::int64_t height, double max_encodable_pixels);

/// Calls `check_image_size`, and leaves the texels uninitialized.
Texture allocate_texture(std::int64_t width, std::int64_t height, double max_encodable_pixels);

[[noreturn]] void throw_truncated_image();

Texture decode_png(std::string_view bytes);
Texture decode_jpeg(std::string_view bytes);
Texture decode_webp(std::string_view bytes);
Texture decode_tiff(std::string_view bytes);
Texture decode_pnm(std::string_view bytes);
/// BMP, GIF or TGA.
Texture decode_with_stb(std::string_view bytes);

/// Radiance RGBE.
EnvironmentImage decode_hdr(std::string_view bytes);

}  // namespace sunlit
