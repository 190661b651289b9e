// One- and two-level BVHs behind one interface. The shadow traversals see a single tree, so rays in
// different instances share a batch, and no ray is ever transformed.
#pragma once

#include "core/kernel/trace/bvh_view.hpp"
#include "core/kernel/trace/light_space.hpp"

namespace sunlit::kernel {

struct SubtreeRef {
    bvh::NodeRef child;
    /// Null unless `child` is in an instance's BVH.
    const InstanceView* instance;
};

template <class Bvh>
struct OneLevelBvh {
    Bvh bvh;

    [[nodiscard]] SUNLIT_INLINE const bvh::Node& get_node(SubtreeRef ref) const {
        return bvh.get_node(ref.child.first);
    }
    [[nodiscard]] SUNLIT_INLINE SubtreeRef get_child(const bvh::Node& node,
                                                     const InstanceView* /*instance*/,
                                                     int slot) const {
        return {node.get_child(slot), nullptr};
    }
    SUNLIT_INLINE void prefetch(SubtreeRef ref) const { bvh.prefetch(ref.child); }
    [[nodiscard]] SUNLIT_INLINE LightBoxes<Float8> transform_boxes(
        const LightSpace& space, const bvh::Node& node, const InstanceView* /*instance*/) const {
        return space.transform_boxes(node);
    }
};

struct TwoLevelBvh {
    BoxBvhView top_level;
    const InstanceView* instances;

    [[nodiscard]] SUNLIT_INLINE const bvh::Node& get_node(SubtreeRef ref) const {
        return (ref.instance == nullptr ? top_level.nodes
                                        : ref.instance->bvh.nodes)[ref.child.first];
    }
    /// A top-level leaf becomes the root of its instance.
    [[nodiscard]] SUNLIT_INLINE SubtreeRef get_child(const bvh::Node& node,
                                                     const InstanceView* instance, int slot) const {
        const bvh::NodeRef child = node.get_child(slot);
        return instance == nullptr && child.count != 0 ? SubtreeRef{{0, 0}, instances + child.first}
                                                       : SubtreeRef{child, instance};
    }
    SUNLIT_INLINE void prefetch(SubtreeRef ref) const {
        ref.instance == nullptr ? top_level.prefetch(ref.child)
                                : ref.instance->bvh.prefetch(ref.child);
    }
    [[nodiscard]] SUNLIT_INLINE LightBoxes<Float8> transform_boxes(
        const LightSpace& space, const bvh::Node& node, const InstanceView* instance) const {
        return instance == nullptr ? space.transform_boxes(node)
                                   : space.transform_boxes(node, *instance);
    }
};

}  // namespace sunlit::kernel
