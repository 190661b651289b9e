// Building a BVH over any kind of primitive.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <sunlit/buffer.hpp>
#include <sunlit/math.hpp>

#include "core/abi/bvh_build.hpp"
#include "core/base/pages.hpp"

namespace sunlit::bvh {

/// The builder's interface to the primitives. Threads call it concurrently.
class Primitives {
public:
    virtual ~Primitives() = default;

    /// Takes at most `batch_size` indices.
    virtual void compute_bounds(std::span<const std::uint32_t> indices,
                                PrimitiveBoundsBatch& bounds) const = 0;
    /// The same for the `count` primitives from `first` on.
    virtual void compute_range_bounds(std::uint32_t first, std::size_t count,
                                      PrimitiveBoundsBatch& bounds) const {
        std::uint32_t indices[batch_size];
        std::iota(indices, std::end(indices), first);
        compute_bounds({indices, count}, bounds);
    }
    /// Returns 8 bytes a primitive that are unused until the first `store`, or null.
    virtual void* lend_scratch() { return nullptr; }
    /// Stores the leaves, and writes their boxes.
    virtual void store(const LeafBatch& batch) = 0;
};

struct Bvh {
    SparseBuffer<Node> nodes;
    /// In leaf order.
    Buffer<std::uint32_t> primitive_indices;
    /// Empty if every leaf's box is.
    Bounds bounds;
};

inline Aabb make_aabb(const Bounds& bounds) {
    const auto to_quad = [](Vec3 v) { return simd::Quad{float(v.x), float(v.y), float(v.z)}; };
    return {to_quad(bounds.lower), to_quad(bounds.upper)};
}

struct BuildOptions {
    BuildKernel kernel;
    /// The binned SAH instead of the LBVH.
    bool is_thorough = false;
};

/// Builds in parallel. `extent` should contain all primitives; otherwise the BVH is correct but
/// slower. Only the memory order of nodes and leaves depends on the thread count.
Bvh build(Primitives& primitives, std::uint32_t count, const Aabb& extent,
          const BuildOptions& options);

}  // namespace sunlit::bvh
