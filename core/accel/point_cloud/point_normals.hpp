// The normals that orient the discs of a point cloud.
#pragma once

#include "core/abi/field_views.hpp"
#include "core/accel/point_cloud/point_bvh.hpp"

namespace sunlit {

/// Fills `bvh.normals` from those of `cloud`, if it has any.
void store_point_normals(const Mesh& cloud, const Transform& transform, PointBvh& bvh);

/// Fits a plane to the neighborhood of each point that has no normal. Unless `is_forced`, points
/// that sample no surface get none, and `bvh.normals` stays empty if most do not. The radii must be
/// those of `compute_point_radii`, and the boxes must bound only the centers.
void fit_point_normals(PointBvh& bvh, bool is_forced);

/// Of unit length. `packed` must not be `PointCloudView::no_normal`.
inline Vec3 unpack_point_normal(std::int32_t packed) {
    const auto get_component = [&](int axis) {
        return double(kernel::unpack_normal(packed, axis));
    };
    return normalize({get_component(0), get_component(1), get_component(2)});
}

}  // namespace sunlit
