// The position of the sun at a location and time on the Earth.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <sunlit/georeference.hpp>
#include <sunlit/options.hpp>

namespace sunlit {

struct PlaceAndTime {
    /// North and east are positive.
    double latitude_degrees = 0;
    double longitude_degrees = 0;
    /// Since 1970-01-01T00:00Z.
    double unix_seconds = 0;
    /// The local clock, which decides the calendar day, is that of `time_zone` (an IANA name), else
    /// `utc_offset_seconds` ahead of UTC, else that of the longitude's nearest full hour.
    std::optional<int> utc_offset_seconds;
    std::string_view time_zone;
};

/// Reads "48.86,2.35,2024-06-21T15:30+02:00". A time needs its zone; a date alone means midday at
/// that longitude. Throws Error.
PlaceAndTime parse_place_and_time(std::string_view text);

/// The same, but `text` may omit the location if `default_location` is set, and the UTC offset if
/// `time_zone` is an IANA name such as "Europe/Paris".
PlaceAndTime resolve_place_and_time(std::string_view text,
                                    const std::optional<Location>& default_location,
                                    std::string_view time_zone);

/// The local time to the second, as in "2024-06-21T15:30:00+02:00".
std::string format_local_time(const PlaceAndTime& observer);

/// The sun as seen through the atmosphere, within 0.02 degrees from 1900 to 2100. The azimuth is
/// from true north. At night the elevation is negative.
SunAngles sun_angles(const PlaceAndTime& observer);

/// The time on the local day of `observer` when `fraction` of the interval from sunrise to sunset
/// has passed. Throws Error if the sun does not rise on that day.
PlaceAndTime compute_daylight_time(const PlaceAndTime& observer, double fraction);

/// The sun at `compute_daylight_time(observer, fraction)`.
SunAngles sun_during_day(const PlaceAndTime& observer, double fraction);

}  // namespace sunlit
