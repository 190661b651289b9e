#include "core/render/path_sampler.hpp"

#include <cmath>
#include <mutex>
#include <numbers>

#include "parallel/pool.hpp"

namespace sunlit {
namespace {

float to_unit_interval(std::uint32_t value) { return float(value >> 8) * 0x1p-24f; }

}  // namespace

Float2 hash_to_square(std::uint32_t index, std::uint32_t dimension) {
    // The finalizer of SplitMix64.
    std::uint64_t bits = (std::uint64_t{dimension} << 32 | index) + 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    return {to_unit_interval(bits), to_unit_interval(bits >> 32)};
}

Float2 get_r2_point(std::uint32_t index) {
    return {to_unit_interval(0x80000000 + index * 3242174889U),
            to_unit_interval(0x80000000 + index * 2447445414U)};
}

kernel::PathRay sample_diffuse_ray(const kernel::PathVertex& vertex, Float2 point) {
    const float angle = 2 * std::numbers::pi_v<float> * point[0];
    const float radius = std::sqrt(point[1]);
    const float u = radius * std::cos(angle);
    const float v = radius * std::sin(angle);
    const float w = std::sqrt(1 - point[1]);
    // Duff et al., "Building an orthonormal basis, revisited", 2017.
    const auto [x, y, z] = vertex.normal;
    const float sign = std::copysign(1.0f, z);
    const float a = -1 / (sign + z);
    const float b = x * y * a;
    return {vertex.position,
            {u * (1 + sign * x * x * a) + v * b + w * x,
             u * sign * b + v * (sign + y * y * a) + w * y, -u * sign * x - v * y + w * z}};
}

kernel::PathRay make_camera_ray(const kernel::FrameParameters& frame, double x, double y) {
    const kernel::CameraParameters& camera = frame.camera;
    const Vec3 offset =
        (camera.right * (x - frame.width / 2.0) + camera.down * (y - frame.height / 2.0)) *
        camera.pixel_size;
    if (camera.orthographic) {
        return {to_float3(camera.position + offset), to_float3(camera.forward)};
    }
    return {to_float3(camera.position), to_float3(normalize(camera.forward + offset))};
}

PathTracer::PathTracer(const kernel::LightKernel& kernel, const kernel::FrameParameters& frame,
                       WorkCounters* counters)
    : kernel_(kernel), frame_(frame), counters_(counters), scratch_(kernel.scratch_bytes) {}

std::span<const kernel::PathVertex> PathTracer::trace(std::span<const kernel::PathRay> rays,
                                                      kernel::PathQuery query) {
    vertices_.resize(rays.size());
    if (!rays.empty()) {
        kernel_.trace_paths(frame_, {rays.data(), vertices_.data(), int(rays.size()), query},
                            scratch_.data(), counters_);
    }
    return vertices_;
}

void PathSampler::run_jobs(std::size_t count,
                           const std::function<void(std::size_t, PathTracer&)>& job) const {
    std::mutex mutex;
    parallel::for_each_dynamic(count, [&](const parallel::NextIndex& next) {
        WorkCounters local_counters;
        PathTracer tracer(kernel, frame, counters != nullptr ? &local_counters : nullptr);
        for (std::size_t index = 0; next(index);) {
            job(index, tracer);
            if (const std::unique_lock lock(mutex, std::try_to_lock); lock && poll) {
                poll();
            }
        }
        if (counters != nullptr) {
            const std::scoped_lock lock(mutex);
            accumulate_counters(*counters, local_counters);
        }
    });
}

void accumulate_counters(WorkCounters& sum, const WorkCounters& part) {
    sum.camera_rays += part.camera_rays;
    sum.shadow_rays += part.shadow_rays;
    sum.boxes += part.boxes;
    sum.triangles += part.triangles;
    sum.field_evaluations += part.field_evaluations;
}

}  // namespace sunlit
