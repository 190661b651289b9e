// Orthophotos, and output that lies on a map.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <sunlit/error.hpp>
#include <sunlit/save.hpp>
#include <sunlit/scene.hpp>

namespace sunlit {

/// Colors the height maps of `scene` with the image in `file`, at the image's map position. An
/// image without one is stretched over the only height map. Throws Error if it covers none.
void drape_image(Scene& scene, const std::filesystem::path& file);

/// Where the pixels of an image lie on a map.
struct MapGrid {
    /// From (column, row) to map coordinates; (0, 0) is the outer corner of the first pixel.
    Transform pixel_to_map;
    /// WKT, or empty.
    std::string crs;
};

/// Sets the resolution and camera of `options` to show all of `scene` from straight above, with the
/// map's north up. A pixel is `pixel_size` wide, else one cell of the finest height map, else as
/// small as the resolution in `options` allows. Unless `options` says otherwise, the sun is in the
/// northwest. Throws Error.
MapGrid frame_map(const Scene& scene, RenderOptions& options,
                  std::optional<double> pixel_size = {});

/// Like `save`, but a .tif file is a GeoTIFF.
void save_map(const Image& image, const std::filesystem::path& file, const MapGrid& grid);
void save_map(const Layer& layer, const std::filesystem::path& file, const MapGrid& grid);

}  // namespace sunlit
