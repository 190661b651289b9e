#include "core/batch/camera_sequence.hpp"

#include <numbers>
#include <random>
#include <ranges>
#include <set>

#include "core/io/camera/camera_files.hpp"
#include "core/scene/camera.hpp"

namespace sunlit::batch {
namespace {

/// The images' stems, or their paths where stems repeat. No name leads out of the output directory.
std::vector<std::string> make_camera_names(const std::vector<PosedImage>& images) {
    std::vector<std::string> names;
    for (const bool keeps_directories : {false, true}) {
        names.clear();
        for (const PosedImage& image : images) {
            std::filesystem::path name;
            for (const std::filesystem::path& component :
                 image.name.parent_path().relative_path()) {
                name /= keeps_directories && component != ".." && component != "." ? component : "";
            }
            const std::string stem = image.name.stem();
            names.push_back(name /
                            (stem.find_first_not_of('.') == std::string::npos ? "image" : stem));
        }
        if (std::set(names.begin(), names.end()).size() == names.size()) {
            return names;
        }
    }
    for (std::size_t index = 0; index < names.size(); ++index) {
        names[index] += '_' + std::to_string(index);
    }
    return names;
}

/// View `index` of `count` lies on a golden spiral over the sphere. The seed rotates and shifts it.
Transform compute_spread_pose(const PreparedScene& scene, RenderOptions options, int index,
                              int count, int seed) {
    std::mt19937 random(seed);
    const auto draw_fraction = [&] { return (random() + 0.5) / (std::mt19937::max() + 1.0); };
    const double height = 1 - 2 * (index + 0.25 + draw_fraction() / 2) / count;
    const double turns = draw_fraction() + index / std::numbers::phi;
    const Bounds bounds = scene.bounds();
    Camera& camera = options.camera;
    camera.target = camera.target.value_or(bounds.centre());
    camera.position.reset();
    camera.yaw_degrees = 360 * (turns - std::floor(turns));
    camera.pitch_degrees = std::asin(height) / radians(1);
    Transform pose = get_view_pose(view_of(scene, options));

    // One distance for all views, from which the box's circumscribed sphere is in view.
    const double half_angle = std::atan(std::tan(radians(camera.fov_degrees) / 2) *
                                        std::min(1.0, 1.0 * options.width / options.height));
    const double radius = length(bounds.size()) / 2 + length(*camera.target - bounds.centre());
    pose.translation = *camera.target - pose.z * (radius / std::sin(half_angle));
    return pose;
}

}  // namespace

std::vector<std::filesystem::path> read_planned_cameras(BatchPlan& plan,
                                                        const Configuration& configuration) {
    if (configuration.batch.cameras_path.empty()) {
        return {};
    }
    const CameraSet set = read_camera_set(configuration.batch.cameras_path);
    const RenderOptions& options = configuration.image;
    for (const auto& [image, name] : std::views::zip(set.images, make_camera_names(set.images))) {
        PlannedCamera planned{{name, image.camera}, image.width, image.height};
        if (configuration.has_resolution || image.width == 0) {
            // With no size, the file gives only a field of view, and pixels are square.
            const double scale_x = 1.0 * options.width / std::max(image.width, 1);
            const double scale_y = 1.0 * options.height / std::max(image.height, 1);
            auto& [focal_x, focal_y, center_x, center_y] = planned.camera.intrinsics.value();
            focal_x *= scale_x;
            focal_y = image.width == 0 ? focal_x : focal_y * scale_y;
            center_x *= scale_x;
            center_y *= scale_y;
            planned.width = options.width;
            planned.height = options.height;
        }
        plan.cameras.push_back(std::move(planned));
    }
    return set.sources;
}

void apply_frame_pose(RenderOptions& options, const BatchPlan& plan, const BatchOptions& batch,
                      const PreparedScene& scene, int frame_index) {
    if (!plan.cameras.empty()) {
        const PlannedCamera& planned = plan.cameras[frame_index];
        options.camera = planned.camera;
        options.width = planned.width;
        options.height = planned.height;
    } else if (batch.view_count) {
        options.camera.pose =
            compute_spread_pose(scene, options, frame_index, *batch.view_count, batch.seed);
    }
}

void export_cameras(const BatchPlan& plan, const BatchLog& log, const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    std::vector<PosedImage> images;
    for (const Record& record : log.records) {
        if (record.kind == Record::Kind::prepared) {
            continue;
        }
        if (record.view.orthographic) {
            throw Error(path.string() + ": this format has no orthographic camera; use --stats");
        }
        images.push_back(
            {fs::absolute(plan.models[record.model_index].frames[record.frame_offset].output)
                 .lexically_normal(),
             record.width,
             record.height,
             {.pose = get_view_pose(record.view),
              .intrinsics = get_view_intrinsics(record.view, record.width, record.height)}});
    }
    if (images.empty()) {
        return;
    }
    // transforms.json names images relative to itself, and COLMAP relative to their own directory.
    const bool is_json = list_camera_files(path).size() == 1;
    fs::path base =
        (is_json ? fs::absolute(path).lexically_normal() : images.front().name).parent_path();
    for (const PosedImage& image : images) {
        while (!is_json && *image.name.lexically_relative(base).begin() == "..") {
            base = base.parent_path();
        }
    }
    for (PosedImage& image : images) {
        image.name = image.name.lexically_relative(base);
    }
    std::error_code reported_by_writer;
    fs::create_directories(list_camera_files(path).front().parent_path(), reported_by_writer);
    write_camera_set(path, images);
}

}  // namespace sunlit::batch
