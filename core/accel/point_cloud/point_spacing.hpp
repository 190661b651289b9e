// The radius that a cloud's points need to close the surface that they sample.
#pragma once

#include "core/accel/point_cloud/point_bvh.hpp"

namespace sunlit {

/// Fills `bvh.radii` with one value for each leaf, up to `max_radius`. The boxes must bound only
/// the centers.
void compute_point_radii(PointBvh& bvh, float max_radius);

}  // namespace sunlit
