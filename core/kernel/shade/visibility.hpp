// The visibility queries that shading makes of a scene, meshes and marched objects together.
#pragma once

#include "core/kernel/tile.hpp"
#include "core/kernel/trace/mesh_rays.hpp"

namespace sunlit::kernel {

/// Limits on the depth of each ray's surface. Either may be null.
struct DepthLimits {
    /// A ray whose maximum is finite looks only for triangles, and is left out if it finds none.
    const float* max = nullptr;
    /// The depth of a translucent layer. The ray looks for triangles behind it, or for an opaque
    /// one in its plane, on which the layer is then a decal.
    const float* previous = nullptr;
};

/// Fills in the nearest surface along each ray. Returns whether there is any.
bool find_surfaces(const FrameParameters& frame, const TileRays& rays, TriangleHits& hits,
                   GBuffer& gbuffer, WorkCounters* counters, DepthLimits limits = {});

/// Dims each ray by whatever lies along it. Rays toward the sun pass if the frame has no shadows.
void cast_shadows(const FrameParameters& frame, const ShadowRays& rays, WorkCounters* counters);

/// Sets `tint` to the transmittance of the translucent surfaces along each ray that has light.
/// Returns false, and leaves it undefined, if there are none.
bool compute_shadow_tint(const FrameParameters& frame, const ShadowRays& rays, ColorPlanes& tint,
                         WorkCounters* counters);

/// Sets `light` to the cosine between each surface's normal and the sun, and to 0 on a miss.
inline void compute_sun_cosines(const Float3& sun_direction, const float* depth,
                                const float (&normal)[3][tile_rays], float* light,
                                int count = tile_rays) {
    const Vector sun(sun_direction);
    for (int offset = 0; offset < count; offset += width) {
        compute_sun_cosine(Vector::load(normal, offset), is_hit(Float::load(depth + offset)), sun)
            .store(light + offset);
    }
}

inline ShadowRays make_shadow_rays(const GBuffer& gbuffer, const Float3& direction, float* light,
                                   int count = tile_rays) {
    return {
        direction, {gbuffer.position[0], gbuffer.position[1], gbuffer.position[2]}, light, count};
}

/// Where a packet's rays meet the ground. Depth is infinite for those that do not.
struct GroundHits {
    Float depth;
    Vector position;

    SUNLIT_INLINE GroundHits(const Lighting& lighting, const TileRays& rays, int packet) {
        const Vector origin = rays.get_origin(get_packet_columns(packet), get_packet_rows(packet));
        const Vector direction =
            rays.get_direction(get_packet_columns(packet), get_packet_rows(packet));
        const Vector up(lighting.up);
        const Float descent = -dot(direction, up);
        const Float distance = (dot(origin, up) - lighting.ground_height) / descent;
        depth = select((descent > 1e-6f) & (distance > 0), distance, Float(infinity));
        const Vector point = fma(direction, distance, origin);
        position = fma(up, lighting.ground_height - dot(point, up), point);
    }
};

}  // namespace sunlit::kernel
