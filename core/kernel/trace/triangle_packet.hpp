// SIMD access to the triangles of a leaf, whatever its format and instance.
#pragma once

#include <array>

#include "core/abi/mesh_view.hpp"
#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// Calls `visit(start)` for each packet of a leaf's primitives. Where one packet holds any leaf,
/// there is no loop.
template <class Visit>
SUNLIT_INLINE void for_each_packet(int count, const Visit& visit) {
    int start = 0;
    do {
        visit(start);
        start += width;
    } while (start < bvh::max_leaf_size && start < count);
}

/// The three vertices of a triangle in each lane.
using TriangleVertices = std::array<Vector, 3>;

SUNLIT_INLINE Vector transform_to_world(const InstanceView& instance, const Vector& point) {
    // The translation is added last, so that adjacent instances round a shared vertex alike.
    const auto transform_axis = [&](int axis) __attribute__((always_inline)) {
        const float* const row = instance.to_world[axis];
        return fma(point.x, row[0],
                   fma(point.y, row[1], fma(point.z, row[2], instance.translation_error[axis]))) +
               row[3];
    };
    return {transform_axis(0), transform_axis(1), transform_axis(2)};
}

/// A leaf's triangles from `start` on, transformed by `instance` unless that is null. Lanes past
/// the end of the leaf hold arbitrary values.
SUNLIT_INLINE TriangleVertices load_triangles(const bvh::TriangleBvhView& bvh,
                                              const InstanceView* instance, bvh::NodeRef leaf,
                                              int start) {
    TriangleVertices vertices;
    if (bvh.format == bvh::LeafFormat::indexed) {
        const bvh::IndexedLeaf& indexed = bvh.get_indexed_leaf(leaf);
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
            const std::uint8_t* const offsets = indexed.vertex_offsets[k] + start;
            vertices[k] = gather_xyz([&](int lane) __attribute__((always_inline)) {
                return indexed.vertices + offsets[lane];
            });
        }
    } else {
        const std::size_t stride = leaf.count;
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
            const float* const x = bvh.get_expanded_leaf(leaf) + start + 3 * k * stride;
            vertices[k] = {Float::load(x), Float::load(x + stride), Float::load(x + 2 * stride)};
        }
    }
    if (instance != nullptr) {
#pragma GCC unroll 3
        for (Vector& vertex : vertices) {
            vertex = transform_to_world(*instance, vertex);
        }
    }
    return vertices;
}

/// `load_triangles` for callers that choose axes at run time.
class TriangleRows {
public:
    SUNLIT_INLINE TriangleRows(const bvh::TriangleBvhView& bvh, const InstanceView* instance,
                               bvh::NodeRef leaf, int start) {
        if (bvh.format == bvh::LeafFormat::expanded && instance == nullptr) {
            rows_ = bvh.get_expanded_leaf(leaf) + start;
            stride_ = leaf.count;
        } else {
            decoded_ = load_triangles(bvh, instance, leaf, start);
            rows_ = reinterpret_cast<const float*>(decoded_.data());
            stride_ = width;
        }
    }
    TriangleRows(const TriangleRows&) = delete;

    [[nodiscard]] SUNLIT_INLINE Float load(int vertex, int axis) const {
        return Float::load(rows_ + (3 * vertex + axis) * stride_);
    }

private:
    TriangleVertices decoded_;
    const float* rows_;
    int stride_;
};

/// One triangle of a leaf.
struct LeafTriangle {
    /// Null for the flattened BVH.
    const InstanceView* instance;
    bvh::NodeRef leaf;
    int index;
};

/// In each of `lanes`, the triangle `get_triangle(lane)`, which must be in an indexed leaf of
/// `bvh`.
template <class GetTriangle>
SUNLIT_INLINE TriangleVertices gather_indexed_triangles(const bvh::TriangleBvhView& bvh,
                                                        unsigned lanes,
                                                        const GetTriangle& get_triangle) {
    const bvh::IndexedLeaf* leaves[width];
    int indices[width];
    for (int lane = 0; lane < width; ++lane) {
        const LeafTriangle triangle =
            get_triangle((lanes >> lane & 1) != 0 ? lane : std::countr_zero(lanes));
        leaves[lane] = &bvh.get_indexed_leaf(triangle.leaf);
        indices[lane] = triangle.index;
    }
    TriangleVertices vertices;
#pragma GCC unroll 3
    for (int k = 0; k < 3; ++k) {
        vertices[k] = gather_xyz([&](int lane) __attribute__((always_inline)) {
            return leaves[lane]->vertices + leaves[lane]->vertex_offsets[k][indices[lane]];
        });
    }
    return vertices;
}

}  // namespace sunlit::kernel
