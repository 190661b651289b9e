// Smooth vertex normals for a BVH with split triangles. The kernel's lazy search would count a
// triangle once for each leaf that holds it, so these are computed at once, by sorting the
// vertices.
#pragma once

#include <array>
#include <vector>

#include "core/accel/bvh/triangle_bvh.hpp"

namespace sunlit {

/// Returns unit normals, indexed by primitive index and then by vertex. A degenerate triangle has
/// zeros.
std::vector<std::array<Float3, 3>> compute_welded_normals(const bvh::TriangleBvh& bvh);

}  // namespace sunlit
