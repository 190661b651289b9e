#include "core/scene/subject.hpp"

#include <algorithm>
#include <utility>

#include "core/base/bounds.hpp"
#include "core/scene/primitive_sampler.hpp"
#include "core/scene/summary.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

using Samples = std::vector<PrimitiveSample>;

/// The samples are rotated so that Y is up.
constexpr int up_index = 1;
constexpr std::size_t subject_sample_count = 1024;
/// Above these, a pass over all primitives would cost more than the rest of the preparation.
constexpr std::size_t max_stray_search_count = 300'000'000;
constexpr std::size_t max_ground_search_count = 4'000'000;
constexpr std::size_t subject_chunk_size = 1 << 14;

double get_diagonal(const Bounds& bounds) { return bounds.empty() ? 0 : length(bounds.size()); }

Bounds expand_bounds(const Bounds& bounds, double margin) {
    const Vec3 offset{margin, margin, margin};
    return {bounds.lower - offset, bounds.upper + offset};
}

bool contains_point(const Bounds& box, Vec3 point) {
    return point.x >= box.lower.x && point.y >= box.lower.y && point.z >= box.lower.z &&
           point.x <= box.upper.x && point.y <= box.upper.y && point.z <= box.upper.z;
}

bool overlaps_bounds(const Bounds& a, const Bounds& b) {
    return contains_point({a.lower - b.size(), a.upper}, b.lower);
}

/// The box of the bulk of the samples, and of all that are linked to it by small gaps.
Bounds find_main_cluster(const Samples& samples) {
    Bounds cluster = compute_trimmed_bounds(samples, 0.2);
    for (double previous = -1; get_diagonal(cluster) > 1.01 * previous;) {
        previous = get_diagonal(cluster);
        const Bounds neighborhood = expand_bounds(cluster, previous / 2);
        for (const PrimitiveSample& sample : samples) {
            if (overlaps_bounds(neighborhood, sample.bounds)) {
                cluster.grow(sample.bounds);
            }
        }
        if (cluster.empty() || get_diagonal(cluster) == 0) {
            break;
        }
    }
    return cluster;
}

/// Weights are areas for triangles and counts for points.
struct OutlierCensus {
    Bounds inlier_bounds;
    Bounds floor_bounds;
    std::array<double, 2> inlier_weights{};
    std::array<double, 2> outlier_weights{};
    /// Whether a triangle outside the cluster is too near to be a stray: a mast or a cable.
    bool has_near_triangle = false;

    void add(const OutlierCensus& other) {
        inlier_bounds.grow(other.inlier_bounds);
        floor_bounds.grow(other.floor_bounds);
        for (std::size_t kind = 0; kind < 2; ++kind) {
            inlier_weights[kind] += other.inlier_weights[kind];
            outlier_weights[kind] += other.outlier_weights[kind];
        }
        has_near_triangle |= other.has_near_triangle;
    }
};

OutlierCensus count_outliers(const Samples& samples, const Bounds& cluster) {
    const double diagonal = get_diagonal(cluster);
    const Bounds inner = expand_bounds(cluster, diagonal / 2);
    const Bounds outer = expand_bounds(cluster, 2 * diagonal);
    OutlierCensus census;
    for (const PrimitiveSample& sample : samples) {
        const std::size_t kind = sample.is_point() ? 1 : 0;
        const double weight = sample.is_point() ? 1 : length(sample.area_vector);
        if (sample.is_perpendicular_to(up_index) &&
            sample.bounds.lower[up_index] <
                cluster.lower[up_index] + 0.1 * cluster.size()[up_index]) {
            census.floor_bounds.grow(sample.bounds);
        } else if (contains_point(inner, sample.bounds.lower) &&
                   contains_point(inner, sample.bounds.upper)) {
            census.inlier_bounds.grow(sample.bounds);
            census.inlier_weights[kind] += weight;
        } else {
            census.outlier_weights[kind] += weight;
            census.has_near_triangle |= !sample.is_point() && overlaps_bounds(outer, sample.bounds);
        }
    }
    return census;
}

std::optional<Bounds> find_subject_bounds(const PrimitiveSampler& sampler, Samples samples,
                                          const Bounds& scene_bounds) {
    std::erase_if(samples, [](const PrimitiveSample& sample) {
        return sample.is_perpendicular_to(up_index);
    });
    const Bounds cluster = find_main_cluster(samples);
    const double diagonal = get_diagonal(cluster);
    if (diagonal == 0 || diagonal > get_diagonal(scene_bounds) / 3 ||
        sampler.get_count() > max_stray_search_count) {
        return std::nullopt;
    }
    OutlierCensus census;
    for (const OutlierCensus& chunk : parallel::map_chunks(
             sampler.get_count(), subject_chunk_size, [&](std::size_t begin, std::size_t end) {
                 return count_outliers(sampler.sample(begin, end, subject_chunk_size), cluster);
             })) {
        census.add(chunk);
    }
    constexpr double max_outlier_fraction = 0.01;
    if (census.has_near_triangle || census.inlier_bounds.empty() ||
        census.outlier_weights[0] > max_outlier_fraction * census.inlier_weights[0] ||
        census.outlier_weights[1] > max_outlier_fraction * census.inlier_weights[1]) {
        return std::nullopt;
    }
    // A floor that is only a few times the model's size is a base, a tray or a site.
    constexpr double min_ignored_floor_ratio = 10;
    if (get_diagonal(census.floor_bounds) <
        min_ignored_floor_ratio * get_diagonal(census.inlier_bounds)) {
        census.inlier_bounds.grow(census.floor_bounds);
    }
    const bool is_smaller = get_diagonal(census.inlier_bounds) < 0.9 * get_diagonal(scene_bounds);
    return is_smaller ? std::optional(census.inlier_bounds) : std::nullopt;
}

