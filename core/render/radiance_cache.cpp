#include "core/render/radiance_cache.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/base/color_math.hpp"

namespace sunlit {
namespace {

using kernel::PathVertex;

/// Cells across the geometric mean of the image's sides.
constexpr double cells_per_image_side = 32;
constexpr int parent_level_offset = 2;
constexpr int segments_per_path = 4;
constexpr int paths_per_cache_job = 1024;
/// In an open scene most paths leave at once, and more of them are started.
constexpr int max_round_count = 6;

}  // namespace

/// A ray of a path, and the vertex that it ends at.
struct RadianceCache::Segment {
    /// The index of the segment that ended at its origin, or -1.
    int previous;
    bool is_hit;
    Key key;
    Key parent_key;
    Color transmittance;
    /// Emitted and sunlit, or that of the environment.
    Color direct_radiance;
    Color albedo;
};

RadianceCache::RadianceCache(const PathSampler& sampler, std::span<const PathVertex> visible_points,
                             int vertex_count, int bounces) {
    const kernel::FrameParameters& frame = sampler.frame;
    const double size = frame.camera.pixel_size * std::sqrt(double(frame.width) * frame.height) /
                        cells_per_image_side;
    camera_position_ = frame.camera.position;
    cell_size_ = frame.camera.orthographic ? size : 0;
    cell_angle_ = frame.camera.orthographic ? 0 : std::min(size, 0.07);
    for (const PathVertex& point : visible_points) {
        visible_bounds_.grow(to_vec3(point.position));
    }

    const int job_count = std::max(1, vertex_count / (segments_per_path * paths_per_cache_job));
    std::vector<std::vector<Segment>> parts(job_count);
    for (int round = 0; round < max_round_count && cells_[0].vertex_count < vertex_count / 2;
         ++round) {
        sampler.run_jobs(job_count, [&](std::size_t job, PathTracer& tracer) {
            parts[job] = trace_segments(visible_points, round * job_count + job, tracer);
        });
        for (const std::vector<Segment>& part : parts) {
            add_segments(part);
        }
    }
    propagate_light(bounces);
}

RadianceCache::Key RadianceCache::compute_key(const PathVertex& vertex, int level_offset) const {
    const Vec3 position = to_vec3(vertex.position);
    // Far from all that the camera sees, cells need not be as small as a narrow view makes them.
    double distance_outside = 0;
    for (int axis = 0; axis < 3; ++axis) {
        distance_outside = std::max({distance_outside, visible_bounds_.lower[axis] - position[axis],
                                     position[axis] - visible_bounds_.upper[axis]});
    }
    const double size = std::max({cell_size_ + cell_angle_ * length(position - camera_position_),
                                  distance_outside / 12, 1e-3});
    const Key exponent = (std::bit_cast<Key>(size * std::numbers::sqrt2) >> 52) + level_offset;
    const auto inverse_side = std::bit_cast<double>((2046 - exponent) << 52);

    // The two sides of a wall, and the faces of a corner, have separate cells.
    const auto [x, y, z] = vertex.normal;
    const int main_axis = std::abs(x) > std::max(std::abs(y), std::abs(z)) ? 0
                          : std::abs(y) > std::abs(z)                      ? 1
                                                                           : 2;
    Key key = (exponent & 63) << 3 | main_axis << 1 | int{vertex.normal[main_axis] < 0};
    for (int axis = 0; axis < 3; ++axis) {
        // The offset makes truncation round down, and keeps cell borders off round coordinates.
        key = key << 18 | (std::int64_t(position[axis] * inverse_side + (0x1p30 + 0.37)) & 0x3ffff);
    }
    return key;
}

std::vector<RadianceCache::Segment> RadianceCache::trace_segments(
    std::span<const PathVertex> visible_points, std::uint32_t job, PathTracer& tracer) const {
    std::vector<kernel::PathRay> rays;
    std::vector<int> previous(paths_per_cache_job, -1);
    const std::uint32_t first_path = job * paths_per_cache_job;
    for (std::uint32_t path = first_path; path < first_path + paths_per_cache_job; ++path) {
        const auto point =
            std::size_t(double(get_r2_point(path)[0]) * double(visible_points.size()));
        rays.push_back(sample_diffuse_ray(visible_points[point], hash_to_square(path, 0)));
    }
    std::vector<Segment> segments;
    for (int depth = 1; depth <= segments_per_path; ++depth) {
        const auto vertices = tracer.trace(rays, {.needs_materials = true, .needs_sun = true});
        std::size_t count = 0;
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            const PathVertex& vertex = vertices[i];
            const bool is_hit = vertex.is_hit();
            segments.push_back(
                {previous[i], is_hit, is_hit ? compute_key(vertex, 0) : 0,
                 is_hit ? compute_key(vertex, parent_level_offset) : 0, vertex.transmittance,
                 vertex.emission + vertex.albedo * vertex.sun_irradiance, vertex.albedo});
            if (is_hit) {
                previous[count] = int(segments.size()) - 1;
                rays[count++] = sample_diffuse_ray(vertex, hash_to_square(first_path + i, depth));
            }
        }
        rays.resize(count);
    }
    return segments;
}

