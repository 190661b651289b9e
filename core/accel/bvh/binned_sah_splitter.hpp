// Primitives divided by the surface area heuristic (Wald, "On fast construction of SAH-based
// bounding volume hierarchies", 2007).
#pragma once

#include <functional>
#include <optional>

#include "core/abi/bvh_split.hpp"
#include "core/accel/bvh/build.hpp"

namespace sunlit::bvh {

class BinnedSahSplitter {
public:
    BinnedSahSplitter(const Primitives& primitives, std::uint32_t count);

    void copy_indices(PrimitiveRange range, std::uint32_t* indices) const;

    /// Partitions `range`. Returns nullopt if its primitives coincide. Disjoint ranges may be split
    /// concurrently.
    std::optional<ChildRanges> split_node(PrimitiveRange range);
    /// Returns a function that splits each range of one level of a subtree.
    auto make_subtree_splitter(PrimitiveRange /*whole*/) {
        return std::bind_front(&BinnedSahSplitter::find_splits, this);
    }

private:
    struct Item {
        Float3 center;
        Float3 half_size;
        std::uint32_t index;
    };

    Split find_split(PrimitiveRange range);
    void find_splits(std::span<const PrimitiveRange> ranges, Split* splits);

    Buffer<Item> items_;
};

}  // namespace sunlit::bvh
