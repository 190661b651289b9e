#include "core/kernel/shade/reflections.hpp"

#include "core/kernel/shade/visibility.hpp"

namespace sunlit::kernel {
namespace {

/// Falls to 0 as the lobe grows too wide for the few rays that sample it.
SUNLIT_INLINE Float compute_traced_weight(const Sampling& sampling,
                                          const MaterialPacket& material) {
    const Float max_roughness =
        select((material.metallic > 0.5f) | (material.transmission > 0) | (material.opacity < 1),
               Float(sampling.max_traced_metal_roughness),
               Float(sampling.max_traced_dielectric_roughness));
    const Mask reflects = (material.roughness < max_roughness) & (material.is_unlit == 0) &
                          (material.specular + material.metallic > 0);
    return select(reflects, min(2.0f - 2.0f * material.roughness / max(max_roughness, 1e-3f), 1),
                  Float(0));
}

/// Tilts `normal` by a microfacet slope, in a basis that varies smoothly over the image.
SUNLIT_INLINE Vector tilt_normal(const Vector& normal, const Vector& camera_right, Float2 slope,
                                 Float roughness) {
    const Vector tangent = normalize(cross(normal, camera_right));
    return normalize(fma(fma(tangent, slope[0], cross(normal, tangent) * slope[1]),
                         roughness * roughness, normal));
}

}  // namespace

void Reflections::trace(const FrameParameters& frame, const TileRays& rays, const GBuffer& gbuffer,
                        const PacketLanes& model_lanes, int sample, WorkCounters* counters) {
    const Sampling& sampling = frame.sampling;
    has_rays_ = false;
    if (sampling.max_traced_metal_roughness == 0) {
        return;
    }
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        lanes_[packet] = 0;
        if (model_lanes[packet] == 0) {
            continue;
        }
        const MaterialPacket material =
            load_material(frame.lighting, gbuffer, offset, Mask::from_bits(model_lanes[packet]));
        const Float weight = compute_traced_weight(sampling, material);
        lanes_[packet] = bits(weight > 0);
        if (lanes_[packet] == 0) {
            continue;
        }
        has_rays_ = true;
        Vector normal = Vector::load(gbuffer.shading_normal, offset);
        if (sampling.reflection_slopes != nullptr) {
            normal = tilt_normal(normal, to_float3(frame.camera.right),
                                 sampling.reflection_slopes[sample], material.roughness);
        }
        const Vector direction = reflect(
            normalize(rays.get_direction(get_packet_columns(packet), get_packet_rows(packet))) * -1,
            normal);
        // A shading normal can reflect a ray into the surface.
        const Vector face_normal = Vector::load(gbuffer.normal, offset);
        normalize(fma(face_normal, max(0.02f - dot(direction, face_normal), 0), direction))
            .store(direction_, offset);
        weight.store(weight_ + offset);
    }
    if (!has_rays_) {
        return;
    }
    trace_secondary_rays(frame,
                         {.origin = {gbuffer.position[0], gbuffer.position[1], gbuffer.position[2]},
                          .direction = {direction_[0], direction_[1], direction_[2]},
                          .lanes = lanes_,
                          .packet_count = tile_packets,
                          .min_opacity = 0.5f,
                          .is_from_camera = frame.section.is_enabled,
                          .needs_materials = true,
                          .needs_shading_normals = true},
                         &reflected_, transmittance_, counters);
    const Float3& sun = frame.lighting.sun_direction;
    compute_sun_cosines(sun, reflected_.depth, reflected_.shading_normal, reflected_.sunlight);
    cast_shadows(frame, make_shadow_rays(reflected_, sun, reflected_.sunlight), counters);
}

TracedReflection Reflections::shade(const FrameParameters& frame, int offset, Float roughness,
                                    const IncidentLight& at_reflector) const {
    const Lighting& lighting = frame.lighting;
    const Mask has_hit = is_hit(Float::load(reflected_.depth + offset));
    const Vector direction = Vector::load(direction_, offset);
    // Tilted rays already cover part of the lobe.
    const float spread_scale = frame.sampling.reflection_slopes != nullptr ? 0.6f : 1;
    Vector radiance = evaluate_radiance(lighting.environment, direction,
                                        compute_lobe_spread(roughness) * spread_scale);
    if (any(has_hit)) {
        // Indoors the reflector's ambient light is a fair guess. Outdoors it is not: a window takes
        // its own from the room behind it, and the underside of a sphere is darker than the floor.
        constexpr float exterior_sky_visibility = 0.65f;
        const float enclosure = frame.indirect.enclosure;
        const IncidentLight incident{
            to_vector(lighting.sun) * Float::load(reflected_.sunlight + offset),
            mix(exterior_sky_visibility, at_reflector.sky_visibility, enclosure),
            at_reflector.indirect_irradiance * (0.3f + 0.7f * enclosure)};
        MaterialPacket material = load_material(lighting, reflected_, offset, has_hit);
        material.opacity = 1;
        const Vector lit =
            evaluate_bsdf<true>(lighting, material, Vector::load(reflected_.shading_normal, offset),
                                direction * -1, incident)
                .radiance;
        radiance = select(has_hit, select(material.is_unlit > 0, material.albedo, lit), radiance);
    }
    // A ray that misses every triangle may still be blocked by a marched object.
    const Mask is_known =
        frame.fields != nullptr ? has_hit : Mask::from_bits(lanes_[offset / width]);
    return {select(is_known, product(radiance, Vector::load(transmittance_, offset)), Float3{}),
            select(is_known, Float::load(weight_ + offset), Float(0))};
}

}  // namespace sunlit::kernel
