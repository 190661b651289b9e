#include "core/accel/point_cloud/point_spacing.hpp"

#include <vector>

#include "core/accel/point_cloud/point_search.hpp"

namespace sunlit {
namespace {

/// With this many neighbors within a radius, uniformly random points leave about e^-8 uncovered.
constexpr int neighbor_count = 8;
/// An outlier's spacing counts as at most this many times the median.
constexpr float max_spacing_ratio = 5;
/// The next scan line is looked for within this many times the distance to the last neighbor.
constexpr float max_line_gap_ratio = 64;
/// The radius, relative to the gap between scan lines, that covers the gap and its irregularity.
constexpr float line_gap_coverage = 0.75f;

struct Neighbors {
    float first;
    float last;
    /// From the point to its last neighbor.
    Vec3 last_offset;
};

/// The distances to the nearest distinct points; infinite if there are too few.
Neighbors find_neighbors(const PointBvh& bvh, std::uint32_t point) {
    struct Neighbor {
        float distance_squared;
        std::uint32_t point;
    };
    const Float3 center = bvh.get_center(point);
    std::array<Neighbor, neighbor_count> nearest;
    nearest.fill({std::numeric_limits<float>::infinity(), point});
    visit_nearby_leaves(bvh, center, nearest.back().distance_squared, [&](bvh::NodeRef leaf) {
        for (std::uint32_t other = leaf.first; other < leaf.first + leaf.count; ++other) {
            const Float3 position = bvh.get_center(other);
            float distance_squared = 0;
            for (int axis = 0; axis < 3; ++axis) {
                distance_squared +=
                    (position[axis] - center[axis]) * (position[axis] - center[axis]);
            }
            const auto is_copy = [&](const Neighbor& neighbor) {
                return neighbor.distance_squared == distance_squared &&
                       bvh.get_center(neighbor.point) == position;
            };
            if (distance_squared >= nearest.back().distance_squared || distance_squared == 0 ||
                std::ranges::any_of(nearest, is_copy)) {
                continue;
            }
            int index = neighbor_count - 1;
            for (; index > 0 && nearest[index - 1].distance_squared > distance_squared; --index) {
                nearest[index] = nearest[index - 1];
            }
            nearest[index] = {distance_squared, other};
        }
    });
    return {std::sqrt(nearest.front().distance_squared), std::sqrt(nearest.back().distance_squared),
            to_vec3(bvh.get_center(nearest.back().point)) - to_vec3(center)};
}

/// If a leaf's points form a line, the distance to the nearest point beside it. Otherwise, or if
/// there is none within `max_gap`, 0.
float find_line_gap(const PointBvh& bvh, bvh::NodeRef leaf, const Neighbors& neighbors,
                    float max_gap) {
    const PointDistribution line = analyze_leaf(bvh, leaf);
    // A thin leaf across several lines is linear too, but its points' neighbors lie beside it.
    if (leaf.count < 3 || !line.is_linear() ||
        std::abs(dot(line.tangent, neighbors.last_offset)) < 0.7 * neighbors.last) {
        return 0;
    }
    // Points within four standard deviations of the axis are the line's noise.
    const double min_lateral_squared = 16 * (line.variances[1] + line.variances[2]);
    float gap_squared = max_gap * max_gap;
    visit_nearby_leaves(bvh, to_float3(line.mean), gap_squared, [&](bvh::NodeRef other) {
        for (std::uint32_t point = other.first;
             other.first != leaf.first && point < other.first + other.count; ++point) {
            const Vec3 offset = to_vec3(bvh.get_center(point)) - line.mean;
            const double axial_squared = dot(offset, line.tangent) * dot(offset, line.tangent);
            if (dot(offset, offset) - axial_squared >
                std::max(axial_squared, min_lateral_squared)) {
                gap_squared = std::min(gap_squared, float(dot(offset, offset)));
            }
        }
    });
    return gap_squared < max_gap * max_gap ? std::sqrt(gap_squared) : 0;
}

/// The leaf with the largest box for each of its points, where gaps would show first.
int find_sparsest_leaf(const bvh::Node& node) {
    std::array<float, bvh::node_width> areas{};
    for (int slot = 0; slot < bvh::node_width; ++slot) {
        areas[slot] = node.count[slot] != 0 ? 0 : -1;
        for (int axis = 0; axis < 3 && node.count[slot] != 0; ++axis) {
            const float side = node.upper[axis][slot] - node.lower[axis][slot];
            areas[slot] += side * side / float(node.count[slot]);
        }
    }
    return int(std::ranges::max_element(areas) - areas.begin());
}

float compute_median(std::span<float> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

class SpacingEstimator {
public:
    SpacingEstimator(const PointBvh& bvh, float max_radius) : bvh_(bvh), max_radius_(max_radius) {
        const std::vector<bvh::NodeRef> leaves = sample_leaves(bvh, 301);
        std::vector<float> firsts;
        std::vector<float> lasts;
        std::vector<float> line_radii;
        for (const bvh::NodeRef leaf : leaves) {
            const Neighbors neighbors =
                find_neighbors(bvh, leaf.first + firsts.size() % leaf.count);
            firsts.push_back(std::min(neighbors.first, max_radius));
            lasts.push_back(std::min(neighbors.last, 2 * max_radius));
            if (const float radius = compute_line_radius(leaf, neighbors);
                radius > 1.1f * lasts.back()) {
                line_radii.push_back(radius);
            }
        }
        if (leaves.empty()) {
            return;
        }
        // The first neighbor is 0.3 times as far as the last at random, and about 0.6 in a lattice.
        const float median_last = compute_median(lasts);
        const float regularity =
            std::clamp((compute_median(firsts) / median_last - 0.35f) / 0.2f, 0.0f, 1.0f);
        // Regular points have no wide gaps to cover, and their spacing varies less by chance.
        coverage_ = std::lerp(1.1f, 0.65f, regularity);
        tolerance_ = std::lerp(1.4f, 1.15f, regularity);
        // A few lines among surfaces are wires or edges, which should stay thin.
        has_scan_lines_ = 4 * line_radii.size() > leaves.size();
        median_radius_ = has_scan_lines_ ? compute_median(line_radii) : median_last * coverage_;
        tolerance_ = has_scan_lines_ ? 1.25f : tolerance_;
    }

    /// A radius for each leaf of a node that has some.
    [[nodiscard]] std::array<float, bvh::node_width> compute_radii(const bvh::Node& node) const {
        std::array<float, bvh::node_width> radii{};
        radii.fill(std::min(median_radius_, max_radius_));
        if (is_typical(estimate_radius(node.get_child(find_sparsest_leaf(node))))) {
            return radii;
        }
        std::array<float, bvh::node_width> estimates{};
        std::array<int, bvh::node_width> slots{};
        std::size_t atypical_count = 0;
        std::size_t leaf_count = 0;
        for (int slot = 0; slot < bvh::node_width; ++slot) {
            if (node.count[slot] != 0) {
                ++leaf_count;
                slots[atypical_count] = slot;
                estimates[atypical_count] = estimate_radius(node.get_child(slot));
                atypical_count += is_typical(estimates[atypical_count]) ? 0 : 1;
            }
        }
        // One atypical sample among many is more likely an outlier than a change of spacing.
        if (atypical_count > 1 || leaf_count < 3) {
            // So few samples may underestimate the spacing, hence the margin.
            const float local = 1.25f * std::min(compute_median({estimates.data(), atypical_count}),
                                                 median_radius_ * max_spacing_ratio);
            for (const int slot : std::span(slots).first(atypical_count)) {
                radii[slot] = std::min(local, max_radius_);
            }
        }
        return radii;
    }

private:
    [[nodiscard]] float compute_line_radius(bvh::NodeRef leaf, const Neighbors& neighbors) const {
        const float max_gap = std::min(neighbors.last * max_line_gap_ratio, 2 * max_radius_);
        return line_gap_coverage * find_line_gap(bvh_, leaf, neighbors, max_gap);
    }

    [[nodiscard]] float estimate_radius(bvh::NodeRef leaf) const {
        const Neighbors neighbors = find_neighbors(bvh_, leaf.first + leaf.count / 2);
        const float distance = neighbors.last;
        if (!has_scan_lines_) {
            return distance * coverage_;
        }
        // A leaf that is not a line says nothing about the gap between lines.
        const float line_radius = compute_line_radius(leaf, neighbors);
        return std::max(distance * coverage_,
                        line_radius > distance ? line_radius : median_radius_);
    }

    [[nodiscard]] bool is_typical(float radius) const {
        return radius < median_radius_ * tolerance_ &&
               radius * tolerance_ * tolerance_ > median_radius_;
    }

    const PointBvh& bvh_;
    float max_radius_;
    float median_radius_ = max_radius_;
    /// The radius for a unit of distance to the last neighbor.
    float coverage_ = 1;
    /// An estimate within about this factor of the median is attributed to chance.
    float tolerance_ = 1;
    bool has_scan_lines_ = false;
};

}  // namespace

void compute_point_radii(PointBvh& bvh, float max_radius) {
    const SpacingEstimator estimator(bvh, max_radius);
    for_each_leaf_parent(bvh, [&](const bvh::Node& node) {
        const std::array radii = estimator.compute_radii(node);
        for (int slot = 0; slot < bvh::node_width; ++slot) {
            if (node.count[slot] != 0) {
                std::fill_n(&bvh.radii[node.first[slot]], node.count[slot], radii[slot]);
            }
        }
    });
}

}  // namespace sunlit
