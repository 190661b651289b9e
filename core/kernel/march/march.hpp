// What the ray marcher does for a tile. `counters` is null unless the render is measured.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

struct MarchedObject;

/// Replaces each surface that has a marched surface in front of it.
void march_surfaces(const FrameParameters& frame, const TileRays& rays, GBuffer& surfaces,
                    WorkCounters* counters);

/// Dims each ray by whatever marched objects lie along it, `except` one of the clouds.
void march_shadows(const FrameParameters& frame, const ShadowRays& rays, WorkCounters* counters,
                   const MarchedObject* except = nullptr);

/// Fills `volume_sample` with what lies in front of `surfaces`; returns false, and leaves it
/// undefined, if there is nothing. With the `plain` preset there is no sky light and no haze.
bool march_volumes(const FrameParameters& frame, const TileRays& rays, const GBuffer& surfaces,
                   VolumeSample& volume_sample, WorkCounters* counters);

}  // namespace sunlit::kernel
