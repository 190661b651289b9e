// Projects the boxes of BVH nodes onto a tile of camera rays.
#pragma once

#include "core/abi/bvh_node.hpp"
#include "core/kernel/trace/ray_rect.hpp"

namespace sunlit::kernel {

/// As many nodes as fill a packet, at one lane a child.
struct NodePacket {
    static constexpr int size = width / bvh::node_width;
    const bvh::Node* node[size];

    template <class Row>
    [[nodiscard]] SUNLIT_INLINE Float load(const Row& row) const {
        return load_rows_of_eight(
            [&](int i) { return reinterpret_cast<const float*>(row(*node[i])); });
    }
    [[nodiscard]] SUNLIT_INLINE Vector
    load_bounds(float (bvh::Node::*side)[3][bvh::node_width]) const {
        const auto load_axis = [&](int axis) {
            return load([&](const bvh::Node& source) { return (source.*side)[axis]; });
        };
        return {load_axis(0), load_axis(1), load_axis(2)};
    }
    [[nodiscard]] SUNLIT_INLINE Int
    load_refs(std::uint32_t (bvh::Node::*field)[bvh::node_width]) const {
        return reinterpret<std::int32_t>(
            load([&](const bvh::Node& source) { return source.*field; }));
    }
};

struct ProjectedBoxes {
    unsigned visible_mask;
    Float nearest;
    Int rects;
};

/// Unless `padding` is null, the boxes are enlarged by it on each side.
SUNLIT_INLINE ProjectedBoxes project_boxes(const NodePacket& nodes, const TileRays& rays,
                                           const Float3* padding) {
    const Vector lower = nodes.load_bounds(&bvh::Node::lower) - Vector(rays.origin);
    const Vector upper = nodes.load_bounds(&bvh::Node::upper) - Vector(rays.origin);
    const Vector center = (lower + upper) * 0.5f;
    // Padded by more than the rounding error of projecting any point inside.
    Vector half = fma(upper - lower, 0.5f + 0x1p-20f, abs(center) * 0x1p-20f);
    if (padding != nullptr) {
        half = half + Vector(*padding);
    }
    const auto get_radius = [&](const Vector& axis) { return dot(abs(axis), half); };

    const Float depth = dot(center, Vector(rays.forward));
    const Float nearest = depth - get_radius(rays.forward);
    const Float farthest = depth + get_radius(rays.forward);
    const Mask straddles = nearest <= (rays.orthographic ? -infinity : 0x1p-60f);
    const Float near_scale = rays.orthographic ? 1.0f : 1.0f / nearest;
    const Float far_scale = rays.orthographic ? 1.0f : 1.0f / farthest;
    const auto project_min = [&](const Float3& axis) {
        const Float side = dot(center, Vector(axis)) - get_radius(axis);
        return side * select(side < 0, near_scale, far_scale);
    };
    const auto project_max = [&](const Float3& axis) {
        const Float side = dot(center, Vector(axis)) + get_radius(axis);
        return side * select(side > 0, near_scale, far_scale);
    };
    const Mask in_front = (lower.x <= upper.x) & (farthest > 0);
    const RayRects rects(rays, project_min(rays.to_column), project_max(rays.to_column),
                         project_min(rays.to_row), project_max(rays.to_row), straddles | ~in_front);
    unsigned visible_mask = bits(rects.has_rays() & in_front);

    if ((visible_mask & bits(straddles)) != 0) {
        // A box that straddles the camera plane has no rectangle; test it against the tile's
        // frustum.
        const Vector beyond = Vector(rays.forward) * tile_side;
        for (const Vector& inward : {Vector(rays.to_column), beyond - Vector(rays.to_column),
                                     Vector(rays.to_row), beyond - Vector(rays.to_row)}) {
            visible_mask &= bits(dot(center, inward) + get_radius(inward) >= 0);
        }
    }
    return {visible_mask, max(nearest, 0), rects.pack()};
}

}  // namespace sunlit::kernel
