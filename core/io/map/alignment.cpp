#include "core/io/map/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "core/base/bounds.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/map/mosaic.hpp"
#include "core/io/map/reprojection.hpp"
#include "core/scene/merge.hpp"

namespace sunlit {
namespace {

double compute_horizontal_distance(Vec3 point, const Bounds& bounds) {
    return std::hypot(std::max({bounds.lower.x - point.x, 0.0, point.x - bounds.upper.x}),
                      std::max({bounds.lower.y - point.y, 0.0, point.y - bounds.upper.y}));
}

const Object* find_first_height_map(const Scene& scene) {
    const auto found = std::ranges::find_if(
        scene.objects, [](const Object& object) { return find_height_map(object) != nullptr; });
    return found != scene.objects.end() ? &*found : nullptr;
}

}  // namespace

MapProximity classify_proximity(Vec3 point, const Bounds& footprint) {
    const Vec3 size = footprint.size();
    const double diagonal = std::hypot(size.x, size.y);
    if (compute_horizontal_distance(point, {{0, -size.y, 0}, {size.x, 0, 0}}) <= diagonal) {
        return MapProximity::near_origin;
    }
    // Nothing else has coordinates as large as a projected map's, but angles are ordinary numbers.
    const double magnitude = std::hypot(footprint.centre().x, footprint.centre().y);
    const double margin = diagonal + (magnitude > 1e4 ? 0.05 * magnitude : 0);
    return compute_horizontal_distance(point, footprint) <= margin ? MapProximity::near_map
                                                                   : MapProximity::elsewhere;
}

Bounds align_georeferenced_scenes(std::span<Scene* const> scenes) {
    const auto georeferenced =
        scenes | std::views::filter([](Scene* scene) { return scene->georeference.has_value(); }) |
        std::ranges::to<std::vector>();
    if (georeferenced.empty()) {
        return {};
    }
    const auto with_crs = std::ranges::find_if(
        georeferenced, [](Scene* scene) { return !scene->georeference->crs.empty(); });
    Scene& first = **(with_crs != georeferenced.end() ? with_crs : georeferenced.begin());
    set_up_axis(first, Up::z);
    Georeference reference = first.georeference.value();

    std::optional<Transform> lattice;
    Bounds footprint;
    for (Scene* const scene : georeferenced) {
        set_up_axis(*scene, Up::z);
        try {
            if (scene != &first) {
                reproject_scene(*scene, reference, lattice);
            }
        } catch (const Error& error) {
            throw Error(std::format("{}: {}",
                                    scene->sources.empty() ? "scene" : scene->sources[0].string(),
                                    error.what()));
        }
        if (const Object* const object = lattice ? nullptr : find_first_height_map(*scene)) {
            lattice = get_grid_to_scene(*find_height_map(*object), object->transform, Up::z);
            reference.z_up_to_y_up = make_y_up_frame(object->transform);
        }
        footprint.grow(summarize(*scene).bounds);
    }
    for (Scene* const scene : georeferenced) {
        scene->georeference = reference;
    }
    return footprint;
}

void adopt_georeference(Scene& scene, const Georeference& reference, const Bounds& footprint) {
    if (scene.georeference) {
        return;
    }
    const Vec3 center = summarize(scene).bounds.centre();
    for (const Up up : {Up::z, Up::y}) {
        const Transform to_map = get_up_rotation(up, Up::z);
        if (is_finite(center) &&
            classify_proximity(to_map.point(center),
                               transform_bounds(footprint, reference.scene_to_map)) ==
                MapProximity::near_map) {
            scene.up = up;
            transform_scene(scene, invert_transform(reference.scene_to_map) * to_map, Up::z);
            scene.georeference = reference;
            return;
        }
    }
}

Scene merge_scenes(std::vector<Scene> scenes, const WarningHandler& warn) {
    if (scenes.empty()) {
        throw Error("merge_scenes: the list of scenes is empty");
    }
    if (scenes.size() == 1) {
        return std::move(scenes.front());
    }
    const Up up = scenes.front().up;
    const Bounds footprint = align_georeferenced_scenes(
        scenes | std::views::transform([](Scene& scene) { return &scene; }) |
        std::ranges::to<std::vector>());
    if (footprint.empty()) {
        return concatenate_scenes(std::move(scenes));
    }
    const Georeference reference = std::ranges::find_if(scenes, [](const Scene& scene) {
                                       return scene.georeference.has_value();
                                   })->georeference.value();
    for (Scene& scene : scenes) {
        adopt_georeference(scene, reference, footprint);
        if (scene.georeference) {
            set_up_axis(scene, up);
        }
    }
    Scene merged = concatenate_scenes(std::move(scenes));
    join_height_maps(merged, warn);
    return merged;
}

}  // namespace sunlit
