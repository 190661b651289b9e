#include "core/kernel/shade/layer_shader.hpp"

#include "core/kernel/shade/ground.hpp"
#include "core/kernel/shade/pixels.hpp"

namespace sunlit::kernel {
namespace {

template <class Buffer>
auto& get_lighting_normals(const FrameParameters& frame, Buffer& gbuffer) {
    return frame.needs_materials ? gbuffer.shading_normal : gbuffer.normal;
}

}  // namespace

void LayerShader::start_patch(int left, int top, TriangleHits& hits, GBuffer& gbuffer) {
    left_ = left;
    top_ = top;
    sky_.sample_patch(frame_, left, top, hits, gbuffer, counters_);
}

void LayerShader::trace_layer(const TileRays& rays, int sample, GBuffer& gbuffer) {
    add_ground(rays, gbuffer);
    has_sun_tint_ = false;
    if (frame_.lighting.is_lit || frame_.lighting.has_ground) {
        cast_sun_rays(sample, gbuffer);
    }
    reflections_.trace(frame_, rays, gbuffer, model_lanes_, sample, counters_);
}

/// Gives the rays that missed the model a surface on the ground, and notes which are which.
void LayerShader::add_ground(const TileRays rays, GBuffer& gbuffer) {
    const Lighting lighting = frame_.lighting;
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        const Float depth = Float::load(gbuffer.depth + offset);
        const Mask on_model = is_hit(depth);
        model_lanes_[packet] = bits(on_model);
        if (!lighting.has_ground || all(depth < infinity)) {
            continue;
        }
        const GroundHits ground(lighting, rays, packet);
        const auto fill = [&](ColorPlanes& planes, const Vector& value) {
            (any(on_model) ? select(on_model, Vector::load(planes, offset), value) : value)
                .store(planes, offset);
        };
        select(depth < infinity, depth, ground.depth).store(gbuffer.depth + offset);
        fill(gbuffer.position, ground.position);
        fill(get_lighting_normals(frame_, gbuffer), lighting.up);
    }
}

void LayerShader::cast_sun_rays(int sample, GBuffer& gbuffer) {
    const int ray_count = frame_.sampling.sun_ray_count;
    const Float3* const directions = frame_.sampling.sun_directions + sample * ray_count;
    for (int i = 0; i < ray_count; ++i) {
        float* const light = i == 0 ? gbuffer.sunlight : next_sunlight_;
        compute_sun_cosines(frame_.lighting.sun_direction, gbuffer.depth,
                            get_lighting_normals(frame_, gbuffer), light);
        cast_shadows(frame_, make_shadow_rays(gbuffer, directions[i], light), counters_);
        for (int offset = 0; i > 0 && offset < tile_rays; offset += width) {
            mix(Float::load(gbuffer.sunlight + offset), Float::load(light + offset),
                1.0f / float(i + 1))
                .store(gbuffer.sunlight + offset);
        }
    }
    has_sun_tint_ = compute_shadow_tint(
        frame_, make_shadow_rays(gbuffer, directions[0], gbuffer.sunlight), sun_tint_, counters_);
}

SUNLIT_INLINE Vector LayerShader::shade_ground(const Vector& sunlight, const GridQuery& query,
                                               Float sky_visibility) const {
    const Vector brightness = compute_ground_brightness(frame_.lighting, sunlight, sky_visibility);
    if (!frame_.lighting.transparent) {
        return brightness;
    }
    // Viewers blend 8-bit images in sRGB, where the same darkening takes about half the opacity.
    const Float gray = is_linear_ ? brightness.y : sqrt(max(brightness.y, 0));
    const Float faded = mix(
        1, gray, compute_border_fade(frame_, query.column + float(left_), query.row + float(top_)));
    return {faded, faded, faded};
}

