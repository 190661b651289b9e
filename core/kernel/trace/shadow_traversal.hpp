// Rays that share a direction traverse a BVH together. While many packets remain, their bounds
// select those that may enter a box, one register of packets at a time. Bounds are loose at
// silhouettes, so where few packets are selected their rays are tested individually, and continue
// in a ShadowStream. An occluded ray becomes inactive.
#pragma once

#include "core/kernel/trace/shadow_stream.hpp"

namespace sunlit::kernel {

/// `Visit` is as for a ShadowStream. It may also accept `visit(subtree_ref, set, rays)`, for a leaf
/// that many packets enter.
template <class Bvh, class Visit>
class ShadowTraversal {
public:
    ShadowTraversal(const Bvh& bvh, const LightSpace& space, WorkCounters* counters, Visit& visit)
        : bvh_(bvh),
          space_(space),
          counters_(counters),
          visit_(visit),
          stream_(bvh_, space_, rays_, counters, visit) {}

    void run(const ShadowRays& rays) {
        PacketSet all;
        for (int block = 0; block * width * width < rays.count; ++block) {
            all.set(block, transform_block(rays, block * width));
        }
        if (all.blocks == 0) {
            return;
        }
        descend({}, all);
        stream_.finish();
        for (int offset = 0; any_entered_ && offset < rays.count; offset += width) {
            select(Mask::from_bits(rays_.active[offset / width]), Float::load(rays.light + offset),
                   Float(0))
                .store(rays.light + offset);
        }
    }

private:
    /// Above this count, testing each packet against a box costs more than it saves. Tuned with
    /// bench/micro/frame_benchmark.cpp.
    static constexpr int max_stream_packet_count = 32;

    /// Transforms a block to light space and bounds its packets. Returns those that hold rays.
    SUNLIT_INLINE unsigned transform_block(const ShadowRays& rays, int first) {
        const LightSpace space = space_;
        const int count = std::min(width, rays.count / width - first);
        unsigned present = 0;
        for (int i = 0; i < width; ++i) {
            const int offset = (first + i) * width;
            rays_.active[first + i] = i < count ? bits(Float::load(rays.light + offset) > 0) : 0;
            present |= unsigned{rays_.active[first + i] != 0} << i;
        }
        if (present == 0) {
            return 0;
        }
        // Inactive lanes repeat an active one, so that they do not widen the bounds.
        for (const int i : SetBits(present)) {
            const int offset = (first + i) * width;
            const unsigned lanes = rays_.active[first + i];
            const Vector point = space.transform_point([&](int axis) {
                const float* const origins = rays.origin[axis] + offset;
                return select(Mask::from_bits(lanes), Float::load(origins),
                              Float(origins[std::countr_zero(lanes)]));
            });
            point.x.store(rays_.u + offset);
            point.y.store(rays_.v + offset);
            point.z.store(rays_.height + offset);
        }
        const auto bound = [&](const float* values, float sign, float* bounds)
                               __attribute__((always_inline)) {
                                   const auto packet = [&](int i) __attribute__((always_inline)) {
                                       return Float::load(values + (first + i) * width) * sign;
                                   };
                                   (reduce_min_each(packet) * sign).store(bounds + first);
                               };
        bound(rays_.u, 1, rays_.bounds.u_min);
        bound(rays_.u, -1, rays_.bounds.u_max);
        bound(rays_.v, 1, rays_.bounds.v_min);
        bound(rays_.v, -1, rays_.bounds.v_max);
        bound(rays_.height, 1, rays_.bounds.top);
        return present;
    }

