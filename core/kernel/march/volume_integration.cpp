// Participating media: clouds, and the haze over a terrain.
#include "core/kernel/march/cloud.hpp"
#include "core/kernel/march/haze.hpp"
#include "core/kernel/march/march.hpp"
#include "core/kernel/trace/mesh_rays.hpp"
#include "core/kernel/trace/tile_traversal.hpp"

namespace sunlit::kernel {
namespace {

/// One cloud as a tile sees it.
struct alignas(64) CloudLayer {
    float opacity[tile_rays];
    float sunlight[tile_rays];
    float skylight[tile_rays];
    /// The mean depth of what is seen.
    float depth[tile_rays];
};

/// Returns whether any ray meets the cloud.
bool integrate_cloud(const FrameParameters& frame, const MarchedObject& cloud, const TileRays& rays,
                     const GBuffer& surfaces, CloudLayer& layer, WorkCounters* counters) {
    const LocalSpace space(cloud, frame.camera);
    const TileRays local_rays = space.tile_to_local(rays);
    const Float3 toward_sun =
        to_float3(normalize(space.vector_to_local(frame.lighting.sun_direction)));
    const CloudVolume volume(*std::get_if<CloudView>(&cloud.kind), counters);
    bool is_visible = false;
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        MarchPacket m;
        const Float speed =
            initialize_ray(m, local_rays, get_packet_columns(packet), get_packet_rows(packet));
        m.t_end = Float::load(surfaces.depth + offset) * speed;
        const CloudSample sample =
            volume.integrate(m,
                             (get_packet_columns(packet) < float(rays.column_count)) &
                                 (get_packet_rows(packet) < float(rays.row_count)),
                             toward_sun, frame.lighting.shadows);
        const Float opacity = 1.0f - sample.transmittance;
        opacity.store(layer.opacity + offset);
        sample.sunlight.store(layer.sunlight + offset);
        sample.skylight.store(layer.skylight + offset);
        (sample.weighted_t / (max(opacity, 1e-7f) * speed)).store(layer.depth + offset);
        is_visible |= any(opacity > 0.0f);
    }
    return is_visible;
}

/// The other objects shade a cloud by one shadow ray from the middle of what each ray sees.
void occlude_cloud_layer(const FrameParameters& frame, const MarchedObject& cloud,
                         const TileRays& rays, CloudLayer& layer, WorkCounters* counters) {
    alignas(64) float origin[3][tile_rays];
    for (int packet = 0; packet < tile_packets; ++packet) {
        const Float column = get_packet_columns(packet);
        const Float row = get_packet_rows(packet);
        fma(rays.get_direction(column, row), Float::load(layer.depth + packet * width),
            rays.get_origin(column, row))
            .store(origin, packet * width);
    }
    const ShadowRays shadow_rays{.direction = frame.lighting.sun_direction,
                                 .origin = {origin[0], origin[1], origin[2]},
                                 .light = layer.sunlight,
                                 .count = tile_rays};
    if (frame.mesh != nullptr) {
        occlude_by_triangles(*frame.mesh, shadow_rays, counters);
    }
    march_shadows(frame, shadow_rays, counters, &cloud);
}

/// Puts a cloud in front of the volume sample so far, or behind it, whichever each ray's depths
/// say.
void add_layer(const FrameParameters& frame, const MarchedObject& cloud, const CloudLayer& layer,
               const Haze* haze, VolumeSample& volume_sample, float* volume_depth) {
    const Lighting& lighting = frame.lighting;
    const Color albedo = lighting.has_color ? lighting.color
                         : cloud.material   ? cloud.material->albedo
                                            : std::get_if<CloudView>(&cloud.kind)->color;
    const Vector color =
        to_vector(frame.needs_materials || lighting.has_color ? albedo : Color{1, 1, 1});
    const Vector sky = to_vector(frame.needs_materials ? lighting.sky : Color{});
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        const Float opacity = Float::load(layer.opacity + offset);
        const Float depth = Float::load(layer.depth + offset);
        Vector light =
            product(color, fma(to_vector(lighting.sun), Float::load(layer.sunlight + offset),
                               sky * Float::load(layer.skylight + offset)));
        if (haze != nullptr && any(opacity > 0.0f)) {
            const Float through_haze = haze->compute_transmittance(packet, depth);
            light = fma(haze->compute_glow(packet, through_haze), opacity, light * through_haze);
        }
        const Vector earlier = Vector::load(volume_sample.light, offset);
        const Float clear = Float::load(volume_sample.transmittance + offset);
        const Float earlier_depth = Float::load(volume_depth + offset);
        const Mask in_front = depth < earlier_depth;
        select(in_front, fma(earlier, 1.0f - opacity, light), fma(light, clear, earlier))
            .store(volume_sample.light, offset);
        (clear * (1.0f - opacity)).store(volume_sample.transmittance + offset);
        const Float shown = select(in_front, opacity, opacity * clear);
        mix(earlier_depth, depth, shown / max(fma(clear, opacity - 1.0f, 1.0f), 1e-7f))
            .store(volume_depth + offset);
    }
}

/// Hazes the surfaces behind the clouds, which have been hazed already.
void add_haze(const Haze& haze, const GBuffer& surfaces, VolumeSample& volume_sample) {
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        const Float clear =
            haze.compute_transmittance(packet, Float::load(surfaces.depth + offset));
        const Float through_clouds = Float::load(volume_sample.transmittance + offset);
        fma(haze.compute_glow(packet, clear), through_clouds,
            Vector::load(volume_sample.light, offset))
            .store(volume_sample.light, offset);
        (clear * through_clouds).store(volume_sample.transmittance + offset);
    }
}

}  // namespace

bool march_volumes(const FrameParameters& frame, const TileRays& rays, const GBuffer& surfaces,
                   VolumeSample& volume_sample, WorkCounters* counters) {
    const Fields& fields = *frame.fields;
    std::optional<Haze> haze;
    if (frame.needs_materials && fields.haze_terrain != nullptr) {
        haze.emplace(frame, *fields.haze_terrain, rays);
    }
    if (!haze && fields.clouds.empty()) {
        return false;
    }
    std::fill_n(volume_sample.transmittance, tile_rays, 1.0f);
    for (float* channel : volume_sample.light) {
        std::fill_n(channel, tile_rays, 0.0f);
    }
    alignas(64) float volume_depth[tile_rays] = {};
    bool has_cloud = false;
    const auto visit_leaves = [&](std::span<const VisibleLeaf> leaves) {
        for (const VisibleLeaf& visible : leaves) {
            const MarchedObject& cloud = fields.clouds[visible.leaf.first];
            CloudLayer layer;
            if (integrate_cloud(frame, cloud, rays, surfaces, layer, counters)) {
                if (frame.lighting.shadows) {
                    occlude_cloud_layer(frame, cloud, rays, layer, counters);
                }
                add_layer(frame, cloud, layer, haze ? &*haze : nullptr, volume_sample,
                          volume_depth);
                has_cloud = true;
            }
        }
    };
    if (fields.cloud_nodes != nullptr) {
        traverse_tile(BoxBvhView{fields.cloud_nodes}, rays, surfaces.depth, counters, visit_leaves);
    }
    if (haze) {
        add_haze(*haze, surfaces, volume_sample);
    }
    return has_cloud || haze;
}

}  // namespace sunlit::kernel
