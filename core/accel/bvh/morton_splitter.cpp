#include "core/accel/bvh/morton_splitter.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "parallel/pool.hpp"

namespace sunlit::bvh {
namespace {

constexpr std::size_t max_cached_sort_size = 32768;
/// Adjacent buckets up to this total size are sorted together, so a subtree needs one sort.
constexpr std::uint32_t max_joint_sort_size = LeafBatch::max_primitive_count;

}  // namespace

MortonSplitter::MortonSplitter(Primitives& primitives, std::uint32_t count, const Aabb& extent,
                               const BuildKernel& kernel)
    : primitives_(primitives),
      kernel_(kernel),
      entries_(count),
      entry_releaser_(std::span<const std::uint64_t>(entries_)),
      layout_{std::uint64_t{1} << std::bit_width(count),
              64 - std::clamp<int>(std::bit_width(count) - 7, 4, MortonEntryLayout::coarse_bits)},
      max_serial_sort_size_(std::max<std::uint32_t>(4 * max_cached_sort_size, count / 128)) {
    const auto make_batch = [&](std::size_t first, std::size_t size, std::uint64_t* entries,
                                std::uint32_t* counts) {
        PrimitiveBoundsBatch bounds;
        primitives.compute_range_bounds(first, size, bounds);
        std::uint32_t indices[batch_size];
        std::iota(indices, std::end(indices), std::uint32_t(first));
        kernel.make_morton_entries(bounds, {indices, size}, extent, layout_, entries, counts);
    };
    partition_into_buckets({0, count}, make_batch, primitives.lend_scratch());
}

void MortonSplitter::copy_indices(PrimitiveRange range, std::uint32_t* indices) const {
    const auto mask = static_cast<std::uint32_t>(layout_.get_index_mask());
    std::transform(&entries_[range.begin], &entries_[range.begin] + range.size(), indices,
                   [mask](std::uint64_t entry) { return entry & mask; });
}

std::optional<ChildRanges> MortonSplitter::split_node(PrimitiveRange range) {
    if (!ensure_distinct_keys(range)) {
        return std::nullopt;
    }
    return split_into_children(
        range, [&](PrimitiveRange chunk_extent) { return split_large_range(chunk_extent); });
}

/// Returns whether the keys of `range` now differ.
bool MortonSplitter::ensure_distinct_keys(PrimitiveRange range) {
    ensure_sorted(range);
    if (get_differing_bits(range) == 0) {
        refine(range);
        ensure_sorted(range);
    }
    return get_differing_bits(range) != 0;
}

/// 0 if all keys of `range` are equal.
inline std::uint64_t MortonSplitter::get_differing_bits(PrimitiveRange range) const {
    return (entries_[range.begin] ^ entries_[range.end - 1]) & layout_.get_key_mask();
}

Split MortonSplitter::split_large_range(PrimitiveRange range) {
    ensure_sorted(range);
    const std::uint64_t bit = std::bit_floor(get_differing_bits(range));
    if (bit == 0) {
        return {};
    }
    // An 8-ary search, whose independent loads overlap their cache misses.
    std::uint32_t last_clear = range.begin;
    for (std::uint32_t remaining = range.size() - 1; remaining > 1;) {
        remaining = (remaining + 7) / 8;
        std::uint32_t clear_count = 0;
        for (std::uint32_t i = 1; i < 8; ++i) {
            clear_count +=
                (entries_[std::min(last_clear + i * remaining, range.end - 1)] & bit) == 0 ? 1 : 0;
        }
        last_clear += clear_count * remaining;
    }
    return split_at(last_clear + 1, range);
}

MortonSplitter::SubtreeSplitter::SubtreeSplitter(MortonSplitter& splitter,
                                                 PrimitiveRange root_range)
    : splitter_(splitter) {
    if (root_range.size() > max_leaf_size) {
        splitter.ensure_sorted(root_range);
    }
    sorted_.begin = root_range.begin;
    copy_keys(root_range);
    std::fill_n(sorted_.keys + root_range.size(), SortedKeys::padding, 0);
}

void MortonSplitter::SubtreeSplitter::copy_keys(PrimitiveRange range) {
    const std::uint64_t* const entries = splitter_.entries_.data();
    std::transform(entries + range.begin, entries + range.end,
                   sorted_.keys + (range.begin - sorted_.begin),
                   [](std::uint64_t entry) { return entry >> 32; });
}

void MortonSplitter::SubtreeSplitter::operator()(std::span<const PrimitiveRange> ranges,
                                                 Split* splits) {
    if (splitter_.kernel_.find_splits(sorted_, ranges, splits)) [[likely]] {
        return;
    }
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        if (ranges[i].size() <= 2 * max_leaf_size || splitter_.get_differing_bits(ranges[i]) != 0) {
            continue;
        }
        const bool are_distinct = splitter_.ensure_distinct_keys(ranges[i]);
        copy_keys(ranges[i]);
        if (are_distinct) {
            splitter_.kernel_.find_splits(sorted_, ranges.subspan(i, 1), splits + i);
        } else {
            splits[i] = split_by_count(ranges[i]);
        }
    }
}

