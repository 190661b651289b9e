#include "core/render/environment_light.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <span>

#include "core/base/color_math.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

using std::numbers::pi;

constexpr int analytic_height = 128;
constexpr int max_blurred_height = 64;
constexpr int min_level_height = 4;

/// The directions and solid angles of an equirectangular image's texels.
class TexelGeometry {
public:
    TexelGeometry(int width, int height)
        : row_weight_(2 * pi / width * 2 * std::sin(pi / 2 / height)) {
        for (int column = 0; column < width; ++column) {
            const double azimuth = 2 * pi * ((column + 0.5) / width - 0.5);
            azimuths_.push_back({float(std::sin(azimuth)), float(std::cos(azimuth))});
        }
        for (int row = 0; row < height; ++row) {
            const double polar_angle = pi * (row + 0.5) / height;
            polar_angles_.push_back({float(std::sin(polar_angle)), float(std::cos(polar_angle))});
        }
    }

    [[nodiscard]] Float3 get_direction(int column, int row) const {
        const auto [sine, cosine] = polar_angles_[row];
        return {sine * azimuths_[column][0], cosine, sine * azimuths_[column][1]};
    }
    [[nodiscard]] float get_polar_sine(int row) const { return polar_angles_[row][0]; }
    [[nodiscard]] float get_solid_angle(int row) const { return row_weight_ * get_polar_sine(row); }

private:
    float row_weight_;
    /// Sines and cosines.
    std::vector<Float2> azimuths_;
    std::vector<Float2> polar_angles_;
};

template <class ComputeTexel>
EnvironmentImage make_environment_image(int width, int height, const ComputeTexel& compute_texel) {
    EnvironmentImage image{width, height, Buffer<Color>(std::size_t(width) * height)};
    parallel::for_chunks(height, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
            for (int column = 0; column < width; ++column) {
                image.texels[row * width + column] = compute_texel(column, int(row));
            }
        }
    });
    return image;
}

EnvironmentImage tabulate(const AnalyticEnvironment& environment, int height) {
    const TexelGeometry geometry(2 * height, height);
    return make_environment_image(2 * height, height, [&](int column, int row) {
        return environment.evaluate_radiance(geometry.get_direction(column, row));
    });
}

/// A box filter, weighted by solid angle. It enlarges by repeating texels.
EnvironmentImage resize(const EnvironmentImage& source, int width, int height) {
    const TexelGeometry geometry(1, source.height);
    const auto get_range = [](std::int64_t index, int size, int source_size) {
        const int begin = index * source_size / size;
        return std::pair(begin, std::max<int>(begin + 1, (index + 1) * source_size / size));
    };
    return make_environment_image(width, height, [&](int column, int row) {
        const auto [left, right] = get_range(column, width, source.width);
        const auto [top, bottom] = get_range(row, height, source.height);
        Color sum;
        float total_weight = 0;
        for (int y = top; y < bottom; ++y) {
            const Color* const texels = &source.texels[std::size_t(y) * source.width];
            sum += std::accumulate(texels + left, texels + right, Color{}) *
                   geometry.get_polar_sine(y);
            total_weight += geometry.get_polar_sine(y) * float(right - left);
        }
        return sum * (1 / total_weight);
    });
}

/// Convolves on the sphere, with a standard deviation of about one texel.
EnvironmentImage blur(const EnvironmentImage& source) {
    constexpr int radius = 2;
    const TexelGeometry geometry(source.width, source.height);
    const auto min_cosine = float(std::cos(std::min(pi, (radius + 0.6) * pi / source.height)));
    return make_environment_image(source.width, source.height, [&](int column, int row) {
        const Float3 center = geometry.get_direction(column, row);
        Color sum;
        float total_weight = 0;
        for (int y = std::max(row - radius, 0); y <= std::min(row + radius, source.height - 1);
             ++y) {
            const int count =
                std::min(source.width,
                         1 + 2 * int((radius + 0.6f) / std::min(geometry.get_polar_sine(y),
                                                                geometry.get_polar_sine(row))));
            for (int i = 0; i < count; ++i) {
                const int x = (column - count / 2 + i + source.width) % source.width;
                const Float3 other = geometry.get_direction(x, y);
                const float excess = std::max(
                    center[0] * other[0] + center[1] * other[1] + center[2] * other[2] - min_cosine,
                    0.0f);
                const float weight = excess * excess * geometry.get_polar_sine(y);
                sum += source.texels[y * source.width + x] * weight;
                total_weight += weight;
            }
        }
        return sum * (1 / total_weight);
    });
}

