// The leaf formats of a triangle BVH. This header and core/kernel/trace/triangle_packet.hpp are
// the only code that reads them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <sunlit/math.hpp>

#include "core/abi/bvh_node.hpp"

namespace sunlit::bvh {

/// Both formats hold exact positions, so they give identical hits.
enum class LeafFormat : std::uint8_t {
    /// 36 bytes a triangle. A leaf of n triangles is nine rows of n floats, starting at
    /// `9 * first`: x, y and z of the first vertices, then of the second, then of the third.
    expanded,
    /// About 19 bytes a triangle: an IndexedLeaf, starting at `IndexedLeaf::alignment * first`.
    indexed,
};

/// A leaf that stores each distinct vertex once. Only the used part of `vertices` is allocated.
struct IndexedLeaf {
    /// In floats.
    static constexpr int alignment = 4;

    /// The leaf's position in `primitive_indices`.
    std::uint32_t first_index;
    /// For each triangle's three vertices, the offset in `vertices`; 0 beyond the last triangle.
    std::uint8_t vertex_offsets[3][max_leaf_size];
    /// Interleaved x, y and z, and one float of padding for a four-float load or store.
    float vertices[9 * max_leaf_size + 1];

    static constexpr int get_float_count(int vertex_count) {
        return (offsetof(IndexedLeaf, vertices) / sizeof(float) + 3 * vertex_count + alignment -
                1) &
               -alignment;
    }
};

struct TriangleBvhView {
    /// Null if there are no triangles.
    const Node* nodes = nullptr;
    const float* leaves = nullptr;
    const std::uint32_t* primitive_indices = nullptr;
    LeafFormat format = LeafFormat::expanded;

    [[nodiscard]] const Node& get_node(std::uint32_t index) const { return nodes[index]; }

    [[gnu::always_inline]] void prefetch(NodeRef child) const {
        if (format == LeafFormat::indexed) {
            // A connected patch has about three more vertices than triangles.
            prefetch_lines<6>(child, sizeof(float) * IndexedLeaf::alignment,
                              offsetof(IndexedLeaf, vertices) + sizeof(Float3) * (child.count + 3));
        } else {
            prefetch_lines<10>(child, 9 * sizeof(float), 9 * sizeof(float) * child.count);
        }
    }

    [[nodiscard]] const float* get_expanded_leaf(NodeRef leaf) const {
        return leaves + std::size_t{9} * leaf.first;
    }
    [[nodiscard]] const IndexedLeaf& get_indexed_leaf(NodeRef leaf) const {
        return *reinterpret_cast<const IndexedLeaf*>(leaves + std::size_t{IndexedLeaf::alignment} *
                                                                  leaf.first);
    }

    /// The leaf's position in `primitive_indices`.
    [[nodiscard]] std::uint32_t get_first_index(NodeRef leaf) const {
        return format == LeafFormat::indexed ? get_indexed_leaf(leaf).first_index : leaf.first;
    }
    [[nodiscard]] std::uint32_t get_primitive_index(NodeRef leaf, int triangle) const {
        return primitive_indices[get_first_index(leaf) + triangle];
    }

    /// A degenerate triangle has three equal vertices.
    [[nodiscard]] std::array<Vec3, 3> get_vertices(NodeRef leaf, int triangle) const {
        const auto get_vertex = [&](std::size_t k) {
            if (format == LeafFormat::indexed) {
                const IndexedLeaf& indexed = get_indexed_leaf(leaf);
                const float* const x = indexed.vertices + indexed.vertex_offsets[k][triangle];
                return Vec3{x[0], x[1], x[2]};
            }
            const float* const x = get_expanded_leaf(leaf) + 3 * k * leaf.count + triangle;
            return Vec3{x[0], x[leaf.count], x[2 * leaf.count]};
        };
        return {get_vertex(0), get_vertex(1), get_vertex(2)};
    }

private:
    /// Always issues `LineCount` prefetches, because repeats cost less than a mispredicted branch.
    /// It uses only arithmetic, or the compiler would generate branches.
    template <int LineCount>
    [[gnu::always_inline]] void prefetch_lines(NodeRef child, std::size_t leaf_stride,
                                               std::size_t leaf_bytes) const {
        const std::uintptr_t is_node = child.count == 0 ? ~std::uintptr_t{0} : 0;
        const auto leaf = reinterpret_cast<std::uintptr_t>(leaves) + leaf_stride * child.first;
        const auto node = reinterpret_cast<std::uintptr_t>(nodes) + sizeof(Node) * child.first;
        const std::int64_t last = (leaf_bytes ^ ((leaf_bytes ^ sizeof(Node)) & is_node)) - 1;
        const std::uintptr_t end = (leaf ^ ((leaf ^ node) & is_node)) + last;
        for (std::int64_t line = 0; line < LineCount; ++line) {
            const std::int64_t past_end = 64 * line - last;
            __builtin_prefetch(std::bit_cast<const void*>(end + (past_end & past_end >> 63)));
        }
    }
};

}  // namespace sunlit::bvh
