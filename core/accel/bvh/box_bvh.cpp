#include "core/accel/bvh/box_bvh.hpp"

#include "core/accel/bvh/box_primitives.hpp"
#include "core/accel/bvh/store_node.hpp"

namespace sunlit::bvh {
namespace {

struct BoundedRef {
    NodeRef ref{};
    Aabb box;
};

/// Appends the nodes that give each of `indices` a slot. What does not fit goes to a child node.
BoundedRef expand_leaf(std::span<const std::uint32_t> indices, std::span<const Aabb> boxes,
                       SparseBuffer<Node>& nodes) {
    if (indices.size() == 1) {
        return {{indices[0], 1}, boxes[indices[0]]};
    }
    std::array<BoundedRef, node_width> children;
    for (std::size_t slot = 0; slot < std::min(children.size(), indices.size()); ++slot) {
        children[slot] = expand_leaf(
            slot + 1 < children.size() ? indices.subspan(slot, 1) : indices.subspan(slot), boxes,
            nodes);
    }
    const Aabb box = store_node(
        nodes.emplace_back(), true, [&](int slot) { return children[slot].ref; },
        [&](int slot) { return children[slot].box; });
    return {{std::uint32_t(nodes.size() - 1), 0}, box};
}

}  // namespace

Bvh build_box_bvh(std::span<const Aabb> boxes, const BuildKernel& kernel) {
    Aabb extent;
    for (const Aabb& box : boxes) {
        extent.grow(box);
    }
    BoxPrimitives primitives(boxes);
    Bvh bvh = build(primitives, boxes.size(), extent, {kernel});
    const Buffer<std::uint32_t> indices = std::move(bvh.primitive_indices);
    for (std::size_t index = bvh.nodes.size(); index-- > 0;) {
        for (int slot = 0; slot < node_width; ++slot) {
            if (const NodeRef leaf = bvh.nodes[index].get_child(slot); leaf.count != 0) {
                const NodeRef ref = expand_leaf(std::span(indices).subspan(leaf.first, leaf.count),
                                                boxes, bvh.nodes)
                                        .ref;
                bvh.nodes[index].first[slot] = ref.first;
                bvh.nodes[index].count[slot] = ref.count;
            }
        }
    }
    return bvh;
}

}  // namespace sunlit::bvh
