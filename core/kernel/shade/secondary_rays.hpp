// Rays that share neither an origin nor a direction, or that pass through translucent surfaces.
// They meet triangles only.
#pragma once

#include "core/kernel/trace/mesh_rays.hpp"

namespace sunlit::kernel {

/// One bit for each ray of a tile, by packet.
using PacketLanes = std::uint16_t[tile_packets];

struct SecondaryRays {
    const float* origin[3];
    /// Unit vectors. If these are null, every ray has `shared_direction`.
    const float* direction[3];
    Float3 shared_direction;
    /// The lanes that hold a ray, for each of `packet_count` packets.
    const std::uint16_t* lanes;
    int packet_count;
    /// A surface that stops less than this fraction of the light only dims the ray.
    float min_opacity;
    /// Whether they skip what the camera skips: culled faces, and all that a section removes.
    bool is_from_camera = false;
    bool needs_materials = false;
    bool needs_shading_normals = false;

    [[nodiscard]] SUNLIT_INLINE Vector get_direction(int offset) const {
        return direction[0] != nullptr ? Vector::load(direction, offset) : Vector(shared_direction);
    }
};

/// Finds the surface that stops each ray, and the transmittance up to it. Depth is the distance,
/// and is 0 in lanes without a ray. If `gbuffer` is null, a ray that is stopped transmits nothing.
void trace_secondary_rays(const FrameParameters& frame, const SecondaryRays& rays, GBuffer* gbuffer,
                          ColorPlanes& transmittance, WorkCounters* counters);

/// A ray's `t_min` for the surfaces behind a hit at `distance`.
template <class Number>
SUNLIT_INLINE Number step_past(Number distance) {
    return distance * (1 + 0x1p-16f) + 1e-4f;
}

}  // namespace sunlit::kernel
