// Operations on axis-aligned boxes.
#pragma once

#include <sunlit/math.hpp>

namespace sunlit {

/// The box around a box's image.
inline Bounds transform_bounds(const Bounds& bounds, const Transform& transform) {
    Bounds result;
    for (int corner = 0; corner < 8 && !bounds.empty(); ++corner) {
        result.grow(transform.point(bounds.corner(corner)));
    }
    return result;
}

}  // namespace sunlit
