// The data exchanged between the BVH builders and the kernels that run their inner loops.
#pragma once

#include <cstdint>
#include <span>
#include <sunlit/mesh.hpp>

#include "core/abi/bvh_split.hpp"
#include "core/abi/triangle_bvh_view.hpp"
#include "simd/quad.hpp"

namespace sunlit::bvh {

/// The fourth lanes are unused.
struct Aabb {
    simd::Quad lower = simd::make_quad(empty_bound);
    simd::Quad upper = simd::make_quad(-empty_bound);

    void grow(const Aabb& other) {
        lower = simd::min(lower, other.lower);
        upper = simd::max(upper, other.upper);
    }
    void grow(simd::Quad point) { grow({point, point}); }

    /// Infinite if the box is empty.
    [[nodiscard]] float get_half_area() const {
        const simd::Quad size = upper - lower;
        return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
    }
};

inline constexpr int batch_size = 256;

/// Each primitive's box. All values are finite.
struct alignas(64) PrimitiveBoundsBatch {
    float center[3][batch_size];
    float half_size[3][batch_size];
};

/// An LBVH sort entry is 64 bits: a key in the high bits, and a primitive index in the low bits.
///
/// A key is a coarse and a fine Morton code. Above each is a bit that marks primitives that are
/// large at that scale: they would inflate the boxes of all their ancestors, so they get a separate
/// subtree.
struct MortonEntryLayout {
    static constexpr int coarse_levels = 5;
    static constexpr int fine_levels = 7;
    static constexpr int coarse_bits = 3 * coarse_levels + 1;
    static constexpr int fine_bits = 3 * fine_levels + 1;

    /// The bit between key and index, which is set until the entry's bucket is sorted.
    std::uint64_t unsorted_bit;
    /// `entry >> bucket_shift` is the entry's bucket.
    int bucket_shift;

    [[nodiscard]] std::uint64_t get_key_mask() const { return -2 * unsorted_bit; }
    [[nodiscard]] std::uint64_t get_index_mask() const { return unsorted_bit - 1; }
};

/// The leaves of one subtree, which together cover `range` in ascending order.
struct LeafBatch {
    /// Tuned with bench/micro/frame_benchmark.cpp.
    static constexpr int max_primitive_count = 16384;

    /// Those of the entire BVH. `Primitives::store` may renumber the ones in `range`.
    std::uint32_t* primitive_indices;
    PrimitiveRange range;
    /// A leaf format may replace each `first` with an address of its own.
    std::span<NodeRef> leaves;
    /// Receives each leaf's box.
    Aabb* boxes;
};

/// The keys of a subtree's sorted entries.
struct alignas(64) SortedKeys {
    static constexpr int padding = 64;

    std::int32_t keys[LeafBatch::max_primitive_count + padding];
    /// The position of `keys[0]` among all entries.
    std::uint32_t begin;
};

/// A mesh, and its translation and scale to the working space.
struct TransformedMeshView {
    const Float3* positions;
    const Triangle* triangles;
    std::size_t triangle_count;
    /// The working space's origin in mesh coordinates, as a float and its rounding error.
    Float3 shift;
    Float3 remainder;
    float scale;
};

struct StoredTriangles {
    /// Triangles with no area or a non-finite vertex. They are stored as a point, outside any box.
    int degenerate_count = 0;
    std::size_t float_count = 0;
};

struct BuildKernel {
    /// Computes Morton codes on a cubic grid over `extent`, clamping to it. Increments
    /// `bucket_sizes` unless that is null.
    void (*make_morton_entries)(const PrimitiveBoundsBatch& bounds,
                                std::span<const std::uint32_t> indices, const Aabb& extent,
                                MortonEntryLayout layout, std::uint64_t* entries,
                                std::uint32_t* bucket_sizes);
    /// Stores each entry at `scattered[next[bucket]++]`.
    void (*scatter_to_buckets)(std::span<const std::uint64_t> entries, MortonEntryLayout layout,
                               std::uint32_t* next, std::uint64_t* scattered);
    /// A radix sort on the two digits below the common `prefix_bits`. Those digits become the key,
    /// at 16 bits each. `scratch` must hold as many entries.
    void (*sort_entries)(std::span<std::uint64_t> entries, int prefix_bits,
                         MortonEntryLayout layout, std::uint64_t* scratch);
    /// Splits each range at the highest bit in which its keys differ. Returns false if a range
    /// larger than two leaves has no such bit.
    bool (*find_splits)(const SortedKeys& sorted, std::span<const PrimitiveRange> ranges,
                        Split* splits);
    void (*compute_triangle_bounds)(const TransformedMeshView& mesh, const std::uint32_t* indices,
                                    int count, PrimitiveBoundsBatch& bounds);
    /// The same for contiguous triangles. `batch_size` more must be readable after them.
    void (*compute_range_bounds)(const TransformedMeshView& mesh, const Triangle* triangles,
                                 int count, PrimitiveBoundsBatch& bounds);
    /// Encodes the leaves and computes their boxes. Expanded leaves go to their final offsets in
    /// `output`. Indexed leaves are packed from `output` on, and their `first` is relative to it.
    StoredTriangles (*store_triangles)(const TransformedMeshView& mesh, const LeafBatch& batch,
                                       LeafFormat format, float* output);
};

}  // namespace sunlit::bvh
