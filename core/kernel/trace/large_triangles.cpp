// Triangles that cover many camera rays are tested against one packet of rays at a time.
#include "core/kernel/trace/projected_triangles.hpp"

namespace sunlit::kernel {
namespace {

/// Above this many rays a triangle, the outer loop is over triangles instead of packets.
constexpr int min_rays_per_triangle = 100;

/// A conservative test of triangles against a packet. Edge weights are linear in column and row.
class PacketCuller {
public:
    PacketCuller() = default;
    SUNLIT_INLINE PacketCuller(const ClipSpaceTriangles& t, const RayRects& rects)
        : first_column_(rects.first_column - (packet_columns - 1)),
          last_column_(abs(rects.last_column)),
          first_row_(rects.first_row - (packet_rows - 1)),
          last_row_(abs(rects.last_row)),
          nearest_(min(min(t.depth[0], t.depth[1]), t.depth[2])) {
        const EdgeTest at_origin(t.x, t.y);
        Float volume = 0;
        Float volume_error = 0;
        for (int k = 0; k < 3; ++k) {
            volume = fma(at_origin.weight[k], t.w[k], volume);
            volume_error = fma(abs(at_origin.weight[k] * t.w[k]), 0x1p-20f, volume_error);
        }
        // The edges of a nearly edge-on triangle, whose winding is uncertain, are ignored.
        const Float winding =
            select(abs(volume) > volume_error, select(volume < 0, Float(-1), Float(1)), Float(0));
        for (int k = 0; k < 3; ++k) {
            const int i = (k + 1) % 3;
            const int j = (k + 2) % 3;
            per_column_[k] = difference_of_products(t.y[i], t.w[j], t.w[i], t.y[j]) * winding;
            per_row_[k] = difference_of_products(t.w[i], t.x[j], t.x[i], t.w[j]) * winding;
            // From a packet's first ray to the one of greatest weight, plus a rounding margin.
            const auto get_max_increase = [](Float slope, float rays) {
                return fma(max(slope, 0), rays - 1, abs(slope) * 0x1p-5f);
            };
            const Float rounding = (abs(t.x[i] * t.y[j]) + abs(t.y[i] * t.x[j])) * 0x1p-21f;
            constant_[k] = fma(at_origin.weight[k], winding,
                               get_max_increase(per_column_[k], packet_columns) +
                                   get_max_increase(per_row_[k], packet_rows) + rounding);
        }
    }

    [[nodiscard]] SUNLIT_INLINE Float get_nearest() const { return nearest_; }

    /// For the packet whose first ray is (column, row), and whose greatest depth is `farthest`.
    [[nodiscard]] SUNLIT_INLINE unsigned may_cover(Float column, Float row, Float farthest) const {
        const auto weight = [&](int k) {
            return fma(per_column_[k], column, fma(per_row_[k], row, constant_[k]));
        };
        return not_negative(any_sign(column - first_column_, last_column_ - column,
                                     row - first_row_, last_row_ - row, weight(0), weight(1),
                                     weight(2), farthest - nearest_));
    }

private:
    Float first_column_;
    Float last_column_;
    Float first_row_;
    Float last_row_;
    Float nearest_;
    Float per_column_[3];
    Float per_row_[3];
    Float constant_[3];
};

class LargeTriangles {
public:
    SUNLIT_INLINE LargeTriangles(const HitTarget& target, const ProjectedTriangles& projected)
        : target_(target),
          projected_(projected),
          depth_(target.depth),
          hits_(target.hits),
          has_extra_tests_(target.mesh.materials.has_filter || target.min_depths != nullptr ||
                           target.ties != nullptr),
          leaf_(projected.leaf.first),
          slot_(TriangleHits::encode_instance(target.mesh, target.instance) |
                TriangleHits::encode_triangle(projected.leaf, projected.start)) {}

