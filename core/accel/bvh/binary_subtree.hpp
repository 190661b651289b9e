// The topology of a subtree: built as a binary tree, then collapsed into BVH8 nodes.
#pragma once

#include <span>
#include <utility>

#include "core/abi/bvh_build.hpp"
#include "core/abi/bvh_split.hpp"

namespace sunlit::bvh {

/// An upper bound: a node with unused slots still covers more than `max_leaf_size` primitives.
constexpr std::size_t get_max_node_count(std::size_t primitive_count) {
    return primitive_count / 4 + max_depth;
}

/// `split` needs no member to be initialized.
class BinarySubtree {
public:
    /// Child indices: 0 for none, then the leaves, then the nodes, root first.
    using ChildIndices = std::array<std::uint16_t, node_width>;
    static constexpr int first_leaf = 1;
    static constexpr int first_node = first_leaf + LeafBatch::max_primitive_count;
    static constexpr int index_count =
        first_node + get_max_node_count(LeafBatch::max_primitive_count);

    /// Splits breadth first, because the splits of one level are independent. `split_level(ranges,
    /// splits, level)` must split every range.
    template <class SplitLevel>
    void split(PrimitiveRange root_range, const SplitLevel& split_level) {
        PrimitiveRange* const ranges = level_ranges_;
        Split* const splits = level_splits_;
        binary_nodes_[0] = {root_range, 1};
        ranges[0] = root_range;
        split_nodes_[0] = 0;
        int split_count = 0;
        int count = root_range.size() > max_leaf_size ? 1 : 0;
        for (int level = 0; count != 0; ++level) {
            split_level(std::span<const PrimitiveRange>(ranges, count), splits, level);
            // The children of split i are binary nodes 2i + 1 and 2i + 2.
            const int first_child = 1 + 2 * split_count;
            for (int i = 0; i < count; ++i) {
                binary_nodes_[first_child + 2 * i].set({ranges[i].begin, splits[i].index},
                                                       splits[i].priority[0]);
                binary_nodes_[first_child + 2 * i + 1].set({splits[i].index, ranges[i].end},
                                                           splits[i].priority[1]);
            }
            split_count += std::exchange(count, 0);
            for (int child = first_child; child <= 2 * split_count; ++child) {
                const PrimitiveRange range = binary_nodes_[child].range;
                split_nodes_[split_count + count] = child;
                ranges[count] = range;
                count += range.size() > max_leaf_size ? 1 : 0;
            }
        }
        binary_node_count_ = 1 + 2 * split_count;
    }

    /// Lists the leaves and BVH8 nodes of the binary tree that `split` made.
    void collapse_to_bvh8();

    [[nodiscard]] std::span<const NodeRef> get_leaves() const {
        return {leaves_, binary_nodes_[0].leaf_count};
    }
    [[nodiscard]] std::span<const ChildIndices> get_nodes() const { return {nodes_, node_count_}; }

private:
    struct BinaryNode {
        PrimitiveRange range{};
        std::uint32_t priority = 0;
        std::uint16_t first_child = 0;
        std::uint16_t leaf_count = 1;
        std::uint16_t first_leaf = 0;

        void set(PrimitiveRange new_range, std::uint32_t new_priority) {
            range = new_range;
            priority = new_priority;
            leaf_count = 1;
        }
    };

    static constexpr int max_level_width = LeafBatch::max_primitive_count / max_leaf_size;

    void list_leaves();
    ChildIndices collapse_node(const BinaryNode& root);

    BinaryNode binary_nodes_[2 * LeafBatch::max_primitive_count];
    int binary_node_count_;
    PrimitiveRange level_ranges_[max_level_width + 1];
    Split level_splits_[max_level_width];
    /// Binary nodes, in the order in which they were split.
    std::uint16_t split_nodes_[LeafBatch::max_primitive_count];
    NodeRef leaves_[LeafBatch::max_primitive_count];
    ChildIndices nodes_[index_count - first_node];
    const BinaryNode* node_roots_[index_count - first_node];
    std::size_t node_count_;
};

}  // namespace sunlit::bvh
