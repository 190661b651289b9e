// The ground, a shadow catcher: it is the background, darkened by the light that it loses.
#pragma once

#include "core/kernel/march/lane_math.hpp"

namespace sunlit::kernel {

/// What multiplies the background. `sunlight` is the cosine to the sun times its transmittance.
SUNLIT_INLINE Vector compute_ground_brightness(const Lighting& lighting, const Vector& sunlight,
                                               Float sky_visibility) {
    const Vector white(Float3{1, 1, 1});
    const Float cosine = max(dot(Vector(lighting.up), Vector(lighting.sun_direction)), 0);
    // Light that bounces off the model keeps its shadow from turning black.
    const Vector sky = fma(to_vector(lighting.sky), 1.5f, white * (1e-3f * lighting.exposure));
    const Vector total = fma(to_vector(lighting.sun), cosine, sky);
    const Vector lost = product(to_vector(lighting.sun), white * cosine - sunlight);
    const Vector shadow =
        max(Vector(lost.x / total.x, lost.y / total.y, lost.z / total.z), Float3{});
    // Occlusion dims all channels alike, or their 8-bit steps would draw colored contours.
    const Float occlusion = (1.0f - sky_visibility) * 0.9f * sky.y / (total.y - max(lost.y, 0));
    return white - fma(white - shadow, occlusion, shadow);
}

/// Falls to 0 at the image's border, so that a transparent image's shadow has no cut edge.
/// (`column`, `row`) is the pixel of the packet's first lane.
SUNLIT_INLINE Float compute_border_fade(const FrameParameters& frame, float column, float row) {
    const Float x = get_lane_columns() + column;
    const Float y = get_lane_rows() + row;
    const float fade_width = 0.08f * float(std::min(frame.width, frame.height));
    return smoothstep(0.5f, 0.5f + fade_width, min(x, float(frame.width - 1) - x)) *
           smoothstep(0.5f, 0.5f + fade_width, min(y, float(frame.height - 1) - y));
}

}  // namespace sunlit::kernel
