// Projects a leaf's triangles onto a tile of camera rays, and declares the two intersection
// methods.
#pragma once

#include <span>

#include "core/kernel/trace/mesh_rays.hpp"
#include "core/kernel/trace/tile_traversal.hpp"

namespace sunlit::kernel {

/// A triangle whose rectangle has no more rays than this is small.
inline constexpr int max_small_ray_count = 12;

/// Triangles in a space where ray (column, row) is the line x = column * w, y = row * w.
struct ClipSpaceTriangles {
    Float x[3];
    Float y[3];
    Float w[3];
    Float depth[3];

    [[nodiscard]] SUNLIT_INLINE EdgeTest test_edges(Float column, Float row) const {
        const Float left = -column;
        const Float up = -row;
        return {{fma(left, w[0], x[0]), fma(left, w[1], x[1]), fma(left, w[2], x[2])},
                {fma(up, w[0], y[0]), fma(up, w[1], y[1]), fma(up, w[2], y[2])}};
    }
};

/// One packet of a leaf's triangles, projected.
struct ProjectedTriangles {
    static constexpr int max_batch_size = VisibleBatch::max_box_count * bvh::max_leaf_size / width;

    ClipSpaceTriangles triangles;
    RayRects rects;
    /// The ray count of each small triangle's rectangle, and 0 for the others.
    Float small_ray_counts;
    /// 1 over the column count of each rectangle.
    Float inverse_widths;
    bvh::NodeRef leaf;
    /// The index in `leaf` of the triangle in lane 0.
    int start;

    /// Returns the lanes of the visible triangles that are not small.
    SUNLIT_INLINE unsigned project(const TileRays& rays, const TriangleVertices& vertices,
                                   bvh::NodeRef source_leaf, int source_start) {
        leaf = source_leaf;
        start = source_start;
        Float columns[3];
        Float rows[3];
        // The results in lanes past the end of the leaf are ignored.
        for (int k = 0; k < 3; ++k) {
            const Vector vertex = vertices[k] - Vector(rays.origin);
            triangles.x[k] = dot(vertex, Vector(rays.to_column));
            triangles.y[k] = dot(vertex, Vector(rays.to_row));
            triangles.depth[k] = dot(vertex, Vector(rays.forward));
            triangles.w[k] = rays.orthographic ? Float(1) : triangles.depth[k];
            const Float scale = 1.0f / triangles.w[k];
            columns[k] = triangles.x[k] * scale;
            rows[k] = triangles.y[k] * scale;
        }
        const auto min3 = [](const Float(&v)[3]) { return min(min(v[0], v[1]), v[2]); };
        const auto max3 = [](const Float(&v)[3]) { return max(max(v[0], v[1]), v[2]); };
        rects = RayRects(rays, min3(columns), max3(columns), min3(rows), max3(rows),
                         min3(triangles.w) <= 0x1p-60f);
        const Mask visible = Mask::from_bits(first_lanes(source_leaf.count - source_start)) &
                             rects.has_rays() & (max3(triangles.depth) > 0);
        const Float widths = rects.last_column - rects.first_column + 1;
        const Float ray_counts = widths * (rects.last_row - rects.first_row + 1);
        const Mask small = visible & (ray_counts <= max_small_ray_count);
        small_ray_counts = select(small, ray_counts, Float(0));
        inverse_widths = 1.0f / widths;

        return bits(visible & ~small);
    }
};

/// Chooses between coplanar triangles: a front face wins over a back face, then the greater
/// TriangleId. While ties are resolved, the depth of a hit is stored times `depth_scale`, so that a
/// tied triangle passes culling and the depth test.
class TieResolver {
public:
    static constexpr float depth_scale = 1 + 0x1p-17f;
    /// A hit that passes the depth test is a tie if its depth exceeds the stored one times this.
    static constexpr float tie_scale = 1 - 0x1p-16f;

    TieResolver(const MeshView& mesh, const TileRays& rays, const TriangleHits& hits, float* depth)
        : mesh_(mesh), rays_(rays), hits_(hits), depth_(depth) {
        if (mesh.materials.resolves_ties) {
            std::copy_n(depth, tile_rays, initial_depths_);
        }
    }

    /// Call it after the traversal.
    void remove_depth_scale() const;

    /// Whether the triangle that `leaf` and `slot` encode replaces the current hit of `ray`.
    bool wins_tie(int ray, std::int32_t leaf, std::int32_t slot);

private:
    const MeshView& mesh_;
    const TileRays& rays_;
    const TriangleHits& hits_;
    float* depth_;
    /// A ray whose depth is unchanged has no hit to tie with.
    alignas(64) float initial_depths_[tile_rays];
    /// The result depends only on the two triangles, and adjacent rays tie on the same pair.
    std::array<std::int32_t, 4> cached_pair_{0, -1, 0, -1};
    bool cached_result_ = true;
};

/// Where the hits on one BVH are recorded. See `find_nearest_triangles`.
struct HitTarget {
    const MeshView& mesh;
    const InstanceView* instance;
    float* depth;
    TriangleHits& hits;
    const float* min_depths;
    /// Null unless ties are resolved.
    TieResolver* ties;
};

// Both return whether they recorded any hit.

bool intersect_small_triangles(const HitTarget& target, std::span<const ProjectedTriangles> batch);

/// `rect` must contain all the triangles in `lanes`.
bool intersect_large_triangles(const HitTarget& target, const ProjectedTriangles& projected,
                               unsigned lanes, RayRect rect);

}  // namespace sunlit::kernel
