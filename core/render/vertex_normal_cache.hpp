// The vertex normals of a BVH's triangles: authored where the mesh has them, else smoothed.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/abi/kernel_table.hpp"
#include "core/accel/bvh/scene_bvh.hpp"

namespace sunlit {

/// Smoothing costs several times the build, and an image shows little of a large mesh, so a leaf's
/// normals are computed when a ray first hits it. All members are thread-safe.
class VertexNormalCache {
public:
    /// The arguments must outlive the cache. `is_flattened` means that `geometry` has the
    /// instances' transforms applied.
    VertexNormalCache(const bvh::SceneBvh::Geometry& geometry,
                      std::span<const MeshInstance> instances, bool is_flattened,
                      const kernel::KernelTable& kernel);

    [[nodiscard]] kernel::NormalsView get_view();
    void compute_all();

private:
    /// Writes the leaf's rows, and caches a copy.
    void compute_rows(bvh::NodeRef leaf, std::int32_t* rows);
    /// Returns nullopt if the kernel is to smooth the triangle's normals.
    [[nodiscard]] std::optional<std::array<Vec3, 3>> get_explicit_normals(bvh::NodeRef leaf,
                                                                          int triangle) const;

    const bvh::SceneBvh::Geometry& geometry_;
    bvh::TriangleBvhView bvh_;
    std::span<const MeshInstance> instances_;
    bool is_flattened_;
    bool has_explicit_normals_;
    const kernel::KernelTable& kernel_;
    /// Empty unless the BVH has split triangles.
    std::vector<std::array<Float3, 3>> welded_normals_;
    Buffer<std::int32_t> rows_;
    std::vector<std::atomic<kernel::LeafState>> states_;
};

}  // namespace sunlit
