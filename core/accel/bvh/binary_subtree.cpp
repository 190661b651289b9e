#include "core/accel/bvh/binary_subtree.hpp"

namespace sunlit::bvh {

void BinarySubtree::collapse_to_bvh8() {
    list_leaves();
    node_roots_[0] = binary_nodes_;
    node_count_ = 1;
    for (std::size_t index = 0; index < node_count_; ++index) {
        nodes_[index] = collapse_node(*node_roots_[index]);
    }
}

void BinarySubtree::list_leaves() {
    const int split_count = binary_node_count_ / 2;
    for (int i = split_count - 1; i >= 0; --i) {
        binary_nodes_[split_nodes_[i]].first_child = 1 + 2 * i;
        binary_nodes_[split_nodes_[i]].leaf_count =
            binary_nodes_[1 + 2 * i].leaf_count + binary_nodes_[2 + 2 * i].leaf_count;
    }
    for (int i = 0; i < split_count; ++i) {
        binary_nodes_[1 + 2 * i].first_leaf = binary_nodes_[split_nodes_[i]].first_leaf;
        binary_nodes_[2 + 2 * i].first_leaf =
            binary_nodes_[split_nodes_[i]].first_leaf + binary_nodes_[1 + 2 * i].leaf_count;
    }
    // Of the nodes that share a `first_leaf`, the leaf is written last.
    for (const BinaryNode& node : std::span(binary_nodes_, binary_node_count_)) {
        leaves_[node.first_leaf] = {node.range.begin, node.range.size()};
    }
}

BinarySubtree::ChildIndices BinarySubtree::collapse_node(const BinaryNode& root) {
    ChildIndices children{};
    if (root.leaf_count <= node_width) {
        for (int i = 0; i < node_width; ++i) {
            children[i] = i < root.leaf_count ? first_leaf + root.first_leaf + i : 0;
        }
        return children;
    }
    // Opening a subtree that would fill one node of leaves makes two half-empty nodes.
    const auto get_priority = [](const BinaryNode& node) {
        return node.priority & -std::uint32_t{node.leaf_count > node_width};
    };
    std::array<const BinaryNode*, node_width> candidates{&root};
    const int count = split_highest_priority([&](int slot, int free_slot) {
        const BinaryNode* const halves = binary_nodes_ + candidates[slot]->first_child;
        candidates[slot] = halves;
        candidates[free_slot] = halves + 1;
        return std::optional(SplitPriorities{get_priority(halves[0]), get_priority(halves[1])});
    });
    // A subtree whose leaves all fit into the free slots needs no node.
    int free_slot_count = node_width - count;
    int slot = 0;
    for (const BinaryNode* node : std::span(candidates.data(), count)) {
        if (node->leaf_count - 1 <= free_slot_count) {
            free_slot_count -= node->leaf_count - 1;
            for (int i = 0; i < node->leaf_count; ++i) {
                children[slot++] = first_leaf + node->first_leaf + i;
            }
        } else {
            children[slot++] = first_node + node_count_;
            node_roots_[node_count_++] = node;
        }
    }
    return children;
}

}  // namespace sunlit::bvh
