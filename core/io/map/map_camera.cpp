// The camera whose pixels are the cells of a map.
#include <algorithm>
#include <cmath>
#include <format>
#include <sunlit/map.hpp>

#include "core/base/bounds.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/map/reprojection.hpp"
#include "core/scene/merge.hpp"
#include "core/scene/value_range.hpp"

namespace sunlit {
namespace {

/// The convention of shaded relief, which looks inverted when it is lit from the south.
constexpr double relief_sun_azimuth_degrees = 315;
constexpr double relief_sun_elevation_degrees = 45;

/// In map coordinates.
struct MapExtent {
    /// Height maps count to the outer edges of their cells.
    Bounds bounds;
    /// From (column, row) of the height map with the smallest cells; unset if there is none.
    std::optional<Transform> finest_grid;
};

MapExtent measure_map_extent(const Scene& scene, const Transform& scene_to_map) {
    const auto get_cell_area = [](const Transform& grid) { return length(cross(grid.x, grid.y)); };
    MapExtent extent;
    Scene others{.up = scene.up};
    for (Object object : scene.objects) {
        object.transform = scene_to_map * object.transform;
        const HeightMap* const map = find_height_map(object);
        if (map == nullptr || map->grid == nullptr) {
            others.objects.push_back(std::move(object));
            continue;
        }
        const Transform grid = get_grid_to_scene(*map, object.transform, scene.up);
        Bounds box = get_pixel_area(map->grid->columns, map->grid->rows);
        if (const ValueRange range = compute_value_range(*map->grid); !range.empty()) {
            box.lower.z = range.lowest;
            box.upper.z = range.highest;
        }
        extent.bounds.grow(transform_bounds(box, grid));
        if (!extent.finest_grid || get_cell_area(grid) < get_cell_area(*extent.finest_grid)) {
            extent.finest_grid = grid;
        }
    }
    extent.bounds.grow(summarize(others).bounds);
    return extent;
}

/// North-up pixels, with a corner at the origin of the result.
Transform choose_pixel_lattice(const MapExtent& extent, const Transform& map_to_scene,
                               const RenderOptions& options, std::optional<double> pixel_size) {
    const Bounds& bounds = extent.bounds;
    const double east_scale = length(map_to_scene.x);
    const double north_scale = length(map_to_scene.y);
    if (const std::optional<Transform>& grid = extent.finest_grid; grid && !pixel_size) {
        if (std::abs(grid->x.y) < 1e-9 * grid->x.x && std::abs(grid->y.x) < -1e-9 * grid->y.y) {
            const Vec3 corner = grid->point({-0.5, -0.5, 0});
            return {{grid->x.x, 0, 0}, {0, grid->y.y, 0}, {0, 0, 1}, {corner.x, corner.y, 0}};
        }
        pixel_size =
            std::min(length(map_to_scene.vector(grid->x)), length(map_to_scene.vector(grid->y)));
    }
    const double size =
        pixel_size.value_or(std::max(bounds.size().x * east_scale / options.width,
                                     bounds.size().y * north_scale / options.height));
    if (!(size > 0) || !std::isfinite(size)) {
        throw Error("--map: the scene covers no area; give --cell-size");
    }
    return {.x = {size / east_scale, 0, 0},
            .y = {0, -size / north_scale, 0},
            .translation = {bounds.lower.x, bounds.upper.y, 0}};
}

/// `height` is the camera's, in map units.
Camera make_map_camera(const Transform& pixel_to_scene, int column_count, int row_count,
                       double height) {
    const Vec3 right = normalize(pixel_to_scene.x);
    const Vec3 down = normalize(pixel_to_scene.y);
    if (std::abs(dot(right, down)) > 1e-6) {
        throw Error("--map: this CRS shears the ground here; reproject the input, such as to UTM");
    }
    // The outermost pixels look just inside the outermost samples, so that rounding loses none.
    const auto compute_focal_length = [](Vec3 step, int count) {
        const double inset_pixels = 0.002 + 4e-7 * count;
        return (1 + 2 * inset_pixels / std::max(count - 1, 1)) / length(step);
    };
    return {.orthographic = true,
            .pose = Transform{right, down, cross(right, down),
                              pixel_to_scene.point({column_count / 2.0, row_count / 2.0, height})},
            .intrinsics = Intrinsics{compute_focal_length(pixel_to_scene.x, column_count),
                                     compute_focal_length(pixel_to_scene.y, row_count),
                                     column_count / 2.0, row_count / 2.0}};
}

}  // namespace

MapGrid frame_map(const Scene& scene, RenderOptions& options, std::optional<double> pixel_size) {
    const Georeference georeference =
        scene.georeference.value_or(Georeference{.scene_to_map = get_up_rotation(scene.up, Up::z)});
    const Transform map_to_scene = invert_transform(georeference.scene_to_map);
    const MapExtent extent = measure_map_extent(scene, georeference.scene_to_map);
    if (extent.bounds.empty() || !(map_to_scene.determinant() > 0)) {
        throw Error("--map: the scene is unbounded or mirrored");
    }
    Transform pixel_to_map = choose_pixel_lattice(extent, map_to_scene, options, pixel_size);
    constexpr double tolerance_pixels = 0.02;
    const Bounds range = transform_bounds(extent.bounds, invert_transform(pixel_to_map));
    const Vec3 first{std::floor(range.lower.x + tolerance_pixels),
                     std::floor(range.lower.y + tolerance_pixels), 0};
    const double column_count =
        std::max(std::ceil(range.upper.x - tolerance_pixels) - first.x, 1.0);
    const double row_count = std::max(std::ceil(range.upper.y - tolerance_pixels) - first.y, 1.0);
    if (!(std::max(column_count, row_count) <= max_resolution)) {
        throw Error(
            std::format("--map: it would be {}x{} pixels, and the limit is {} a side; give a "
                        "larger --cell-size",
                        column_count, row_count, max_resolution));
    }
    pixel_to_map.translation = pixel_to_map.point(first);
    options.width = int(column_count);
    options.height = int(row_count);

    const Transform pixel_to_scene = map_to_scene * pixel_to_map;
    // A point cloud's points extend beyond its bounds.
    const double clearance =
        0.05 * length(pixel_to_scene.vector(range.size())) / length(map_to_scene.z);
    options.camera = make_map_camera(pixel_to_scene, options.width, options.height,
                                     extent.bounds.upper.z + clearance);
    if (auto* const sun = std::get_if<SunAngles>(&options.sun.direction)) {
        const Vec3 north = (get_up_rotation(scene.up, Up::z) * map_to_scene).y;
        sun->azimuth_degrees = sun->azimuth_degrees.value_or(
            relief_sun_azimuth_degrees + std::atan2(north.x, north.y) / radians(1));
        sun->elevation_degrees = sun->elevation_degrees.value_or(relief_sun_elevation_degrees);
    }
    if (extent.finest_grid && !pixel_size && options.preset != Preset::fine) {
        options.samples = options.samples.value_or(1);
    }
    return {pixel_to_map, georeference.crs};
}

}  // namespace sunlit
