// The acceleration structure of a scene's triangles.
#pragma once

#include <span>
#include <vector>

#include "core/abi/mesh_view.hpp"
#include "core/accel/bvh/instancing_plan.hpp"
#include "core/accel/bvh/triangle_bvh.hpp"

namespace sunlit::bvh {

struct SceneBvh {
    /// A BVH, and the MeshInstances whose triangles are its primitives. A BLAS has one range, which
    /// names its first instance.
    struct Geometry {
        TriangleBvh bvh;
        std::vector<kernel::InstanceRange> ranges;
    };

    /// The flattened meshes, in the scene's working space, and then each BLAS, in its mesh's.
    std::vector<Geometry> geometries;
    Buffer<kernel::InstanceView> instances;
    Bvh top_level;
    /// Over all instances, excluding degenerate triangles.
    std::uint64_t triangle_count = 0;
    /// In working space.
    Bounds bounds;

    /// Without normals, materials or geometry records.
    [[nodiscard]] kernel::MeshView get_view() const;

    /// The support function: the greatest `dot(direction, vertex)` in working space, underestimated
    /// by at most `tolerance`.
    [[nodiscard]] double compute_support(Vec3 direction, double tolerance) const;
};

/// With `releases_meshes`, frees the positions of each exclusive mesh, and its triangles too unless
/// they index other vertex attributes.
SceneBvh build_scene_bvh(std::span<const MeshInstance> instances, const InstancingPlan& plan,
                         const WorkingSpace& space, const BuildOptions& options,
                         bool releases_meshes);

}  // namespace sunlit::bvh
