// Preprocessing for meshes whose triangles' boxes overlap heavily, which defeats any BVH: exact
// duplicates are dropped, and slivers are split (Ernst and Greiner, "Early split clipping for
// bounding volume hierarchies", 2007). Other meshes pay only for a small sample.
#pragma once

#include <optional>
#include <sunlit/buffer.hpp>

#include "core/abi/bvh_build.hpp"

namespace sunlit::bvh {

/// The primitives to build over. Each is a triangle, with a box around all or part of it.
struct TriangleReferences {
    Buffer<std::uint32_t> triangles;
    /// In working space.
    Buffer<Aabb> boxes;
    /// Of the mesh's triangles that are not degenerate, duplicates included.
    std::size_t triangle_count = 0;
    /// Whether some triangle has several references.
    bool has_splits = false;
};

/// Returns nullopt if the triangles themselves will do. `extent` is the mesh's box in working
/// space. With `drops_duplicates`, of triangles with identical vertices only the last may be kept.
std::optional<TriangleReferences> make_triangle_references(const TransformedMeshView& mesh,
                                                           const Aabb& extent,
                                                           bool drops_duplicates);

}  // namespace sunlit::bvh
