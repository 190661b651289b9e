// A BVH whose leaves hold their triangles' vertices.
#pragma once

#include <sunlit/mesh.hpp>

#include "core/abi/triangle_bvh_view.hpp"
#include "core/abi/working_space.hpp"
#include "core/accel/bvh/build.hpp"

namespace sunlit::bvh {

struct TriangleBvh : Bvh {
    /// In working space.
    SparseBuffer<float> leaves;
    LeafFormat format = LeafFormat::expanded;
    /// Excludes degenerate triangles.
    std::size_t triangle_count = 0;
    /// Whether a triangle may be in several leaves, whose boxes each hold only part of it.
    bool has_split_triangles = false;

    [[nodiscard]] TriangleBvhView get_view() const {
        return triangle_count == 0
                   ? TriangleBvhView{}
                   : TriangleBvhView{nodes.data(), leaves.data(), primitive_indices.data(), format};
    }
};

/// From this triangle count on, a mesh with shared vertices gets indexed leaves. Smaller meshes
/// stay in the cache, where expanded leaves are faster. Tuned with bench/micro/frame_benchmark.cpp.
inline constexpr std::size_t min_indexed_triangle_count = 1 << 20;

/// The box around the mesh's finite positions, with its origin added.
Bounds compute_vertex_bounds(const Mesh& mesh);

/// A box around the mesh's triangles, with its origin added. Unused vertices enlarge it by a factor
/// of at most 1000.
Bounds estimate_triangle_bounds(const Mesh& mesh);

struct TriangleHandling {
    /// The pages of `Mesh::triangles` may be released as the build consumes them, and must not be
    /// read afterwards.
    bool releases_pages = false;
    /// Of triangles with identical vertices, all but the last may be left out.
    bool drops_duplicates = false;
};

/// Triangles with no area or a non-finite vertex cannot be hit. `bounds` approximates the mesh's
/// bounds, with its origin added.
TriangleBvh build_triangle_bvh(const Mesh& mesh, const Bounds& bounds, const WorkingSpace& space,
                               const BuildOptions& options, TriangleHandling handling);

}  // namespace sunlit::bvh
