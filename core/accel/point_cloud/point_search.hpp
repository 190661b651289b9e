// Neighborhoods in a BVH whose boxes bound only the centers of points, and their shapes.
#pragma once

#include "core/abi/traverse_bvh.hpp"
#include "core/accel/point_cloud/point_bvh.hpp"
#include "parallel/pool.hpp"

namespace sunlit {

/// Calls `visit(leaf)`, nearest first, with the leaves whose squared distance from `center` is
/// below `max_distance_squared`, which the visitor may lower. To bound the time in degenerate
/// clouds, it opens a limited number of nodes.
template <class Visit>
void visit_nearby_leaves(const PointBvh& bvh, const Float3& center,
                         const float& max_distance_squared, const Visit& visit) {
    int node_budget = 100;
    const auto select_children = [&](const bvh::Node& node) {
        bvh::ChildDistances<float> children;
        if (--node_budget < 0) {
            return children;
        }
        for (int half = 0; half < bvh::node_width; half += 4) {
            simd::Quad sum{};
            for (int axis = 0; axis < 3; ++axis) {
                const simd::Quad gap =
                    simd::max(simd::max(simd::load_quad(node.lower[axis] + half) - center[axis],
                                        center[axis] - simd::load_quad(node.upper[axis] + half)),
                              simd::Quad{});
                sum += gap * gap;
            }
            simd::store_quad(&children.distances[half], sum);
            const simd::IntQuad flags = (sum < max_distance_squared) & simd::IntQuad{1, 2, 4, 8};
            children.mask |= unsigned(flags[0] | flags[1] | flags[2] | flags[3]) << half;
        }
        return children;
    };
    const auto visit_leaf = [&](bvh::NodeRef leaf) {
        visit(leaf);
        return true;
    };
    bvh::traverse_bvh(bvh.nodes.data(), select_children, visit_leaf, max_distance_squared);
}

/// Calls `visit(node)` on all threads with each node that has a leaf.
template <class Visit>
void for_each_leaf_parent(const PointBvh& bvh, const Visit& visit) {
    parallel::for_chunks(bvh.nodes.size(), 32, [&](std::size_t begin, std::size_t end) {
        for (const bvh::Node& node : std::span(bvh.nodes).subspan(begin, end - begin)) {
            if (std::ranges::any_of(node.count, [](std::uint32_t count) { return count != 0; })) {
                visit(node);
            }
        }
    });
}

/// Leaves from all over the BVH, in proportion to their point counts.
std::vector<bvh::NodeRef> sample_leaves(const PointBvh& bvh, std::size_t max_count);

/// The principal component analysis of some points.
struct PointDistribution {
    double total_weight = 0;
    Vec3 mean;
    /// The variances along the principal axes, largest first.
    std::array<double, 3> variances{};
    /// The unit axes of the largest and of the smallest variance; zero if that is undefined.
    Vec3 tangent;
    Vec3 normal;

    [[nodiscard]] bool is_linear() const { return !(variances[1] > 0.15 * variances[0]); }
    /// 0 for a plane, and 1 for points that are as thick as they are wide.
    [[nodiscard]] double get_thickness() const {
        return variances[1] > 0 ? variances[2] / variances[1] : 1;
    }
};

/// Analyzes `count` points from three planes of coordinates, each readable for three more. Their
/// weights fall from 1 at `center` to 0 at `radius`.
PointDistribution analyze_points(const std::array<const float*, 3>& planes, int count,
                                 const Float3& center, float radius);

/// The same for consecutive points in BVH order.
inline PointDistribution analyze_range(const PointBvh& bvh, bvh::NodeRef range,
                                       const Float3& center, float radius) {
    return analyze_points({bvh.get_plane(0) + range.first, bvh.get_plane(1) + range.first,
                           bvh.get_plane(2) + range.first},
                          int(range.count), center, radius);
}

/// With equal weights.
inline PointDistribution analyze_leaf(const PointBvh& bvh, bvh::NodeRef leaf) {
    return analyze_range(bvh, leaf, bvh.get_center(leaf.first),
                         std::numeric_limits<float>::infinity());
}

}  // namespace sunlit
