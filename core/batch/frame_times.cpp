#include "core/batch/frame_times.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/batch/file_patterns.hpp"
#include "core/io/scene_file/configured_scene.hpp"
#include "core/scene/sun_sequence.hpp"

namespace sunlit::batch {

bool uses_time_placeholder(const BatchOptions& options) {
    const auto has_time = [](const std::string& pattern) {
        return pattern.contains(time_placeholder);
    };
    return has_time(options.output_pattern) || has_time(options.reference_pattern) ||
           has_time(options.difference_pattern) ||
           std::ranges::any_of(options.aovs, has_time, &AovRequest::pattern);
}

std::vector<std::string> format_frame_times(const BatchPlan& plan, const PlannedModel& model) {
    const std::vector<Settings> layers = read_model_settings(plan, model);
    Configuration configuration = resolve_settings(layers);
    if (needs_scene_for_times(configuration)) {
        configuration =
            load_configured_scene({.files = model.files, .layers = layers}).configuration;
    } else {
        locate_sun(configuration, Georeference{.location = Location{}});
    }
    std::vector<std::string> names;
    for (int index = 0; index < count_sun_frames(configuration); ++index) {
        const std::optional<PlaceAndTime> time = find_frame_time(configuration, index);
        if (!time) {
            throw Error(std::format("{} needs --sun-at or --sun-sweep", time_placeholder));
        }
        // Some file systems and many tools reject colons.
        std::string name = format_local_time(*time);
        name.resize(name.size() - std::string_view("+00:00").size());
        std::ranges::replace(name, ':', '-');
        names.push_back(std::move(name));
    }
    return names;
}

std::array<char, 32> format_record_time(const Configuration& configuration, int frame_index) {
    std::array<char, 32> text{};
    if (const std::optional<PlaceAndTime> time = find_frame_time(configuration, frame_index)) {
        format_local_time(*time).copy(text.data(), text.size() - 1);
    }
    return text;
}

void validate_sun_times(const Configuration& model, const Configuration& plan,
                        const WarningHandler& warn) {
    const SunClock& clock = model.sun_clock;
    if (clock.time_texts.size() > 1 && count_sun_frames(model) != count_sun_frames(plan)) {
        throw Error(
            "sun.at: give several times with --sun-at or in the --config file, not for one model");
    }
    for (const auto& [text, time] : std::views::zip(clock.time_texts, clock.times)) {
        const double elevation = sun_angles(time).elevation_degrees.value_or(0);
        if (elevation < 0 && !model.batch.sun_sweep_frame_count) {
            warn(std::format(
                "--sun-at: the sun is {:.1f} degrees below the horizon at {}; check the time zone",
                -elevation, text));
        }
    }
}

}  // namespace sunlit::batch
