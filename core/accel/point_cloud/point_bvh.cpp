#include "core/accel/point_cloud/point_bvh.hpp"

#include <format>
#include <functional>
#include <ranges>
#include <sunlit/error.hpp>

#include "core/accel/bvh/triangle_bvh.hpp"
#include "core/accel/point_cloud/point_normals.hpp"
#include "core/accel/point_cloud/point_spacing.hpp"
#include "core/base/bounds.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// A few far-apart points sample no surface; their radius is at most this fraction of their extent.
constexpr double max_relative_radius = 0.04;
constexpr double max_working_radius = 1e12;
constexpr std::size_t points_per_task = 1 << 16;

/// The points of a cloud, or those of them that `subset` lists unless it is empty.
class PointPrimitives final : public bvh::Primitives {
public:
    PointPrimitives(std::span<const Float3> positions, std::span<const std::uint32_t> subset,
                    const Transform& to_working, PointBvh& bvh)
        : positions_(positions), subset_(subset), to_working_(to_working), bvh_(bvh) {}

    void compute_bounds(std::span<const std::uint32_t> indices,
                        bvh::PrimitiveBoundsBatch& bounds) const override {
        bounds = {};
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const Float3 point = get_working_position(indices[i]);
            for (int axis = 0; axis < 3; ++axis) {
                bounds.center[axis][i] = point[axis];
            }
        }
    }

    void* lend_scratch() override { return bvh_.centers.data(); }

    void store(const bvh::LeafBatch& batch) override {
        constexpr std::uint32_t prefetch_distance = 64;
        const std::uint32_t last = batch.range.end - 1;
        for (std::size_t i = 0; i < batch.leaves.size(); ++i) {
            const auto [first, count] = batch.leaves[i];
            bvh::Aabb box;
            for (std::uint32_t point = first; point < first + count; ++point) {
                const Float3& later = get_position(
                    batch.primitive_indices[std::min(point + prefetch_distance, last)]);
                __builtin_prefetch(later.data());
                __builtin_prefetch(&later[2]);
                const Float3 center = get_working_position(batch.primitive_indices[point]);
                box.grow(simd::Quad{center[0], center[1], center[2]});
                for (int axis = 0; axis < 3; ++axis) {
                    bvh_.centers[axis * bvh_.plane_size + point] = center[axis];
                }
            }
            batch.boxes[i] = box;
        }
    }

private:
    [[nodiscard]] const Float3& get_position(std::uint32_t index) const {
        return positions_[subset_.empty() ? index : subset_[index]];
    }
    [[nodiscard]] Float3 get_working_position(std::uint32_t index) const {
        return to_float3(to_working_.point(to_vec3(get_position(index))));
    }

    std::span<const Float3> positions_;
    std::span<const std::uint32_t> subset_;
    Transform to_working_;
    PointBvh& bvh_;
};

/// A BVH whose boxes bound only the centers.
PointBvh build_center_bvh(const Mesh& cloud, std::span<const std::uint32_t> subset,
                          const Transform& to_working, const bvh::Aabb& extent,
                          const bvh::BuildKernel& kernel) {
    const std::size_t count = subset.empty() ? cloud.positions.size() : subset.size();
    PointBvh bvh;
    bvh.plane_size = count;
    bvh.centers.resize(3 * count);
    PointPrimitives primitives(cloud.positions, subset, to_working, bvh);
    static_cast<bvh::Bvh&>(bvh) = bvh::build(primitives, count, extent, {kernel});
    parallel::for_chunks(subset.size(), points_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::uint32_t& index : std::span(bvh.primitive_indices).subspan(begin, end - begin)) {
            index = subset[index];
        }
    });
    return bvh;
}

/// Empty if all are finite.
Buffer<std::uint32_t> list_finite_points(std::span<const Float3> positions) {
    const auto is_valid = [](const Float3& p) { return p[0] * 0 + p[1] * 0 + p[2] * 0 == 0; };
    const auto has_invalid = [&](std::size_t begin, std::size_t end) {
        return int{!std::ranges::all_of(positions.subspan(begin, end - begin), is_valid)};
    };
    Buffer<std::uint32_t> indices;
    if (std::ranges::contains(parallel::map_chunks(positions.size(), points_per_task, has_invalid),
                              1)) {
        indices.reserve(positions.size());
        for (std::uint32_t i = 0; i < positions.size(); ++i) {
            if (is_valid(positions[i])) {
                indices.push_back(i);
            }
        }
    }
    return indices;
}