    /// Tests each packet of `rect` against the triangles that may cover it. The pairs are listed
    /// first, because the exits of short nested loops are usually mispredicted.
    SUNLIT_INLINE bool intersect_by_packet(unsigned lanes, RayRect rect) {
        const PacketCuller culler(projected_.triangles, projected_.rects);
        std::int32_t pairs[tile_rays + width];
        int count = 0;
        for (unsigned y = rect.first_row / packet_rows; y <= rect.last_row / unsigned{packet_rows};
             ++y) {
            const Float row = float(y * packet_rows);
            const unsigned first = y * packets_across + rect.first_column / packet_columns;
            const unsigned last = y * packets_across + rect.last_column / packet_columns;
            Float column = float(rect.first_column & -packet_columns);
            for (unsigned packet = first; packet <= last;
                 ++packet, column = column + packet_columns) {
                const unsigned touching =
                    culler.may_cover(column, row,
                                     reduce_max(Float::load(depth_ + packet * width))) &
                    lanes;
                store_compressed(pairs + count, Int::iota() + packet * width, touching);
                count += std::popcount(touching);
            }
        }
        for (int i = 0; i < count; ++i) {
            const unsigned lane = pairs[i] & (width - 1);
            test_packet(broadcast_lane(projected_.triangles, lane), unsigned(pairs[i]) / width,
                        lane);
        }
        return found_ != 0;
    }

    /// For each triangle, lists the packets that it may cover, and then tests them.
    SUNLIT_INLINE bool intersect_by_triangle(unsigned lanes) {
        const PacketCuller cullers(projected_.triangles, projected_.rects);
        const Int rects = projected_.rects.pack();
        for (const int lane : SetBits(lanes)) {
            const PacketCuller culler = broadcast_lane(cullers, lane);
            const auto rect = std::bit_cast<RayRect>(rects[lane]);
            std::int32_t packets[tile_packets + width];
            int count = 0;
            for (unsigned y = rect.first_row / packet_rows;
                 y <= rect.last_row / unsigned{packet_rows}; ++y) {
                for (int x = 0; x < packets_across; x += width) {
                    const unsigned touching =
                        culler.may_cover((Float::iota() + x) * packet_columns,
                                         integers_as_floats[y * packet_rows], bvh::empty_bound);
                    store_compressed(packets + count, Int::iota() + (y * packets_across + x),
                                     touching);
                    count += std::popcount(touching);
                }
            }
            const ClipSpaceTriangles triangle = broadcast_lane(projected_.triangles, lane);
            for (const unsigned packet : std::span(packets, count)) {
                if (any(Float::load(depth_ + packet * width) > culler.get_nearest())) {
                    test_packet(triangle, packet, lane);
                }
            }
        }
        return found_ != 0;
    }

private:
    SUNLIT_INLINE void test_packet(const ClipSpaceTriangles& triangle, unsigned packet, int lane) {
        const std::size_t offset = std::size_t{packet} * width;
        const EdgeTest edges =
            triangle.test_edges(get_packet_columns(packet), get_packet_rows(packet));
        Float depth = edges.interpolate(triangle.depth);
        const Float current = Float::load(depth_ + offset);
        Mask hit = edges.is_inside() & (depth > 0) & (depth < current);
        if (has_extra_tests_) [[unlikely]] {
            if (target_.min_depths != nullptr) {
                hit = hit & (depth > Float::load(target_.min_depths + offset));
            }
            if (target_.mesh.materials.has_filter) {
                hit = Mask::from_bits(filter_leaf_hits(target_.mesh, target_.instance,
                                                       projected_.leaf, projected_.start + lane,
                                                       edges, bits(hit)));
            }
            if (target_.ties != nullptr) {
                for (const int ray :
                     SetBits(bits(hit & (depth > current * TieResolver::tie_scale)))) {
                    if (!target_.ties->wins_tie(offset + ray, leaf_, slot_ + lane)) {
                        hit = hit & ~Mask::from_bits(1U << ray);
                    }
                }
                depth = depth * TieResolver::depth_scale;
            }
        }
        found_ |= bits(hit);
        select(hit, depth, current).store(depth_ + offset);
        select(hit, Int(leaf_), Int::load(hits_.leaf + offset)).store(hits_.leaf + offset);
        select(hit, Int(slot_ + lane), Int::load(hits_.slot + offset)).store(hits_.slot + offset);
    }

    const HitTarget& target_;
    const ProjectedTriangles& projected_;
    float* const depth_;
    TriangleHits& hits_;
    // Copies stay in registers; any store might alias the originals.
    const bool has_extra_tests_;
    const std::int32_t leaf_;
    const std::int32_t slot_;
    unsigned found_ = 0;
};

}  // namespace

bool intersect_large_triangles(const HitTarget& target, const ProjectedTriangles& projected,
                               unsigned lanes, RayRect rect) {
    LargeTriangles triangles(target, projected);
    return rect.get_ray_count() > min_rays_per_triangle * std::popcount(lanes)
               ? triangles.intersect_by_triangle(lanes)
               : triangles.intersect_by_packet(lanes, rect);
}

}  // namespace sunlit::kernel
