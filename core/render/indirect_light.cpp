#include "core/render/indirect_light.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>

#include "core/base/color_math.hpp"
#include "core/render/radiance_cache.hpp"
#include "parallel/pool.hpp"
#include "simd/quad.hpp"

namespace sunlit {
namespace {

using kernel::PathVertex;
using simd::Quad;

/// Grid points beyond each side of the image, for the samples around its border pixels.
constexpr int grid_margin = 2;
/// Columns and rows after those, which only a kernel's overhanging loads read.
constexpr int grid_padding = 8;
constexpr int filter_pass_count = 4;

Quad to_quad(const Float3& v) { return Quad{v[0], v[1], v[2], 0}; }
Quad to_quad(Color color, float fourth) { return Quad{color.r, color.g, color.b, fourth}; }
float dot_xyz(Quad a, Quad b) {
    const Quad product = a * b;
    return product[0] + product[1] + product[2];
}

/// Means over the cosine-distributed rays of a grid point.
struct GatheredLight {
    /// From surfaces, and the luminance of all light.
    Quad indirect{};
    /// From the environment, and its visibility.
    Quad sky{};
    /// The direction times its luminance.
    Quad moment{};
    /// Of the mean luminance.
    float variance = 0;

    [[nodiscard]] float get_luminance() const { return indirect[3]; }
};

struct PointGrid {
    int step;
    int column_count;
    int row_count;
    std::vector<PathVertex> points;
};

PointGrid trace_grid(const PathSampler& sampler, int max_point_count) {
    const kernel::FrameParameters& frame = sampler.frame;
    const int step = std::max(
        2, int(std::ceil(std::sqrt(double(frame.width) * frame.height / max_point_count))));
    PointGrid grid{step, frame.width / step + 1 + 2 * grid_margin,
                   frame.height / step + 1 + 2 * grid_margin};
    grid.points.resize(std::size_t(grid.column_count) * grid.row_count);
    constexpr std::size_t batch_size = kernel::max_path_batch_size;
    sampler.run_jobs(
        parallel::chunk_count(grid.points.size(), batch_size),
        [&](std::size_t job, PathTracer& tracer) {
            std::vector<kernel::PathRay> rays;
            const std::size_t first = job * batch_size;
            for (std::size_t i = first; i < std::min(first + batch_size, grid.points.size()); ++i) {
                const int column = int(i % grid.column_count) - grid_margin;
                const int row = int(i / grid.column_count) - grid_margin;
                rays.push_back(make_camera_ray(frame, (column + 0.5) * step, (row + 0.5) * step));
            }
            std::ranges::copy(tracer.trace(rays, {.is_from_camera = true}), &grid.points[first]);
        });
    return grid;
}

/// Appends a Fibonacci lattice of rays, shifted so that neighboring points fill each other's gaps.
void add_gather_rays(const PathVertex& point, int column, int row, int ray_count,
                     std::vector<kernel::PathRay>& rays) {
    const Float2 jitter = hash_to_square(column / 4, row / 4);
    const int phase = row % 4 * 4 + column % 4;
    for (int i = 0; i < ray_count; ++i) {
        const int sample = get_interleaved_index(phase, i);
        const double turns = sample * std::numbers::phi + jitter[0];
        rays.push_back(sample_diffuse_ray(
            point, {float(turns - double(int(turns))),
                    std::min((float(sample) + jitter[1]) / float(16 * ray_count), 0.9999f)}));
    }
}

/// Reveals a room that has no light, as ambient occlusion would. It is brighter from above and from
/// behind the camera, so that walls differ.
float compute_fill_weight(const kernel::FrameParameters& frame, const kernel::PathRay& ray,
                          const PathVertex& vertex) {
    const Vec3 origin = to_vec3(ray.origin);
    const double occlusion_radius = 0.2 * length(origin - frame.camera.position);
    const double distance = length(to_vec3(vertex.position) - origin);
    const Vec3 bias =
        to_vec3(frame.lighting.up) * 0.3 - frame.camera.forward * 0.4 - frame.camera.right * 0.3;
    return float((0.15 + 0.85 * std::min(distance / (occlusion_radius + 1e-9), 1.0)) *
                 (1 + dot(bias, to_vec3(ray.direction))));
}

/// Where a gather's rays get the light of the surfaces that they hit.
struct SurfaceRadiance {
    const kernel::FrameParameters& frame;
    const RadianceCache& cache;
    float fill_radiance;