std::array<double, kernel::irradiance_term_count> compute_irradiance_terms(Vec3 n) {
    return {1, n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.x * n.z, n.x * n.x - n.y * n.y, n.z * n.z};
}

/// The position, from 0 to 1, at which a piecewise-constant density reaches `quantile`.
/// `cumulative` starts with 0.
double invert_distribution(std::span<const double> cumulative, double quantile) {
    const double target = quantile * cumulative.back();
    const auto upper = std::upper_bound(cumulative.begin() + 1, cumulative.end() - 1, target);
    const double fraction = std::min((target - upper[-1]) / (upper[0] - upper[-1]), 0.999999);
    return (double(upper - cumulative.begin() - 1) + fraction) / double(cumulative.size() - 1);
}

EnvironmentPreset get_preset(const Environment& environment) {
    const auto* const preset = std::get_if<EnvironmentPreset>(&environment.source);
    return preset != nullptr ? *preset : EnvironmentPreset::studio;
}

}  // namespace

EnvironmentLight::EnvironmentLight(const Environment& environment, Vec3 up, Vec3 north,
                                   Vec3 sun_direction)
    : analytic_(get_preset(environment), float(dot(sun_direction, up))) {
    if (const auto* image =
            std::get_if<std::shared_ptr<const EnvironmentImage>>(&environment.source)) {
        image_ = image->get();
    } else if (const Vec3 level = sun_direction - up * dot(sun_direction, up);
               length(level) > 1e-6) {
        north = normalize(level);
    }
    const double angle = radians(environment.rotation_degrees);
    north = north * std::cos(angle) + cross(north, up) * std::sin(angle);
    axes_ = {cross(north, up), up, north};
    coarse_ = image_ != nullptr ? resize(*image_, 128, 64) : tabulate(analytic_, 16);
    project_irradiance();
}

Vec3 EnvironmentLight::to_world(const Float3& direction) const {
    return axes_[0] * direction[0] + axes_[1] * direction[1] + axes_[2] * direction[2];
}

void EnvironmentLight::project_irradiance() {
    // The squared normalization of each harmonic, times the clamped cosine's coefficient.
    constexpr double scales[] = {1, 2, 2, 2, 15.0 / 4, 15.0 / 4, 15.0 / 4, 15.0 / 16, 45.0 / 16};
    const TexelGeometry geometry(coarse_.width, coarse_.height);
    for (int row = 0; row < coarse_.height; ++row) {
        for (int column = 0; column < coarse_.width; ++column) {
            auto terms = compute_irradiance_terms(to_world(geometry.get_direction(column, row)));
            terms.back() -= 1.0 / 3;
            const Color flux = coarse_.texels[row * coarse_.width + column] *
                               float(geometry.get_solid_angle(row) / (4 * pi));
            for (std::size_t i = 0; i < terms.size(); ++i) {
                irradiance_[i] += flux * float(terms[i] * scales[i]);
            }
        }
    }
    irradiance_.front() += irradiance_.back() * (-1.0f / 3);
}

Color EnvironmentLight::evaluate_irradiance(Vec3 normal) const {
    const auto terms = compute_irradiance_terms(normal);
    Color sum;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        sum += irradiance_[i] * float(terms[i]);
    }
    return {std::max(sum.r, 0.0f), std::max(sum.g, 0.0f), std::max(sum.b, 0.0f)};
}