/// Whether one of the points just before this one in BVH order has the same center.
bool is_repeated(const PointBvh& bvh, std::uint32_t point) {
    constexpr std::uint32_t window_size = 16;
    const float* const x = bvh.get_plane(0);
    if (point >= window_size) {
        simd::IntQuad matches{};
        for (std::uint32_t other = point - window_size; other < point; other += 4) {
            matches |= simd::load_quad(x + other) == x[point];
        }
        if ((matches[0] | matches[1] | matches[2] | matches[3]) == 0) {
            return false;
        }
    }
    for (std::uint32_t other = point; other-- > point - std::min(point, window_size);) {
        if (x[other] == x[point] && bvh.get_center(other) == bvh.get_center(point)) {
            return true;
        }
    }
    return false;
}

/// Whether copies would distort the spacing, or make a ray test one position many times.
bool has_many_copies(const PointBvh& bvh) {
    constexpr std::uint32_t stride = 61;
    constexpr std::uint32_t min_points_per_copy = 16;
    const std::size_t sample_count = parallel::chunk_count(bvh.get_count(), stride);
    const auto count_copies = [&](std::size_t begin, std::size_t end) {
        std::size_t count = 0;
        for (std::uint32_t point = begin * stride; point < end * stride; point += stride) {
            if (point >= stride && bvh.get_center(point - stride) == bvh.get_center(point)) {
                return sample_count;
            }
            count += is_repeated(bvh, point) ? 1 : 0;
        }
        return count;
    };
    const auto counts = parallel::map_chunks(sample_count, 1024, count_copies);
    return sample_count <= min_points_per_copy
               ? std::ranges::any_of(std::views::iota(0U, bvh.get_count()),
                                     std::bind_front(is_repeated, std::cref(bvh)))
               : std::ranges::fold_left(counts, 0UZ, std::plus()) * min_points_per_copy >
                     sample_count;
}

/// In rising order, so that they build the same BVH as a cloud without the copies.
Buffer<std::uint32_t> list_distinct_points(const PointBvh& bvh, std::size_t position_count) {
    std::vector<std::uint8_t> is_distinct(position_count);
    parallel::for_chunks(bvh.get_count(), points_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::uint32_t point = begin; point < end; ++point) {
            is_distinct[bvh.primitive_indices[point]] = is_repeated(bvh, point) ? 0 : 1;
        }
    });
    Buffer<std::uint32_t> indices;
    indices.reserve(bvh.get_count());
    for (std::uint32_t i = 0; i < position_count; ++i) {
        if (is_distinct[i] != 0) {
            indices.push_back(i);
        }
    }
    return indices;
}

/// Applies the radii that the cloud itself gives.
void apply_stored_radii(const Mesh& cloud, double scale, PointBvh& bvh) {
    const std::size_t count =
        cloud.point_radius > 0 || !cloud.point_radii.empty() ? bvh.get_count() : 0;
    parallel::for_chunks(count, points_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t point = begin; point < end; ++point) {
            const double radius =
                cloud.point_radius > 0
                    ? cloud.point_radius * scale
                    : std::max<double>(bvh.radii[point],
                                       cloud.point_radii[bvh.primitive_indices[point]] * scale);
            bvh.radii[point] = float(std::min(radius, max_working_radius));
        }
    });
}

/// The half size of the box around a point's disc or sphere.
simd::Quad compute_half_size(const PointBvh& bvh, std::uint32_t point) {
    simd::Quad half_size = simd::make_quad(bvh.radii[point]);
    if (bvh.has_discs && bvh.normals[point] != kernel::PointCloudView::no_normal) {
        const Vec3 normal = unpack_point_normal(bvh.normals[point]);
        for (int axis = 0; axis < 3; ++axis) {
            half_size[axis] *=
                float(std::sqrt(std::max(1 - normal[axis] * normal[axis], 0.0)) + 0.001);
        }
    }
    return half_size;
}

