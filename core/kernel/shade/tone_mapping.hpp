// From scene radiance to display values.
#pragma once

#include "core/kernel/march/lane_math.hpp"

namespace sunlit::kernel {

/// Khronos PBR Neutral: colors below 0.76 keep their hue and saturation, and brighter ones roll off
/// to white. The curve subtracts a dielectric's reflection of the environment. Khronos's 0.04 is
/// for a radiance of 1; here the environment has less than half of that, and `coverage` scales it.
SUNLIT_INLINE Vector map_tones(const Vector& radiance, Float coverage) {
    constexpr float reflection = 0.016f;
    constexpr float compression_start = 0.76f;
    constexpr float headroom = 1 - compression_start;
    constexpr float desaturation = 0.15f;

    const Float darkest = min(min(min(radiance.x, radiance.y), radiance.z), 2 * reflection);
    const Float offset = darkest * fma(darkest, -0.25f / reflection, 1) * coverage;
    const Vector color = radiance - Vector(offset, offset, offset);
    const Float peak = max(max(color.x, color.y), color.z);
    const Mask is_bright = peak > compression_start;
    if (!any(is_bright)) {
        return color;
    }
    const Float new_peak = 1.0f - headroom * headroom / (peak + (headroom - compression_start));
    const Float saturation = 1.0f / fma(peak - new_peak, desaturation, 1);
    return select(is_bright,
                  mix(Vector(new_peak, new_peak, new_peak), color * (new_peak / peak), saturation),
                  color);
}

}  // namespace sunlit::kernel
