#include "core/io/scene_file/object_groups.hpp"

#include <algorithm>
#include <utility>

#include "core/io/map/alignment.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/map/mosaic.hpp"
#include "core/scene/merge.hpp"

namespace sunlit {
namespace {

bool is_georeferenced(const ObjectGroup& group) { return group.model.georeference.has_value(); }

/// Makes the Z-up coordinates of a georeferenced scene those that it has with Y up, rotated.
void move_to_origin(Scene& scene) {
    set_up_axis(scene, Up::y);
    transform_scene(scene, get_up_rotation(Up::y, Up::z), Up::z);
    scene.georeference.value().z_up_to_y_up = get_up_rotation(Up::z, Up::y);
}

void apply_local_transform(ObjectGroup& group, Up up) {
    group.model.up = up;
    transform_scene(group.model, group.transform * group.up_rotation, up);
}

bool is_written_for_origin(const std::vector<ObjectGroup>& groups, const Camera& camera,
                           const Bounds& footprint) {
    std::vector<Vec3> points;
    for (const std::optional<Vec3>& point : {camera.position, camera.target}) {
        if (point) {
            points.push_back(*point);
        }
    }
    for (const ObjectGroup& group : groups) {
        if (is_georeferenced(group) && !group.is_raster) {
            return false;
        }
        if (!is_georeferenced(group)) {
            if (const Bounds bounds = summarize(group.model).bounds; !bounds.empty()) {
                points.push_back(bounds.centre());
            }
        }
    }
    const Vec3 center_at_origin{footprint.size().x / 2, -footprint.size().y / 2,
                                footprint.centre().z};
    return !points.empty() && std::ranges::all_of(points, [&](Vec3 point) {
        return length(point - center_at_origin) < length(point - footprint.centre());
    });
}

}  // namespace

Scene assemble_groups(std::vector<ObjectGroup> groups, Up up, const Camera& camera,
                      const LoadOptions& options) {
    const bool states_crs = !options.crs.empty() && options.crs != no_crs;
    std::optional<Georeference> georeference;
    std::vector<Scene*> models;
    for (ObjectGroup& group : groups) {
        if (group.is_raster && is_georeferenced(group) && !states_crs &&
            group.transform.translation != Vec3{}) {
            move_to_origin(group.model);
            set_up_axis(group.model, up);
            transform_scene(group.model, std::exchange(group.transform, {}), up);
            georeference = georeference ? georeference : group.model.georeference;
            group.model.georeference.reset();
        }
        models.push_back(&group.model);
    }

    const Bounds footprint = align_georeferenced_scenes(models);
    if (const auto first = std::ranges::find_if(groups, is_georeferenced); first != groups.end()) {
        const Georeference reference = first->model.georeference.value();
        for (ObjectGroup& group : groups) {
            if (!group.is_raster && group.transform == Transform{}) {
                adopt_georeference(group.model, reference, footprint);
            }
        }
    }
    for (ObjectGroup& group : groups) {
        if (!is_georeferenced(group)) {
            apply_local_transform(group, up);
        }
    }

    const bool starts_at_origin = up == Up::z && !states_crs && !footprint.empty() &&
                                  is_written_for_origin(groups, camera, footprint);
    int raster_count = 0;
    bool has_untransformed_reference = false;
    std::vector<Scene> scenes;
    for (ObjectGroup& group : groups) {
        if (is_georeferenced(group)) {
            if (starts_at_origin) {
                move_to_origin(group.model);
            }
            set_up_axis(group.model, up);
            transform_scene(group.model, group.transform, up);
            raster_count += int(group.is_raster);
            if (!has_untransformed_reference) {
                georeference = group.model.georeference;
                has_untransformed_reference = group.transform == Transform{};
            }
        }
        scenes.push_back(std::move(group.model));
    }
    Scene scene = concatenate_scenes(std::move(scenes));
    scene.georeference = std::move(georeference);
    if (raster_count > 1) {
        join_height_maps(scene, options.warn);
    }
    return scene;
}

}  // namespace sunlit
