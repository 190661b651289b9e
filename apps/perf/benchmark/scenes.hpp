// The scenes that the benchmarks generate, so that they need no files.
#pragma once

#include <sunlit/scene.hpp>

namespace sunlit::bench {

/// A rippled, knotted tube above a plate, with about `triangle_count` triangles. It shadows itself
/// and the plate.
Scene make_knot_scene(int triangle_count);
Scene make_terrain_scene();
Scene make_fractal_scene();

}  // namespace sunlit::bench
