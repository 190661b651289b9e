// The edge test that all kinds of ray share (Woop, Benthin and Wald, "Watertight ray/triangle
// intersection", 2013).
#pragma once

#include "simd/lanes.hpp"

namespace sunlit::kernel {

/// Takes a triangle's vertices, projected along a ray that passes through (0, 0). Each weight has
/// the exact sign, and triangles that share a vertex project it identically, so the test is
/// watertight. Lanes may be rays or triangles.
struct EdgeTest {
    /// Proportional to the hit's barycentric coordinates.
    simd::Float weight[3];

    SUNLIT_INLINE EdgeTest(const simd::Float (&x)[3], const simd::Float (&y)[3])
        : weight{difference_of_products(x[1], y[2], y[1], x[2]),
                 difference_of_products(x[2], y[0], y[2], x[0]),
                 difference_of_products(x[0], y[1], y[0], x[1])} {}

    /// Also true if the triangle is exactly edge-on; then `interpolate` returns NaN.
    [[nodiscard]] SUNLIT_INLINE simd::Mask is_inside() const {
        return (min(min(weight[0], weight[1]), weight[2]) >= 0) |
               (max(max(weight[0], weight[1]), weight[2]) <= 0);
    }

    [[nodiscard]] SUNLIT_INLINE simd::Float get_total() const {
        return weight[0] + weight[1] + weight[2];
    }

    /// Interpolates vertex `values` at the hit.
    [[nodiscard]] SUNLIT_INLINE simd::Float interpolate(const simd::Float (&values)[3]) const {
        return fma(weight[0], values[0], fma(weight[1], values[1], weight[2] * values[2])) /
               get_total();
    }
};

}  // namespace sunlit::kernel
