// The LBVH builder's splits (Lauterbach et al., "Fast BVH construction on GPUs", 2009).
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/abi/bvh_split.hpp"
#include "core/accel/bvh/build.hpp"
#include "core/base/pages.hpp"

namespace sunlit::bvh {

/// One parallel pass scatters the primitives into buckets by coarse Morton code. Each bucket is
/// sorted in the cache when it is first split, on as many bits as its size requires. Where too many
/// keys remain equal, `refine` recomputes them within the range's bounds.
class MortonSplitter {
public:
    MortonSplitter(Primitives& primitives, std::uint32_t count, const Aabb& extent,
                   const BuildKernel& kernel);

    void copy_indices(PrimitiveRange range, std::uint32_t* indices) const;
    /// Frees the entries of a range that is not used again.
    void release(PrimitiveRange range) { entry_releaser_.release_range(range.begin, range.end); }

    /// Returns nullopt if the primitives of `range` coincide. Disjoint ranges may be split
    /// concurrently.
    std::optional<ChildRanges> split_node(PrimitiveRange range);

    /// Each call splits every range of one level of a subtree.
    class SubtreeSplitter {
    public:
        SubtreeSplitter(MortonSplitter& splitter, PrimitiveRange root_range);
        void operator()(std::span<const PrimitiveRange> ranges, Split* splits);

    private:
        void copy_keys(PrimitiveRange range);

        MortonSplitter& splitter_;
        SortedKeys sorted_;
    };
    SubtreeSplitter make_subtree_splitter(PrimitiveRange root_range) { return {*this, root_range}; }

private:
    [[nodiscard]] std::uint64_t get_differing_bits(PrimitiveRange range) const;
    Split split_large_range(PrimitiveRange range);
    bool ensure_distinct_keys(PrimitiveRange range);
    void refine(PrimitiveRange range);
    template <class MakeBatch>
    void partition_into_buckets(PrimitiveRange range, const MakeBatch& make_batch, void* scratch);
    void ensure_sorted(PrimitiveRange range);
    void sort(std::span<std::uint64_t> entries, int prefix_bits) const;

    const Primitives& primitives_;
    const BuildKernel& kernel_;
    Buffer<std::uint64_t> entries_;
    PageReleaser entry_releaser_;
    MortonEntryLayout layout_;
    std::uint32_t max_serial_sort_size_;
};

}  // namespace sunlit::bvh