void MortonSplitter::refine(PrimitiveRange range) {
    Buffer<std::uint32_t> indices(range.size());
    Buffer<PrimitiveBoundsBatch> batches(parallel::chunk_count(range.size(), batch_size));
    const auto bound_chunk = [&](std::size_t begin, std::size_t end) {
        copy_indices({std::uint32_t(range.begin + begin), std::uint32_t(range.begin + end)},
                     &indices[begin]);
        Aabb chunk_extent;
        for (std::size_t first = begin; first < end; first += batch_size) {
            const std::size_t size = std::min<std::size_t>(batch_size, end - first);
            PrimitiveBoundsBatch& bounds = batches[first / batch_size];
            primitives_.compute_bounds({&indices[first], size}, bounds);
            for (std::size_t i = 0; i < size; ++i) {
                chunk_extent.grow(
                    simd::Quad{bounds.center[0][i], bounds.center[1][i], bounds.center[2][i]});
            }
        }
        return chunk_extent;
    };
    Aabb extent;
    for (const Aabb& chunk_extent :
         parallel::map_chunks(range.size(), max_cached_sort_size, bound_chunk)) {
        extent.grow(chunk_extent);
    }
    const auto make_batch = [&](std::size_t first, std::size_t size, std::uint64_t* entries,
                                std::uint32_t* counts) {
        kernel_.make_morton_entries(batches[first / batch_size], {&indices[first], size}, extent,
                                    layout_, entries, counts);
    };
    if (range.size() > max_cached_sort_size) {
        partition_into_buckets(range, make_batch, nullptr);
        return;
    }
    for (std::uint32_t first = 0; first < range.size(); first += batch_size) {
        make_batch(first, std::min<std::size_t>(batch_size, range.size() - first),
                   &entries_[range.begin + first], nullptr);
    }
    sort({&entries_[range.begin], range.size()}, 0);
}

/// `make_batch(first, size, entries, counts)` makes and counts a batch of entries; `first` is
/// relative to `range`. `scratch` is null, or holds `range.size()` entries.
template <class MakeBatch>
void MortonSplitter::partition_into_buckets(PrimitiveRange range, const MakeBatch& make_batch,
                                            void* scratch) {
    const std::size_t chunk_total =
        std::clamp<std::size_t>(range.size() / 16384, 1, parallel::get_concurrency());
    const std::size_t chunk_size =
        parallel::chunk_count(std::max(range.size(), 1U), chunk_total * batch_size) * batch_size;
    Buffer<std::uint64_t> local_scratch(scratch == nullptr ? range.size() : 0);
    const std::span unsorted(
        scratch == nullptr ? local_scratch.data() : new (scratch) std::uint64_t[range.size()],
        range.size());
    const std::uint32_t bucket_count = 1U << (64 - layout_.bucket_shift);
    const auto make_and_count = [&](std::size_t begin, std::size_t end) {
        std::vector<std::uint32_t> counts(bucket_count);
        for (std::size_t offset = begin; offset < end; offset += batch_size) {
            const std::size_t size = std::min<std::size_t>(batch_size, end - offset);
            make_batch(offset, size, &unsorted[offset], counts.data());
        }
        return counts;
    };
    auto next = parallel::map_chunks(range.size(), chunk_size, make_and_count);

    std::uint32_t bucket_end = range.begin;
    for (std::uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
        for (auto& counts : next) {
            bucket_end += std::exchange(counts[bucket], bucket_end);
        }
    }
    parallel::for_chunks(range.size(), chunk_size, [&](std::size_t begin, std::size_t end) {
        kernel_.scatter_to_buckets(unsorted.subspan(begin, end - begin), layout_,
                                   next[begin / chunk_size].data(), entries_.data());
    });
}

/// Sorting is deferred until a range is split, so that the split finds it in the cache.
inline void MortonSplitter::ensure_sorted(PrimitiveRange range) {
    const std::uint64_t first = entries_[range.begin];
    if ((first & layout_.unsorted_bit) == 0) [[likely]] {
        return;
    }
    const std::span entries(&entries_[range.begin], range.size());
    const int prefix_bits =
        std::min(std::countl_zero(first ^ entries.back()), 64 - layout_.bucket_shift);
    if (prefix_bits < 64 - layout_.bucket_shift && range.size() > max_joint_sort_size) {
        return;
    }
    if (range.size() <= max_serial_sort_size_) {
        sort(entries, prefix_bits);
        return;
    }
    // A bucket too large for one thread gets equal keys, so that `refine` sorts it in parallel.
    for (std::uint64_t& entry : entries) {
        entry &= ~std::uint64_t{0} << layout_.bucket_shift | layout_.get_index_mask();
    }
}

void MortonSplitter::sort(std::span<std::uint64_t> entries, int prefix_bits) const {
    const auto scratch = std::make_unique_for_overwrite<std::uint64_t[]>(entries.size());
    kernel_.sort_entries(entries, prefix_bits, layout_, scratch.get());
}

}  // namespace sunlit::bvh
