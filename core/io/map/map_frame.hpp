// Choosing scene coordinates for data in map coordinates.
#pragma once

#include <string>
#include <sunlit/load.hpp>

namespace sunlit {

/// The value of `LoadOptions::crs` that keeps the coordinates of a mesh or point cloud.
inline constexpr std::string_view no_crs = "none";

/// Scene coordinates with Z up, in which shapes near one point of a map are true.
struct MapFrame {
    Georeference georeference;
    /// From the heights of the input to map heights.
    double height_to_map = 1;
};

/// `crs` is a definition, or empty if it is unknown. Eastings and northings are kept if the CRS
/// preserves angles around `center`, and heights take its scale there. Otherwise the scene is in
/// metres from `origin`. With Y up, `origin` is at zero. Throws Error.
MapFrame make_map_frame(const std::string& crs, Vec3 center, Vec3 origin,
                        std::optional<double> metres_per_height_unit = {});

/// Gives a scene whose coordinates are map coordinates with Z up, within `bounds`, its
/// georeference.
void assign_crs(Scene& scene, const std::string& crs, const Bounds& bounds);

/// Applies `options.crs` to a mesh or point cloud that has no georeference, or recognizes points
/// in degrees. `name` starts the warning.
void georeference_model(Scene& scene, const std::string& name, const LoadOptions& options);

/// From (column, row, value) to scene coordinates.
Transform get_grid_to_scene(const HeightMap& map, const Transform& transform, Up up);

/// The `Georeference::z_up_to_y_up` that puts a height map, whose `transform` is for Z up, at the
/// origin with its columns along X.
Transform make_y_up_frame(const Transform& transform);

/// Null if `object` is not a height map.
inline HeightMap* find_height_map(Object& object) {
    return std::get_if<HeightMap>(std::get_if<Field>(&object.geometry));
}
inline const HeightMap* find_height_map(const Object& object) {
    return std::get_if<HeightMap>(std::get_if<Field>(&object.geometry));
}

}  // namespace sunlit
