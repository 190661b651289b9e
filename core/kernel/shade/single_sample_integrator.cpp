// One ray through each pixel's center: the `plain` preset, and the layers of any preset.
#include <new>

#include "core/kernel/march/march.hpp"
#include "core/kernel/shade/integrators.hpp"
#include "core/kernel/shade/material.hpp"
#include "core/kernel/shade/pixels.hpp"
#include "core/kernel/shade/visibility.hpp"

namespace sunlit::kernel {
namespace {

struct TileScratch {
    TriangleHits hits;
    GBuffer gbuffer;
    VolumeSample volume;
    alignas(64) ColorPlanes sun_tint;
};

void write_layers(const FrameParameters& frame, const Canvas& canvas, int left, int top,
                  const TileScratch& tile) {
    const PixelWindow window(frame, canvas, left, top, 0);
    const GBuffer& gbuffer = tile.gbuffer;
    const auto write_layer = [&](const void* layer, const auto& write) {
        for (int row = window.first_row; layer != nullptr && row < window.end_row; ++row) {
            const std::size_t start =
                std::size_t(top + row - canvas.first_row) * frame.width + left;
            for (int column = 0; column < window.column_count; ++column) {
                const int ray = get_ray_index(column, row);
                write(start + column, ray, gbuffer.depth[ray] < infinity);
            }
        }
    };
    write_layer(canvas.depth, [&](std::size_t pixel, int ray, bool /*hit*/) {
        canvas.depth[pixel] = static_cast<float>((gbuffer.depth[ray] + frame.camera.depth_offset) *
                                                 frame.camera.scene_unit);
    });
    const auto write_vectors = [&](float* layer, const ColorPlanes& planes) {
        write_layer(layer, [&](std::size_t pixel, int ray, bool hit) {
            for (int axis = 0; axis < 3; ++axis) {
                layer[3 * pixel + axis] = hit ? planes[axis][ray] : 0;
            }
        });
    };
    write_vectors(canvas.normal, gbuffer.normal);
    write_vectors(canvas.shading_normal, gbuffer.shading_normal);
    write_layer(canvas.albedo, [&](std::size_t pixel, int ray, bool hit) {
        for (int channel = 0; channel < 3; ++channel) {
            const Lighting& lighting = frame.lighting;
            canvas.albedo[3 * pixel + channel] = !hit ? 0
                                                 : lighting.has_color
                                                     ? lighting.color[channel]
                                                     : gbuffer.albedo[channel][ray];
        }
    });
    const auto get_triangle = [&](int ray) {
        return frame.geometries[gbuffer.id[ray]].has_triangles ? gbuffer.triangle[ray] : -1;
    };
    write_layer(canvas.id, [&](std::size_t pixel, int ray, bool hit) {
        canvas.id[pixel] =
            hit ? int(frame.geometries[gbuffer.id[ray]].first_id) + std::max(get_triangle(ray), 0)
                : -1;
    });
    write_layer(canvas.object, [&](std::size_t pixel, int ray, bool hit) {
        canvas.object[pixel] = hit ? int(frame.geometries[gbuffer.id[ray]].object_index) : -1;
    });
    write_layer(canvas.triangle, [&](std::size_t pixel, int ray, bool hit) {
        canvas.triangle[pixel] = hit ? get_triangle(ray) : -1;
    });
    const bool is_binary = frame.fields == nullptr && !frame.mesh->materials.has_translucency;
    write_layer(canvas.shadow, [&](std::size_t pixel, int ray, bool hit) {
        // Behind a cloud or glass, some of the light that the surface faces still arrives.
        float cosine = 0;
        for (int axis = 0; hit && axis < 3; ++axis) {
            cosine += gbuffer.normal[axis][ray] * frame.lighting.sun_direction[axis];
        }
        const float fraction = cosine > 0 ? gbuffer.sunlight[ray] / cosine : 0;
        const bool is_lit = is_binary ? gbuffer.sunlight[ray] > 0 : fraction > 0.999f;
        canvas.shadow[pixel] = !hit || is_lit ? 0 : 1 - fraction;
    });
}

bool render_tile(const FrameParameters& frame, const Canvas& canvas, int left, int top,
                 void* scratch, WorkCounters* counters) {
    TileScratch& tile = *new (scratch) TileScratch;
    const Lighting lighting = frame.lighting;
    const TileRays rays = make_tile_rays(frame, left, top);
    const PixelWriter writer(frame, canvas, left, top, 0);
    const bool found = find_surfaces(frame, rays, tile.hits, tile.gbuffer, counters);
    if (canvas.pixels != nullptr) {
        writer.prefetch();
    }
    if (found && (canvas.pixels != nullptr || canvas.shadow != nullptr)) {
        if (frame.needs_normals) {
            compute_sun_cosines(lighting.sun_direction, tile.gbuffer.depth, tile.gbuffer.normal,
                                tile.gbuffer.sunlight);
        }
        const ShadowRays shadow_rays =
            make_shadow_rays(tile.gbuffer, lighting.sun_direction, tile.gbuffer.sunlight);
        cast_shadows(frame, shadow_rays, counters);
        if (compute_shadow_tint(frame, shadow_rays, tile.sun_tint, counters)) {
            for (int offset = 0; offset < tile_rays; offset += width) {
                (Float::load(shadow_rays.light + offset) *
                 compute_channel_mean(Vector::load(tile.sun_tint, offset)))
                    .store(shadow_rays.light + offset);
            }
        }
    }
    write_layers(frame, canvas, left, top, tile);
    if (canvas.pixels == nullptr) {
        return found;
    }

    const auto get_light = [&tile, lighting](int column, int row) __attribute__((always_inline)) {
        const int offset = get_ray_index(column, row);
        return shade_lambert(lighting, Float::load(tile.gbuffer.depth + offset) < infinity,
                             Float::load(tile.gbuffer.sunlight + offset));
    };
    const bool has_volume =
        frame.fields != nullptr && march_volumes(frame, rays, tile.gbuffer, tile.volume, counters);
    if (has_volume) {
        writer.write([&](int column, int row) {
            return composite_volume(get_light(column, row), tile.volume,
                                    get_ray_index(column, row));
        });
    } else if (found) {
        writer.write(get_light);
    } else {
        writer.write([light = get_background_light(lighting)](int /*column*/, int /*row*/) {
            return light;
        });
    }
    return found || has_volume;
}

}  // namespace

Integrator make_single_sample_integrator() {
    return {[](const FrameParameters& /*frame*/) { return tile_side; }, sizeof(TileScratch),
            render_tile};
}

}  // namespace sunlit::kernel
