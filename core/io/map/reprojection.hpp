// Transforming coordinates, rasters and scenes from one CRS to another.
#pragma once

#include <span>
#include <string>
#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

/// Coordinates that are an affine function of map coordinates, such as those of a scene or a grid.
struct MapSpace {
    std::string crs;
    Transform to_map;
    double metres_per_unit = 1;
};

/// The space that `to_scene` maps into a georeferenced scene.
inline MapSpace make_map_space(const Georeference& georeference, const Transform& to_scene = {}) {
    return {georeference.crs, georeference.scene_to_map * to_scene, georeference.metres_per_unit};
}

/// The transformation between two spaces whose z is vertical, within a rectangle of the source.
/// It interpolates a lattice of exact points, which is hundreds of times faster than PROJ, and
/// within a millimetre over 10 km. Heights change their unit but keep their datum.
class Reprojection {
public:
    /// A space with no CRS, or with an engineering one, has the map coordinates of the other.
    Reprojection(const MapSpace& source, const MapSpace& target, const Bounds& source_bounds);

    /// Not finite outside the domain of either CRS.
    [[nodiscard]] Vec3 transform_point(Vec3 point) const;
    /// The affine transform that agrees with this one around the center of the rectangle.
    [[nodiscard]] const Transform& get_affine() const { return affine_; }
    /// The largest distance between the two within the rectangle, in target units.
    [[nodiscard]] double get_affine_error() const { return affine_error_; }
    /// Around the image of the rectangle; z is meaningless.
    [[nodiscard]] const Bounds& get_target_bounds() const { return target_bounds_; }

private:
    Vec3 lower_;
    Vec3 step_;
    Transform affine_;
    double affine_error_ = 0;
    Bounds target_bounds_;
    /// The exact image of each lattice point minus the affine one; empty if both have one CRS.
    std::vector<Vec3> residuals_;
};

/// What the pixels of a grid cover, when their centers are at integers.
inline Bounds get_pixel_area(int column_count, int row_count) {
    return {{-0.5, -0.5, 0}, {column_count - 0.5, row_count - 0.5, 0}};
}

/// The four pixels around a position in such a grid.
struct BilinearTaps {
    std::array<std::size_t, 4> indices;
    std::array<float, 4> weights;
};

/// Unset outside the area that the pixels cover.
std::optional<BilinearTaps> find_bilinear_taps(Vec3 position, int column_count, int row_count);

/// Moves a georeferenced scene with Z up into the coordinates of `target`. A height map in another
/// CRS is resampled, on the lattice of `preferred_grid_to_scene` if that has a similar cell size.
void reproject_scene(Scene& scene, const Georeference& target,
                     const std::optional<Transform>& preferred_grid_to_scene);

}  // namespace sunlit
