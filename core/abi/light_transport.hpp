// What the kernels and core/render exchange to compute indirect light.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <sunlit/counters.hpp>
#include <sunlit/math.hpp>

namespace sunlit::kernel {

struct FrameParameters;

struct PathRay {
    Float3 origin;
    /// A unit vector.
    Float3 direction;
};

/// The first mostly opaque triangle along a PathRay. Irradiances are divided by pi.
struct PathVertex {
    /// Offset from the surface, so that a ray can start here.
    Float3 position;
    /// Faces the ray's origin. Zero on a miss.
    Float3 normal;
    /// Of the translucent surfaces on the way.
    Color transmittance;
    /// On a miss, the environment's radiance.
    Color emission;
    Color albedo;
    Color sun_irradiance;

    [[nodiscard]] bool is_hit() const { return normal != Float3{}; }
};

struct PathQuery {
    /// Whether the rays pass through the backs of single-sided faces.
    bool is_from_camera = false;
    /// Whether to fill `albedo` and a hit's `emission`.
    bool needs_materials = false;
    /// Whether to fill `sun_irradiance`.
    bool needs_sun = false;
};

inline constexpr int max_path_batch_size = 2048;

struct PathBatch {
    const PathRay* rays;
    PathVertex* vertices;
    int count;
    PathQuery query;
};

struct LightKernel {
    /// Each thread needs this much memory, on a cache line, to pass as `scratch`.
    std::size_t scratch_bytes;
    void (*trace_paths)(const FrameParameters& frame, const PathBatch& batch, void* scratch,
                        WorkCounters* counters);
};

/// Surface points seen through a regular grid over the image, as planes of `stride` floats a row.
/// Grid point (margin, margin) is the center of the square of `step` pixels at the image's corner.
struct SurfaceGrid {
    std::array<const float*, 3> position{};
    /// Zero where there is no surface.
    std::array<const float*, 3> normal{};
    int stride = 0;
    int margin = 0;
    int step = 1;
};

/// The ambient irradiance at a grid point, with shading normal n, is
/// `irradiance * (1 + dot(gradient, n))` plus `sky_weight` times the environment's direct light.
/// Where little of the sky is visible, `irradiance` includes its light, and `sky_weight` is 0.
struct IndirectLightView {
    enum Channel : std::uint8_t { irradiance = 0, gradient = 3, sky_weight = 6, channel_count };

    SurfaceGrid grid;
    std::array<const float*, channel_count> channels{};
    /// From 0, where the integrator uses only its local estimate of indirect light, to 1.
    float weight = 0;
    /// From 0 for an exterior view to 1 for an interior.
    float enclosure = 0;
};

}  // namespace sunlit::kernel
