// The real sun of each frame: repeated times, and sweeps through their days.
#pragma once

#include "core/scene/options/configuration.hpp"

namespace sunlit {

/// Gives the sun's times the scene's location, turns the sun's azimuth to true north, and points
/// `image.sun` at the first time. Throws Error if a time needs a location that the scene lacks.
void locate_sun(Configuration& configuration, const std::optional<Georeference>& georeference);

/// Whether the local time of some frame may depend on the scene, or on its own options.
bool needs_scene_for_times(const Configuration& configuration);

/// One for each time, times the frames of a sweep.
int count_sun_frames(const Configuration& configuration);

/// Unset if the sun is not the real one. Needs `locate_sun`. Throws Error in a polar night.
std::optional<PlaceAndTime> find_frame_time(const Configuration& configuration, int frame_index);

/// The sun at `time`, with its azimuth from the scene's north.
SunAngles compute_scene_sun(const Configuration& configuration, const PlaceAndTime& time);

}  // namespace sunlit
