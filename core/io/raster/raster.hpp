// The samples of an elevation file, and its position on a map.
#pragma once

#include <optional>
#include <span>
#include <sunlit/error.hpp>
#include <sunlit/fields.hpp>
#include <sunlit/mesh.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

struct HeightRaster {
    HeightGrid grid;
    /// From (column, row) to map coordinates; (0, 0) is the outer corner of the first pixel.
    std::optional<Transform> pixel_to_map;
    /// Empty if the file names none.
    std::string crs;
    std::optional<double> metres_per_height_unit;
    /// Whether the values are metres that were decoded from Terrain-RGB or Terrarium colors.
    bool is_rgb_elevation = false;
    /// The other files that were read.
    std::vector<std::filesystem::path> dependencies;
};

/// These throw Error. A PNG needs GDAL only if it has a world file.
HeightRaster read_png_heights(const InputFile& source, const WarningHandler& warn);
HeightRaster read_gdal_heights(const InputFile& source, const WarningHandler& warn);

/// Sets the position of `raster` from what GDAL finds in and beside `source`.
void read_gdal_position(const InputFile& source, HeightRaster& raster);

/// If `pixels` are Terrain-RGB or Terrarium codes, fills the grid, which has their size, and
/// returns true.
bool decode_rgb_elevation(std::span<const Rgba8> pixels, HeightRaster& raster);

/// The position in EPSG:3857 of a square tile whose path ends in ZOOM/X/Y or ZOOM-X-Y.
std::optional<Transform> locate_web_tile(const std::filesystem::path& file, const HeightGrid& grid);

}  // namespace sunlit
