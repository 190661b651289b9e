#include "core/kernel/shade/visibility.hpp"

#include <algorithm>
#include <utility>

#include "core/kernel/march/march.hpp"
#include "core/kernel/shade/material.hpp"
#include "core/kernel/shade/secondary_rays.hpp"
#include "core/kernel/shade/section.hpp"
#include "core/kernel/trace/hit_triangles.hpp"

namespace sunlit::kernel {
namespace {

constexpr int max_culled_faces = 64;

SUNLIT_INLINE Float load_or(const float* values, int offset, float fallback) {
    return values == nullptr ? Float(fallback) : Float::load(values + offset);
}

SUNLIT_INLINE KeptInterval clip_packet(const SectionPlane& section, const TileRays& rays,
                                       int packet) {
    return clip_to_section(section,
                           rays.get_origin(get_packet_columns(packet), get_packet_rows(packet)),
                           rays.get_direction(get_packet_columns(packet), get_packet_rows(packet)));
}

bool has_any_hit(const GBuffer& gbuffer) {
    return std::ranges::any_of(gbuffer.depth,
                               [](float depth) { return depth > 0 && depth < infinity; });
}

/// Turns hits that the section removes into misses, and leaves out misses that had a finite limit.
void discard_hits(const FrameParameters& frame, const TileRays& rays, const float* max_depths,
                  GBuffer& gbuffer) {
    if (max_depths == nullptr && !frame.section.is_enabled) {
        return;
    }
    for (int offset = 0; offset < tile_rays; offset += width) {
        const Float max_depth = load_or(max_depths, offset, infinity);
        Float depth = Float::load(gbuffer.depth + offset);
        if (frame.section.is_enabled) {
            depth = select(depth > clip_packet(frame.section, rays, offset / width).exit, max_depth,
                           depth);
        }
        select((depth == max_depth) & (depth < infinity), Float(0), depth)
            .store(gbuffer.depth + offset);
    }
}

/// Restarts the rays that hit the back of a single-sided triangle, from behind that triangle.
/// Returns whether there are any; if so, it has filled `min_depths`.
bool restart_culled_rays(const MeshView& mesh, const TriangleHits& hits, const float* max_depths,
                         GBuffer& gbuffer, float* min_depths) {
    bool has_culled = false;
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        const Float depth = Float::load(gbuffer.depth + offset);
        const unsigned clockwise_lanes = gbuffer.clockwise_lanes[packet];
        unsigned lanes =
            bits(is_hit(depth)) & (mesh.materials.has_mirrored ? all_lanes : clockwise_lanes);
        if (lanes != 0) {
            const auto [instance, triangle] = identify_hits(mesh, hits, offset, lanes);
            lanes = find_culled_lanes(mesh, lanes, clockwise_lanes, instance, triangle);
        }
        if (lanes == 0) {
            continue;
        }
        if (!std::exchange(has_culled, true)) {
            std::fill_n(min_depths, tile_rays, infinity);
        }
        const Mask is_culled = Mask::from_bits(lanes);
        select(is_culled, step_past(depth), Float(infinity)).store(min_depths + offset);
        select(is_culled, load_or(max_depths, offset, infinity), depth)
            .store(gbuffer.depth + offset);
    }
    return has_culled;
}

bool find_triangle_surfaces(const FrameParameters& frame, const TileRays& rays, TriangleHits& hits,
                            GBuffer& gbuffer, WorkCounters* counters, DepthLimits limits) {
    const MeshView& mesh = *frame.mesh;
    const bool has_section = frame.section.is_enabled;
    alignas(64) float min_depths[tile_rays];
    const auto find_triangles = [&](const MeshView& view, const auto& get_min_depth) {
        for (int offset = 0; offset < tile_rays; offset += width) {
            const Float enter =
                has_section ? clip_packet(frame.section, rays, offset / width).enter : 0;
            max(enter, get_min_depth(offset)).store(min_depths + offset);
        }
        return find_nearest_triangles(view, rays, gbuffer.depth, hits, counters, min_depths);
    };
    bool found = false;
    if (limits.previous != nullptr) {
        MeshView opaque_mesh = mesh;
        opaque_mesh.materials.min_opacity = min_blocking_opacity;
        found = find_triangles(opaque_mesh, [&](int offset) {
            return Float::load(limits.previous + offset) * (1 - 0x1p-16f);
        });
        found |= find_triangles(
            mesh, [&](int offset) { return step_past(Float::load(limits.previous + offset)); });
    } else {
        found = has_section ? find_triangles(mesh, [](int /*offset*/) { return Float(0); })
                            : find_nearest_triangles(mesh, rays, gbuffer.depth, hits, counters);
    }
    discard_hits(frame, rays, limits.max, gbuffer);
    if (!found) {
        return false;
    }
    // A ray that enters a solid at the plane must hit something, and nothing may precede the cap.
    PacketLanes cap_candidates = {};
    for (int offset = 0; has_section && limits.previous == nullptr && offset < tile_rays;
         offset += width) {
        cap_candidates[offset / width] = bits(is_hit(Float::load(gbuffer.depth + offset)));
    }
    compute_surface_interactions(frame, rays, hits, gbuffer);
    int culled_count = 0;
    while (mesh.materials.has_single_sided && culled_count < max_culled_faces &&
           restart_culled_rays(mesh, hits, limits.max, gbuffer, min_depths)) {
        ++culled_count;
        find_nearest_triangles(mesh, rays, gbuffer.depth, hits, counters, min_depths);
        discard_hits(frame, rays, limits.max, gbuffer);
        compute_surface_interactions(frame, rays, hits, gbuffer);
    }
    if (has_section) {
        cap_section(frame, rays, cap_candidates, gbuffer);
    }
    return (culled_count == 0 && !has_section) || has_any_hit(gbuffer);
}

/// Whether shadow rays end at the section plane, which the shadow traversal cannot do.
bool has_clipped_shadows(const FrameParameters& frame) {
    return frame.mesh != nullptr && frame.section.is_enabled && !frame.section.casts_shadows;
}

void trace_shadow_segments(const FrameParameters& frame, const ShadowRays& rays,
                           const PacketLanes& lanes, ColorPlanes& transmittance,
                           WorkCounters* counters) {
    trace_secondary_rays(frame,
                         {.origin = {rays.origin[0], rays.origin[1], rays.origin[2]},
                          .shared_direction = rays.direction,
                          .lanes = lanes,
                          .packet_count = rays.count / width,
                          .min_opacity = rays.min_opacity},
                         nullptr, transmittance, counters);
}

void cast_clipped_shadows(const FrameParameters& frame, const ShadowRays& rays) {
    PacketLanes lanes;
    for (int offset = 0; offset < rays.count; offset += width) {
        lanes[offset / width] = bits(Float::load(rays.light + offset) > 0);
    }
    alignas(64) ColorPlanes transmittance;
    trace_shadow_segments(frame, rays, lanes, transmittance, nullptr);
    for (int offset = 0; offset < rays.count; offset += width) {
        select(compute_channel_mean(Vector::load(transmittance, offset)) > 0,
               Float::load(rays.light + offset), Float(0))
            .store(rays.light + offset);
    }
}

}  // namespace

