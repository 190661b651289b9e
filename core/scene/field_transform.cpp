#include "core/scene/field_transform.hpp"

#include <sunlit/error.hpp>

#include "core/base/bounds.hpp"
#include "core/scene/shape_bounds.hpp"
#include "core/scene/validate_field.hpp"
#include "core/scene/value_range.hpp"

namespace sunlit {
namespace {

Bounds compute_local_bounds(const Shape& shape) { return compute_shape_subject(shape); }
Bounds compute_local_bounds(const Cloud& cloud) {
    return make_centered_bounds(cloud.centre, cloud.size / 2);
}

Bounds compute_local_bounds(const Terrain& terrain) {
    const double half_extent = terrain.feature_size * 2;
    return {{-half_extent, 0, -half_extent}, {half_extent, terrain.height, half_extent}};
}

Bounds compute_local_bounds(const HeightMap& map) {
    const ValueRange range = compute_value_range(*map.grid);
    Bounds box;
    if (!range.empty()) {
        box.grow(Vec3{0, range.lowest * map.height_scale, 0});
        box.grow(Vec3{(map.grid->columns - 1) * map.cell_width, range.highest * map.height_scale,
                      (map.grid->rows - 1) * map.cell_depth});
    }
    return box;
}

}  // namespace

Transform get_field_transform(const Field& field, const Transform& transform, Up up) {
    const bool landscape =
        std::holds_alternative<HeightMap>(field) || std::holds_alternative<Terrain>(field);
    return landscape ? transform * get_up_frame(up) : transform;
}

Bounds compute_field_bounds(const Field& field, const Transform& transform, Up up) {
    validate_field(field);
    if (!std::isnormal(transform.determinant())) {
        throw Error("a marched object's transform flattens it; use a scale that is not 0");
    }
    const Bounds local_bounds =
        std::visit([](const auto& kind) { return compute_local_bounds(kind); }, field);
    return transform_bounds(local_bounds, get_field_transform(field, transform, up));
}

Bounds compute_plane_bounds(const Scene& scene) {
    Bounds all;
    for (const Object& object : scene.objects) {
        if (const auto* shape = std::get_if<Shape>(std::get_if<Field>(&object.geometry))) {
            all.grow(transform_bounds(compute_shape_anchor(*shape), object.transform));
        }
    }
    return all;
}

std::optional<Camera> find_landscape_camera(const Scene& scene) {
    for (const Object& object : scene.objects) {
        const auto* field = std::get_if<Field>(&object.geometry);
        if (const auto* terrain = std::get_if<Terrain>(field)) {
            const Transform field_transform =
                get_field_transform(*field, object.transform, scene.up);
            const double size = terrain->feature_size;
            const double eye =
                std::max(terrain->height, terrain->water_level.value_or(0)) + 0.04 * size;
            return Camera{.position = field_transform.point({0, eye, 2 * size}),
                          .target = field_transform.point({0, eye - 0.25 * size, 0})};
        }
    }
    return std::nullopt;
}

}  // namespace sunlit
