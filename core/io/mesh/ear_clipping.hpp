// Triangulating a concave polygon in the plane.
#pragma once

#include <optional>
#include <sunlit/mesh.hpp>
#include <vector>

namespace sunlit {

/// Splits a counterclockwise outline of n finite points into n - 2 triangles, some of which may
/// have no area. The outline may touch itself, as where a bridge edge joins a hole to the boundary.
/// For a self-intersecting one the result is approximate, or empty if the search exceeds its step
/// limit.
std::optional<std::vector<Triangle>> clip_ears(const std::vector<Float2>& outline);

}  // namespace sunlit
