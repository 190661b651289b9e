// One segment of each of many light paths, for core/render's indirect light.
#include <new>

#include "core/kernel/shade/bsdf.hpp"
#include "core/kernel/shade/integrators.hpp"
#include "core/kernel/shade/secondary_rays.hpp"
#include "core/kernel/shade/visibility.hpp"

namespace sunlit::kernel {
namespace {

static_assert(max_path_batch_size <= tile_rays);

struct PathScratch {
    GBuffer gbuffer;
    alignas(64) ColorPlanes origin;
    alignas(64) ColorPlanes direction;
    alignas(64) ColorPlanes transmittance;
    alignas(64) ColorPlanes sun_tint;
    PacketLanes lanes;
};

/// All that a surface reflects, as if it were diffuse.
SUNLIT_INLINE Vector compute_total_albedo(const MaterialPacket& material) {
    const Float reflectance = material.specular * 0.08f * (1.0f - material.metallic);
    return fma(min(material.albedo, Float3{1, 1, 1}),
               (1.0f - reflectance) * (1.0f - material.transmission * (1.0f - material.metallic)),
               {reflectance, reflectance, reflectance});
}

void store_vertices(const FrameParameters& frame, const PathBatch& batch,
                    const PathScratch& scratch, bool has_sun_tint, int offset) {
    // Blurring the environment removes the noise of its small, bright features.
    constexpr float environment_spread = 0.1f;
    const Lighting& lighting = frame.lighting;
    const GBuffer& gbuffer = scratch.gbuffer;
    const Mask has_hit = is_hit(Float::load(gbuffer.depth + offset));
    const Vector zero(Float3{});
    Vector emission = zero;
    Vector albedo = zero;
    Vector sun_irradiance = zero;
    if (batch.query.needs_materials) {
        const MaterialPacket material = load_material(lighting, gbuffer, offset, has_hit);
        albedo = compute_total_albedo(material);
        emission = material.emission * lighting.exposure;
    }
    if (batch.query.needs_sun) {
        sun_irradiance = to_vector(lighting.sun) * Float::load(gbuffer.sunlight + offset);
        if (has_sun_tint) {
            sun_irradiance = product(sun_irradiance, Vector::load(scratch.sun_tint, offset));
        }
    }
    if (lighting.environment.levels != nullptr && !all(has_hit)) {
        emission =
            select(has_hit, emission,
                   evaluate_radiance(lighting.environment, Vector::load(scratch.direction, offset),
                                     environment_spread));
    }
    const Vector position = select(has_hit, Vector::load(gbuffer.position, offset), zero);
    const Vector normal = select(has_hit, Vector::load(gbuffer.normal, offset), zero);
    const Vector transmittance = Vector::load(scratch.transmittance, offset);
    for (const int lane : SetBits(scratch.lanes[offset / width])) {
        const auto get_color = [&](const Vector& v) {
            return Color{v.x[lane], v.y[lane], v.z[lane]};
        };
        batch.vertices[offset + lane] = {{position.x[lane], position.y[lane], position.z[lane]},
                                         {normal.x[lane], normal.y[lane], normal.z[lane]},
                                         get_color(transmittance),
                                         get_color(emission),
                                         get_color(albedo),
                                         get_color(sun_irradiance)};
    }
}

void trace_paths(const FrameParameters& frame, const PathBatch& batch, void* memory,
                 WorkCounters* counters) {
    PathScratch& scratch = *new (memory) PathScratch;
    const int packet_count = (batch.count + width - 1) / width;
    const int padded_count = packet_count * width;
    for (int i = 0; i < padded_count; ++i) {
        const PathRay& ray = batch.rays[std::min(i, batch.count - 1)];
        for (int axis = 0; axis < 3; ++axis) {
            scratch.origin[axis][i] = ray.origin[axis];
            scratch.direction[axis][i] = ray.direction[axis];
        }
    }
    for (int packet = 0; packet < packet_count; ++packet) {
        scratch.lanes[packet] = first_lanes(batch.count - packet * width);
    }
    GBuffer& gbuffer = scratch.gbuffer;
    trace_secondary_rays(
        frame,
        {.origin = {scratch.origin[0], scratch.origin[1], scratch.origin[2]},
         .direction = {scratch.direction[0], scratch.direction[1], scratch.direction[2]},
         .lanes = scratch.lanes,
         .packet_count = packet_count,
         .min_opacity = batch.query.is_from_camera ? 0.5f : 0.9f,
         .is_from_camera = batch.query.is_from_camera,
         .needs_materials = batch.query.needs_materials},
        &gbuffer, scratch.transmittance, counters);
    bool has_sun_tint = false;
    if (batch.query.needs_sun) {
        const Float3& sun = frame.lighting.sun_direction;
        compute_sun_cosines(sun, gbuffer.depth, gbuffer.normal, gbuffer.sunlight, padded_count);
        const ShadowRays rays = make_shadow_rays(gbuffer, sun, gbuffer.sunlight, padded_count);
        cast_shadows(frame, rays, counters);
        has_sun_tint = compute_shadow_tint(frame, rays, scratch.sun_tint, counters);
    }
    for (int offset = 0; offset < padded_count; offset += width) {
        store_vertices(frame, batch, scratch, has_sun_tint, offset);
    }
}

}  // namespace

LightKernel make_light_kernel() { return {sizeof(PathScratch), trace_paths}; }

}  // namespace sunlit::kernel
