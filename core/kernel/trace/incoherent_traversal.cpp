// Incoherent rays. One such ray mostly waits for cache misses and mispredicted branches, so many
// are interleaved. Each round partitions them into those at a node and those at a leaf, prefetches
// both, and runs one branchless loop over each kind.
#include "core/kernel/trace/single_ray.hpp"

namespace sunlit::kernel {
namespace {

constexpr int rays_in_flight = 48;

/// One ray's traversal of the flattened BVH.
struct alignas(64) TraversalState : SingleRay {
    int stack_size;
    bvh::NodeRef next;

    // The stack. A key is an entry distance whose low three bits are a slot of the parent. For
    // any-hit rays order does not matter, and the two arrays hold a child's count and first. The
    // first `node_width` entries are padding, so that a pop can always load that many.
    static constexpr int capacity = bvh::max_depth * (bvh::node_width - 1) + 3 * bvh::node_width;
    std::int32_t keys[capacity];
    std::int32_t parents[capacity];
};

template <bool AnyHit>
class IncoherentTraversal {
public:
    IncoherentTraversal(const MeshView& mesh, const RayBatch& batch) : mesh_(mesh), batch_(batch) {}

    void run() {
        TraversalState* at_node[rays_in_flight + 1];
        TraversalState* at_leaf[rays_in_flight + 1];
        TraversalState* finished[rays_in_flight + 1];
        TraversalState* active[rays_in_flight];
        int node_count = 0;
        int leaf_count = 0;
        for (TraversalState& state : states_) {
            std::fill_n(state.keys, bvh::node_width, 0);
            std::fill_n(state.parents, bvh::node_width, 0);
            at_node[node_count] = &state;
            node_count += start_ray(state) ? 1 : 0;
        }
        while (node_count + leaf_count != 0) {
            for (int i = 0; i < node_count; ++i) {
                push_children(*(active[i] = at_node[i]));
            }
            for (int i = 0; i < leaf_count; ++i) {
                test_leaf(*(active[node_count + i] = at_leaf[i]));
            }
            const int count = node_count + leaf_count;
            int finished_count = 0;
            node_count = leaf_count = 0;
            for (int i = 0; i < count; ++i) {
                const int continues = pop(*active[i]);
                const int is_leaf = active[i]->next.count != 0 ? 1 : 0;
                at_node[node_count] = at_leaf[leaf_count] = finished[finished_count] = active[i];
                node_count += continues & ~is_leaf;
                leaf_count += continues & is_leaf;
                finished_count += 1 - continues;
            }
            for (int i = 0; i < node_count; ++i) {
                mesh_.flattened.get_node(at_node[i]->next.first).prefetch();
            }
            for (int i = 0; i < leaf_count; ++i) {
                mesh_.flattened.prefetch(at_leaf[i]->next);
            }
            for (int i = 0; i < finished_count; ++i) {
                finish_ray(*finished[i], true);
                at_node[node_count] = finished[i];
                node_count += start_ray(*finished[i]) ? 1 : 0;
            }
        }
    }

private:
    /// Starts the next ray that can hit anything. Returns false if there is none.
    SUNLIT_INLINE bool start_ray(TraversalState& state) {
        while (started_count_ < batch_.count) {
            const bool is_valid = state.initialize(batch_, started_count_++);
            if (is_valid && mesh_.flattened.nodes != nullptr) [[likely]] {
                state.next = {0, 0};
                state.stack_size = bvh::node_width;
                return true;
            }
            finish_ray(state, is_valid);
        }
        return false;
    }

    SUNLIT_INLINE void push_children(TraversalState& state) const {
        const bvh::Node& node = mesh_.flattened.get_node(state.next.first);
        const auto [hit, enter] = state.intersect_boxes(node);
        if constexpr (AnyHit) {
            const auto push = [&, mask = hit](std::int32_t* stack, const std::uint32_t* values) {
                store_compressed(stack + state.stack_size,
                                 Int8::load(reinterpret_cast<const std::int32_t*>(values)),
                                 bits(mask));
            };
            push(state.keys, node.count);
            push(state.parents, node.first);
        } else {
            const Int8 distance = reinterpret<std::int32_t>(enter * (1 - 0x1p-20f)) & 0x7ffffff8;
            sort_descending(select(hit, distance | Int8::iota(), Int8(-1)))
                .store(state.keys + state.stack_size);
            Int8(state.next.first).store(state.parents + state.stack_size);
        }
        state.stack_size += std::popcount(bits(hit));
    }

    /// Pops the topmost entry that is not beyond the nearest hit. Returns 0 if there is none.
    SUNLIT_INLINE int pop(TraversalState& state) const {
        if constexpr (AnyHit) {
            const int top = --state.stack_size;
            state.next = {std::uint32_t(state.parents[top]), std::uint32_t(state.keys[top])};
            return top >= bvh::node_width ? 1 : 0;
        }
        const std::int32_t limit = std::bit_cast<std::int32_t>(state.t_max) | 7;
        int stack_size = state.stack_size;
        unsigned in_range = 0;
        do {
            stack_size -= bvh::node_width;
            in_range = bits(Int8::load(state.keys + stack_size) <= limit);
        } while (__builtin_expect(in_range == 0, 0));
        stack_size += std::bit_width(in_range) - 1;
        state.stack_size = stack_size;
        state.next = mesh_.flattened.get_node(state.parents[stack_size])
                         .get_child(state.keys[stack_size] & 7);
        return stack_size >= bvh::node_width ? 1 : 0;
    }

    SUNLIT_INLINE void test_leaf(TraversalState& state) const {
        const Float t = state.intersect_leaf(mesh_, nullptr, state.next);
        if constexpr (AnyHit) {
            const unsigned is_hit = any(t <= state.t_max) ? ~0U : 0;
            state.hit_leaf.count |= is_hit;
            state.stack_size -= (state.stack_size - bvh::node_width) & is_hit;
        } else {
            const float nearest = reduce_min(t);
            const std::uint64_t is_nearer = nearest <= state.t_max ? ~0ULL : 0;
            const auto hit_leaf = std::bit_cast<std::uint64_t>(state.hit_leaf);
            state.hit_leaf = std::bit_cast<bvh::NodeRef>(
                hit_leaf ^ ((hit_leaf ^ std::bit_cast<std::uint64_t>(state.next)) & is_nearer));
            state.t_max = std::min(state.t_max, nearest);
        }
    }

    /// Instances are traversed here, one ray at a time, up to the nearest flattened hit.
    SUNLIT_INLINE void finish_ray(SingleRay& ray, bool is_valid) const {
        if (mesh_.instance_nodes != nullptr && is_valid && !(AnyHit && ray.hit_leaf.count != 0)) {
            intersect_instances(mesh_, ray, AnyHit);
        }
        if constexpr (AnyHit) {
            batch_.blocked[ray.index] = ray.hit_leaf.count != 0 ? 1 : 0;
        } else {
            store_hit(mesh_, ray, batch_);
        }
    }

    const MeshView mesh_;
    const RayBatch batch_;
    int started_count_ = 0;
    TraversalState states_[rays_in_flight];
};

}  // namespace

void trace_rays(const MeshView& mesh, const RayBatch& batch) {
    if (batch.hits == nullptr) {
        IncoherentTraversal<true>(mesh, batch).run();
    } else {
        IncoherentTraversal<false>(mesh, batch).run();
    }
}

}  // namespace sunlit::kernel
