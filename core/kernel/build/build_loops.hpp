// The inner loops of building a BVH. bvh::BuildKernel says what each does.
#pragma once

#include "core/abi/bvh_build.hpp"

namespace sunlit::kernel {

void make_morton_entries(const bvh::PrimitiveBoundsBatch& bounds,
                         std::span<const std::uint32_t> indices, const bvh::Aabb& extent,
                         bvh::MortonEntryLayout layout, std::uint64_t* entries,
                         std::uint32_t* bucket_sizes);
void scatter_to_buckets(std::span<const std::uint64_t> entries, bvh::MortonEntryLayout layout,
                        std::uint32_t* next, std::uint64_t* scattered);
void sort_entries(std::span<std::uint64_t> entries, int prefix_bits, bvh::MortonEntryLayout layout,
                  std::uint64_t* scratch);
bool find_splits(const bvh::SortedKeys& sorted, std::span<const bvh::PrimitiveRange> ranges,
                 bvh::Split* splits);

void compute_triangle_bounds(const bvh::TransformedMeshView& mesh, const std::uint32_t* indices,
                             int count, bvh::PrimitiveBoundsBatch& bounds);
void compute_range_bounds(const bvh::TransformedMeshView& source, const Triangle* triangles,
                          int count, bvh::PrimitiveBoundsBatch& bounds);
bvh::StoredTriangles store_triangles(const bvh::TransformedMeshView& source,
                                     const bvh::LeafBatch& batch, bvh::LeafFormat format,
                                     float* output);

}  // namespace sunlit::kernel
