#include "core/kernel/march/haze.hpp"

namespace sunlit::kernel {
namespace {

/// The optical depth of `TerrainView::visibility` at the ground.
constexpr float depth_at_visibility = 2.0f;
/// The haze thins by a factor of e over this many heights of the terrain.
constexpr float scale_heights = 1.5f;

}  // namespace

Haze::Haze(const FrameParameters& frame, const MarchedObject& terrain, const TileRays& rays)
    : lighting_(frame.lighting),
      terrain_(*std::get_if<TerrainView>(&terrain.kind)),
      space_(terrain, frame.camera),
      rays_(space_.tile_to_local(rays)),
      toward_sun_(to_float3(normalize(space_.vector_to_local(lighting_.sun_direction)))) {}

Float Haze::compute_transmittance(int packet, Float depth) const {
    MarchPacket m;
    const Float speed =
        initialize_ray(m, rays_, get_packet_columns(packet), get_packet_rows(packet));
    const Float max_distance = space_.get_max_distance(m.origin);
    const Float path_length = min(depth * speed, max_distance);
    // The integral of an exponential, from the lower end of the way.
    const float per_height = 1 / (scale_heights * terrain_.height);
    const Float min_height =
        max(fma(min(m.direction.y, 0.0f), path_length, m.origin.y), 0.0f) * per_height;
    const Float rise = max(abs(m.direction.y) * path_length * per_height, 0.01f);
    const Float mean_thickness = exp(-min_height) * (1.0f - exp(-rise)) / rise;
    const Float clear =
        exp(mean_thickness * path_length * (-depth_at_visibility / terrain_.visibility));
    // The last of the land fades out, so that it has no edge.
    const Float faded = clear * smoothstep(1.0f, 0.6f, path_length / max_distance);
    return select(depth < infinity, faded, lighting_.has_background ? 1.0f : 0.0f);
}

Vector Haze::compute_glow(int packet, Float transmittance) const {
    const Vector direction =
        normalize(rays_.get_direction(get_packet_columns(packet), get_packet_rows(packet)));
    const Vector horizon(0.62f, 0.72f, 0.84f);
    const Vector above =
        mix(Vector(0.10f, 0.26f, 0.62f), horizon, exp(max(direction.y, 0.0f) * -6.0f));
    const Vector air =
        mix(above, Vector(0.26f, 0.40f, 0.62f), smoothstep(0.0f, -0.2f, direction.y));
    const Float facing = max(dot(direction, Vector(toward_sun_)), 0.0f);
    const Float glare = fma(raise_to_power(facing, 4), 0.25f, raise_to_power(facing, 48) * 0.4f);
    // Thin haze scatters mostly blue.
    const Vector tint = mix(Vector(1.0f, 1.0f, 1.0f), Vector(0.25f, 0.5f, 0.9f), transmittance);
    return product(fma(to_vector(lighting_.sun), glare, air), tint) * (1.0f - transmittance);
}

}  // namespace sunlit::kernel