/// The value that most of `values` equal within `tolerance`, and how many do.
std::pair<double, std::size_t> find_mode(std::vector<double> values, double tolerance) {
    std::ranges::sort(values);
    std::pair<double, std::size_t> mode;
    for (std::size_t first = 0, last = 0; last < values.size(); ++last) {
        while (values[last] - values[first] > tolerance) {
            ++first;
        }
        if (last - first + 1 > mode.second) {
            mode = {values[first], last - first + 1};
        }
    }
    return mode;
}

/// The lowest height of each group of primitives whose footprints touch.
std::vector<double> find_island_heights(const PrimitiveSampler& sampler, const Bounds& bounds) {
    constexpr int side = 128;
    const std::array axes{0, 2};
    const auto get_cell = [&](Vec3 point, int axis) {
        const double fraction =
            (point[axis] - bounds.lower[axis]) / std::max(bounds.size()[axis], 1e-300);
        return static_cast<int>(std::clamp<double>(fraction * side, 0, side - 1));
    };
    std::vector<double> heights(side * side, Bounds::infinity);
    // Large triangles would make the cost unbounded, and they join everything into one island
    // anyway.
    std::size_t remaining_cell_count = 8 * sampler.get_count() + 16 * heights.size();
    for (std::size_t begin = 0; begin < sampler.get_count(); begin += subject_chunk_size) {
        const std::size_t end = std::min(sampler.get_count(), begin + subject_chunk_size);
        for (const PrimitiveSample& sample : sampler.sample(begin, end, subject_chunk_size)) {
            const auto& [lower, upper] = sample.bounds;
            for (int row = get_cell(lower, axes[1]), last_row = get_cell(upper, axes[1]);
                 row <= last_row; ++row) {
                for (int column = get_cell(lower, axes[0]), last = get_cell(upper, axes[0]);
                     column <= last; ++column) {
                    heights[row * side + column] =
                        std::min(heights[row * side + column], lower[up_index]);
                    if (--remaining_cell_count == 0) {
                        return {};
                    }
                }
            }
        }
    }
    std::vector<double> island_heights;
    for (int seed = 0; seed < side * side; ++seed) {
        double height = Bounds::infinity;
        for (std::vector stack{seed}; !stack.empty();) {
            const int cell = stack.back();
            stack.pop_back();
            if (heights[cell] < Bounds::infinity) {
                height = std::min(height, std::exchange(heights[cell], Bounds::infinity));
                stack.append_range(std::array{cell % side > 0 ? cell - 1 : cell,
                                              (cell + 1) % side > 0 ? cell + 1 : cell,
                                              cell >= side ? cell - side : cell,
                                              cell + side < side * side ? cell + side : cell});
            }
        }
        if (height < Bounds::infinity) {
            island_heights.push_back(height);
        }
    }
    return island_heights;
}

std::optional<double> find_common_ground(const PrimitiveSampler& sampler, const Samples& samples,
                                         const Bounds& bounds) {
    // Walls that start at one level are the sign of a site; a scan has none.
    const double tolerance = 1e-3 * bounds.size()[up_index];
    std::vector<double> wall_bottoms;
    for (const PrimitiveSample& sample : samples) {
        if (std::abs(sample.area_vector[up_index]) < 0.01 * length(sample.area_vector) &&
            sample.bounds.lower[up_index] > bounds.lower[up_index] + tolerance) {
            wall_bottoms.push_back(sample.bounds.lower[up_index]);
        }
    }
    if (sampler.get_count() > max_ground_search_count ||
        find_mode(wall_bottoms, tolerance).second < 2 + samples.size() / 50) {
        return std::nullopt;
    }
    const std::vector<double> island_heights = find_island_heights(sampler, bounds);
    const auto [height, count] = find_mode(island_heights, tolerance);
    const bool is_majority = count >= 2 && 2 * count > island_heights.size();
    const bool is_raised =
        height > bounds.lower[up_index] + tolerance && height < bounds.centre()[up_index];
    return is_majority && is_raised ? std::optional(height) : std::nullopt;
}

}  // namespace

Subject find_subject(const Scene& scene, const Bounds& scene_bounds) {
    if (!std::ranges::all_of(scene.objects, get_mesh)) {
        return {};
    }
    const Transform to_y_up = invert_transform(get_up_frame(scene.up));
    const PrimitiveSampler sampler(scene, to_y_up);
    const Samples samples = sampler.sample(0, sampler.get_count(), subject_sample_count);
    const Bounds bounds = transform_bounds(scene_bounds, to_y_up);
    if (const std::optional<Bounds> subject = find_subject_bounds(sampler, samples, bounds)) {
        return {transform_bounds(*subject, get_up_frame(scene.up)), subject->lower[up_index]};
    }
    return {.ground_height = find_common_ground(sampler, samples, bounds)};
}

}  // namespace sunlit
