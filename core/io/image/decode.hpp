// Decoding image files into textures.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <sunlit/material.hpp>

namespace sunlit {

/// Decodes PNG, JPEG, WebP, TIFF, BMP, TGA, GIF or PNM, identified by content. Throws an Error that
/// starts with `name` for invalid or truncated data, and std::bad_alloc for lack of memory.
Texture decode_image(std::string_view bytes, const std::string& name);

Texture decode_image_file(const std::filesystem::path& file);

/// Like `decode_image_file`, but returns the existing texture while any model still holds one of
/// the same, unmodified file. Thread-safe.
std::shared_ptr<const Texture> load_shared_texture(const std::filesystem::path& file);

}  // namespace sunlit
