// The formulas are those of Jean Meeus, Astronomical Algorithms, chapters 12, 13, 16 and 25.
#include <algorithm>
#include <cmath>
#include <format>
#include <sunlit/error.hpp>
#include <sunlit/solar.hpp>

#include "core/scene/local_time.hpp"

namespace sunlit {
namespace {

double sin_degrees(double angle) { return std::sin(radians(angle)); }
double cos_degrees(double angle) { return std::cos(radians(angle)); }
double to_degrees(double angle) { return angle / radians(1); }

/// In degrees. The hour angle is 0 at local solar noon, and lies between -180 and 180.
struct Equatorial {
    double declination;
    double hour_angle;
};

Equatorial compute_equatorial_sun(const PlaceAndTime& observer) {
    constexpr double j2000_unix_seconds = 946'728'000;
    const double days = (observer.unix_seconds - j2000_unix_seconds) / seconds_per_day;
    const double centuries = days / 36525;

    const double mean_longitude = 280.46646 + centuries * (36000.76983 + centuries * 0.0003032);
    const double anomaly = 357.52911 + centuries * (35999.05029 - centuries * 0.0001537);
    const double equation_of_center = (1.914602 - 0.004817 * centuries) * sin_degrees(anomaly) +
                                      0.019993 * sin_degrees(2 * anomaly) +
                                      0.000289 * sin_degrees(3 * anomaly);
    const double lunar_node = 125.04 - 1934.136 * centuries;
    const double nutation = -0.00478 * sin_degrees(lunar_node);
    constexpr double aberration = -0.00569;
    const double longitude = mean_longitude + equation_of_center + aberration + nutation;
    const double obliquity = 23.439291 - 0.0130042 * centuries + 0.00256 * cos_degrees(lunar_node);

    const double right_ascension = to_degrees(
        std::atan2(cos_degrees(obliquity) * sin_degrees(longitude), cos_degrees(longitude)));
    const double sidereal_time =
        280.46061837 + 360.98564736629 * days + nutation * cos_degrees(obliquity);
    return {to_degrees(std::asin(sin_degrees(obliquity) * sin_degrees(longitude))),
            std::remainder(sidereal_time + observer.longitude_degrees - right_ascension, 360)};
}

/// The atmospheric refraction for a geometric `elevation` in degrees.
double compute_refraction_degrees(double elevation) {
    if (elevation < -1) {
        return 0;
    }
    return std::max(0.0, 1.02 / 60 / std::tan(radians(elevation + 10.3 / (elevation + 5.11))));
}

}  // namespace

SunAngles sun_angles(const PlaceAndTime& observer) {
    const Equatorial sun = compute_equatorial_sun(observer);
    const double polar = sin_degrees(sun.declination);
    const double meridian = cos_degrees(sun.declination) * cos_degrees(sun.hour_angle);
    const double east = -cos_degrees(sun.declination) * sin_degrees(sun.hour_angle);
    const double sine = sin_degrees(observer.latitude_degrees);
    const double cosine = cos_degrees(observer.latitude_degrees);
    const double north = polar * cosine - meridian * sine;
    const double up = polar * sine + meridian * cosine;

    const double elevation = to_degrees(std::atan2(up, std::hypot(east, north)));
    return {.azimuth_degrees = std::fmod(to_degrees(std::atan2(east, north)) + 360, 360),
            .elevation_degrees = elevation + compute_refraction_degrees(elevation)};
}

PlaceAndTime compute_daylight_time(const PlaceAndTime& observer, double fraction) {
    const double offset = get_utc_offset_seconds(observer);
    const double local_day = std::floor((observer.unix_seconds + offset) / seconds_per_day);
    PlaceAndTime noon = observer;
    noon.unix_seconds = (local_day + 0.5) * seconds_per_day - offset;
    noon.unix_seconds -= compute_equatorial_sun(noon).hour_angle * seconds_per_degree;
    const double cos_sunset = -std::tan(radians(observer.latitude_degrees)) *
                              std::tan(radians(compute_equatorial_sun(noon).declination));
    if (cos_sunset >= 1) {
        throw Error(std::format("the sun does not rise at latitude {} on that day; pick another",
                                observer.latitude_degrees));
    }
    const double daylight_seconds =
        2 * to_degrees(std::acos(std::max(cos_sunset, -1.0))) * seconds_per_degree;
    PlaceAndTime result = noon;
    result.unix_seconds += (fraction - 0.5) * daylight_seconds;
    return result;
}

SunAngles sun_during_day(const PlaceAndTime& observer, double fraction) {
    return sun_angles(compute_daylight_time(observer, fraction));
}

}  // namespace sunlit
