// A point cloud as a BVH of discs and spheres, just large enough to close the sampled surface.
#pragma once

#include <sunlit/mesh.hpp>

#include "core/abi/working_space.hpp"
#include "core/accel/bvh/build.hpp"

namespace sunlit {

/// The arrays are in BVH order and in working space.
struct PointBvh : bvh::Bvh {
    /// All x, then all y, then all z, each `plane_size` apart.
    Buffer<float> centers;
    std::size_t plane_size = 0;
    Buffer<float> radii;
    /// See `PointCloudView`.
    Buffer<std::int32_t> normals;
    bool has_discs = false;
    bool has_shading_normals = false;

    [[nodiscard]] std::uint32_t get_count() const { return primitive_indices.size(); }
    [[nodiscard]] const float* get_plane(int axis) const {
        return centers.data() + axis * plane_size;
    }
    [[nodiscard]] Float3 get_center(std::uint32_t point) const {
        return {get_plane(0)[point], get_plane(1)[point], get_plane(2)[point]};
    }
};

/// Leaves out points that are not finite, and repeated points if there are many. With
/// `releases_mesh`, frees all arrays of `cloud` but its colors. Throws Error if a radius is
/// invalid.
PointBvh build_point_bvh(const Mesh& cloud, const Transform& transform, const WorkingSpace& space,
                         const bvh::BuildKernel& kernel, bool releases_mesh);

}  // namespace sunlit
