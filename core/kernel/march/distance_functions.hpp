// The signed distance to each basic shape, from a point relative to its center.
#pragma once

#include "core/abi/field_views.hpp"
#include "core/kernel/march/lane_math.hpp"

namespace sunlit::kernel {

SUNLIT_INLINE Float compute_box_distance(const Vector& p, const Vector& half_sides) {
    const Vector beyond = abs(p) - half_sides;
    return length(max(beyond, Vector(0.0f, 0.0f, 0.0f))) +
           min(max(beyond.x, max(beyond.y, beyond.z)), 0.0f);
}

SUNLIT_INLINE Float compute_torus_distance(const Vector& p, const ShapeInstruction& torus) {
    const Float along = dot(p, Vector(torus.vector));
    const Float outward = length(fma(Vector(torus.vector), -along, p)) - torus.size;
    return sqrt(fma(outward, outward, along * along)) - torus.rounding;
}

/// For the sponge from -1 to 1: a cube, less three crossed bars through every cell of each size.
SUNLIT_INLINE Float compute_menger_distance(const Vector& p, int iterations) {
    const Vector extent = abs(p);
    Float distance = max(extent.x, max(extent.y, extent.z)) - 1.0f;
    float cell = 2;
    for (int i = 0; i < iterations && any(distance < cell / 6); ++i) {
        const auto from_middle = [per_cell = 1 / cell](Float x) {
            const Float cells = x * per_cell;
            return abs(cells - floor(cells + 0.5f));
        };
        const Vector off(from_middle(p.x), from_middle(p.y), from_middle(p.z));
        const Float median = max(min(off.x, off.y), min(max(off.x, off.y), off.z));
        distance = max(distance, fma(median, -cell, cell / 6));
        cell /= 3;
    }
    return distance;
}

struct ComplexLanes {
    Float re;
    Float im;
};
SUNLIT_INLINE ComplexLanes operator*(const ComplexLanes& a, const ComplexLanes& b) {
    return {fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
}

struct BulbOrbit {
    Float distance;
    /// How close the orbit came to the origin, which tells buds from crevices.
    Float closest;
};

/// White and Nylander's bulb, with the Hubbard-Douady estimate of distance. The angles are
/// multiplied by raising complex numbers to the power, which needs no trigonometry.
SUNLIT_INLINE BulbOrbit iterate_mandelbulb(const Vector& p, int power, int iterations) {
    constexpr float escape_radius = 2.5f;
    Vector z = p;
    const Float start = length(p);
    Float radius = start;
    Float derivative = 1.0f;
    Float closest = start;
    for (int i = 0; i < iterations; ++i) {
        const Mask bound = radius < escape_radius;
        if (!any(bound)) {
            break;
        }
        const Float ring = sqrt(fma(z.x, z.x, fma(z.z, z.z, 1e-20f)));
        const Float per_ring = 1.0f / ring;
        const ComplexLanes polar = raise_to_power(ComplexLanes{z.y, ring}, power);
        const ComplexLanes around =
            raise_to_power(ComplexLanes{z.z * per_ring, z.x * per_ring}, power);
        const Vector next(fma(polar.im, around.im, p.x), polar.re + p.y,
                          fma(polar.im, around.re, p.z));
        const Float growth = raise_to_power(radius, power - 1) * float(power);
        derivative = select(bound, min(fma(growth, derivative, 1.0f), 1e20f), derivative);
        z = select(bound, next, z);
        radius = length(z);
        closest = min(closest, radius);
    }
    const Float estimate = 0.5f * log(max(radius, 1e-10f)) * radius / derivative;
    // Far away the estimate is too bold, but no bulb reaches beyond a radius of 2.
    return {min(estimate, max(start - 2.0f, 0.5f)), closest};
}

}  // namespace sunlit::kernel
