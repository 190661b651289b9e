// Marching a tile of camera rays against one surface.
#pragma once

#include "core/kernel/march/local_space.hpp"
#include "core/kernel/march/packet_list.hpp"

namespace sunlit::kernel {

/// Replaces the entries of `surfaces` that `surface` hides. `rect` bounds the object.
void intersect_surface(const FrameParameters& frame, const MarchedObject& object,
                       const MarchedSurface& surface, const TileRays& rays, RayRect rect,
                       GBuffer& surfaces);

}  // namespace sunlit::kernel
