// Lookups in the environment.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// What a white surface with this unit normal reflects when nothing occludes the environment.
SUNLIT_INLINE Vector evaluate_irradiance(const EnvironmentView& environment, const Vector& n) {
    const Float terms[] = {
        n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.x * n.z, (n.x + n.y) * (n.x - n.y), n.z * n.z};
    Vector sum = to_vector(environment.irradiance[0]);
#pragma GCC unroll 8
    for (int i = 1; i < irradiance_term_count; ++i) {
        sum = fma(to_vector(environment.irradiance[i]), terms[i - 1], sum);
    }
    return max(sum, Float3{});
}

/// The mean radiance over a lobe around a unit direction, whose standard deviation is `spread`
/// radians. Needs `EnvironmentView::levels`. Any values are safe.
Vector evaluate_radiance(const EnvironmentView& environment, const Vector& direction, Float spread);

}  // namespace sunlit::kernel
