// Bringing scenes into the coordinates of one map.
#pragma once

#include <span>
#include <sunlit/scene.hpp>

namespace sunlit {

/// Where a point lies relative to georeferenced data.
enum class MapProximity : std::uint8_t {
    /// Near where the data is when its northwest corner is at the origin.
    near_origin,
    near_map,
    elsewhere,
};

/// `point` and `footprint` are in the same horizontal coordinates, in x and y.
MapProximity classify_proximity(Vec3 point, const Bounds& footprint);

/// Transforms the georeferenced scenes into the coordinates of the first one with a CRS, with Z up.
/// Returns their bounds, which are empty if there are none.
Bounds align_georeferenced_scenes(std::span<Scene* const> scenes);

/// If `scene` has no georeference but lies near `footprint`, with either Y or Z up, takes its
/// coordinates as the map coordinates of `reference` and aligns it likewise.
void adopt_georeference(Scene& scene, const Georeference& reference, const Bounds& footprint);

}  // namespace sunlit
