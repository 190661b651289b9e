// Triangles that cover few camera rays are tested one a lane, each against one ray at a time.
#include "core/kernel/trace/projected_triangles.hpp"

namespace sunlit::kernel {
namespace {

/// Hits before the depth test.
struct Candidates {
    static constexpr int capacity =
        (ProjectedTriangles::max_batch_size * max_small_ray_count + 1) * width;
    /// `TriangleHits::encode_triangle`, above the row, above the column.
    std::int32_t id[capacity];
    std::int32_t leaf[capacity];
    float depth[capacity];
};

/// Each lane iterates over its triangle's rectangle, one ray a step.
SUNLIT_INLINE int find_candidates(const HitTarget& target,
                                  std::span<const ProjectedTriangles> batch,
                                  Candidates& candidates) {
    // A step is encoded below its packet's index.
    constexpr int steps_per_packet = 16;
    std::int32_t steps[ProjectedTriangles::max_batch_size * steps_per_packet];
    int step_count = 0;
    for (int index = 0; index < int(batch.size()); ++index) {
        for (int step = 0; step < max_small_ray_count; step += width) {
            (Int::iota() + (index * steps_per_packet + step)).store(steps + step_count + step);
        }
        step_count += int(reduce_max(batch[index].small_ray_counts));
    }
    const bool has_filter = target.mesh.materials.has_filter;
    int count = 0;
    for (const unsigned entry : std::span(steps, step_count)) {
        const ProjectedTriangles& packet = batch[entry / steps_per_packet];
        const Float step = integers_as_floats[entry % steps_per_packet];
        const Float row_offset = floor(fma(step, packet.inverse_widths, 0x1p-8f));
        const Float row = packet.rects.first_row + row_offset;
        const Float column =
            fma(row_offset, packet.rects.first_column - packet.rects.last_column - 1,
                packet.rects.first_column + step);
        const EdgeTest edges = packet.triangles.test_edges(column, row);
        const Float depth = edges.interpolate(packet.triangles.depth);

        unsigned hit = bits(edges.is_inside() & (step < packet.small_ray_counts));
        if (has_filter) [[unlikely]] {
            hit = filter_leaf_hits(target.mesh, target.instance, packet.leaf,
                                   Int::iota() + packet.start, edges, hit & bits(depth > 0));
        }
        store_compressed(
            candidates.id + count,
            to_int(fma(row, tile_side, column)) +
                (Int::iota() + TriangleHits::encode_triangle(packet.leaf, packet.start)) *
                    tile_rays,
            hit);
        Int(packet.leaf.first).store(candidates.leaf + count);
        store_compressed(candidates.depth + count, depth, hit);
        count += std::popcount(hit);
    }
    return count;
}

/// The depth test. Returns whether any candidate passed.
template <bool ResolvesTies>
SUNLIT_INLINE bool record_hits(const HitTarget& target, const Candidates& candidates, int count) {
    float* const depth = target.depth;
    TriangleHits& hits = target.hits;
    const std::int32_t instance_bits = TriangleHits::encode_instance(target.mesh, target.instance);
    std::int32_t any_wins = 0;
    for (int i = 0; i < count; ++i) {
        const unsigned id = candidates.id[i];
        const unsigned ray = id % tile_rays;
        const std::int32_t slot = instance_bits | id / tile_rays;
        // Positive floats are ordered like their bits. A rejected hit is written past the last ray,
        // because a branch here is unpredictable.
        const auto current = std::bit_cast<std::int32_t>(depth[ray]);
        std::int32_t difference = std::bit_cast<std::int32_t>(candidates.depth[i]) - current;
        std::int32_t wins = difference >> 31;
        if constexpr (ResolvesTies) {
            if ((wins & -std::int32_t{candidates.depth[i] > depth[ray] * TieResolver::tie_scale}) !=
                0) [[unlikely]] {
                wins = target.ties->wins_tie(ray, candidates.leaf[i], slot) ? -1 : 0;
            }
            difference =
                std::bit_cast<std::int32_t>(candidates.depth[i] * TieResolver::depth_scale) -
                current;
        }
        const unsigned destination = tile_rays + ((ray - tile_rays) & wins);
        depth[ray] = std::bit_cast<float>(current + (difference & wins));
        hits.leaf[destination] = candidates.leaf[i];
        hits.slot[destination] = slot;
        any_wins |= wins;
    }
    return any_wins != 0;
}

}  // namespace

bool intersect_small_triangles(const HitTarget& target, std::span<const ProjectedTriangles> batch) {
    Candidates candidates;
    const int count = find_candidates(target, batch, candidates);
    // Columns and rows become ray indices here, where all lanes are in use.
    for (int offset = 0; offset < count; offset += width) {
        const Int id = Int::load(candidates.id + offset);
        const Int row = (id & (tile_rays - 1)) >> std::countr_zero(unsigned{tile_side});
        const Int ray = get_ray_index(id & (tile_side - 1), row);
        ((id & -tile_rays) | ray).store(candidates.id + offset);
        const Float depth = Float::load(candidates.depth + offset);
        const Float min_depth =
            target.min_depths == nullptr ? Float(0) : max(gather(target.min_depths, ray), 0);
        select(depth > min_depth, depth, Float(infinity)).store(candidates.depth + offset);
    }
    return target.ties == nullptr ? record_hits<false>(target, candidates, count)
                                  : record_hits<true>(target, candidates, count);
}

}  // namespace sunlit::kernel
