// Measures how enclosed the camera is. It looks in all directions, under a uniform sky and no sun,
// so the reading stays steady while the camera turns and while the sun moves.
#pragma once

#include "core/render/path_sampler.hpp"

namespace sunlit {

struct MeterReading {
    /// The mean irradiance of the surrounding surfaces, relative to that of open ground.
    float daylight_factor = 1;
    /// Their mean irradiance, over pi, from emissive materials.
    float emitted_irradiance = 0;

    /// From 0 for an exterior view to 1 for an interior.
    [[nodiscard]] float compute_enclosure() const;
};

/// With `meters_image`, it measures the surfaces in the image instead of those around the camera.
MeterReading meter_light(const PathSampler& sampler, bool meters_image, int bounces);

struct AutoExposure {
    float gain = 1;
    /// The exposed radiance that a room with too little light of its own needs besides.
    float fill_radiance = 0;
};

AutoExposure compute_auto_exposure(const MeterReading& reading);

}  // namespace sunlit
