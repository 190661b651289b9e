// The built-in environments. Directions are unit vectors whose components are east, up and north,
// with the sun's azimuth at north.
#pragma once

#include <sunlit/options.hpp>

namespace sunlit {

/// The default of `Sun::color`. `sun_height` is the sine of the sun's elevation.
Color compute_sun_color(const Environment& environment, float sun_height);

class AnalyticEnvironment {
public:
    AnalyticEnvironment(EnvironmentPreset preset, float sun_height);

    [[nodiscard]] Color evaluate_radiance(const Float3& direction) const;

private:
    [[nodiscard]] Color evaluate_clear_sky(const Float3& direction) const;

    EnvironmentPreset preset_;
    float sun_height_;
    Color zenith_;
    Color horizon_;
    Color aureole_;
    Color ground_;
};

}  // namespace sunlit
