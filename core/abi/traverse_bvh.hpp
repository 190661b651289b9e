// Depth-first traversal of a BVH for one query: a ray, a point or a direction.
#pragma once

#include <array>
#include <bit>
#include <limits>
#include <type_traits>

#include "core/abi/bvh_node.hpp"

namespace sunlit::bvh {

/// The children to visit, as a bit mask, and a lower bound on the query's distance within each.
template <class Distance>
struct ChildDistances {
    unsigned mask = 0;
    std::array<Distance, node_width> distances{};
};

/// `select_children(node)` returns a bit mask, whose children are visited last slot first, or
/// ChildDistances. Those are visited nearest first, and skipped if their distance is not below
/// `max_distance`, which the visitor may lower. `visit_leaf(leaf)` returns false to end the
/// traversal, which then returns false too.
template <class SelectChildren, class VisitLeaf, class Distance = float>
bool traverse_bvh(const Node* nodes, const SelectChildren& select_children,
                  const VisitLeaf& visit_leaf,
                  const Distance& max_distance = std::numeric_limits<Distance>::infinity()) {
    constexpr Distance nearest = -std::numeric_limits<Distance>::infinity();
    struct Entry {
        NodeRef child;
        Distance distance;
    } stack[max_depth * (node_width - 1) + 1];
    Entry* top = stack;
    *top++ = {{0, 0}, nearest};
    while (top != stack) {
        const Entry entry = *--top;
        if (!(entry.distance < max_distance)) {
            continue;
        }
        if (entry.child.count != 0) {
            if (!visit_leaf(entry.child)) {
                return false;
            }
            continue;
        }
        const Node& node = nodes[entry.child.first];
        const auto selected = select_children(node);
        if constexpr (std::is_integral_v<decltype(selected)>) {
            for (unsigned mask = selected; mask != 0; mask &= mask - 1) {
                *top++ = {node.get_child(std::countr_zero(mask)), nearest};
            }
        } else {
            const Entry* const first = top;
            for (unsigned mask = selected.mask; mask != 0; mask &= mask - 1) {
                const int slot = std::countr_zero(mask);
                Entry* position = top++;
                for (; position != first && position[-1].distance <= selected.distances[slot];
                     --position) {
                    *position = position[-1];
                }
                *position = {node.get_child(slot), selected.distances[slot]};
            }
        }
    }
    return true;
}

}  // namespace sunlit::bvh
