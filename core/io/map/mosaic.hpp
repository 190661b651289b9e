// Joining height maps that are tiles of one grid.
#pragma once

#include <sunlit/error.hpp>
#include <sunlit/scene.hpp>

namespace sunlit {

/// Replaces each group of adjoining height maps on one lattice with a single map, which fills the
/// cells between the tiles, and gives all height maps one palette range.
void join_height_maps(Scene& scene, const WarningHandler& warn);

}  // namespace sunlit