SUNLIT_INLINE IncidentLight LayerShader::gather_light(const GridQuery& query, const Vector& albedo,
                                                      const Vector& to_viewer,
                                                      const Vector& sunlight,
                                                      Float sky_visibility) const {
    const Lighting& lighting = frame_.lighting;
    // The local estimate: what hides the sky bounces some light back, tinted like the surface.
    // Tying that to the camera keeps shapes readable where no sky reaches at all.
    const Float view_cosine = min(abs(dot(query.normal, to_viewer)), 1);
    IncidentLight incident{
        product(to_vector(lighting.sun), sunlight), sky_visibility,
        product(to_vector(lighting.sky), fma(albedo, 0.6f, Float3{0.3f, 0.3f, 0.3f})) *
            ((1.0f - sky_visibility) * fma(view_cosine, 0.3f, 0.14f))};
    const IndirectLightView& indirect = frame_.indirect;
    if (indirect.weight == 0) {
        return incident;
    }
    const GridInterpolator grid(
        indirect.grid, {query.column + float(left_), query.row + float(top_), query.position,
                        query.normal, query.footprint});
    const auto interpolate_vector = [&](int channel) {
        return Vector(grid.interpolate(indirect.channels[channel]),
                      grid.interpolate(indirect.channels[channel + 1]),
                      grid.interpolate(indirect.channels[channel + 2]));
    };
    const Float gain = clamp(
        1.0f + dot(interpolate_vector(IndirectLightView::gradient), query.normal), 0.3f, 1.7f);
    incident.indirect_irradiance =
        mix(incident.indirect_irradiance, interpolate_vector(IndirectLightView::irradiance) * gain,
            indirect.weight);
    incident.sky_visibility =
        sky_visibility *
        mix(1, grid.interpolate(indirect.channels[IndirectLightView::sky_weight]), indirect.weight);
    return incident;
}

LayerLight LayerShader::shade_packet(const TileRays& rays, const GBuffer& gbuffer, int offset,
                                     float column, float row) const {
    const Lighting& lighting = frame_.lighting;
    const Vector black(Float3{});
    LayerLight layer{{black, black, Float3{1, 1, 1}}, black};
    RayLight& light = layer.light;
    const Float depth = Float::load(gbuffer.depth + offset);
    if (!any(is_hit(depth))) {
        return layer;
    }
    const GridQuery query{column, row, Vector::load(gbuffer.position, offset),
                          Vector::load(get_lighting_normals(frame_, gbuffer), offset),
                          rays.get_footprint(depth)};
    const Float sky_visibility = sky_.interpolate(query);
    const Float sun_cosine = Float::load(gbuffer.sunlight + offset);
    const Vector sunlight = has_sun_tint_ ? Vector::load(sun_tint_, offset) * sun_cosine
                                          : Vector(sun_cosine, sun_cosine, sun_cosine);
    const int packet = offset / width;
    const Mask on_model = Mask::from_bits(model_lanes_[packet]);
    if (lighting.has_ground && !all(on_model)) {
        light.background =
            select(is_hit(depth), shade_ground(sunlight, query, sky_visibility), light.background);
    }
    if (!any(on_model)) {
        return layer;
    }
    light.background = select(on_model, black, light.background);
    if (!frame_.needs_materials) {
        light.unlit = select(on_model, shade_lambert(lighting, on_model, sun_cosine).color, black);
        return layer;
    }

    const MaterialPacket material = load_material(lighting, gbuffer, offset, on_model);
    if (!lighting.is_lit) {
        layer.transmittance = compute_transmittance(material, 0.2f);
        light.unlit = material.albedo * (1.0f - compute_channel_mean(layer.transmittance));
        return layer;
    }
    const Vector to_viewer =
        normalize(rays.get_direction(get_packet_columns(packet), get_packet_rows(packet))) * -1;
    const IncidentLight incident =
        gather_light(query, material.albedo, to_viewer, sunlight, sky_visibility);
    if (!material.is_extended && !reflections_.has_rays(packet)) [[likely]] {
        light.radiance = select(
            on_model,
            evaluate_bsdf<false>(lighting, material, query.normal, to_viewer, incident).radiance,
            black);
        return layer;
    }
    const ScatteredLight scattered =
        evaluate_bsdf<true>(lighting, material, query.normal, to_viewer, incident,
                            reflections_.has_rays(packet)
                                ? reflections_.shade(frame_, offset, material.roughness, incident)
                                : TracedReflection{});
    light.radiance = select(on_model & (material.is_unlit == 0), scattered.radiance, black);
    light.unlit = material.albedo * (material.is_unlit * material.opacity);
    layer.transmittance = select(on_model, scattered.transmittance, black);
    return layer;
}

}  // namespace sunlit::kernel
