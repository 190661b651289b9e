// The node layout of the BVH8, which builders write and kernels read.
#pragma once

#include <cstdint>

namespace sunlit::bvh {

inline constexpr int node_width = 8;
inline constexpr int max_leaf_size = 16;
/// No path from the root passes more nodes than this, so traversal stacks have a fixed size.
inline constexpr int max_depth = 44;

/// The lower bound of an empty box, such as that of an unused slot. Its negative is the upper
/// bound.
inline constexpr float empty_bound = 1e30f;

/// A reference to an interior node or a leaf. Unless the leaf format says otherwise, a leaf is
/// `count` entries of `Bvh::primitive_indices`, starting at `first`.
struct NodeRef {
    std::uint32_t first;
    /// 0 if `first` is a node's index.
    std::uint32_t count;
};

/// Node 0 is the root.
struct alignas(64) Node {
    float lower[3][node_width];
    float upper[3][node_width];
    std::uint32_t first[node_width];
    std::uint32_t count[node_width];

    [[nodiscard]] NodeRef get_child(int slot) const { return {first[slot], count[slot]}; }
    [[nodiscard]] bool has_child(int slot) const { return lower[0][slot] <= upper[0][slot]; }

    void prefetch() const {
        for (unsigned line = 0; line < sizeof(Node); line += 64) {
            __builtin_prefetch(reinterpret_cast<const char*>(this) + line);
        }
    }
};

}  // namespace sunlit::bvh
