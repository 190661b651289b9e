// Four floats in one register, for code outside the kernels. Every 64-bit CPU has these.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace sunlit::simd {

using Quad = float __attribute__((vector_size(16)));
using IntQuad = std::int32_t __attribute__((vector_size(16)));

inline Quad make_quad(float value) { return Quad{value, value, value, value}; }

/// Reads four floats, so one more must follow a three-component vector.
inline Quad load_quad(const float* from) {
    Quad quad;
    std::memcpy(&quad, from, sizeof quad);
    return quad;
}
inline void store_quad(float* to, Quad quad) { std::memcpy(to, &quad, sizeof quad); }

/// Both give `a` where `b` is NaN.
inline Quad min(Quad a, Quad b) { return b < a ? b : a; }
inline Quad max(Quad a, Quad b) { return b > a ? b : a; }

inline Quad abs(Quad quad) {
    return std::bit_cast<Quad>(std::bit_cast<IntQuad>(quad) & 0x7fffffff);
}

inline IntQuad truncate(Quad quad) { return __builtin_convertvector(quad, IntQuad); }

/// (y, z, x), and x again.
inline Quad rotate_xyz(Quad q) { return __builtin_shufflevector(q, q, 1, 2, 0, 0); }

/// The largest of x, y and z, in every lane.
inline Quad max_xyz(Quad q) {
    const Quad rotated = rotate_xyz(q);
    return max(max(rotated, rotate_xyz(rotated)), __builtin_shufflevector(q, q, 0, 1, 2, 2));
}

/// The x, the y and the z of four vectors.
inline std::array<Quad, 3> transpose_xyz(Quad a, Quad b, Quad c, Quad d) {
    const Quad xy_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Quad xy_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const Quad z_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const Quad z_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return {__builtin_shufflevector(xy_ab, xy_cd, 0, 1, 4, 5),
            __builtin_shufflevector(xy_ab, xy_cd, 2, 3, 6, 7),
            __builtin_shufflevector(z_ab, z_cd, 0, 1, 4, 5)};
}

}  // namespace sunlit::simd
