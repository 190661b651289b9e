// Reading a raster as a height map.
#pragma once

#include <filesystem>
#include <sunlit/load.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// A scene of one HeightMap, with Y up. Throws Error.
Scene load_height_map(const std::filesystem::path& file, const LoadOptions& options);

/// The rasters that a VRT mosaic refers to.
std::vector<std::filesystem::path> list_mosaic_dependencies(const std::filesystem::path& file);

/// Whether `source` starts with the header of an ESRI ASCII grid.
bool is_ascii_grid(const InputFile& source);

}  // namespace sunlit
