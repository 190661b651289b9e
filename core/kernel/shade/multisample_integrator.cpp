// Pixels made of several samples. Each sample is one more pass of the tile kernels, shifted by a
// fraction of a pixel, over geometry that the pass before has brought into the cache.
#include <algorithm>
#include <new>

#include "core/kernel/march/march.hpp"
#include "core/kernel/shade/edges.hpp"
#include "core/kernel/shade/film.hpp"
#include "core/kernel/shade/integrators.hpp"
#include "core/kernel/shade/layer_shader.hpp"
#include "core/kernel/shade/tone_mapping.hpp"

namespace sunlit::kernel {
namespace {

/// A tile has a ring of rays around its pixels, so that each pixel has all its neighbors.
constexpr int tile_margin = 4;
constexpr int tile_pixels = tile_side - tile_margin;
static_assert(sky_side % tile_pixels == 0);

/// A ray ends after this many translucent surfaces, or when they transmit less than this.
constexpr int max_layer_count = 32;
constexpr float min_throughput = 0.002f;

int get_patch_side(const FrameParameters& frame) { return sky_side * frame.sampling.sky_step; }

/// Calls `visit(column, row, offset)` for each packet of a tile.
template <class Visit>
SUNLIT_INLINE void for_each_tile_packet(const TileRays& rays, const Visit& visit) {
    for (int row = 0; row < rays.row_count; row += packet_rows) {
        for (int column = 0; column < rays.column_count; column += packet_columns) {
            visit(column, row, get_ray_index(column, row));
        }
    }
}

/// The sum of the layers along each ray of a tile.
struct alignas(64) LayerStack {
    ColorPlanes radiance;
    ColorPlanes unlit;
    ColorPlanes background;
    ColorPlanes throughput;
    /// The limits of the next layer.
    float previous_depth[tile_rays];
    float max_depth[tile_rays];
    /// Of the farthest layer, without the ground.
    float last_depth[tile_rays];
};

class PatchRenderer {
public:
    PatchRenderer(const FrameParameters& frame, const Canvas& canvas, WorkCounters* counters)
        : frame_(frame),
          canvas_(canvas),
          counters_(counters),
          is_tone_mapped_(frame.needs_materials && canvas.format != PixelFormat::rgba_float),
          shader_(frame_, canvas.format == PixelFormat::rgba_float, counters) {}

    bool render(int left, int top) {
        shader_.start_patch(left, top, hits_, gbuffer_);
        const int side = get_patch_side(frame_);
        const int sample_count = frame_.sampling.sample_count;
        bool found = false;
        for (int row = 0; row < std::min(side, frame_.height - top); row += tile_pixels) {
            if (top + row + tile_pixels <= canvas_.first_row ||
                top + row >= canvas_.first_row + canvas_.rows) {
                continue;
            }
            for (int column = 0; column < std::min(side, frame_.width - left);
                 column += tile_pixels) {
                for (int sample = 0; sample < sample_count; ++sample) {
                    const Float2 offset = frame_.sampling.offsets[sample];
                    TileRays rays =
                        make_tile_rays(frame_, left + column - 1, top + row - 1, offset);
                    rays.column_count = std::min(rays.column_count + 1, tile_pixels + 2);
                    rays.row_count = std::min(rays.row_count + 1, tile_pixels + 2);
                    found |=
                        add_sample(rays, sample, {column - 1 + offset[0], row - 1 + offset[1]});
                }
                const float weight = 1.0f / sample_count;
                PixelWriter(frame_, canvas_, left + column, top + row, tile_margin)
                    .write([&](int x, int y) { return film_.compute_mean(x + 1, y + 1, weight); });
            }
        }
        return found;
    }

private:
    /// Ray (0, 0) lies at `corner` from the center of the patch's first pixel.
    bool add_sample(const TileRays& rays, int sample, Float2 corner) {
        const bool is_adaptive = frame_.sampling.is_adaptive;
        const bool found = find_surfaces(frame_, rays, hits_, gbuffer_, counters_,
                                         {is_adaptive && sample > 0 ? max_depths_ : nullptr});
        if (is_adaptive && sample == 0) {
            std::copy_n(gbuffer_.depth, tile_rays, max_depths_);
        }
        if (frame_.draws_edges) {
            detect_edges(frame_, rays, gbuffer_, edge_lanes_);
        }
        const bool is_layered =
            found && frame_.mesh != nullptr && frame_.mesh->materials.has_translucency;
        if (is_layered) {
            stack_layers(rays, sample, corner);
        }
        const bool has_volume =
            frame_.fields != nullptr && march_volumes(frame_, rays, gbuffer_, volume_, counters_);
        if (!is_layered) {
            shader_.trace_layer(rays, sample, gbuffer_);
        }

        for_each_tile_packet(rays, [&](int column, int row, int offset) {
            const Mask is_traced = Float::load(gbuffer_.depth + offset) > 0;
            if (!any(is_traced)) {
                return;
            }
            Light light = resolve_light(
                rays, offset,
                is_layered
                    ? RayLight{Vector::load(stack_.radiance, offset),
                               Vector::load(stack_.unlit, offset),
                               Vector::load(stack_.background, offset)}
                    : shader_
                          .shade_packet(rays, gbuffer_, offset, corner[0] + column, corner[1] + row)
                          .light);
            light = has_volume ? composite_volume(light, volume_, offset) : light;
            if (frame_.draws_edges) {
                const Mask is_edge = Mask::from_bits(edge_lanes_[offset / width]);
                light = {select(is_edge, Float3{0.004f, 0.004f, 0.005f}, light.color),
                         select(is_edge, Float(1), light.alpha)};
            }
            sample == 0 ? film_.set_first_sample(column, row, light)
                        : film_.add_sample(column, row, is_traced, light);
        });
        if (is_adaptive && sample == 0) {
            film_.limit_further_samples(rays, max_depths_);
        }
        return found || has_volume;
    }

