// Stream traversal: small groups of shadow rays traverse a BVH in batches. Each step is one flat
// loop over the batch, because the exits of short nested loops are usually mispredicted, and one
// group's node is prefetched while the others are tested.
#pragma once

#include <span>
#include <utility>

#include "core/kernel/trace/light_space_rays.hpp"
#include "core/kernel/trace/shadow_bvh.hpp"

namespace sunlit::kernel {

/// The most groups in one call of the visitor. Tuned with bench/micro/frame_benchmark.cpp.
inline constexpr int leaf_batch_size = 8;

/// `visit(groups, rays)` clears the `active` bits of the rays that each group's leaf occludes.
template <class Bvh, class Visit>
class ShadowStream {
public:
    ShadowStream(const Bvh& bvh, const LightSpace& space, LightSpaceRays& rays,
                 WorkCounters* counters, Visit& visit)
        : bvh_(bvh), space_(space), rays_(rays), counters_(counters), visit_(visit) {}

    /// Queues rays for a subtree. Occluded ones may stay active until `finish`.
    /// `RayGroup::capacity` entries must be readable from any element of `packet_refs`.
    SUNLIT_INLINE void add(SubtreeRef child, std::span<const MaskedPacketRef> packet_refs,
                           int ray_count) {
        const int count = packet_refs.size();
        for (int offset = 0; offset < count; offset += RayGroup::capacity) {
            const int packet_count = std::min(count - offset, RayGroup::capacity);
            enqueue(child, &packet_refs[offset], packet_count,
                    count == packet_count ? ray_count : ray_count * packet_count / count);
            while (stack_size_ >= node_batch_size) {
                open_nodes();
            }
        }
    }

    void finish() {
        while (stack_size_ != 0) {
            open_nodes();
        }
        visit_prefetched_leaves();
        visit_prefetched_leaves();
    }

private:
    static constexpr int node_batch_size = 8;
    static constexpr int batch_child_count = node_batch_size * bvh::node_width;
    /// Above this stack size nodes are opened singly, so that the depth bounds the capacity.
    static constexpr int max_batching_size = 128;

    SUNLIT_INLINE void enqueue(SubtreeRef ref, const MaskedPacketRef* packet_refs, int packet_count,
                               int ray_count) {
        const int is_leaf = ref.child.count != 0 ? 1 : 0;
        bvh_.prefetch(ref);
        RayGroup& group = *(is_leaf != 0 ? filling_ + filling_count_ : stack_ + stack_size_);
        std::memcpy(group.packet_refs, packet_refs, sizeof group.packet_refs);
        group.child = ref.child;
        group.instance = ref.instance;
        group.packet_count = packet_count;
        group.ray_count = ray_count;
        filling_count_ += is_leaf;
        stack_size_ += 1 - is_leaf;
        if (filling_count_ == leaf_batch_size) {
            visit_prefetched_leaves();
        }
    }

    [[gnu::noinline]] void visit_prefetched_leaves() {
        if (prefetched_count_ != 0) {
            visit_(std::span<const RayGroup>(prefetched_, prefetched_count_), rays_);
        }
        std::swap(prefetched_, filling_);
        prefetched_count_ = std::exchange(filling_count_, 0);
    }

    [[gnu::noinline]] void open_nodes() {
        const int node_count =
            std::min(stack_size_, stack_size_ > max_batching_size ? 1 : node_batch_size);
        stack_size_ -= node_count;
        if (counters_ != nullptr) {
            counters_->boxes += std::uint64_t{bvh::node_width} * node_count;
        }
        const LightSpace space = space_;
        const LightSpaceRays& rays = rays_;
        const bvh::Node* parents[node_batch_size];
        const InstanceView* instances[node_batch_size];
        LightBoxes<float[batch_child_count]> boxes;
        MaskedPacketRef visits[node_batch_size * RayGroup::capacity];
        int visit_count = 0;
        for (int i = 0; i < node_count; ++i) {
            const RayGroup& group = stack_[stack_size_ + i];
            parents[i] = &bvh_.get_node({group.child, group.instance});
            instances[i] = group.instance;
            bvh_.transform_boxes(space, *parents[i], group.instance)
                .store(boxes, i * bvh::node_width);
            visit_count += group.copy_packet_refs(visits + visit_count, i * bvh::node_width);
        }

        // A packet's bounds select the children that its rays are then tested against.
        MaskedPacketRef box_tests[batch_child_count * RayGroup::capacity + bvh::node_width];
        int box_test_count = 0;
        for (const MaskedPacketRef visit : std::span(visits, visit_count)) {
            const unsigned overlapping =
                not_negative(boxes.bounds.template load<Float8>(visit.get_target())
                                 .get_clearance(rays.bounds.broadcast<Float8>(visit.get_packet())));
            const unsigned tested = rays.get_active_lanes(visit) != 0 ? overlapping : 0;
            store_compressed(&box_tests[box_test_count].bits,
                             (Int8::iota() << MaskedPacketRef::target_shift) + visit.bits, tested);
            box_test_count += std::popcount(tested);
        }

        alignas(64) std::int32_t packet_counts[batch_child_count]{};
        std::int32_t ray_counts[batch_child_count]{};
        alignas(64) MaskedPacketRef inside[batch_child_count][RayGroup::capacity];
        for (const MaskedPacketRef box_test : std::span(box_tests, box_test_count)) {
            const unsigned child = box_test.get_target();
            const unsigned lanes = not_negative(boxes.broadcast(child).get_clearance(
                                       space.make_ray(rays.load_packet(box_test.get_packet())))) &
                                   rays.get_active_lanes(box_test);
            inside[child][packet_counts[child]] =
                MaskedPacketRef::make(box_test.get_packet(), lanes);
            packet_counts[child] += lanes != 0 ? 1 : 0;
            ray_counts[child] += std::popcount(lanes);
        }

        std::uint64_t reached = 0;
        for (int offset = 0; offset < batch_child_count; offset += width) {
            reached |= std::uint64_t{bits(Int::load(packet_counts + offset) > 0)} << offset;
        }
        for (const int index : SetBits(reached)) {
            const int parent = index / bvh::node_width;
            enqueue(bvh_.get_child(*parents[parent], instances[parent], index % bvh::node_width),
                    inside[index], packet_counts[index], ray_counts[index]);
        }
    }

    const Bvh& bvh_;
    const LightSpace& space_;
    LightSpaceRays& rays_;
    WorkCounters* const counters_;
    Visit& visit_;

    RayGroup
        stack_[max_batching_size + batch_child_count + 2 * bvh::max_depth * (bvh::node_width - 1)];
    int stack_size_ = 0;
    /// Leaves are deferred by one batch, while they are prefetched.
    RayGroup leaves_[2][leaf_batch_size];
    RayGroup* filling_ = leaves_[0];
    RayGroup* prefetched_ = leaves_[1];
    int filling_count_ = 0;
    int prefetched_count_ = 0;
};

}  // namespace sunlit::kernel
