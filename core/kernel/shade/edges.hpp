// Outlines and creases, found between neighboring rays of a tile.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// Sets a bit of `edge_lanes`, by packet, for each ray beside a discontinuity of the surface.
void detect_edges(const FrameParameters& frame, const TileRays& rays, const GBuffer& gbuffer,
                  std::uint16_t* edge_lanes);

}  // namespace sunlit::kernel