int RadianceCache::find_or_add_cell(Key key, Key parent_key) {
    if (const int cell = cell_indices_.find(key); cell != 0) {
        return cell;
    }
    int parent = parent_indices_.find(parent_key);
    if (parent == 0) {
        parent = int(cells_.size());
        parent_indices_.insert(parent_key, parent);
        cells_.emplace_back();
    }
    cell_indices_.insert(key, int(cells_.size()));
    cells_.push_back({.parent = parent});
    return int(cells_.size()) - 1;
}

void RadianceCache::add_segments(std::span<const Segment> segments) {
    const auto update_with_ancestors = [&](int cell, const auto& update) {
        for (const int index : {cell, cells_[cell].parent, 0}) {
            update(cells_[index]);
        }
    };
    std::vector<int> end_cells;
    for (const Segment& segment : segments) {
        const int to = segment.is_hit ? find_or_add_cell(segment.key, segment.parent_key) : 0;
        end_cells.push_back(to);
        if (segment.is_hit) {
            update_with_ancestors(to, [&](Cell& cell) {
                cell.direct_radiance += segment.direct_radiance;
                cell.albedo += segment.albedo;
                ++cell.vertex_count;
            });
        }
        if (segment.previous < 0) {
            continue;
        }
        const int from = end_cells[segment.previous];
        update_with_ancestors(from, [&](Cell& cell) {
            cell.sky_radiance +=
                segment.is_hit ? Color{} : segment.direct_radiance * segment.transmittance;
            ++cell.ray_count;
        });
        if (segment.is_hit) {
            links_.push_back({from, to, segment.transmittance});
        }
    }
}

void RadianceCache::propagate_light(int bounces) {
    // A cell counts its parent's irradiance as this many rays.
    constexpr float parent_weight = 1;
    radiance_.assign(cells_.size(), Color{});
    std::vector<Color> sums(cells_.size());
    std::vector<Color> irradiance(cells_.size());
    for (int bounce = 0; bounce < bounces; ++bounce) {
        std::ranges::fill(sums, Color{});
        for (const Link& link : links_) {
            sums[link.from] += link.transmittance * radiance_[link.to];
        }
        // A cell comes after its parent.
        for (std::size_t index = cells_.size() - 1; index > 0; --index) {
            sums[cells_[index].parent] += sums[index];
        }
        irradiance[0] = {};
        for (std::size_t index = 0; index < cells_.size(); ++index) {
            const Cell& cell = cells_[index];
            irradiance[index] =
                (cell.sky_radiance + sums[index] + irradiance[cell.parent] * parent_weight) *
                (1 / (float(cell.ray_count) + parent_weight));
            radiance_[index] = (cell.direct_radiance + cell.albedo * irradiance[index]) *
                               (1 / float(std::max(cell.vertex_count, 1)));
        }
    }
}

Color RadianceCache::get_radiance(const PathVertex& vertex) const {
    const int cell = cell_indices_.find(compute_key(vertex, 0));
    return radiance_[cell != 0 ? cell
                               : parent_indices_.find(compute_key(vertex, parent_level_offset))];
}

}  // namespace sunlit
