// The LBVH's inner loops: Morton codes, the radix sort and the search for splits.
#include <algorithm>
#include <bit>
#include <utility>

#include "core/kernel/build/build_loops.hpp"
#include "core/kernel/tile.hpp"

namespace sunlit::kernel {
namespace {

using bvh::MortonEntryLayout;

/// Inserts two zero bits before each of the low eight bits.
SUNLIT_INLINE Int spread_bits(Int bits) {
    bits = (bits | bits << 8) & 0x00f00f;
    bits = (bits | bits << 4) & 0x0c30c3;
    return (bits | bits << 2) & 0x249249;
}

constexpr int entry_prefetch_distance = 256;
constexpr int fine_grid_side = 1 << MortonEntryLayout::fine_levels;
constexpr int grid_side = fine_grid_side << MortonEntryLayout::coarse_levels;

/// The high and low halves of a packet of entries, without their primitive indices.
struct Keys {
    Int high;
    Int low;

    /// The grid starts at `lower`, and has `scale` cells to a unit.
    SUNLIT_INLINE Keys(const bvh::PrimitiveBoundsBatch& bounds, int offset, Quad lower,
                       float scale) {
        const Vector half = Vector::load(bounds.half_size, offset);
        const Float size = max(max(half.x, half.y), half.z) * (2 * scale);
        Int coarse =
            select(size > grid_side / 8.0f, Int(1 << (MortonEntryLayout::coarse_bits - 1)), Int(0));
        Int fine = select(size > fine_grid_side / 2.0f,
                          Int(1 << (MortonEntryLayout::fine_bits - 1)), Int(0));
        const auto add_axis = [&](int axis, int bit) __attribute__((always_inline)) {
            const Float position =
                (Float::load(bounds.center[axis] + offset) - lower[axis]) * scale;
            const Int cell = to_int(clamp(position, 0, grid_side - 1));
            coarse = coarse | spread_bits(cell >> MortonEntryLayout::fine_levels) << bit;
            fine = fine | spread_bits(cell & (fine_grid_side - 1)) << bit;
        };
        // Most scenes are flatter in y than in x or z, so y is split last.
        add_axis(0, 2);
        add_axis(2, 1);
        add_axis(1, 0);
        constexpr int overflow = MortonEntryLayout::coarse_bits + MortonEntryLayout::fine_bits - 32;
        high = coarse << (32 - MortonEntryLayout::coarse_bits) | fine >> overflow;
        low = fine << (32 - overflow);
    }
};

/// Calls `store(entry, next[bucket]++)` for each entry. Adjacent entries often share a bucket;
/// taking two at a time halves the chain of dependent stores.
template <class Store>
SUNLIT_INLINE void assign_bucket_offsets(std::span<const std::uint64_t> entries,
                                         std::uint32_t* next, int bucket_shift,
                                         const Store& store) {
    for (std::size_t i = 0; i + 1 < entries.size(); i += 2) {
        const std::size_t bucket = entries[i] >> bucket_shift;
        const std::size_t other_bucket = entries[i + 1] >> bucket_shift;
        const std::uint32_t position = next[bucket];
        const std::uint32_t other_position = next[other_bucket] + (bucket == other_bucket ? 1 : 0);
        next[bucket] = position + 1;
        next[other_bucket] = other_position + 1;
        store(entries[i], position);
        store(entries[i + 1], other_position);
    }
    if (entries.size() % 2 != 0) {
        store(entries.back(), next[entries.back() >> bucket_shift]++);
    }
}

}  // namespace

void make_morton_entries(const bvh::PrimitiveBoundsBatch& bounds,
                         std::span<const std::uint32_t> indices, const bvh::Aabb& extent,
                         MortonEntryLayout layout, std::uint64_t* entries,
                         std::uint32_t* bucket_sizes) {
    const Quad lower = extent.lower;
    const float side = simd::max_xyz(extent.upper - lower)[0];
    const float scale = side > 1e-20f ? grid_side / side : 0;
    alignas(64) std::int32_t high[bvh::batch_size];
    alignas(64) std::int32_t low[bvh::batch_size];
    for (std::size_t offset = 0; offset < indices.size(); offset += width) {
        const Keys keys(bounds, offset, lower, scale);
        keys.high.store(high + offset);
        keys.low.store(low + offset);
    }
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const std::uint64_t key =
            std::uint64_t{std::uint32_t(high[i])} << 32 | std::uint32_t(low[i]);
        entries[i] = (key & layout.get_key_mask()) | layout.unsorted_bit | indices[i];
    }
    if (bucket_sizes != nullptr) {
        assign_bucket_offsets({entries, indices.size()}, bucket_sizes, layout.bucket_shift,
                              [](const std::uint64_t&, std::uint32_t) {});
    }
}

void scatter_to_buckets(std::span<const std::uint64_t> entries, MortonEntryLayout layout,
                        std::uint32_t* next, std::uint64_t* scattered) {
    assign_bucket_offsets(entries, next, layout.bucket_shift,
                          [&](const std::uint64_t& entry, std::uint32_t position) {
                              __builtin_prefetch(&entry + entry_prefetch_distance);
                              __builtin_prefetch(scattered + position + 16);
                              scattered[position] = entry;
                          });
}

