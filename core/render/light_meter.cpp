#include "core/render/light_meter.hpp"

#include <cmath>
#include <numbers>

#include "core/base/color_math.hpp"

namespace sunlit {
namespace {

/// Daylight factors. A camera outside the model's bounds reads at least 0.5.
constexpr float min_exterior_factor = 0.45f;
constexpr float max_interior_factor = 0.25f;

constexpr int paths_per_job = 512;
/// With these, a room whose windows are 1% of its surface reads within about 0.05 stops.
constexpr int meter_job_count = 48;
constexpr int max_metered_bounces = 8;

struct MeterSums {
    double daylight = 0;
    double emission = 0;
    int path_count = 0;
};

kernel::PathRay make_meter_ray(const kernel::FrameParameters& frame, bool meters_image,
                               std::uint32_t path) {
    const auto [u, v] = get_r2_point(path);
    if (meters_image) {
        return make_camera_ray(frame, u * float(frame.width), v * float(frame.height));
    }
    const float angle = 2 * std::numbers::pi_v<float> * u;
    const float radius = 2 * std::sqrt(v * (1 - v));
    return {to_float3(frame.camera.position),
            {radius * std::cos(angle), 1 - 2 * v, radius * std::sin(angle)}};
}

MeterSums trace_meter_paths(const kernel::FrameParameters& frame, bool meters_image, int bounces,
                            std::uint32_t job, PathTracer& tracer) {
    struct Path {
        std::uint32_t index;
        float throughput;
    };
    std::vector<Path> paths;
    std::vector<kernel::PathRay> rays;
    for (std::uint32_t path = job * paths_per_job; path < (job + 1) * paths_per_job; ++path) {
        paths.push_back({path, 1});
        rays.push_back(make_meter_ray(frame, meters_image, path));
    }
    MeterSums sums{.path_count = paths_per_job};
    for (int depth = 0; depth <= bounces + 1; ++depth) {
        const auto vertices =
            tracer.trace(rays, {.is_from_camera = depth == 0, .needs_materials = depth > 0});
        std::size_t count = 0;
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            const kernel::PathVertex& vertex = vertices[i];
            Path path = paths[i];
            path.throughput *= compute_luminance(vertex.transmittance);
            if (!vertex.is_hit()) {
                const bool is_ignored = meters_image && depth == 0;
                sums.path_count -= is_ignored ? 1 : 0;
                sums.daylight += is_ignored ? 0 : path.throughput;
                continue;
            }
            if (depth > 0) {
                sums.emission += path.throughput * compute_luminance(vertex.emission);
                path.throughput *= compute_luminance(vertex.albedo);
            }
            paths[count] = path;
            rays[count++] = sample_diffuse_ray(vertex, hash_to_square(path.index, depth));
        }
        rays.resize(count);
    }
    return sums;
}

}  // namespace

float MeterReading::compute_enclosure() const {
    return compute_smoothstep(min_exterior_factor, max_interior_factor, daylight_factor);
}

MeterReading meter_light(const PathSampler& sampler, bool meters_image, int bounces) {
    const auto measure = [&](int count) {
        std::vector<MeterSums> parts(count);
        sampler.run_jobs(count, [&](std::size_t job, PathTracer& tracer) {
            parts[job] = trace_meter_paths(sampler.frame, meters_image,
                                           std::min(bounces, max_metered_bounces), job, tracer);
        });
        MeterSums total;
        for (const MeterSums& part : parts) {
            total = {total.daylight + part.daylight, total.emission + part.emission,
                     total.path_count + part.path_count};
        }
        return total.path_count == 0 ? MeterReading{}
                                     : MeterReading{float(total.daylight / total.path_count),
                                                    float(total.emission / total.path_count)};
    };
    // A few paths suffice to recognize an exterior, whose exact reading has no effect.
    const MeterReading estimate = measure(1);
    return estimate.daylight_factor > min_exterior_factor + 0.07f ? estimate
                                                                  : measure(meter_job_count);
}

AutoExposure compute_auto_exposure(const MeterReading& reading) {
    // Leaves room for the sun, which can triple the light in a room.
    constexpr float target_irradiance = 0.29f;
    constexpr float max_gain = 128;
    // Of the studio, over all directions. Dusk stays darker than noon.
    constexpr float sky_irradiance = 0.36f;
    const float irradiance = reading.daylight_factor * sky_irradiance + reading.emitted_irradiance;
    const float gain = std::clamp(target_irradiance / std::max(irradiance, 1e-9f), 1.0f, max_gain);
    const float enclosure = reading.compute_enclosure();
    return {std::pow(gain, enclosure),
            std::max(target_irradiance - gain * irradiance, 0.0f) * 1.7f * enclosure};
}

}  // namespace sunlit
