// The BVH interface of the traversals: any type with `get_node` and `prefetch` will do.
#pragma once

#include <cstdint>

#include "core/abi/bvh_node.hpp"
#include "simd/lanes.hpp"

namespace sunlit::kernel {

/// A BVH from `build_box_bvh`, whose leaves are single objects.
struct BoxBvhView {
    const bvh::Node* nodes;

    [[nodiscard]] const bvh::Node& get_node(std::uint32_t index) const { return nodes[index]; }
    SUNLIT_INLINE void prefetch(bvh::NodeRef child) const {
        nodes[child.count == 0 ? child.first : 0].prefetch();
    }
};

}  // namespace sunlit::kernel