    [[nodiscard]] Color evaluate(const kernel::PathRay& ray, const PathVertex& vertex) const {
        const float fill =
            fill_radiance > 0 ? fill_radiance * compute_fill_weight(frame, ray, vertex) : 0;
        return cache.get_radiance(vertex) + Color{fill, fill, fill};
    }
};

GatheredLight average_rays(std::span<const kernel::PathRay> rays,
                           std::span<const PathVertex> vertices, const SurfaceRadiance& surfaces) {
    GatheredLight sum;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const PathVertex& vertex = vertices[i];
        const bool is_hit = vertex.is_hit();
        const Color radiance =
            vertex.transmittance * (is_hit ? surfaces.evaluate(rays[i], vertex) : vertex.emission);
        const float luminance = compute_luminance(radiance);
        sum.indirect += to_quad(is_hit ? radiance : Color{}, luminance);
        sum.sky += is_hit ? Quad{} : to_quad(radiance, compute_luminance(vertex.transmittance));
        sum.moment += to_quad(rays[i].direction) * luminance;
        sum.variance += luminance * luminance;
    }
    const float weight = 1 / float(rays.size());
    const float mean = sum.get_luminance() * weight;
    return {sum.indirect * weight, sum.sky * weight, sum.moment * weight,
            std::max(sum.variance * weight - mean * mean, 0.0f) * weight};
}

std::vector<GatheredLight> gather_light(const PathSampler& sampler, const PointGrid& grid,
                                        const SurfaceRadiance& surfaces, int ray_count) {
    std::vector<GatheredLight> light(grid.points.size());
    const std::size_t points_per_job = kernel::max_path_batch_size / ray_count;
    sampler.run_jobs(parallel::chunk_count(light.size(), points_per_job), [&](std::size_t job,
                                                                              PathTracer& tracer) {
        std::vector<std::size_t> indices;
        std::vector<kernel::PathRay> rays;
        rays.reserve(kernel::max_path_batch_size);
        const std::size_t first = job * points_per_job;
        for (std::size_t i = first; i < std::min(first + points_per_job, light.size()); ++i) {
            if (grid.points[i].is_hit()) {
                indices.push_back(i);
                add_gather_rays(grid.points[i], int(i % grid.column_count),
                                int(i / grid.column_count), ray_count, rays);
            }
        }
        const auto vertices = tracer.trace(rays, {});
        for (std::size_t i = 0; i < indices.size(); ++i) {
            light[indices[i]] = average_rays(std::span(rays).subspan(i * ray_count, ray_count),
                                             vertices.subspan(i * ray_count, ray_count), surfaces);
        }
    });
    return light;
}

/// One pass of the filter, whose taps lie `spacing` grid points apart.
struct FilterPass {
    const kernel::CameraParameters& camera;
    const PointGrid& grid;
    const std::vector<GatheredLight>& input;
    int spacing;

    [[nodiscard]] GatheredLight filter_point(int column, int row) const {
        constexpr float b_spline[] = {1, 4, 6, 4, 1};
        // Differences of luminance beyond this many standard deviations are features, not noise.
        constexpr float max_deviations = 8;
        const int index = row * grid.column_count + column;
        const Quad position = to_quad(grid.points[index].position);
        const Quad normal = to_quad(grid.points[index].normal);
        const double depth =
            dot(to_vec3(grid.points[index].position) - camera.position, camera.forward);
        const auto inverse_tolerance =
            float(1 / (camera.pixel_size * (camera.orthographic ? 1 : depth) * grid.step *
                       std::sqrt(spacing)));
        const GatheredLight& center = input[index];

        GatheredLight sum;
        float total_weight = 0;
        for (int tap = 0; tap < 25; ++tap) {
            const int x = column + (tap % 5 - 2) * spacing;
            const int y = row + (tap / 5 - 2) * spacing;
            if (x < 0 || x >= grid.column_count || y < 0 || y >= grid.row_count) {
                continue;
            }
            const PathVertex& point = grid.points[y * grid.column_count + x];
            const GatheredLight& other = input[y * grid.column_count + x];
            const float plane_distance =
                dot_xyz(to_quad(point.position) - position, normal) * inverse_tolerance;
            const float alignment = std::max(dot_xyz(to_quad(point.normal), normal) * 3 - 2, 0.0f);
            float weight = b_spline[tap % 5] * b_spline[tap / 5] * alignment * alignment *
                           std::max(1 - plane_distance * plane_distance, 0.0f);
            // The first passes average too few rays for a usable variance.
            if (spacing > 2) {
                const float difference = other.get_luminance() - center.get_luminance();
                weight *= std::max(
                    1 - difference * difference /
                            (max_deviations * max_deviations * (center.variance + other.variance) +
                             1e-20f),
                    0.0f);
            }
            sum.indirect += other.indirect * weight;
            sum.sky += other.sky * weight;
            sum.moment += other.moment * weight;
            sum.variance += other.variance * weight * weight;
            total_weight += weight;
        }
        const float scale = 1 / total_weight;
        return {sum.indirect * scale, sum.sky * scale, sum.moment * scale,
                sum.variance * scale * scale};
    }
};

void filter_light(const kernel::CameraParameters& camera, const PointGrid& grid,
                  std::vector<GatheredLight>& light) {
    std::vector<GatheredLight> filtered(light.size());
    for (int pass_index = 0; pass_index < filter_pass_count; ++pass_index) {
        const FilterPass pass{camera, grid, light, 1 << pass_index};
        parallel::for_chunks(light.size(), 1024, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                if (grid.points[i].is_hit()) {
                    filtered[i] =
                        pass.filter_point(int(i % grid.column_count), int(i / grid.column_count));
                }
            }
        });
        light.swap(filtered);
    }
}

}  // namespace