void EnvironmentLight::prepare_radiance() {
    if (!levels_.empty()) {
        return;
    }
    const auto add_level = [&](const EnvironmentImage& image) {
        levels_.push_back({image.texels.data(), image.width, image.height});
    };
    const EnvironmentImage& full =
        image_ != nullptr ? *image_
                          : level_images_.emplace_back(tabulate(analytic_, analytic_height));
    add_level(full);
    EnvironmentImage reduced;
    for (int height = full.height / 2; height >= min_level_height; height /= 2) {
        reduced = resize(reduced.texels.empty() ? full : reduced, 2 * height, height);
        add_level(
            level_images_.emplace_back(height <= max_blurred_height ? blur(reduced) : reduced));
    }
}

kernel::EnvironmentView EnvironmentLight::get_view(float exposure) const {
    kernel::EnvironmentView view{
        .axes = {to_float3(axes_[0]), to_float3(axes_[1]), to_float3(axes_[2])},
        .levels = levels_.empty() ? nullptr : levels_.data(),
        .level_count = static_cast<int>(levels_.size()),
        .scale = exposure};
    std::ranges::transform(irradiance_, view.irradiance.begin(),
                           [&](Color coefficient) { return coefficient * exposure; });
    return view;
}

std::vector<kernel::SkyRay> EnvironmentLight::make_sky_rays(const std::vector<Float2>& points,
                                                            bool is_upper_half) const {
    const int width = coarse_.width;
    const int height = is_upper_half ? coarse_.height / 2 : coarse_.height;
    const TexelGeometry geometry(width, coarse_.height);
    const auto get_luminance = [&](int column, int row) {
        return compute_luminance(coarse_.texels[row * width + column]) + 1e-12;
    };
    // Up to a multiple of the mean luminance the density is uniform, which keeps the rays evenly
    // spaced. The built-in environments stay below it.
    const double uniform_density = 2 * compute_luminance(irradiance_.front()) + 1e-12;
    const auto get_density = [&](int column, int row) {
        return image_ == nullptr ? 1 : std::max(get_luminance(column, row), uniform_density);
    };
    std::vector<double> column_sums(std::size_t(height) * (width + 1));
    std::vector<double> row_sums{0};
    for (int row = 0; row < height; ++row) {
        double* const sums = &column_sums[std::size_t(row) * (width + 1)];
        for (int column = 0; column < width; ++column) {
            sums[column + 1] = sums[column] + get_density(column, row);
        }
        row_sums.push_back(row_sums.back() + sums[width] * geometry.get_solid_angle(row));
    }

    std::vector<kernel::SkyRay> rays;
    double total_weight = 0;
    for (const Float2& point : points) {
        const double y = invert_distribution(row_sums, point[1]) * height;
        const int row = int(y);
        const double x = invert_distribution(
            std::span(column_sums).subspan(std::size_t(row) * (width + 1), width + 1), point[0]);
        const int column = int(x * width);
        const double cosine = std::lerp(std::cos(pi * row / coarse_.height),
                                        std::cos(pi * (row + 1) / coarse_.height), y - row);
        const double sine = std::sqrt(1 - cosine * cosine);
        const double azimuth = 2 * pi * (x - 0.5);
        const Vec3 direction =
            to_world(to_float3({sine * std::sin(azimuth), cosine, sine * std::cos(azimuth)}));
        // The few rays that meet a soft box would each cast a visible shadow at its full radiance.
        const double weight = image_ == nullptr
                                  ? compute_luminance(evaluate_irradiance(direction)) + 1e-12
                                  : get_luminance(column, row) / get_density(column, row);
        rays.push_back({to_float3(direction), float(weight)});
        total_weight += weight;
    }
    for (kernel::SkyRay& ray : rays) {
        ray.weight = float(ray.weight * double(rays.size()) / total_weight);
    }
    return rays;
}

}  // namespace sunlit
