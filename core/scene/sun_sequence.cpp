#include "core/scene/sun_sequence.hpp"

#include <algorithm>

#include "core/base/error_context.hpp"

namespace sunlit {
namespace {

/// For a sweep with no time: an equinox, by default halfway between the equator and the north pole.
constexpr const char* default_sweep_date = "2024-03-20";
constexpr Location default_sweep_location{45, 0};

}  // namespace

void locate_sun(Configuration& configuration, const std::optional<Georeference>& georeference) {
    SunClock& clock = configuration.sun_clock;
    const std::optional<Location> location = georeference ? georeference->location : std::nullopt;
    clock.north_degrees =
        clock.stated_north_degrees.value_or(georeference ? georeference->north_degrees : 0);
    clock.times.clear();
    with_error_context("--sun-at", [&] {
        for (const std::string& text : clock.time_texts) {
            clock.times.push_back(resolve_place_and_time(text, location, clock.time_zone));
        }
    });
    if (clock.times.empty() && configuration.batch.sun_sweep_frame_count) {
        clock.times.push_back(resolve_place_and_time(
            default_sweep_date, location.value_or(default_sweep_location), clock.time_zone));
    }
    auto* const angles = std::get_if<SunAngles>(&configuration.image.sun.direction);
    if (!clock.times.empty()) {
        configuration.image.sun.direction = compute_scene_sun(configuration, clock.times.front());
    } else if (angles != nullptr && angles->azimuth_degrees) {
        *angles->azimuth_degrees += clock.stated_north_degrees.value_or(0);
    }
}

bool needs_scene_for_times(const Configuration& configuration) {
    const SunClock& clock = configuration.sun_clock;
    return clock.time_texts.empty() ||
           std::ranges::any_of(clock.time_texts, [&](const std::string& text) {
               // Midday, sunrise and sunset depend on the location; a time on the clock does not.
               return !text.contains(',') &&
                      (configuration.batch.sun_sweep_frame_count || !text.contains(':'));
           });
}

int count_sun_frames(const Configuration& configuration) {
    const std::size_t time_count =
        std::max<std::size_t>(configuration.sun_clock.time_texts.size(), 1);
    return int(std::min<std::size_t>(
        time_count * configuration.batch.sun_sweep_frame_count.value_or(1), max_frame_count + 1));
}

std::optional<PlaceAndTime> find_frame_time(const Configuration& configuration, int frame_index) {
    const std::vector<PlaceAndTime>& times = configuration.sun_clock.times;
    if (times.empty()) {
        return std::nullopt;
    }
    const std::optional<int> sweep_count = configuration.batch.sun_sweep_frame_count;
    const PlaceAndTime& time = times[frame_index / sweep_count.value_or(1) % times.size()];
    return sweep_count
               ? compute_daylight_time(time, (frame_index % *sweep_count + 0.5) / *sweep_count)
               : time;
}

SunAngles compute_scene_sun(const Configuration& configuration, const PlaceAndTime& time) {
    SunAngles angles = sun_angles(time);
    angles.azimuth_degrees =
        angles.azimuth_degrees.value_or(0) + configuration.sun_clock.north_degrees;
    return angles;
}

}  // namespace sunlit
