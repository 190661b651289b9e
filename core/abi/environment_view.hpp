// The light that arrives from infinitely far away, besides the sun.
#pragma once

#include <array>
#include <sunlit/math.hpp>

namespace sunlit::kernel {

/// An equirectangular image, as in EnvironmentImage. One more float is readable after its texels.
struct EnvironmentLevel {
    const Color* texels;
    int width;
    int height;
};

/// The terms 1, x, y, z, xy, yz, xz, x^2 - y^2 and z^2 of a unit vector, which span the spherical
/// harmonics up to order 2 (Ramamoorthi and Hanrahan, 2001).
inline constexpr int irradiance_term_count = 9;

/// Dielectrics that are at least this rough need only the environment's irradiance.
inline constexpr float max_glossy_roughness = 0.29f;

struct EnvironmentView {
    /// The coefficients of the irradiance over pi, as a polynomial in the normal. Exposed.
    std::array<Color, irradiance_term_count> irradiance{};
    /// The image's east, up and north.
    std::array<Float3, 3> axes{};
    /// The radiance, and copies that are each half as large and twice as blurred. Null if the frame
    /// has no use for them.
    const EnvironmentLevel* levels = nullptr;
    int level_count = 0;
    /// The exposure, which multiplies the texels.
    float scale = 1;
};

}  // namespace sunlit::kernel
