// Merging the equal vertices of triangles that each store their own, as in STL.
#pragma once

#include <functional>
#include <sunlit/mesh.hpp>

namespace sunlit {

/// Vertices are merged within blocks of this many triangles, whose hash table fits in the L2 cache.
/// A vertex on the border of two blocks is stored twice, with equal coordinates.
inline constexpr std::size_t weld_block_triangles = 1 << 14;

/// Writes the 3 * `count` vertices of the triangles from index `first` on. Called in parallel.
using VertexBlockReader =
    std::function<void(std::size_t first, std::size_t count, Float3* vertices)>;

/// Appends `triangle_count` triangles and their distinct vertices to `mesh`.
void append_welded_triangles(std::size_t triangle_count, const VertexBlockReader& read, Mesh& mesh);

}  // namespace sunlit
