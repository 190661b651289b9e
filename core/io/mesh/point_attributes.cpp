#include "core/io/mesh/point_attributes.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <ranges>

#include "parallel/pool.hpp"

namespace sunlit {
namespace {

constexpr std::size_t points_per_task = 1 << 16;

/// Splats are drawn opaque, so the few huge ones that fill a background are limited to this many
/// times the median radius.
constexpr float max_radius_ratio = 16;

void remove_points(Mesh& cloud, const std::vector<bool>& is_removed) {
    const auto compact = [&](auto& array) {
        if (array.size() != is_removed.size()) {
            return;
        }
        std::size_t kept_count = 0;
        for (std::size_t i = 0; i < array.size(); ++i) {
            array[kept_count] = array[i];
            kept_count += is_removed[i] ? 0 : 1;
        }
        array.resize(kept_count);
    };
    compact(cloud.positions);
    compact(cloud.normals);
    compact(cloud.uvs);
    compact(cloud.colors);
    compact(cloud.point_radii);
    compact(cloud.intensities);
    compact(cloud.classifications);
}

void store_radii(std::span<const PointAttributes> attributes, Mesh& cloud) {
    auto radii = attributes | std::views::transform(&PointAttributes::radius) |
                 std::views::filter([](float radius) { return radius > 0; }) |
                 std::ranges::to<std::vector>();
    if (radii.empty()) {
        return;
    }
    const auto median = radii.begin() + std::ssize(radii) / 2;
    std::ranges::nth_element(radii, median);
    const float max_radius = std::min(*median * max_radius_ratio, 1e30f);
    std::vector<bool> is_removed;
    cloud.point_radii.reserve(attributes.size());
    for (const PointAttributes& point : attributes) {
        cloud.point_radii.push_back(point.radius > 0 ? std::min(point.radius, max_radius) : 0);
        is_removed.push_back(point.radius == 0);
    }
    remove_points(cloud, is_removed);
}

}  // namespace

void store_point_attributes(std::span<const PointAttributes> attributes, Mesh& mesh) {
    if (!mesh.triangles.empty() || attributes.empty() ||
        attributes.size() != mesh.positions.size()) {
        return;
    }
    // The x and y axes hold the ranges of the intensity and of the classification.
    Bounds range;
    const auto compute_range = [&](std::size_t begin, std::size_t end) {
        Bounds chunk_range;
        for (const PointAttributes& point : attributes.subspan(begin, end - begin)) {
            // `grow` skips NaN.
            chunk_range.grow(Vec3{std::isfinite(point.intensity) ? point.intensity : std::nan(""),
                                  point.classification, 0});
        }
        return chunk_range;
    };
    for (const Bounds& chunk_range :
         parallel::map_chunks(attributes.size(), points_per_task, compute_range)) {
        range.grow(chunk_range);
    }
    mesh.intensities.resize(range.lower.x <= range.upper.x ? attributes.size() : 0);
    mesh.classifications.resize(range.lower.y <= range.upper.y ? attributes.size() : 0);
    const double scale = range.size().x > 0 ? 65535 / range.size().x : 0;
    parallel::for_chunks(
        attributes.size(), points_per_task, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end && !mesh.intensities.empty(); ++i) {
                const double level = (attributes[i].intensity - range.lower.x) * scale;
                mesh.intensities[i] = level > 0 ? std::lrint(std::min(level, 65535.0)) : 0;
            }
            for (std::size_t i = begin; i < end && !mesh.classifications.empty(); ++i) {
                const float code = attributes[i].classification;
                mesh.classifications[i] = code >= 0 && code <= 255 ? std::uint8_t(code) : 0;
            }
        });
    store_radii(attributes, mesh);
}

void remove_invalid_returns(Mesh& cloud, const InputFile& source, const WarningHandler& warn) {
    constexpr std::size_t min_valid_count = 8;
    constexpr double min_relative_distance = 4;
    const Float3 zero = to_float3(-cloud.origin);
    const std::span<const Float3> positions = cloud.positions;
    const auto count_zeros = [&](std::size_t begin, std::size_t end) {
        return std::size_t(std::ranges::count(positions.subspan(begin, end - begin), zero));
    };
    const std::size_t zero_count = std::ranges::fold_left(
        parallel::map_chunks(positions.size(), points_per_task, count_zeros), 0UZ, std::plus());
    if (zero_count == 0 || positions.size() - zero_count < min_valid_count) {
        return;
    }
    Bounds bounds;
    std::vector<bool> is_zero;
    for (const Float3& position : positions) {
        is_zero.push_back(position == zero);
        if (position != zero && is_finite(to_vec3(position))) {
            bounds.grow(to_vec3(position));
        }
    }
    const double valid_size = length(bounds.size());
    bounds.grow(to_vec3(zero));
    if (length(bounds.size()) > valid_size * (zero_count > 1 ? 1.01 : min_relative_distance)) {
        warn(
            source.message(std::format("{} of {} points are at (0, 0, 0), outside the others; they "
                                       "are left out as invalid returns",
                                       zero_count, positions.size())));
        remove_points(cloud, is_zero);
    }
}

}  // namespace sunlit
