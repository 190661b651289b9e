#include "core/io/map/map_frame.hpp"

#include <cmath>
#include <format>

#include "core/base/bounds.hpp"
#include "core/io/map/gdal_interface.hpp"
#include "core/scene/field_transform.hpp"
#include "core/scene/merge.hpp"

namespace sunlit {
namespace {

/// These change a slope by at most 0.7 and 0.3 degrees. National grids stay within both.
constexpr double max_anisotropy = 0.05;
constexpr double max_scale_error = 0.01;

bool preserves_angles(const Transform& map_to_ground) {
    const Vec3 x = map_to_ground.x;
    const Vec3 y = map_to_ground.y;
    // The lengths of the conformal and anticonformal parts of the matrix.
    return std::hypot(x.x - y.y, x.y + y.x) < max_anisotropy / 2 * std::hypot(x.x + y.y, x.y - y.x);
}

/// The bounds of up to `max_sample_count` points of a scene that is one point cloud; else empty.
Bounds sample_point_bounds(const Scene& scene) {
    constexpr std::size_t max_sample_count = 1021;
    const auto* mesh = std::get_if<std::shared_ptr<const Mesh>>(&scene.objects.front().geometry);
    Bounds bounds;
    if (scene.objects.size() != 1 || mesh == nullptr || !(*mesh)->triangles.empty()) {
        return bounds;
    }
    const Buffer<Float3>& positions = (*mesh)->positions;
    for (std::size_t index = 0; index < positions.size();
         index += 1 + positions.size() / max_sample_count) {
        if (const Vec3 point = to_vec3(positions[index]) + (*mesh)->origin; is_finite(point)) {
            bounds.grow(scene.objects.front().transform.point(point));
        }
    }
    return bounds;
}

/// Degrees beside metres make a needle: far taller than wide, and far from the vertical axis.
bool looks_like_degrees(const Bounds& bounds) {
    const Vec3 size = bounds.size();
    const double x = std::abs(bounds.centre().x);
    const double y = std::abs(bounds.centre().y);
    const double width = std::max(size.x, size.y);
    return !bounds.empty() && std::min(size.x, size.y) > 0 && size.z > 100 * width &&
           std::max(x, y) > std::max(0.5, 5 * width) && std::max(x, y) <= 180 &&
           std::min(x, y) <= 90;
}

}  // namespace

MapFrame make_map_frame(const std::string& crs, Vec3 center, Vec3 origin,
                        std::optional<double> metres_per_height_unit) {
    const gdal::CrsInfo info =
        crs.empty() ? gdal::CrsInfo{} : gdal::load_functions().describe_crs(crs);
    MapFrame frame{{.crs = info.wkt, .metres_per_unit = info.metres_per_unit}};
    frame.height_to_map = info.metres_per_height_unit.value_or(
                              metres_per_height_unit.value_or(info.metres_per_unit)) /
                          info.metres_per_unit;
    Transform map_to_scene;
    if (info.has_ellipsoid) {
        const gdal::GroundFrame ground = gdal::load_functions().compute_ground_frame(crs, center);
        frame.georeference.location = ground.location;
        if (!std::isnormal(ground.map_to_ground.determinant())) {
            throw Error("its CRS is degenerate at its center");
        }
        if (!info.is_geographic && preserves_angles(ground.map_to_ground)) {
            const double scale =
                info.metres_per_unit / std::sqrt(ground.map_to_ground.determinant());
            map_to_scene.z.z = std::abs(scale - 1) > max_scale_error ? scale : 1;
            const Vec3 north = invert_transform(ground.map_to_ground).y;
            frame.georeference.north_degrees = std::atan2(north.x, north.y) / radians(1);
        } else {
            map_to_scene = ground.map_to_ground;
            map_to_scene.z.z = info.metres_per_unit;
            map_to_scene.translation = -map_to_scene.vector({origin.x, origin.y, 0});
        }
    }
    frame.georeference.scene_to_map = invert_transform(map_to_scene);
    frame.georeference.z_up_to_y_up = make_y_up_frame({.translation = map_to_scene.point(origin)});
    return frame;
}

void assign_crs(Scene& scene, const std::string& crs, const Bounds& bounds) {
    MapFrame frame = make_map_frame(crs, bounds.centre(), {bounds.lower.x, bounds.upper.y, 0});
    scene.up = Up::z;
    transform_scene(scene,
                    invert_transform(frame.georeference.scene_to_map) *
                        Transform{.z = {0, 0, frame.height_to_map}},
                    Up::z);
    scene.georeference = std::move(frame.georeference);
}

void georeference_model(Scene& scene, const std::string& name, const LoadOptions& options) {
    if (scene.georeference || options.crs == no_crs || scene.objects.empty()) {
        return;
    }
    Bounds bounds = options.crs.empty() ? sample_point_bounds(scene) : summarize(scene).bounds;
    if (bounds.empty() || (options.crs.empty() && !looks_like_degrees(bounds))) {
        return;
    }
    const std::string crs = options.crs.empty() ? "EPSG:4326" : options.crs;
    try {
        const Vec3 center = bounds.centre();
        const bool is_geographic = gdal::load_functions().describe_crs(crs).is_geographic;
        const bool has_latitude_first =
            is_geographic && std::abs(center.y) > 90 && std::abs(center.x) <= 90;
        // In a file with Y up, the northing is in -z and is larger than the height.
        const bool is_y_up =
            !is_geographic && scene.up == Up::y && std::abs(center.z) > std::abs(center.y) + 1e4;
        const Transform to_map = has_latitude_first ? Transform{.x = {0, 1, 0}, .y = {1, 0, 0}}
                                 : is_y_up          ? get_up_rotation(Up::y, Up::z)
                                                    : Transform{};
        transform_scene(scene, to_map, is_y_up ? Up::z : scene.up);
        assign_crs(scene, crs, transform_bounds(bounds, to_map));
        if (options.crs.empty() && options.warn) {
            options.warn(std::format(
                "{}: x and y are taken as {} in degrees, and z as metres; --crs none keeps them",
                name, has_latitude_first ? "latitude and longitude" : "longitude and latitude"));
        }
    } catch (const Error& error) {
        throw Error(std::format("{}: {}", name, error.what()));
    }
}

Transform get_grid_to_scene(const HeightMap& map, const Transform& transform, Up up) {
    return get_field_transform(map, transform, up) *
           Transform{{map.cell_width, 0, 0}, {0, 0, map.cell_depth}, {0, map.height_scale, 0}};
}

Transform make_y_up_frame(const Transform& transform) {
    const Vec3 east = normalize({transform.x.x, transform.x.y, 0});
    return get_up_rotation(Up::z, Up::y) *
           invert_transform({.x = east,
                             .y = {-east.y, east.x, 0},
                             .translation = {transform.translation.x, transform.translation.y, 0}});
}

}  // namespace sunlit
