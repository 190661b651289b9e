// Small pieces of arithmetic that the marchers share.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

SUNLIT_INLINE Float mix(Float a, Float b, Float weight) { return fma(b - a, weight, a); }
SUNLIT_INLINE Vector mix(const Vector& a, const Vector& b, Float weight) {
    return fma(b - a, weight, a);
}
/// Rises smoothly from 0 at `from` to 1 at `to`.
SUNLIT_INLINE Float smoothstep(float from, float to, Float x) {
    const Float s = clamp((x - from) * (1 / (to - from)), 0.0f, 1.0f);
    return s * s * fma(s, -2.0f, 3.0f);
}
/// Overwrites only these lanes.
SUNLIT_INLINE void store_masked(Mask lanes, Float value, float* to) {
    select(lanes, value, Float::load(to)).store(to);
}
template <class Planes>
SUNLIT_INLINE void store_masked(Mask lanes, const Vector& value, Planes& planes, int offset) {
    select(lanes, value, Vector::load(planes, offset)).store(planes, offset);
}
SUNLIT_INLINE Vector gather_vectors(const std::array<const float*, 3>& planes, Int index) {
    return {gather(planes[0], index), gather(planes[1], index), gather(planes[2], index)};
}
SUNLIT_INLINE Vector face_against(const Vector& normal, const Vector& direction) {
    return normal * select(dot(normal, direction) > 0.0f, Float(-1.0f), 1.0f);
}
/// A bound on the rounding error of a camera ray's hit.
SUNLIT_INLINE Float compute_hit_error(const Vector& origin, Float depth) {
    return (max(max(abs(origin.x), abs(origin.y)), abs(origin.z)) + depth) * 0x1p-21f;
}
/// A divisor that keeps its sign and is never zero.
SUNLIT_INLINE Float make_nonzero(Float x) { return select(abs(x) < 1e-20f, Float(1e-20f), x); }

/// For an exponent of 1 or more.
template <class Number>
SUNLIT_INLINE Number raise_to_power(const Number& base, int exponent) {
    Number result = base;
    for (unsigned bit = std::bit_floor(unsigned(exponent)) / 2; bit != 0; bit /= 2) {
        result = result * result;
        if ((exponent & bit) != 0) {
            result = result * base;
        }
    }
    return result;
}

}  // namespace sunlit::kernel
