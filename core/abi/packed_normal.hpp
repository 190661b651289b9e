// Vertex normals: the smoothing rule, and their packing into 32 bits. Ten bits an axis are within a
// tenth of a degree.
#pragma once

#include <cmath>
#include <cstdint>

namespace sunlit::kernel {

/// Faces that differ by more than 35 degrees meet in a sharp edge.
inline constexpr float crease_cosine = 0.819f;

/// A face's weight at a vertex, given the dot product of its two edges there: its area times an
/// approximation of its angle. The area keeps a large face flat beside a small fillet, and the
/// angle makes the result independent of how a face was triangulated.
template <class Real>
[[gnu::always_inline]] inline Real compute_smoothing_weight(Real twice_area, Real edge_dot) {
    using std::abs;
    return twice_area * (1.0f - edge_dot / (abs(edge_dot) + twice_area));
}

inline constexpr float packed_normal_scale = 511;

/// Takes the components times `packed_normal_scale`, plus 512.5, as scalar or SIMD integers.
template <class Ints>
constexpr Ints pack_normal(Ints x, Ints y, Ints z) {
    return x | y << 10 | z << 20;
}

/// One component, times `packed_normal_scale`.
template <class Ints>
constexpr Ints unpack_normal(Ints packed, int axis) {
    return (packed >> (10 * axis) & 1023) - 512;
}

}  // namespace sunlit::kernel
