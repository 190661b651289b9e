// The section plane: clipping rays to what it keeps, and capping the solids that it cuts.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// The part of a ray that lies in the kept half-space. `enter` is infinite if there is none.
struct KeptInterval {
    Float enter;
    Float exit;
};

SUNLIT_INLINE KeptInterval clip_to_section(const SectionPlane& section, const Vector& origin,
                                           const Vector& direction) {
    const auto project = [&](const Vector& v) {
        return (section.axis == 0 ? v.x : section.axis == 1 ? v.y : v.z) * section.sign;
    };
    const Float height = project(origin) - section.offset;
    const Float climb = project(direction);
    const Float crossing = select(height * climb < 0, -height / climb, Float(infinity));
    return {
        select(height > 0, crossing, Float(0)),
        select(height > 0, Float(infinity), select(climb > 0, -height / climb, Float(infinity)))};
}

/// Replaces the surface of each ray that crosses the plane inside a solid by a cap. `lanes` are the
/// rays to test, by packet. Returns whether any was replaced.
bool cap_section(const FrameParameters& frame, const TileRays& rays, const std::uint16_t* lanes,
                 GBuffer& gbuffer);

}  // namespace sunlit::kernel
