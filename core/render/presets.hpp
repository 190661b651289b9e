// What the presets mean: how many rays there are, and where they go.
#pragma once

#include <sunlit/render.hpp>
#include <vector>

#include "core/abi/frame_parameters.hpp"
#include "core/render/environment_light.hpp"
#include "core/render/indirect_light.hpp"

namespace sunlit {

struct Quality {
    int sample_count = 1;
    double sun_radius_degrees = 0;
    /// For each pixel, if the sun has a radius.
    int sun_ray_count = 32;
    /// For each point of the sky's grid; about half face the surface and are traced.
    int sky_ray_count = 0;
    /// The same on the ground, where all are traced, and where the least unevenness shows.
    int ground_ray_count = 0;
    int bounces = 0;
    IndirectQuality indirect{};
    /// See `kernel::Sampling`.
    float max_traced_metal_roughness = 0;
    float max_traced_dielectric_roughness = 0;
};

Quality get_quality(Preset preset);

/// Owns the arrays that `kernel::Sampling` points to.
class SamplePattern {
public:
    /// `environment` is null if there is no sky light.
    SamplePattern(const RenderOptions& options, const kernel::Lighting& lighting,
                  const EnvironmentLight* environment);

    /// Has no reflection rays.
    [[nodiscard]] kernel::Sampling get_view() const;

private:
    std::vector<Float2> offsets_;
    std::vector<Float3> sun_directions_;
    std::vector<kernel::SkyRay> model_sky_;
    std::vector<kernel::SkyRay> ground_sky_;
    std::vector<Float2> reflection_slopes_;
    bool is_adaptive_;
    int sky_step_ = 1;
};

}  // namespace sunlit