IndirectLight::IndirectLight(const PathSampler& sampler, const IndirectQuality& quality,
                             int bounces, float fill_radiance) {
    const PointGrid grid = trace_grid(sampler, quality.max_point_count);
    std::vector<PathVertex> visible_points;
    std::ranges::copy_if(grid.points, std::back_inserter(visible_points), &PathVertex::is_hit);
    std::vector<GatheredLight> light(grid.points.size());
    if (!visible_points.empty()) {
        // The filter spans more of a small image, and so may smooth less.
        const double scale = std::sqrt(double(grid.points.size()) / quality.max_point_count);
        // Outdoors, indirect light is a small part of the total, and has no small, bright sources.
        const double effort = 0.2 + 0.8 * sampler.frame.indirect.enclosure;
        const RadianceCache cache(sampler, visible_points,
                                  int(quality.cache_vertex_count * effort * std::max(scale, 0.25)),
                                  bounces);
        light = gather_light(
            sampler, grid, {sampler.frame, cache, fill_radiance},
            int(std::ceil(quality.gather_ray_count * effort / std::clamp(scale, 0.25, 1.0))));
        filter_light(sampler.frame.camera, grid, light);
    }

    step_ = grid.step;
    stride_ = grid.column_count + grid_padding;
    for (std::vector<float>& plane : planes_) {
        plane.resize(std::size_t(stride_) * (grid.row_count + grid_padding));
    }
    for (std::size_t i = 0; i < light.size(); ++i) {
        const PathVertex& point = grid.points[i];
        // The kernel's sky visibility is sharper, but too noisy where few of its rays get through.
        const float sky_weight =
            point.is_hit() ? compute_smoothstep(0.12f, 0.3f, light[i].sky[3]) : 1;
        const Quad irradiance = light[i].indirect + light[i].sky * (1 - sky_weight);
        const Quad normal = to_quad(point.normal);
        const Quad gradient = (light[i].moment - normal * dot_xyz(light[i].moment, normal)) *
                              (2 * (1 - sky_weight) / (light[i].get_luminance() + 1e-20f));
        const std::size_t index = i / grid.column_count * stride_ + i % grid.column_count;
        for (int axis = 0; axis < 3; ++axis) {
            planes_[axis][index] = point.position[axis];
            planes_[3 + axis][index] = point.normal[axis];
            planes_[6 + axis][index] = irradiance[axis];
            planes_[9 + axis][index] = gradient[axis];
        }
        planes_.back()[index] = sky_weight;
    }
}

kernel::IndirectLightView IndirectLight::get_view() const {
    kernel::IndirectLightView view{
        .grid = {.stride = stride_, .margin = grid_margin, .step = step_}};
    for (int axis = 0; axis < 3; ++axis) {
        view.grid.position[axis] = planes_[axis].data();
        view.grid.normal[axis] = planes_[3 + axis].data();
    }
    for (std::size_t channel = 0; channel < view.channels.size(); ++channel) {
        view.channels[channel] = planes_[6 + channel].data();
    }
    return view;
}

}  // namespace sunlit
