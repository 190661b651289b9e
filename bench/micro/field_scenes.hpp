// Marched scenes of any size, for the benchmarks.
#pragma once

#include <sunlit/scene.hpp>

namespace sunlit::bench {

/// A square of fractal hills, one unit across, with detail down to the last sample.
HeightMap fractal_hills(int side);

/// The same surface as two triangles a cell.
Mesh triangles_of(const HeightMap& map);

/// Colored points scattered at random, in no order, over a lumpy knotted tube.
Mesh scanned_knot(int points);

}  // namespace sunlit::bench