bvh::Aabb compute_leaf_box(const PointBvh& bvh, const bvh::Node& node, int slot) {
    const auto [first, count] = node.get_child(slot);
    simd::Quad half_size = compute_half_size(bvh, first);
    for (std::uint32_t point = first + 1; point < first + count; ++point) {
        if (bvh.radii[point] != bvh.radii[first] ||
            (bvh.has_discs && bvh.normals[point] != bvh.normals[first])) {
            half_size = simd::max(half_size, compute_half_size(bvh, point));
        }
    }
    return {simd::Quad{node.lower[0][slot], node.lower[1][slot], node.lower[2][slot]} - half_size,
            simd::Quad{node.upper[0][slot], node.upper[1][slot], node.upper[2][slot]} + half_size};
}

/// Enlarges the boxes below a node from the centers to the discs and spheres, and returns their
/// union.
bvh::Aabb refit_node(PointBvh& bvh, bvh::Node& node, int parallel_level_count) {
    std::array<bvh::Aabb, bvh::node_width> boxes;
    const auto refit_child = [&](std::size_t slot) {
        if (!node.has_child(slot)) {
            return;
        }
        boxes[slot] = node.count[slot] != 0
                          ? compute_leaf_box(bvh, node, slot)
                          : refit_node(bvh, bvh.nodes[node.first[slot]], parallel_level_count - 1);
        for (int axis = 0; axis < 3; ++axis) {
            node.lower[axis][slot] = boxes[slot].lower[axis];
            node.upper[axis][slot] = boxes[slot].upper[axis];
        }
    };
    if (parallel_level_count > 0) {
        parallel::for_each(bvh::node_width, refit_child);
    } else {
        std::ranges::for_each(std::views::iota(0, bvh::node_width), refit_child);
    }
    bvh::Aabb total;
    for (const bvh::Aabb& box : boxes) {
        total.grow(box);
    }
    return total;
}

}  // namespace

PointBvh build_point_bvh(const Mesh& cloud, const Transform& transform, const WorkingSpace& space,
                         const bvh::BuildKernel& kernel, bool releases_mesh) {
    if (!(cloud.point_radius >= 0 && std::isfinite(cloud.point_radius))) {
        throw Error(
            std::format("the point radius is {}; use a finite number above 0, or 0 to take it from "
                        "the points' spacing",
                        cloud.point_radius));
    }
    const auto release = [&](const auto&... arrays) {
        if (releases_mesh) {
            (release_pages(std::as_bytes(std::span(arrays))), ...);
        }
    };
    release(cloud.intensities, cloud.classifications);
    const Transform to_working{transform.x * space.scale, transform.y * space.scale,
                               transform.z * space.scale,
                               space.to_working(transform.point(cloud.origin))};
    const Bounds bounds = bvh::compute_vertex_bounds(cloud);
    if (bounds.empty()) {
        return {};
    }
    const bvh::Aabb extent = bvh::make_aabb(
        transform_bounds({bounds.lower - cloud.origin, bounds.upper - cloud.origin}, to_working));
    PointBvh bvh =
        build_center_bvh(cloud, list_finite_points(cloud.positions), to_working, extent, kernel);
    if (has_many_copies(bvh)) {
        const Buffer<std::uint32_t> distinct = list_distinct_points(bvh, cloud.positions.size());
        bvh = {};
        bvh = build_center_bvh(cloud, distinct, to_working, extent, kernel);
    }
    release(cloud.positions);

    const bool allows_discs =
        cloud.point_shape == PointShape::disc ||
        (cloud.point_shape == PointShape::automatic && cloud.point_radius == 0);
    bvh.radii.resize(bvh.get_count());
    store_point_normals(cloud, transform, bvh);
    release(cloud.normals);
    if (cloud.point_radius == 0 || allows_discs) {
        const double size = length(bvh.bounds.size());
        compute_point_radii(bvh, float((size > 0 ? size : space.scale) * max_relative_radius));
    }
    if (allows_discs) {
        fit_point_normals(bvh, cloud.point_shape == PointShape::disc);
        bvh.has_discs = !bvh.normals.empty();
    }
    apply_stored_radii(cloud, std::cbrt(std::abs(to_working.determinant())), bvh);
    release(cloud.point_radii);
    const bvh::Aabb box = refit_node(bvh, bvh.nodes[0], bvh.get_count() > points_per_task ? 2 : 0);
    bvh.bounds = {{box.lower[0], box.lower[1], box.lower[2]},
                  {box.upper[0], box.upper[1], box.upper[2]}};
    return bvh;
}

}  // namespace sunlit