    void descend(SubtreeRef parent, const PacketSet& set) {
        if (counters_ != nullptr) {
            counters_->boxes += bvh::node_width;
        }
        const bvh::Node& node = bvh_.get_node(parent);
        LightBoxes<Float8> boxes = bvh_.transform_boxes(space_, node, parent.instance);
        keep_in_memory(boxes);
        PacketSet touching[bvh::node_width];
        for (const int block : SetBits(set.blocks)) {
            const LightBounds<Float> packets = rays_.get_block_bounds(block);
            for (int slot = 0; slot < bvh::node_width; ++slot) {
                touching[slot].members[block] =
                    not_negative(
                        boxes.bounds.template broadcast<Float>(slot).get_clearance(packets)) &
                    set.members[block];
            }
        }
        unsigned entered_mask = 0;
        for (int slot = 0; slot < bvh::node_width; ++slot) {
            touching[slot].update_blocks(set.blocks);
            entered_mask |= unsigned{touching[slot].blocks != 0} << slot;
        }
        for (const int slot : SetBits(entered_mask)) {
            bvh_.prefetch(bvh_.get_child(node, parent.instance, slot));
        }
        // The largest child, which comes last, is the likeliest to occlude rays.
        while (entered_mask != 0) {
            const int slot = std::bit_width(entered_mask) - 1;
            entered_mask ^= 1U << slot;
            enter(bvh_.get_child(node, parent.instance, slot), boxes.broadcast(slot),
                  touching[slot]);
        }
    }

    SUNLIT_INLINE void enter(SubtreeRef ref, const LightBoxes<Float>& box, const PacketSet& set) {
        std::int32_t source[tile_packets + width];
        const int count =
            set.list_packets(source, [&](int block) { return rays_.get_active_packets(block); });
        const LightSpace space = space_;
        const auto test_packet = [&](int i) __attribute__((always_inline)) {
            return not_negative(box.get_clearance(space.make_ray(rays_.load_packet(source[i]))));
        };
        // Three samples distinguish a box that many packets enter from one that loose bounds
        // overlap.
        if (count > max_stream_packet_count && test_packet(count / 4) != 0 &&
            test_packet(count / 2) != 0 && test_packet(3 * count / 4) != 0) {
            PacketSet active;
            for (const int block : SetBits(set.blocks)) {
                active.set(block, set.members[block] & rays_.get_active_packets(block));
            }
            if (ref.child.count == 0) {
                descend(ref, active);
                return;
            }
            if constexpr (requires { visit_(ref, set, rays_); }) {
                visit_(ref, active, rays_);
                any_entered_ = true;
                return;
            }
        }
        MaskedPacketRef packet_refs[tile_packets + RayGroup::capacity];
        int packet_count = 0;
        int ray_count = 0;
        for (int i = 0; i < count; ++i) {
            const unsigned lanes = test_packet(i) & rays_.active[source[i]];
            packet_refs[packet_count] = MaskedPacketRef::make(source[i], lanes);
            packet_count += lanes != 0 ? 1 : 0;
            ray_count += std::popcount(lanes);
        }
        if (ref.child.count == 0 && packet_count > RayGroup::capacity) {
            PacketSet entering{0, {}};
            for (const MaskedPacketRef packet_ref : std::span(packet_refs, packet_count)) {
                entering.members[packet_ref.get_packet() / width] |=
                    1U << packet_ref.get_packet() % width;
            }
            entering.update_blocks(set.blocks);
            descend(ref, entering);
            return;
        }
        any_entered_ |= packet_count != 0;
        stream_.add(ref, std::span(packet_refs, packet_count), ray_count);
    }

    const Bvh bvh_;
    const LightSpace space_;
    WorkCounters* const counters_;
    Visit& visit_;
    bool any_entered_ = false;
    LightSpaceRays rays_;
    ShadowStream<Bvh, Visit> stream_;
};

/// Zeroes the light of each ray that `visit` finds occluded. `bvh` is a TwoLevelBvh, or as in
/// bvh_view.hpp.
template <class Bvh, class Visit>
void traverse_shadows(const Bvh& bvh, const LightSpace& space, const ShadowRays& rays,
                      WorkCounters* counters, Visit&& visit) {
    if constexpr (std::is_same_v<Bvh, TwoLevelBvh>) {
        ShadowTraversal(bvh, space, counters, visit).run(rays);
    } else {
        ShadowTraversal(OneLevelBvh<Bvh>{bvh}, space, counters, visit).run(rays);
    }
}

}  // namespace sunlit::kernel