bool find_surfaces(const FrameParameters& frame, const TileRays& rays, TriangleHits& hits,
                   GBuffer& gbuffer, WorkCounters* counters, DepthLimits limits) {
    if (counters != nullptr) {
        counters->camera_rays += rays.column_count * rays.row_count;
    }
    for (int offset = 0; offset < tile_rays; offset += width) {
        load_or(limits.max, offset, infinity).store(gbuffer.depth + offset);
    }
    bool found = false;
    if (frame.mesh != nullptr) {
        found = find_triangle_surfaces(frame, rays, hits, gbuffer, counters, limits);
    } else {
        discard_hits(frame, rays, limits.max, gbuffer);
    }
    if (frame.fields == nullptr) {
        return found;
    }
    march_surfaces(frame, rays, gbuffer, counters);
    return found || has_any_hit(gbuffer);
}

void cast_shadows(const FrameParameters& frame, const ShadowRays& rays, WorkCounters* counters) {
    if (!frame.lighting.shadows && !rays.toward_sky) {
        return;
    }
    if (counters != nullptr) {
        counters->shadow_rays += std::count_if(rays.light, rays.light + rays.count,
                                               [](float light) { return light > 0; });
    }
    if (has_clipped_shadows(frame)) {
        cast_clipped_shadows(frame, rays);
    } else if (frame.mesh != nullptr) {
        MeshView mesh = *frame.mesh;
        mesh.materials.min_opacity = rays.min_opacity;
        occlude_by_triangles(mesh, rays, counters);
    }
    if (frame.fields != nullptr) {
        march_shadows(frame, rays, counters);
    }
}

bool compute_shadow_tint(const FrameParameters& frame, const ShadowRays& rays, ColorPlanes& tint,
                         WorkCounters* counters) {
    if (!frame.lighting.shadows || frame.mesh == nullptr ||
        !frame.mesh->materials.has_translucency) {
        return false;
    }
    // The shadow traversal finds the rays that meet anything at all, and only those are followed.
    ShadowRays probes = rays;
    probes.light = tint[0];
    std::copy_n(rays.light, rays.count, probes.light);
    occlude_by_triangles(*frame.mesh, probes, counters);
    PacketLanes lanes;
    unsigned any_lanes = 0;
    for (int offset = 0; offset < rays.count; offset += width) {
        any_lanes |= lanes[offset / width] =
            bits(Float::load(probes.light + offset) < Float::load(rays.light + offset));
    }
    if (any_lanes != 0) {
        trace_shadow_segments(frame, rays, lanes, tint, counters);
    }
    return any_lanes != 0;
}

}  // namespace sunlit::kernel
