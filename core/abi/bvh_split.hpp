// Splitting a range of primitives into the children of a node. The LBVH and SAH builders share
// this.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "core/abi/bvh_node.hpp"

namespace sunlit::bvh {

/// A half-open range of `Bvh::primitive_indices`.
struct PrimitiveRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] std::uint32_t size() const { return end - begin; }
};

struct ChildRanges {
    std::array<PrimitiveRange, node_width> ranges;
    int count = 0;
};

/// The priority of splitting each half further. A half of priority 0 is not split.
using SplitPriorities = std::array<std::uint32_t, 2>;

struct Split {
    /// The start of the second half, or 0 if the range cannot be split.
    std::uint32_t index = 0;
    SplitPriorities priority{};
};

/// Starting from one range in slot 0, splits the range of highest priority until there are eight or
/// all priorities are 0, and returns the range count. `split(slot, free_slot)` leaves the halves in
/// those slots and returns their priorities, or nullopt on failure.
template <class SplitSlot>
int split_highest_priority(const SplitSlot& split) {
    // The priority is packed above the slot, so that the maximum is found without a branch.
    std::array<std::uint64_t, node_width> ranks{};
    int count = 1;
    for (std::uint64_t highest = node_width; count < node_width && highest >= node_width;) {
        const int slot = highest % node_width;
        ranks[slot] = 0;
        if (const std::optional<SplitPriorities> priorities = split(slot, count)) {
            ranks[slot] = std::uint64_t{(*priorities)[0]} * node_width + slot;
            ranks[count] = std::uint64_t{(*priorities)[1]} * node_width + count;
            ++count;
        }
        highest = 0;
        for (const std::uint64_t rank : ranks) {
            highest = std::max(highest, rank);
        }
    }
    return count;
}

/// `parent_range` must be larger than a leaf.
template <class FindSplit>
ChildRanges split_into_children(PrimitiveRange parent_range, const FindSplit& find_split) {
    ChildRanges children{{parent_range}};
    children.count =
        split_highest_priority([&](int slot, int free_slot) -> std::optional<SplitPriorities> {
            const PrimitiveRange range = children.ranges[slot];
            const Split split = find_split(range);
            if (split.index == 0) {
                return std::nullopt;
            }
            children.ranges[slot] = {range.begin, split.index};
            children.ranges[free_slot] = {split.index, range.end};
            return split.priority;
        });
    return children;
}

/// A half's priority is its size, or 0 if it fits a leaf.
inline Split split_at(std::uint32_t index, PrimitiveRange range) {
    // Compilers make an unpredictable branch of the plain conditional.
    const auto get_priority = [](std::uint32_t size) {
        return size & -std::uint32_t{size > max_leaf_size};
    };
    return {index, {get_priority(index - range.begin), get_priority(range.end - index)}};
}

/// A median split, rounded to a multiple of `max_leaf_size`.
inline Split split_by_count(PrimitiveRange range) {
    const std::uint32_t leaf_count = (range.size() + max_leaf_size - 1) / max_leaf_size;
    return split_at(range.begin + leaf_count / 2 * max_leaf_size, range);
}

}  // namespace sunlit::bvh
