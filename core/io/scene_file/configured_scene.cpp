#include "core/io/scene_file/configured_scene.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "core/base/text.hpp"
#include "core/io/file/decompress.hpp"
#include "core/io/map/map_frame.hpp"
#include "core/io/scene_file/object_tables.hpp"
#include "core/io/scene_file/scene_file.hpp"
#include "core/scene/options/option_table.hpp"
#include "core/scene/point_style.hpp"
#include "core/scene/sun_sequence.hpp"
#include "core/scene/up_axis.hpp"
#include "core/scene/validate_scene.hpp"

namespace sunlit {
namespace {

bool has_up_convention(const std::filesystem::path& file) {
    return !std::string_view(" .asc .csv .obj .off .ply .pts .txt .xyz ")
                .contains(' ' + get_extension(get_decompressed_name(file)) + ' ');
}

/// A camera, a sun or a height that the user gave is meant for the format's usual axis.
bool depends_on_up_axis(const Setting& setting) {
    return setting.name.starts_with("camera") || setting.name == "ground-height" ||
           (setting.name.starts_with("sun-") && setting.name != "sun-color" &&
            setting.name != "sun-radius");
}

bool is_layout_setting(const Setting& setting) {
    return setting.name == "up" || setting.name == "camera-position" ||
           setting.name == "camera-target";
}

void choose_up_axis(Scene& scene, const SceneEdits& edits, const SceneRequest& request) {
    if (edits.up) {
        set_up_axis(scene, *edits.up);
        return;
    }
    const bool is_default =
        !has_up_convention(request.files.front()) &&
        std::ranges::none_of(request.layers | std::views::join, depends_on_up_axis);
    if (!edits.detects_up && !is_default) {
        return;
    }
    const std::optional<UpAxisEvidence> evidence =
        scene.georeference ? std::nullopt : detect_up_axis(scene);
    if (evidence && evidence->up != scene.up) {
        if (request.note) {
            request.note(std::format("using --up {}, since {}; --up {} overrides that",
                                     get_up_names().get_name(evidence->up), evidence->reason,
                                     get_up_names().get_name(scene.up)));
        }
        set_up_axis(scene, evidence->up);
    }
}

/// The options' projection settings override the camera's own.
void select_scene_camera(const Scene& scene, Configuration& configuration,
                         const std::vector<Settings>& layers) {
    const std::string& name = configuration.camera_name;
    std::vector<std::string> labels;
    const NamedCamera* selected = nullptr;
    for (const NamedCamera& camera : scene.cameras) {
        const bool is_number_match = selected == nullptr && std::to_string(labels.size()) == name;
        selected = camera.name == name || is_number_match ? &camera : selected;
        labels.push_back(std::format("{} '{}'", labels.size(), make_printable(camera.name)));
    }
    if (selected == nullptr) {
        throw Error(std::format("--camera: there is no camera '{}'; the model has {}", name,
                                labels.empty() ? "none" : join(labels, ", ")));
    }
    configuration.image.camera =
        resolve_settings(layers, {.image = {.camera = selected->camera}}).image.camera;
}

bool is_height_map(const Object& object) { return find_height_map(object) != nullptr; }

Scene load_inputs(const SceneRequest& request, std::vector<std::optional<SceneFile>>& scene_files,
                  const Configuration& configuration, const LoadOptions& options,
                  bool needs_parts) {
    const SceneEdits& edits = configuration.edits;
    std::vector<Scene> scenes;
    for (const auto& [file, scene_file] : std::views::zip(request.files, scene_files)) {
        if (scene_file) {
            const Configuration stated =
                resolve_settings({scene_file->settings | std::views::filter(is_layout_setting) |
                                  std::ranges::to<Settings>()});
            scenes.push_back(read_objects(scene_file->objects, file.parent_path(),
                                          {stated.edits.up, edits.up, stated.image.camera},
                                          configuration.image.preset, options));
            scenes.back().sources.push_back(file);
        } else {
            scenes.push_back(load(file, options));
        }
        if (request.files.size() > 1 && !scene_file) {
            // Each input keeps its coordinates, whatever its format's convention.
            set_up_axis(scenes.back(), edits.up.value_or(scenes.front().up));
        }
        if (needs_parts) {
            add_root_part(scenes.back().objects, get_decompressed_name(file).stem());
        }
    }
    return scenes.size() == 1 ? std::move(scenes.front())
                              : merge_scenes(std::move(scenes), request.load.warn);
}

}  // namespace

ConfiguredScene load_configured_scene(SceneRequest request) {
    std::vector<std::optional<SceneFile>> scene_files(request.files.size());
    for (const auto& [file, scene_file] : std::views::zip(request.files, scene_files)) {
        if (get_extension(file) == ".toml") {
            scene_file = parse_scene_file(file);
            request.layers.insert(request.layers.begin(), scene_file->settings);
        }
    }
    Configuration configuration = resolve_settings(request.layers, {.load = request.load});
    const SceneEdits& edits = configuration.edits;
    const bool needs_parts = request.needs_part_index || !edits.parts.is_empty();

    // On a map, the cell size is that of the pixels. It also gives a raster its scale if it has
    // none.
    LoadOptions options = configuration.load;
    const std::optional<double> pixel_size =
        configuration.is_map ? std::exchange(options.cell_size, std::nullopt) : std::nullopt;
    Scene scene = load_inputs(request, scene_files, configuration, options, needs_parts);
    if (pixel_size && !scene.georeference && std::ranges::any_of(scene.objects, is_height_map)) {
        scene = {};
        scene = load_inputs(request, scene_files, configuration, configuration.load, needs_parts);
    }
    if (!edits.drape_file.empty()) {
        drape_image(scene, edits.drape_file);
    }
    choose_up_axis(scene, edits, request);
    if (edits.color_by == ColorBy::height) {
        color_by_height(scene);
    } else if (edits.color_by == ColorBy::intensity) {
        color_by_intensity(scene);
    } else if (edits.color_by == ColorBy::classification) {
        color_by_classification(scene);
    }
    set_point_style(scene, edits.point_radius, edits.point_shape);

    std::shared_ptr<PartIndex> part_index;
    if (needs_parts) {
        validate_objects(scene);
        part_index = std::make_shared<PartIndex>();
        part_index->update(scene);
    }
    if (!edits.parts.is_empty()) {
        apply_part_edits(scene, edits.parts, *part_index, request.load.warn);
        part_index->update(scene);
    }
    if (!configuration.environment_file.empty()) {
        configuration.image.environment.source = std::make_shared<const EnvironmentImage>(
            load_environment(configuration.environment_file));
        scene.sources.emplace_back(configuration.environment_file);
    }
    if (!configuration.camera_name.empty()) {
        select_scene_camera(scene, configuration, request.layers);
    }
    locate_sun(configuration, scene.georeference);
    if (configuration.is_map) {
        configuration.map_grid = frame_map(scene, configuration.image, pixel_size);
    }
    scene.options = configuration.image;
    return {std::move(scene), std::move(configuration),
            request.needs_part_index ? part_index : nullptr};
}

}  // namespace sunlit
