#include "core/accel/point_cloud/point_normals.hpp"

#include <ranges>

#include "core/accel/point_cloud/point_search.hpp"

namespace sunlit {
namespace {

constexpr std::int32_t no_normal = kernel::PointCloudView::no_normal;

/// In a larger cloud a leaf covers only a few pixels, and its points share one normal.
constexpr std::uint32_t max_individually_fitted_count = 1 << 18;
/// The radius of a neighborhood, in point radii.
constexpr float neighborhood_scale = 2.2f;
/// The highest `PointDistribution::get_thickness` that is typical of a noisy surface.
constexpr double max_surface_thickness = 0.15;
/// A neighborhood is a crease or a volume if it is thicker than this, and than `crease_ratio` times
/// the typical one. A disc would jut out of it, so the point becomes a sphere.
constexpr double min_crease_thickness = 0.04;
constexpr double crease_ratio = 4;
/// Such spheres are smaller, since the discs beside them or the points behind them fill their gaps.
constexpr float crease_radius_scale = 0.9f;
/// Fewer points than this may be coplanar by chance.
constexpr std::uint32_t min_plane_point_count = 6;

/// `no_normal` unless the vector has a finite direction.
std::int32_t pack_point_normal(Vec3 vector) {
    const Vec3 scaled = vector * (kernel::packed_normal_scale / length(vector));
    return is_finite(scaled) ? kernel::pack_normal(int(scaled.x + 512.5), int(scaled.y + 512.5),
                                                   int(scaled.z + 512.5))
                             : no_normal;
}

/// An even subset of the points near a leaf.
class Neighborhood {
public:
    Neighborhood(const PointBvh& bvh, const Float3& center, float radius) {
        std::array<bvh::NodeRef, 512> leaves;
        std::size_t leaf_count = 0;
        std::uint32_t point_count = 0;
        float max_distance_squared = radius * radius;
        visit_nearby_leaves(bvh, center, max_distance_squared, [&](bvh::NodeRef leaf) {
            leaves[leaf_count++] = leaf;
            point_count += leaf.count;
            max_distance_squared = leaf_count < leaves.size() ? max_distance_squared : 0;
        });
        const auto stride = std::uint32_t(parallel::chunk_count(point_count, capacity));
        std::uint32_t index = 0;
        for (const bvh::NodeRef leaf : std::span(leaves).first(leaf_count)) {
            for (; index < leaf.count; index += stride, ++count_) {
                for (int axis = 0; axis < 3; ++axis) {
                    planes_[axis][count_] = bvh.get_plane(axis)[leaf.first + index];
                }
            }
            index -= leaf.count;
        }
    }

    [[nodiscard]] PointDistribution analyze(const Float3& center, float radius) const {
        return analyze_points({planes_[0], planes_[1], planes_[2]}, count_, center, radius);
    }

private:
    static constexpr int capacity = 256;
    float planes_[3][capacity];
    int count_ = 0;
};

/// The thickness that a third of the neighborhoods stay below; 1 stands for no plane.
double estimate_typical_thickness(const PointBvh& bvh) {
    std::vector<double> thicknesses;
    for (const bvh::NodeRef leaf : sample_leaves(bvh, 101)) {
        const Float3 center = bvh.get_center(leaf.first + leaf.count / 2);
        const float radius = neighborhood_scale * bvh.radii[leaf.first];
        const PointDistribution points = Neighborhood(bvh, center, radius).analyze(center, radius);
        thicknesses.push_back(points.is_linear() ? 1 : points.get_thickness());
    }
    std::ranges::sort(thicknesses);
    return bvh.get_count() < min_plane_point_count || thicknesses.empty()
               ? 1
               : thicknesses[thicknesses.size() / 3];
}

class NormalFitter {
public:
    NormalFitter(PointBvh& bvh, double max_thickness) : bvh_(bvh), max_thickness_(max_thickness) {}

