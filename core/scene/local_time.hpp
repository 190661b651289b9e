// The local clock of an observer.
#pragma once

#include <sunlit/solar.hpp>

namespace sunlit {

inline constexpr double seconds_per_day = 86400;
/// Of the Earth's rotation.
inline constexpr double seconds_per_degree = seconds_per_day / 360;

/// How far the local clock is ahead of UTC. Throws Error if the time zone is unknown.
int get_utc_offset_seconds(const PlaceAndTime& observer);

}  // namespace sunlit
