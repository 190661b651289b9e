// Normals from secondary rays, which need nothing of a surface but where a ray hits it.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

using TileVectors = float[3][tile_rays];

/// Something that rays can be shot at.
class RayTarget {
public:
    /// Follows each ray from depth `near` to `far`, and writes the depth of its first hit, or
    /// infinity. There is no ray where `near` is infinite.
    virtual void trace_rays(const TileRays& rays, const float* near, const float* far,
                            float* depth) const = 0;

protected:
    ~RayTarget() = default;
};

/// For each finite depth, a normal of any length and either sign, in the space of `rays`.
void compute_ray_normals(const RayTarget& target, const TileRays& rays, const float* depth,
                         TileVectors& normals);

}  // namespace sunlit::kernel
