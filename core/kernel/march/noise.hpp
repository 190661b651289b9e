// Seeded gradient noise. It is hashed rather than looked up, so lanes never touch memory.
#pragma once

#include "core/kernel/march/lane_math.hpp"

namespace sunlit::kernel {

/// One axis of the lattice cell around a point.
struct NoiseAxis {
    /// Hashes of the cell's two ends.
    Int key[2];
    /// The point's offsets from them.
    Float offset[2];
    /// The second end's weight.
    Float weight;

    SUNLIT_INLINE NoiseAxis(Float x, std::int32_t multiplier, std::int32_t seed) {
        const Float cell = floor(x);
        const Float f = x - cell;
        key[0] = to_int(cell) * multiplier + seed;
        key[1] = key[0] + multiplier;
        offset[0] = f;
        offset[1] = f - 1.0f;
        weight = f * f * f * fma(f, fma(f, 6.0f, -15.0f), 10.0f);
    }
    [[nodiscard]] SUNLIT_INLINE Float weight_slope() const {
        const Float both = offset[0] * offset[1];
        return both * both * 30.0f;
    }
};

inline constexpr std::int32_t noise_multipliers[] = {0x2c1b3c6d, 0x297a2d39, 0x5bd1e995,
                                                     0x45d9f3b5};
/// Gradients are whole 32-bit numbers; this brings them to between -1 and 1.
inline constexpr float per_gradient = 0x1p-31f;

struct SlopedNoise {
    Float value;
    Float slope_x;
    Float slope_z;
};

/// Between -1 and 1, and mostly within half of that.
SUNLIT_INLINE SlopedNoise noise(Float x, Float z, std::int32_t seed) {
    const NoiseAxis u(x, noise_multipliers[0], seed);
    const NoiseAxis v(z, noise_multipliers[1], 0x3779b9);
    const auto corner = [&](int i, int j) {
        const Int hash = (u.key[i] ^ v.key[j]) * noise_multipliers[3];
        const Float gx = to_float(hash);
        const Float gz = to_float(hash << 9);
        return SlopedNoise{fma(gx, u.offset[i], gz * v.offset[j]), gx, gz};
    };
    const auto edge = [&](int j) {
        const SlopedNoise a = corner(0, j);
        const SlopedNoise b = corner(1, j);
        return SlopedNoise{
            mix(a.value, b.value, u.weight),
            fma(b.value - a.value, u.weight_slope(), mix(a.slope_x, b.slope_x, u.weight)),
            mix(a.slope_z, b.slope_z, u.weight)};
    };
    const SlopedNoise a = edge(0);
    const SlopedNoise b = edge(1);
    return {mix(a.value, b.value, v.weight) * per_gradient,
            mix(a.slope_x, b.slope_x, v.weight) * per_gradient,
            fma(b.value - a.value, v.weight_slope(), mix(a.slope_z, b.slope_z, v.weight)) *
                per_gradient};
}

SUNLIT_INLINE Float noise(const Vector& p, std::int32_t seed) {
    const NoiseAxis u(p.x, noise_multipliers[0], seed);
    const NoiseAxis v(p.y, noise_multipliers[1], 0x3779b9);
    const NoiseAxis w(p.z, noise_multipliers[2], 0x6a09e6);
    const auto corner = [&](int i, int j, int k) {
        const Int hash = (u.key[i] ^ v.key[j] ^ w.key[k]) * noise_multipliers[3];
        return fma(to_float(hash), u.offset[i],
                   fma(to_float(hash << 7), v.offset[j], to_float(hash << 14) * w.offset[k]));
    };
    const auto face = [&](int k) {
        return mix(mix(corner(0, 0, k), corner(1, 0, k), u.weight),
                   mix(corner(0, 1, k), corner(1, 1, k), u.weight), v.weight);
    };
    return mix(face(0), face(1), w.weight) * per_gradient;
}

}  // namespace sunlit::kernel