void sort_entries(std::span<std::uint64_t> entries, int prefix_bits, MortonEntryLayout layout,
                  std::uint64_t* scratch) {
    constexpr int max_digit_bits = MortonEntryLayout::fine_bits / 2;
    const int digit_bits = std::clamp<int>(std::bit_width(entries.size()) - 1, 5, max_digit_bits);
    const std::uint32_t digit_count = 1U << digit_bits;
    const int shift = 64 - prefix_bits - 2 * digit_bits;
    const std::uint64_t kept_bits = layout.get_key_mask() & ~std::uint64_t{0} >> prefix_bits;

    std::uint32_t next_low[1U << max_digit_bits];
    std::uint32_t next_high[1U << max_digit_bits];
    std::fill_n(next_low, digit_count, 0);
    std::fill_n(next_high, digit_count, 0);
    // Blocked, so that the second loop finds the entries of the first, vectorized loop in the
    // cache.
    constexpr std::size_t step = 64;
    for (std::size_t offset = 0; offset < entries.size(); offset += step) {
        const std::span block = entries.subspan(offset, std::min(step, entries.size() - offset));
        for (std::size_t i = 0; i < step; i += 8) {
            __builtin_prefetch(block.data() + i + entry_prefetch_distance);
            __builtin_prefetch(scratch + offset + i);
        }
        for (std::uint64_t& entry : block) {
            const std::uint64_t key = (entry & kept_bits) >> shift;
            entry = key >> digit_bits << 48 | (key & (digit_count - 1)) << 32 |
                    (entry & layout.get_index_mask());
        }
#pragma GCC unroll 4
        for (const std::uint64_t entry : block) {
            ++next_low[std::uint16_t(entry >> 32)];
            ++next_high[entry >> 48];
        }
    }
    std::uint32_t low_end = 0;
    std::uint32_t high_end = 0;
#pragma GCC unroll 4
    for (std::uint32_t digit = 0; digit < digit_count; ++digit) {
        low_end += std::exchange(next_low[digit], low_end);
        high_end += std::exchange(next_high[digit], high_end);
    }
#pragma GCC unroll 4
    for (const std::uint64_t entry : entries) {
        scratch[next_low[std::uint16_t(entry >> 32)]++] = entry;
    }
#pragma GCC unroll 4
    for (const std::uint64_t entry : std::span(scratch, entries.size())) {
        entries[next_high[entry >> 48]++] = entry;
    }
}

bool find_splits(const bvh::SortedKeys& sorted, std::span<const bvh::PrimitiveRange> ranges,
                 bvh::Split* splits) {
    // A search among `count` keys for the first that is at least `split_key`.
    struct Search {
        std::uint32_t first;
        std::uint32_t count;
        std::int32_t split_key;
    } searches[bvh::LeafBatch::max_primitive_count / bvh::max_leaf_size];
    Search* unfinished[std::size(searches)];
    constexpr std::uint32_t window = 4 * width;
    static_assert(window <= bvh::SortedKeys::padding);
    const std::int32_t* const keys = sorted.keys;
    const std::uint32_t begin = sorted.begin;
    std::size_t unfinished_count = 0;
    bool are_all_split = true;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        // A range that fits two leaves becomes exactly two, even if that splits a Morton cell.
        const std::uint32_t size = ranges[i].size();
        const std::uint32_t margin =
            (size - bvh::max_leaf_size - 1) & -std::uint32_t(size <= 2 * bvh::max_leaf_size);
        const std::uint32_t first = ranges[i].begin - begin + margin;
        const std::uint32_t last = ranges[i].end - begin - margin - 1;
        const std::uint32_t differing = keys[first] ^ keys[last];
        searches[i] = {first, last - first,
                       std::int32_t(keys[last] & -std::bit_floor(differing | 1))};
        if (differing == 0) [[unlikely]] {
            searches[i] = {(first + last + 1) / 2, 0, 0};
            are_all_split &= size <= 2 * bvh::max_leaf_size;
        }
        unfinished[unfinished_count] = searches + i;
        unfinished_count += searches[i].count >= window ? 1 : 0;
    }
    // Branchless binary searches are interleaved until each is down to one SIMD window.
    while (unfinished_count != 0) {
        for (Search* search : std::span(unfinished, std::exchange(unfinished_count, 0))) {
            const std::uint32_t half = search->count / 2;
            search->first += half & (keys[search->first + half] - search->split_key) >> 31;
            search->count -= half;
            unfinished[unfinished_count] = search;
            unfinished_count += search->count >= window ? 1 : 0;
        }
    }
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const Search search = searches[i];
        std::uint64_t reached = std::uint64_t{1} << search.count;
        for (std::uint32_t offset = 0; offset < window; offset += width) {
            reached |=
                std::uint64_t{bits(Int::load(keys + search.first + offset) >= search.split_key)}
                << offset;
        }
        splits[i] = split_at(begin + search.first + std::countr_zero(reached), ranges[i]);
    }
    return are_all_split;
}

}  // namespace sunlit::kernel
