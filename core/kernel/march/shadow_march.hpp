// Marching shadow rays against one surface.
#pragma once

#include "core/kernel/march/local_space.hpp"

namespace sunlit::kernel {

/// Sets the light to 0 for each ray that this surface blocks.
void occlude_by_surface(const FrameParameters& frame, const MarchedObject& object,
                        const MarchedSurface& surface, const ShadowRays& rays);

/// The lanes of a packet that hold a ray, and those rays from t = 0 in an object's local space.
SUNLIT_INLINE Mask initialize_ray(MarchPacket& m, const ShadowRays& rays, int offset,
                                  const LocalSpace& space, const Float3& local_direction) {
    const Mask lit = Float::load(rays.light + offset) > 0.0f;
    m.origin = space.point_to_local(
        select(lit, Vector::load(rays.origin, offset), Vector(0.0f, 0.0f, 0.0f)));
    m.direction = local_direction;
    m.t = 0.0f;
    m.t_end = max_extent;
    m.width = space.get_footprint(m.origin);
    m.state[0] = m.state[1] = 0.0f;
    m.ray_id = Int::iota() + offset;
    return lit;
}

}  // namespace sunlit::kernel
