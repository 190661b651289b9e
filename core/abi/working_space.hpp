// The working space, in which kernels compute with floats.
#pragma once

#include <sunlit/math.hpp>

namespace sunlit {

/// The scene's coordinates, translated and scaled so that the model is about a thousand units
/// across and near the origin. There floats are most precise, and products neither overflow nor
/// underflow. The axes keep their directions.
struct WorkingSpace {
    Vec3 origin;
    /// A power of two, so scaling is exact.
    double scale = 1;

    [[nodiscard]] Vec3 to_working(Vec3 point) const { return (point - origin) * scale; }
    [[nodiscard]] Vec3 to_scene(Vec3 point) const { return point / scale + origin; }
};

inline WorkingSpace make_working_space(const Bounds& bounds) {
    WorkingSpace space;
    const Vec3 size = bounds.size();
    const double longest = std::max({size.x, size.y, size.z});
    for (int axis = 0; axis < 3 && !bounds.empty(); ++axis) {
        // Moving a model that is already near the origin would only round its coordinates.
        const double center = bounds.centre()[axis];
        space.origin[axis] = std::abs(center) > 2 * longest ? center : 0;
    }
    if (longest > 0) {
        space.scale = std::ldexp(1.0, std::clamp(9 - std::ilogb(longest), -120, 120));
    }
    return space;
}

}  // namespace sunlit
