#include "core/render/environment_presets.hpp"

#include <cmath>

#include "core/base/color_math.hpp"

namespace sunlit {
namespace {

/// A rectangle of light with soft edges.
struct SoftBox {
    /// Clockwise from the sun's azimuth.
    float azimuth_degrees;
    float elevation_degrees;
    /// Tangents of half the angles that it spans.
    float half_width;
    float half_height;
    Color radiance;
};

/// The automatic camera is about 60 degrees counter-clockwise from the sun. So a fill light stands
/// on the camera's other side, and rim lights stand behind the model.
constexpr SoftBox soft_boxes[] = {
    {5, 38, 0.42f, 0.32f, {1.45f, 1.42f, 1.36f}},
    {-128, 18, 0.26f, 0.42f, {1.50f, 1.56f, 1.68f}},
    {135, 42, 0.55f, 0.16f, {1.70f, 1.74f, 1.82f}},
    {72, 12, 0.09f, 0.45f, {1.00f, 1.00f, 1.00f}},
};

struct SoftBoxFrame {
    Vec3 forward;
    Vec3 right;
    Vec3 up;
};

Color evaluate_studio(const Float3& direction) {
    static const auto frames = [] {
        std::array<SoftBoxFrame, std::size(soft_boxes)> result;
        for (std::size_t i = 0; i < result.size(); ++i) {
            const double azimuth = radians(soft_boxes[i].azimuth_degrees);
            const double elevation = radians(soft_boxes[i].elevation_degrees);
            const Vec3 level{std::sin(azimuth), 0, std::cos(azimuth)};
            const Vec3 forward = level * std::cos(elevation) + Vec3{0, std::sin(elevation), 0};
            const Vec3 right{level.z, 0, -level.x};
            result[i] = {forward, right / soft_boxes[i].half_width,
                         cross(forward, right) / soft_boxes[i].half_height};
        }
        return result;
    }();
    // Dark walls between a bright floor and ceiling give metals their contrast.
    const float height = direction[1];
    const Color wall{0.13f, 0.135f, 0.15f};
    const Color ceiling{0.31f, 0.32f, 0.345f};
    const Color floor = mix_colors({0.44f, 0.435f, 0.425f}, {0.2f, 0.2f, 0.2f},
                                   compute_smoothstep(-0.25f, -1, height));
    Color radiance = height > 0 ? mix_colors(wall, ceiling, compute_smoothstep(0, 0.8f, height))
                                : mix_colors(wall, floor, compute_smoothstep(0, -0.25f, height));
    const Vec3 ray = to_vec3(direction);
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (const double depth = dot(ray, frames[i].forward); depth > 0.6) {
            const auto compute_coverage = [&](Vec3 axis) {
                return compute_smoothstep(1.15f, 0.85f, float(std::abs(dot(ray, axis)) / depth));
            };
            radiance += soft_boxes[i].radiance *
                        (compute_coverage(frames[i].right) * compute_coverage(frames[i].up));
        }
    }
    return radiance;
}

/// The CIE standard overcast sky is three times as bright at the zenith as at the horizon.
Color evaluate_overcast(const Float3& direction) {
    const Color zenith{1.0f, 1.01f, 1.04f};
    return zenith * (direction[1] > 0 ? (1 + 2 * direction[1]) / 3 : 0.22f);
}

/// The fraction of sunlight that a clear atmosphere transmits, relative to a high sun.
Color compute_atmospheric_transmittance(float sun_height) {
    const float height = std::max(sun_height, 0.0f);
    // Rozenberg's air mass.
    const float air_mass = 1 / (height + 0.025f * std::exp(-11 * height));
    const Color optical_depth{0.035f, 0.085f, 0.19f};
    const auto attenuate = [&](float depth) { return std::exp(-depth * (air_mass - 1)); };
    return {attenuate(optical_depth.r), attenuate(optical_depth.g), attenuate(optical_depth.b)};
}

}  // namespace

Color compute_sun_color(const Environment& environment, float sun_height) {
    const Color daylight{1.0f, 0.96f, 0.89f};
    const auto* const preset = std::get_if<EnvironmentPreset>(&environment.source);
    if (preset == nullptr || *preset == EnvironmentPreset::studio) {
        return daylight;
    }
    if (*preset == EnvironmentPreset::overcast) {
        return Color{1, 1, 1} * 0.12f;
    }
    return daylight * compute_atmospheric_transmittance(sun_height) *
           (1.25f * compute_smoothstep(-0.015f, 0.015f, sun_height));
}

AnalyticEnvironment::AnalyticEnvironment(EnvironmentPreset preset, float sun_height)
    : preset_(preset), sun_height_(sun_height) {
    const float day = compute_smoothstep(0, 0.45f, sun_height);
    // Civil twilight ends with the sun 6 degrees below the horizon.
    const float twilight = 0.02f + 0.98f * compute_smoothstep(-0.14f, 0.04f, sun_height);
    zenith_ = mix_colors({0.09f, 0.14f, 0.29f}, {0.14f, 0.26f, 0.54f}, day) * twilight;
    horizon_ = mix_colors({0.40f, 0.34f, 0.34f}, {0.58f, 0.67f, 0.78f}, day) * twilight;
    aureole_ = mix_colors({1.1f, 0.5f, 0.16f}, {0.5f, 0.46f, 0.38f}, day) * (twilight * twilight);
    const Color sunlight =
        compute_atmospheric_transmittance(sun_height) * std::max(sun_height, 0.0f);
    ground_ = (sunlight + mix_colors(zenith_, horizon_, 0.3f)) * Color{0.23f, 0.21f, 0.18f};
}

Color AnalyticEnvironment::evaluate_radiance(const Float3& direction) const {
    switch (preset_) {
        case EnvironmentPreset::studio:
            return evaluate_studio(direction);
        case EnvironmentPreset::overcast:
            return evaluate_overcast(direction);
        default:
            return evaluate_clear_sky(direction);
    }
}

Color AnalyticEnvironment::evaluate_clear_sky(const Float3& direction) const {
    const float height = std::max(direction[1], 0.0f);
    const float sun_cosine =
        direction[1] * sun_height_ +
        direction[2] * std::sqrt(std::max(1 - sun_height_ * sun_height_, 0.0f));
    const float haze = std::exp(-4.5f * height);
    const Color sky = mix_colors(zenith_, horizon_, haze) +
                      aureole_ * (std::exp(5 * (sun_cosine - 1)) * (0.5f + haze));
    return mix_colors(sky, ground_, compute_smoothstep(0, -0.08f, direction[1]));
}

}  // namespace sunlit
