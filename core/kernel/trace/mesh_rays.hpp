// Rays against a scene's triangles. `counters` is null unless the render is measured.
#pragma once

#include "core/abi/kernel_table.hpp"
#include "core/kernel/tile.hpp"
#include "core/kernel/trace/edge_test.hpp"
#include "core/kernel/trace/triangle_packet.hpp"

namespace sunlit::kernel {

/// The triangle that each ray of a tile hit; read it through core/kernel/trace/hit_triangles.hpp.
/// Rejected hits are written past the last ray.
struct alignas(64) TriangleHits {
    /// The leaf's `NodeRef::first`.
    std::int32_t leaf[tile_rays + width];
    /// From the top: 24 bits of instance (0 for none), 4 of leaf size minus 1, and 4 of triangle.
    std::int32_t slot[tile_rays + width];

    static_assert(bvh::max_leaf_size == 16);
    static std::int32_t encode_instance(const MeshView& mesh, const InstanceView* instance) {
        return instance == nullptr ? 0 : std::uint32_t(instance - mesh.instances + 1) << 8;
    }
    static std::int32_t encode_triangle(bvh::NodeRef leaf, int index) {
        return (leaf.count - 1) << 4 | index;
    }
    SUNLIT_INLINE static LeafTriangle decode(const MeshView& mesh, std::uint32_t leaf,
                                             std::uint32_t slot) {
        return {slot >> 8 == 0 ? nullptr : mesh.instances + ((slot >> 8) - 1),
                {leaf, (slot >> 4 & 15) + 1},
                int(slot & 15)};
    }
    [[nodiscard]] SUNLIT_INLINE LeafTriangle get_triangle(const MeshView& mesh, int ray) const {
        return decode(mesh, leaf[ray], slot[ray]);
    }
};

/// Lowers `depth` wherever a triangle is nearer, and records it in `hits`. Returns whether any was.
/// Unless `min_depths` is null, a ray ignores hits up to its entry there.
bool find_nearest_triangles(const MeshView& mesh, const TileRays& rays, float* depth,
                            TriangleHits& hits, WorkCounters* counters,
                            const float* min_depths = nullptr);

/// Fills the G-buffer for the rays that have a hit.
void compute_surface_interactions(const FrameParameters& frame, const TileRays& rays,
                                  const TriangleHits& hits, GBuffer& gbuffer);

/// Zeroes the light of each ray that a triangle occludes.
void occlude_by_triangles(const MeshView& mesh, const ShadowRays& rays, WorkCounters* counters);

/// See `KernelTable::smooth_normals`.
void smooth_normals(const bvh::TriangleBvhView& bvh, bvh::NodeRef leaf, std::int32_t* rows);

/// Finds the nearest hit of each ray, or whether it has any.
void trace_rays(const MeshView& mesh, const RayBatch& batch);

/// Applies the materials' intersection filter to `lanes`, and returns those that remain. Lane i
/// holds a hit on triangle `indices[i]` of `leaf`. Call it only if `mesh.materials.has_filter`.
unsigned filter_leaf_hits(const MeshView& mesh, const InstanceView* instance, bvh::NodeRef leaf,
                          Int indices, const EdgeTest& edges, unsigned lanes);

}  // namespace sunlit::kernel
