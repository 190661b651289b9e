#include "core/kernel/shade/sky_visibility.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

namespace sunlit::kernel {
namespace {

/// Whether the indirect light of the patch at (left, top) already includes all of the sky's.
bool is_sky_light_indirect(const FrameParameters& frame, int left, int top) {
    const IndirectLightView& indirect = frame.indirect;
    if (indirect.weight < 1) {
        return false;
    }
    const SurfaceGrid& grid = indirect.grid;
    const auto get_range = [&](int first_pixel, int pixel_count) {
        const int end_pixel =
            std::min(first_pixel + sky_side * frame.sampling.sky_step, pixel_count);
        return std::views::iota(first_pixel / grid.step + grid.margin - 1,
                                end_pixel / grid.step + grid.margin + 2);
    };
    for (const int row : get_range(top, frame.height)) {
        for (const int column : get_range(left, frame.width)) {
            if (indirect.channels[IndirectLightView::sky_weight][row * grid.stride + column] > 0) {
                return false;
            }
        }
    }
    return true;
}

}  // namespace

void SkyVisibility::sample_patch(const FrameParameters& frame, int left, int top,
                                 TriangleHits& hits, GBuffer& gbuffer, WorkCounters* counters) {
    is_unoccluded_ = true;
    if (frame.sampling.model_sky.ray_count == 0 || is_sky_light_indirect(frame, left, top)) {
        return;
    }
    const int step = frame.sampling.sky_step;
    step_ = step;
    FrameParameters geometry_frame = frame;
    geometry_frame.needs_materials = false;
    MeshView mesh;
    if (frame.mesh != nullptr) {
        // The grid belongs to what shows through glass, not to the glass.
        mesh = *frame.mesh;
        mesh.materials.min_opacity = 0.5f;
        geometry_frame.mesh = &mesh;
    }
    for (int row = 0; row < side; row += tile_side) {
        for (int column = 0; column < side; column += tile_side) {
            TileRays rays = make_tile_rays(frame, left + (column - sky_margin) * step,
                                           top + (row - sky_margin) * step, {}, step);
            rays.column_count = std::min(rays.column_count + sky_margin, tile_side);
            rays.row_count = std::min(rays.row_count + sky_margin, tile_side);
            find_surfaces(geometry_frame, rays, hits, gbuffer, counters);
            store_points(frame, rays, gbuffer, start + row * side + column);
        }
    }
    std::fill(std::begin(visible_light_), std::end(visible_light_), 0);
    std::fill(std::begin(total_light_), std::end(total_light_), 0);
    for (int phase = 0; phase < sky_period * sky_period; ++phase) {
        is_unoccluded_ &=
            !cast_rays(frame, frame.sampling.model_sky, SurfaceKind::model, phase, counters);
        is_unoccluded_ &=
            !frame.lighting.has_ground ||
            !cast_rays(frame, frame.sampling.ground_sky, SurfaceKind::ground, phase, counters);
    }
    if (!is_unoccluded_) {
        filter_visibility();
    }
}

void SkyVisibility::store_points(const FrameParameters& frame, const TileRays& rays,
                                 const GBuffer& gbuffer, int first_index) {
    const Vector zero(Float3{});
    for (int packet = 0; packet < tile_packets; ++packet) {
        const int offset = packet * width;
        Float depth = Float::load(gbuffer.depth + offset);
        Vector position = Vector::load(gbuffer.position, offset);
        Vector normal = Vector::load(gbuffer.normal, offset);
        const Mask on_model = depth < infinity;
        if (frame.lighting.has_ground) {
            const GroundHits ground(frame.lighting, rays, packet);
            position = select(on_model, position, ground.position);
            normal = select(on_model, normal, Vector(frame.lighting.up));
            depth = select(on_model, depth, ground.depth);
        }
        const Mask hit = (depth < infinity) & (get_packet_columns(packet) < rays.column_count) &
                         (get_packet_rows(packet) < rays.row_count);
        position = select(hit, position, zero);
        normal = select(hit, normal, zero);
        const int index = first_index + packet / packets_across * packet_rows * side +
                          packet % packets_across * packet_columns;
        const auto store_vector = [&](Plane(&planes)[3], const Vector& v) {
            store_rows(planes[0] + index, side, v.x);
            store_rows(planes[1] + index, side, v.y);
            store_rows(planes[2] + index, side, v.z);
        };
        const Float kind =
            select(on_model, Float(int(SurfaceKind::model)), Float(int(SurfaceKind::ground)));
        store_rows(kind_ + index, side, select(hit, kind, Float(0)));
        store_vector(position_, position);
        store_vector(normal_, normal);
        store_rows(footprint_ + index, side, select(hit, rays.get_footprint(depth), Float(1)));
    }
}

/// For the points of `kind` at one position of each square. Returns whether any light was blocked.
bool SkyVisibility::cast_rays(const FrameParameters& frame, const SkyRays& sky, SurfaceKind kind,
                              int phase, WorkCounters* counters) {
    constexpr int square_count = side / sky_period;
    alignas(64) std::int32_t point_index[square_count * square_count];
    alignas(64) float origin[3][square_count * square_count];
    alignas(64) float normal[3][square_count * square_count];
    int count = 0;
    for (int block_row = 0; block_row < square_count; block_row += packet_rows) {
        for (int block_column = 0; block_column < square_count; block_column += packet_columns) {
            const Int rows = ((Int::iota() >> 2) + block_row) * sky_period + phase / sky_period;
            const Int columns =
                ((Int::iota() & 3) + block_column) * sky_period + phase % sky_period;
            const Int index = rows * side + columns + start;
            const Mask has_kind = gather(kind_, index) == int(kind);
            if (!any(has_kind)) {
                continue;
            }
            // The other lanes get no rays, and write to the padding.
            select(has_kind, index, Int(0)).store(point_index + count);
            for (int axis = 0; axis < 3; ++axis) {
                gather(position_[axis], index).store(origin[axis] + count);
                select(has_kind, gather(normal_[axis], index), Float(0))
                    .store(normal[axis] + count);
            }
            count += width;
        }
    }

    alignas(64) float light[square_count * square_count];
    alignas(64) float visible_light[square_count * square_count] = {};
    alignas(64) float total_light[square_count * square_count] = {};
    // Points count alike among their neighbors, however many rays they have.
    const float ray_weight = (kind == SurfaceKind::ground ? 1.0f : 2.0f) / sky.ray_count;
    for (int i = 0; count != 0 && i < sky.ray_count; ++i) {
        const int sample = phase * sky.ray_count + i;
        const Float3& direction = sky.rays[sample].direction;
        const Vector weighted = Vector(direction) * (ray_weight * sky.rays[sample].weight);
        // A translucent surface blocks as many of the directions as it would block of the light.
        const float sequence = (float(sample) + 0.5f) * std::numbers::phi_v<float>;
        const float min_opacity =
            std::lerp(min_visible_opacity, min_blocking_opacity, sequence - std::floor(sequence));
        for (int offset = 0; offset < count; offset += width) {
            const Float weight = max(dot(Vector::load(normal, offset), weighted), 0);
            weight.store(light + offset);
            (Float::load(total_light + offset) + weight).store(total_light + offset);
        }
        cast_shadows(
            frame, {direction, {origin[0], origin[1], origin[2]}, light, count, true, min_opacity},
            counters);
        for (int offset = 0; offset < count; offset += width) {
            (Float::load(visible_light + offset) + Float::load(light + offset))
                .store(visible_light + offset);
        }
    }
    for (int ray = 0; ray < count; ++ray) {
        visible_light_[point_index[ray]] = visible_light[ray];
        total_light_[point_index[ray]] = total_light[ray];
    }
    return !std::equal(visible_light, visible_light + count, total_light);
}

void SkyVisibility::filter_visibility() {
    // A tent of this radius gives each pixel of the square the same weight, wherever it is
    // centered.
    constexpr int radius = sky_period - 1;
    static_assert(radius < sky_margin);
    for (int offset = start + radius * side; offset < start + (side - radius) * side;
         offset += width) {
        const Vector position = Vector::load(position_, offset);
        const Vector normal = Vector::load(normal_, offset);
        const Float inverse_tolerance = (1 / plane_tolerance) / Float::load(footprint_ + offset);
        Float visible_light = 1e-12f;
        Float total_light = 1e-12f;
        for (int down = -radius; down <= radius; ++down) {
            for (int right = -radius; right <= radius; ++right) {
                const int other = offset + down * side + right;
                const Float weight =
                    compute_similarity(position, normal, inverse_tolerance,
                                       Vector::load(position_, other),
                                       Vector::load(normal_, other)) *
                    float((sky_period - std::abs(down)) * (sky_period - std::abs(right)));
                visible_light = fma(Float::load(visible_light_ + other), weight, visible_light);
                total_light = fma(Float::load(total_light_ + other), weight, total_light);
            }
        }
        (visible_light / total_light).store(visibility_ + offset);
    }
}

Float SkyVisibility::interpolate(const GridQuery& query) const {
    if (is_unoccluded_) {
        return 1;
    }
    const SurfaceGrid grid{{position_[0] + start, position_[1] + start, position_[2] + start},
                           {normal_[0] + start, normal_[1] + start, normal_[2] + start},
                           side,
                           sky_margin,
                           step_};
    return GridInterpolator(grid, query).interpolate(visibility_ + start);
}

}  // namespace sunlit::kernel
