#include "core/scene/merge.hpp"

#include <cmath>

#include "core/scene/field_transform.hpp"

namespace sunlit {
namespace {

double transform_azimuth(double degrees, const Transform& transform, Up from, Up to) {
    const Vec3 before{std::sin(radians(degrees)), std::cos(radians(degrees)), 0};
    const Vec3 after =
        (get_up_rotation(to, Up::z) * transform * get_up_rotation(Up::z, from)).vector(before);
    return std::atan2(after.x, after.y) / radians(1);
}

}  // namespace

void transform_scene(Scene& scene, const Transform& transform, Up up) {
    for (Object& object : scene.objects) {
        if (const auto* field = std::get_if<Field>(&object.geometry)) {
            object.transform = get_field_transform(*field, object.transform, scene.up) *
                               invert_transform(get_field_transform(*field, {}, up));
        }
        object.transform = transform * object.transform;
    }
    if (auto& georeference = scene.georeference) {
        georeference->scene_to_map = georeference->scene_to_map * invert_transform(transform);
        georeference->north_degrees =
            transform_azimuth(georeference->north_degrees, transform, scene.up, up);
    }
    scene.up = up;
}

void set_up_axis(Scene& scene, Up up) {
    if (scene.georeference && scene.up != up) {
        const Transform to_y_up = scene.georeference->z_up_to_y_up;
        const auto from_z_up = [&](Up axis) {
            return axis == Up::z ? Transform{} : get_up_frame(axis) * to_y_up;
        };
        transform_scene(scene, from_z_up(up) * invert_transform(from_z_up(scene.up)), up);
    }
    scene.up = up;
}

Scene concatenate_scenes(std::vector<Scene> scenes) {
    Scene merged{.up = scenes.front().up, .options = scenes.front().options};
    for (Scene& scene : scenes) {
        if (scene.up != merged.up) {
            transform_scene(scene, get_up_rotation(scene.up, merged.up), merged.up);
        }
        merged.objects.append_range(std::move(scene.objects));
        merged.sources.append_range(std::move(scene.sources));
        if (!merged.georeference) {
            merged.georeference = std::move(scene.georeference);
        }
    }
    return merged;
}

}  // namespace sunlit
