// Prepares an Environment for the kernels: its irradiance, its blurred copies and its samples.
#pragma once

#include <sunlit/options.hpp>
#include <vector>

#include "core/abi/frame_parameters.hpp"
#include "core/render/environment_presets.hpp"

namespace sunlit {

class EnvironmentLight {
public:
    /// `up`, `north` and `sun_direction` are unit vectors. `environment` must outlive it.
    EnvironmentLight(const Environment& environment, Vec3 up, Vec3 north, Vec3 sun_direction);

    /// Makes `get_view` include the radiance, which reflections and indirect light need.
    void prepare_radiance();

    [[nodiscard]] kernel::EnvironmentView get_view(float exposure) const;
    /// What a white surface with this unit normal reflects.
    [[nodiscard]] Color evaluate_irradiance(Vec3 normal) const;

    /// Maps stratified points of the unit square to rays over the sphere, or over its upper half.
    /// The bright parts of an image get more rays.
    [[nodiscard]] std::vector<kernel::SkyRay> make_sky_rays(const std::vector<Float2>& points,
                                                            bool is_upper_half) const;

private:
    [[nodiscard]] Vec3 to_world(const Float3& direction) const;
    void project_irradiance();

    /// Null for a built-in environment.
    const EnvironmentImage* image_ = nullptr;
    AnalyticEnvironment analytic_;
    /// East, up and north.
    std::array<Vec3, 3> axes_;
    /// A small copy of the radiance.
    EnvironmentImage coarse_;
    std::array<Color, kernel::irradiance_term_count> irradiance_{};
    std::vector<EnvironmentImage> level_images_;
    std::vector<kernel::EnvironmentLevel> levels_;
};

}  // namespace sunlit