    /// Shades the surfaces in the G-buffer and those behind them, and leaves the farthest depth.
    void stack_layers(const TileRays& rays, int sample, Float2 corner) {
        std::fill_n(stack_.max_depth, tile_rays, 0);
        std::fill_n(stack_.previous_depth, tile_rays, infinity);
        std::copy_n(gbuffer_.depth, tile_rays, stack_.last_depth);
        for (int layer = 0;; ++layer) {
            shader_.trace_layer(rays, sample, gbuffer_);
            bool has_next_layer = false;
            for_each_tile_packet(rays, [&](int column, int row, int offset) {
                has_next_layer |=
                    add_layer(rays, layer, offset, {corner[0] + column, corner[1] + row});
            });
            if (!has_next_layer) {
                break;
            }
            find_surfaces(frame_, rays, hits_, gbuffer_, counters_,
                          {stack_.max_depth, stack_.previous_depth});
            for (int offset = 0; offset < tile_rays; offset += width) {
                const Float depth = Float::load(gbuffer_.depth + offset);
                store_masked(depth > 0, depth, stack_.last_depth + offset);
            }
        }
        std::copy_n(stack_.last_depth, tile_rays, gbuffer_.depth);
    }

    /// Returns whether any ray of the packet goes on.
    bool add_layer(const TileRays& rays, int layer, int offset, Float2 position) {
        const Float depth = Float::load(gbuffer_.depth + offset);
        if (!any(depth > 0)) {
            return false;
        }
        const Vector black(Float3{});
        const LayerLight shaded =
            shader_.shade_packet(rays, gbuffer_, offset, position[0], position[1]);
        const Vector throughput =
            layer == 0 ? Float3{1, 1, 1} : Vector::load(stack_.throughput, offset);
        const auto accumulate = [&](ColorPlanes& sum, const Vector& value) {
            ((layer == 0 ? black : Vector::load(sum, offset)) +
             select(depth > 0, product(value, throughput), black))
                .store(sum, offset);
        };
        accumulate(stack_.radiance, shaded.light.radiance);
        accumulate(stack_.unlit, shaded.light.unlit);
        accumulate(stack_.background, shaded.light.background);

        const Vector remaining = product(throughput, shaded.transmittance);
        const Mask continues = is_hit(depth) & (compute_channel_mean(remaining) > min_throughput) &
                               (Int(layer + 1) < max_layer_count);
        remaining.store(stack_.throughput, offset);
        select(continues, depth, Float(infinity)).store(stack_.previous_depth + offset);
        select(continues, Float(infinity), Float(0)).store(stack_.max_depth + offset);
        return any(continues);
    }

    [[nodiscard]] SUNLIT_INLINE Light resolve_light(const TileRays& rays, int offset,
                                                    const RayLight& light) const {
        const Lighting& lighting = frame_.lighting;
        const Vector& background = light.background;
        const Float min_background = min(min(background.x, background.y), background.z);
        Vector color = light.radiance;
        const Float coverage = 1.0f - min_background;
        if (lighting.shows_environment) {
            const int packet = offset / width;
            const Vector direction =
                normalize(rays.get_direction(get_packet_columns(packet), get_packet_rows(packet)));
            color =
                color + product(background, evaluate_radiance(lighting.environment, direction, 0));
        }
        if (is_tone_mapped_) {
            color = map_tones(color, coverage);
        }
        color = color + light.unlit;
        if (lighting.transparent) {
            // Opacity has one channel, so tinted glass is made right over white.
            return {color + background - Vector(min_background, min_background, min_background),
                    coverage};
        }
        return {lighting.shows_environment
                    ? color
                    : color + product(background, to_vector(lighting.background)),
                1};
    }

    const FrameParameters frame_;
    const Canvas& canvas_;
    WorkCounters* const counters_;
    const bool is_tone_mapped_;
    TriangleHits hits_;
    GBuffer gbuffer_;
    Film film_;
    alignas(64) float max_depths_[tile_rays];
    PacketLanes edge_lanes_;
    LayerShader shader_;
    VolumeSample volume_;
    LayerStack stack_;
};

bool render_patch(const FrameParameters& frame, const Canvas& canvas, int left, int top,
                  void* scratch, WorkCounters* counters) {
    return (new (scratch) PatchRenderer(frame, canvas, counters))->render(left, top);
}

}  // namespace

Integrator make_multisample_integrator() {
    return {get_patch_side, sizeof(PatchRenderer), render_patch};
}

}  // namespace sunlit::kernel
