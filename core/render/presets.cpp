#include "core/render/presets.hpp"

#include <numbers>
#include <numeric>

namespace sunlit {
namespace {

constexpr int sky_phase_count = kernel::sky_period * kernel::sky_period;

/// A lattice in which no two points share a row or a column, so that edges near either axis get
/// every gray level. An even count takes the next odd lattice less one point.
std::vector<Float2> make_pixel_offsets(int count) {
    const int modulus = count | 1;
    const auto compute_min_distance = [&](int step) {
        int min_distance = modulus * modulus;
        for (int i = 1; i <= modulus / 2; ++i) {
            const int j = std::min(i * step % modulus, modulus - i * step % modulus);
            min_distance = std::min(min_distance, i * i + j * j);
        }
        return min_distance;
    };
    int best = 1;
    for (int step = 2; step <= modulus / 2; ++step) {
        best =
            std::gcd(step, modulus) == 1 && compute_min_distance(step) > compute_min_distance(best)
                ? step
                : best;
    }
    const auto get_offset = [&](int cell) {
        const int index = count == modulus ? (cell + modulus / 2) % modulus : cell % modulus - 1;
        return (index + 0.5f) / count - 0.5f;
    };
    std::vector<Float2> offsets;
    for (int i = modulus - count; i < modulus; ++i) {
        offsets.push_back({get_offset(i), get_offset(i * best)});
    }
    return offsets;
}

/// Point `index` of a Fibonacci lattice of `count` points in the unit square.
Float2 get_lattice_point(int index, int count) {
    const double turns = index / (std::numbers::phi * std::numbers::phi);
    return {float(turns - std::floor(turns)), float((index + 0.5) / count)};
}

/// Maps the unit square evenly onto the spherical cap of this angular radius around `axis`.
Float3 map_to_cap(Float2 point, Vec3 axis, double radius) {
    const Vec3 tangent =
        normalize(cross(axis, std::abs(axis.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 0, 1}));
    const double cosine = 1 - (1 - std::cos(radius)) * point[1];
    const double angle = 2 * std::numbers::pi * point[0];
    const Vec3 outward = tangent * std::cos(angle) + cross(axis, tangent) * std::sin(angle);
    return to_float3(axis * cosine + outward * std::sqrt(1 - cosine * cosine));
}

/// A lattice, dealt out to the phases of a square of grid points. Neighbors get points that lie far
/// apart, so that any few of them together cover the sky evenly.
std::vector<Float2> make_interleaved_points(int ray_count) {
    std::vector<Float2> points;
    for (int phase = 0; phase < sky_phase_count; ++phase) {
        for (int i = 0; i < ray_count; ++i) {
            points.push_back(
                get_lattice_point(get_interleaved_index(phase, i), ray_count * sky_phase_count));
        }
    }
    return points;
}

/// Slopes of GGX microfacets for an alpha of 1, without the distribution's long tail.
std::vector<Float2> make_microfacet_slopes(int count) {
    std::vector<Float2> slopes;
    for (int i = 0; i < count; ++i) {
        const Float2 point = get_lattice_point(i, count);
        const float quantile = 0.75f * point[1];
        const float slope = std::sqrt(quantile / (1 - quantile));
        const float angle = 2 * std::numbers::pi_v<float> * point[0];
        slopes.push_back({slope * std::cos(angle), slope * std::sin(angle)});
    }
    return slopes;
}

kernel::SkyRays make_sky_view(const std::vector<kernel::SkyRay>& rays) {
    return {rays.data(), static_cast<int>(rays.size() / sky_phase_count)};
}

}  // namespace

Quality get_quality(Preset preset) {
    switch (preset) {
        case Preset::plain:
            return {};
        case Preset::unlit:
            return {.sample_count = 5, .sky_ray_count = 1, .ground_ray_count = 6};
        case Preset::standard:
            return {.sample_count = 5,
                    .sky_ray_count = 10,
                    .ground_ray_count = 6,
                    .bounces = 8,
                    .indirect = {60'000, 16, 100'000},
                    .max_traced_metal_roughness = 0.36f};
        default:
            // Several times the real sun's radius, so that the softness shows on a model.
            return {.sample_count = 16,
                    .sun_radius_degrees = 1.5,
                    .sun_ray_count = 64,
                    .sky_ray_count = 40,
                    .ground_ray_count = 48,
                    .bounces = 16,
                    .indirect = {240'000, 48, 800'000},
                    .max_traced_metal_roughness = 0.6f,
                    .max_traced_dielectric_roughness = 0.3f};
    }
}

SamplePattern::SamplePattern(const RenderOptions& options, const kernel::Lighting& lighting,
                             const EnvironmentLight* environment) {
    const Quality quality = get_quality(options.preset);
    const int sample_count = options.samples.value_or(quality.sample_count);
    const bool is_quick = options.preset == Preset::standard || options.preset == Preset::unlit;
    offsets_ = make_pixel_offsets(sample_count);
    const double sun_radius = options.sun.radius_degrees.value_or(quality.sun_radius_degrees);
    const bool has_soft_shadows = sun_radius > 0 && options.shadows;
    // Soft shadows need every sample's sun rays, and edges need every sample's neighbors.
    is_adaptive_ = is_quick && !options.samples && !has_soft_shadows && !options.edges;
    // Sky light changes slowly, so a large image needs no more of it than a small one.
    if (is_quick) {
        const int side = std::min(options.width, options.height);
        sky_step_ = side >= 1800 ? kernel::max_sky_step : side >= 400 ? 2 : 1;
    } else if (sample_count >= 8) {
        reflection_slopes_ = make_microfacet_slopes(sample_count);
    }

    if (has_soft_shadows) {
        const int count = (quality.sun_ray_count + sample_count - 1) / sample_count * sample_count;
        for (int i = 0; i < count; ++i) {
            sun_directions_.push_back(map_to_cap(
                get_lattice_point(i, count), to_vec3(lighting.sun_direction), radians(sun_radius)));
        }
    } else {
        sun_directions_.assign(sample_count, lighting.sun_direction);
    }

    if (environment != nullptr && (lighting.is_lit || lighting.has_ground)) {
        // In a large image the shadows of single directions lie further apart, and need more.
        const int ground_ray_count = quality.ground_ray_count * (sky_step_ > 1 ? 3 : 1);
        model_sky_ =
            environment->make_sky_rays(make_interleaved_points(quality.sky_ray_count), false);
        ground_sky_ = environment->make_sky_rays(make_interleaved_points(ground_ray_count), true);
    }
}

kernel::Sampling SamplePattern::get_view() const {
    return {.offsets = offsets_.data(),
            .sample_count = static_cast<int>(offsets_.size()),
            .is_adaptive = is_adaptive_,
            .sun_directions = sun_directions_.data(),
            .sun_ray_count = static_cast<int>(sun_directions_.size() / offsets_.size()),
            .model_sky = make_sky_view(model_sky_),
            .ground_sky = make_sky_view(ground_sky_),
            .sky_step = sky_step_,
            .reflection_slopes = reflection_slopes_.empty() ? nullptr : reflection_slopes_.data()};
}

}  // namespace sunlit