    void fit_leaf(bvh::NodeRef leaf) const {
        if (!std::ranges::contains(std::span(bvh_.normals).subspan(leaf.first, leaf.count),
                                   no_normal)) {
            return;
        }
        const bool is_individual = bvh_.get_count() <= max_individually_fitted_count;
        const PointDistribution points = analyze_leaf(bvh_, leaf);
        if (!is_individual && leaf.count >= min_plane_point_count && !points.is_linear()) {
            // A leaf is narrower than a neighborhood, so the same noise makes it thicker.
            orient_points(leaf, points, 2 * max_thickness_);
            return;
        }
        const float radius = neighborhood_scale * bvh_.radii[leaf.first];
        const Float3 center = to_float3(points.mean);
        if (!is_individual) {
            // The adjacent points in BVH order usually span the plane, and need no search.
            constexpr std::uint32_t margin = 12;
            const std::uint32_t first = leaf.first - std::min(leaf.first, margin);
            const std::uint32_t end = std::min(leaf.first + leaf.count + margin, bvh_.get_count());
            const PointDistribution adjacent =
                analyze_range(bvh_, {first, end - first}, center, radius);
            const bool is_sufficient = adjacent.total_weight >= 3 && !adjacent.is_linear();
            orient_points(leaf,
                          is_sufficient
                              ? adjacent
                              : Neighborhood(bvh_, center, radius).analyze(center, radius),
                          max_thickness_);
            return;
        }
        double leaf_radius = 0;
        for (std::uint32_t point = leaf.first; point < leaf.first + leaf.count; ++point) {
            leaf_radius =
                std::max(leaf_radius, length(to_vec3(bvh_.get_center(point)) - points.mean));
        }
        const Neighborhood neighborhood(bvh_, center, radius + float(leaf_radius));
        for (std::uint32_t point = leaf.first; point < leaf.first + leaf.count; ++point) {
            orient_points({point, 1}, neighborhood.analyze(bvh_.get_center(point), radius),
                          max_thickness_);
        }
    }

private:
    /// Applies a fit to those points of `range` that have no normal.
    void orient_points(bvh::NodeRef range, const PointDistribution& fit,
                       double max_thickness) const {
        if (!(fit.variances[1] > 0.02 * fit.variances[0])) {
            return;
        }
        const bool is_flat = fit.get_thickness() <= max_thickness;
        const std::int32_t normal = is_flat ? pack_point_normal(fit.normal) : no_normal;
        for (std::uint32_t point = range.first; point < range.first + range.count; ++point) {
            if (bvh_.normals[point] == no_normal) {
                bvh_.normals[point] = normal;
                bvh_.radii[point] *= is_flat ? 1 : crease_radius_scale;
            }
        }
    }

    PointBvh& bvh_;
    double max_thickness_;
};

}  // namespace

void store_point_normals(const Mesh& cloud, const Transform& transform, PointBvh& bvh) {
    if (cloud.normals.size() != cloud.positions.size()) {
        return;
    }
    const Transform to_world{transform.normal({1, 0, 0}), transform.normal({0, 1, 0}),
                             transform.normal({0, 0, 1})};
    bvh.has_shading_normals = true;
    bvh.normals.resize(bvh.get_count());
    parallel::for_chunks(bvh.get_count(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t point = begin; point < end; ++point) {
            bvh.normals[point] = pack_point_normal(
                to_world.vector(to_vec3(cloud.normals[bvh.primitive_indices[point]])));
        }
    });
}

void fit_point_normals(PointBvh& bvh, bool is_forced) {
    const double thickness = is_forced ? 1 : estimate_typical_thickness(bvh);
    if (!is_forced && thickness > max_surface_thickness) {
        return;
    }
    const NormalFitter fitter(bvh, std::max(min_crease_thickness, crease_ratio * thickness));
    const bool has_stored_normals = !bvh.normals.empty();
    bvh.normals.resize(bvh.get_count());
    bvh.has_shading_normals |= bvh.get_count() <= max_individually_fitted_count;
    for_each_leaf_parent(bvh, [&](const bvh::Node& node) {
        for (int slot = 0; slot < bvh::node_width; ++slot) {
            if (const bvh::NodeRef leaf = node.get_child(slot); leaf.count != 0) {
                std::fill_n(&bvh.normals[leaf.first], has_stored_normals ? 0 : leaf.count,
                            no_normal);
                fitter.fit_leaf(leaf);
            }
        }
    });
}

}  // namespace sunlit
