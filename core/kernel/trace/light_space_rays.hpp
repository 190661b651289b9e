// The shadow rays of one traversal, and references to subsets of them.
#pragma once

#include "core/kernel/trace/light_space.hpp"

namespace sunlit::kernel {

/// Some lanes of one packet, and the index in a batch of the box or leaf to test them against.
struct MaskedPacketRef {
    static constexpr int packet_shift = 16;
    static constexpr int target_shift = 25;
    static_assert(tile_packets <= 1 << (target_shift - packet_shift));

    std::int32_t bits;

    SUNLIT_INLINE static MaskedPacketRef make(unsigned packet, unsigned lanes) {
        return {std::int32_t(packet << packet_shift | lanes)};
    }
    [[nodiscard]] SUNLIT_INLINE unsigned get_packet() const {
        return bits >> packet_shift & (tile_packets - 1);
    }
    [[nodiscard]] SUNLIT_INLINE unsigned get_target() const {
        return unsigned(bits) >> target_shift;
    }
};

/// The rays of one traversal, in light space.
struct alignas(64) LightSpaceRays {
    float u[tile_rays];
    float v[tile_rays];
    float height[tile_rays];
    /// For each packet; `top` is its lowest height.
    LightBounds<float[tile_packets]> bounds;
    /// For each packet, the lanes whose ray is not yet occluded.
    std::int32_t active[tile_packets];

    [[nodiscard]] SUNLIT_INLINE Vector load_packet(std::size_t index) const {
        const std::size_t offset = index * width;
        return {Float::load(u + offset), Float::load(v + offset), Float::load(height + offset)};
    }

    [[nodiscard]] SUNLIT_INLINE Vector broadcast_ray(std::size_t offset) const {
        return {u[offset], v[offset], height[offset]};
    }

    [[nodiscard]] SUNLIT_INLINE unsigned get_active_lanes(MaskedPacketRef packet_ref) const {
        return active[packet_ref.get_packet()] & packet_ref.bits;
    }

    // A block is `width` packets, whose bounds fill a register.
    [[nodiscard]] SUNLIT_INLINE LightBounds<Float> get_block_bounds(std::size_t block) const {
        return bounds.load<Float>(block * width);
    }
    [[nodiscard]] SUNLIT_INLINE unsigned get_active_packets(std::size_t block) const {
        return bits(Int::load(active + block * width) > 0);
    }
};

/// A bit set of packets, for when there are too many to list.
struct PacketSet {
    /// The blocks whose `members` are defined.
    std::uint64_t blocks = 0;
    alignas(64) std::int32_t members[tile_packets / width];

    SUNLIT_INLINE void set(int block, unsigned packets) {
        members[block] = packets;
        blocks |= std::uint64_t{packets != 0} << block;
    }

    /// Sets `blocks` to those of `candidates` that have members.
    SUNLIT_INLINE void update_blocks(std::uint64_t candidates) {
        blocks = 0;
        for (int offset = 0; offset < tile_packets / width; offset += width) {
            blocks |= std::uint64_t{bits(Int::load(members + offset) > 0)} << offset;
        }
        blocks &= candidates;
    }

    /// The bounds of all members, in every lane.
    [[nodiscard]] SUNLIT_INLINE LightBounds<Float> compute_bounds(
        const LightSpaceRays& rays) const {
        LightBounds<Float> total{infinity, -infinity, infinity, -infinity, infinity};
        for (const int block : SetBits(blocks)) {
            const Mask is_member = Mask::from_bits(members[block]);
            const LightBounds<Float> block_bounds = rays.get_block_bounds(block);
            total = {select(is_member, min(total.u_min, block_bounds.u_min), total.u_min),
                     select(is_member, max(total.u_max, block_bounds.u_max), total.u_max),
                     select(is_member, min(total.v_min, block_bounds.v_min), total.v_min),
                     select(is_member, max(total.v_max, block_bounds.v_max), total.v_max),
                     select(is_member, min(total.top, block_bounds.top), total.top)};
        }
        return {reduce_min(total.u_min), reduce_max(total.u_max), reduce_min(total.v_min),
                reduce_max(total.v_max), reduce_min(total.top)};
    }

    /// Writes the indices of the members that `filter(block)` keeps, and returns their count.
    template <class Filter>
    SUNLIT_INLINE int list_packets(std::int32_t (&packets)[tile_packets + width],
                                   const Filter& filter) const {
        int count = 0;
        for (const int block : SetBits(blocks)) {
            const unsigned kept = members[block] & filter(block);
            store_compressed(packets + count, Int::iota() + block * width, kept);
            count += std::popcount(kept);
        }
        return count;
    }
};

/// Rays that enter a child's box.
struct RayGroup {
    /// Tuned with bench/micro/frame_benchmark.cpp.
    static constexpr int capacity = 32;

    MaskedPacketRef packet_refs[capacity];
    bvh::NodeRef child;
    /// Null unless `child` is in an instance's BVH.
    const InstanceView* instance;
    int packet_count;
    int ray_count;

    /// Copies the references with `target` set, and returns their count. It may write `capacity`
    /// entries.
    SUNLIT_INLINE int copy_packet_refs(MaskedPacketRef* destination, int target) const {
        for (int offset = 0; offset < capacity; offset += width) {
            (Int::load(&packet_refs[offset].bits) | target << MaskedPacketRef::target_shift)
                .store(&destination[offset].bits);
        }
        return packet_count;
    }
};

}  // namespace sunlit::kernel
