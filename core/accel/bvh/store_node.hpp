// Writing a node from its children's references and boxes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "core/abi/bvh_build.hpp"

namespace sunlit::bvh {

/// Returns the union of the boxes.
template <class GetBox>
Aabb store_boxes(Node& node, const GetBox& get_box) {
    Aabb total;
    for (int half = 0; half < node_width; half += 4) {
        const Aabb four[] = {get_box(half), get_box(half + 1), get_box(half + 2),
                             get_box(half + 3)};
        for (const Aabb& box : four) {
            total.grow(box);
        }
        const auto lower =
            simd::transpose_xyz(four[0].lower, four[1].lower, four[2].lower, four[3].lower);
        const auto upper =
            simd::transpose_xyz(four[0].upper, four[1].upper, four[2].upper, four[3].upper);
        for (int axis = 0; axis < 3; ++axis) {
            simd::store_quad(&node.lower[axis][half], lower[axis]);
            simd::store_quad(&node.upper[axis][half], upper[axis]);
        }
    }
    return total;
}

/// Fills a node, and returns the union of its children's boxes. With `sorts_by_area` they are in
/// ascending order of area: any-hit traversal takes the last first, and a large box is the
/// likeliest to hold an occluder.
template <class GetRef, class GetBox>
Aabb store_node(Node& node, bool sorts_by_area, const GetRef& get_ref, const GetBox& get_box) {
    std::array<int, node_width> sources{0, 1, 2, 3, 4, 5, 6, 7};
    if (sorts_by_area) {
        // The top exponent bits give the area to a factor of four. Children of equal key keep their
        // spatial order, which helps cache locality.
        constexpr std::int32_t size_bits = 0x7f000000;
        std::array<std::int32_t, node_width> keys{};
        for (int slot = 0; slot < node_width; ++slot) {
            keys[slot] =
                (std::bit_cast<std::int32_t>(get_box(slot).get_half_area()) & size_bits) | slot;
        }
        for (int slot = 0; slot < node_width; ++slot) {
            sources[std::ranges::count_if(
                keys, [&](std::int32_t key) { return key < keys[slot]; })] = slot;
        }
    }
    for (int slot = 0; slot < node_width; ++slot) {
        node.first[slot] = get_ref(sources[slot]).first;
        node.count[slot] = get_ref(sources[slot]).count;
    }
    return store_boxes(node, [&](int slot) { return get_box(sources[slot]); });
}

}  // namespace sunlit::bvh
