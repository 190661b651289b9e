// The build policy: which objects are copied into the flattened BVH, and which instance a BLAS.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/scene/instance.hpp"

namespace sunlit::bvh {

/// A distinct mesh, and the MeshInstances that use it, as ascending indices.
struct MeshUsage {
    const Mesh* mesh = nullptr;
    /// From `estimate_triangle_bounds`.
    Bounds bounds;
    std::vector<std::uint32_t> flattened;
    std::vector<std::uint32_t> instanced;
    /// Whether only the MeshInstances and their Scene own the mesh.
    bool is_exclusive = false;
    /// Whether any material has an alpha cutoff, so that a triangle may not hide its duplicates.
    bool has_cutouts = false;
    /// Of the instances left out because a later one is identical.
    std::size_t duplicate_count = 0;
};

struct InstancingPlan {
    /// In order of first use. Instances whose transform leaves no area are in no list.
    std::vector<MeshUsage> meshes;
    /// Approximates the bounds of all triangles, in the scene's coordinates.
    Bounds bounds;
};

/// The rows of the inverse of a transform's linear part.
std::array<Vec3, 3> compute_inverse_rows(const Transform& transform);

/// Skeel's condition number of the linear part: the factor by which a round trip through object
/// space amplifies rounding errors. It is 1 to 3 for any scale followed by a rotation.
double compute_condition_number(const Transform& transform);

/// Flattens single-use meshes, singular transforms, and the smallest shared meshes up to
/// `flattening_budget` triangles. Throws Error if the scene exceeds a limit.
InstancingPlan plan_instancing(std::span<const MeshInstance> instances,
                               std::uint64_t flattening_budget);

}  // namespace sunlit::bvh
