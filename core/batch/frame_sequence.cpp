#include "core/batch/frame_sequence.hpp"

#include <format>

#include "core/scene/sun_sequence.hpp"

namespace sunlit::batch {

bool is_animation(const Configuration& configuration) {
    const BatchOptions& batch = configuration.batch;
    return batch.turntable_frame_count || batch.sun_sweep_frame_count || batch.view_count ||
           batch.camera_count || count_sun_frames(configuration) > 1;
}

int count_frames(const Configuration& configuration) {
    const BatchOptions& batch = configuration.batch;
    return batch.turntable_frame_count.value_or(
        batch.view_count.value_or(batch.camera_count.value_or(count_sun_frames(configuration))));
}

std::array<int, 2> get_frame_range(const Configuration& configuration) {
    const BatchOptions& batch = configuration.batch;
    const int frame_count = count_frames(configuration);
    const int sun_frame_count = count_sun_frames(configuration);
    if (sun_frame_count > max_frame_count) {
        throw Error(std::format("--sun-at and --sun-sweep give over {} frames", max_frame_count));
    }
    if ((batch.sun_sweep_frame_count || sun_frame_count > 1) && sun_frame_count != frame_count) {
        throw Error(
            std::format("the camera and the sun need the same number of frames, but --sun-at and "
                        "--sun-sweep give {}, and --turntable, --views or --cameras {}",
                        sun_frame_count, frame_count));
    }
    if (batch.frame_range && !is_animation(configuration)) {
        throw Error("--frames needs --turntable, --sun-sweep, --views or --cameras");
    }
    const std::array range = batch.frame_range.value_or(std::array{0, frame_count - 1});
    if (range[1] >= frame_count) {
        throw Error(std::format("--frames: there is no frame {}; they run from 0 to {}", range[1],
                                frame_count - 1));
    }
    return range;
}

RenderOptions make_frame_options(const Configuration& configuration, int frame_index) {
    const BatchOptions& batch = configuration.batch;
    RenderOptions options = configuration.image;
    if (batch.turntable_frame_count) {
        options.camera.turntable_degrees = 360.0 * frame_index / *batch.turntable_frame_count;
    }
    if (const std::optional<PlaceAndTime> time = find_frame_time(configuration, frame_index)) {
        options.sun.direction = compute_scene_sun(configuration, *time);
    }
    return options;
}

}  // namespace sunlit::batch
