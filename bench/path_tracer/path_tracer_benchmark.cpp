// The error of the `fine` preset against the reference path tracer, and the time that the reference
// needs for the same error.
//
//     path_tracer_benchmark data/room.toml data/street.toml data/still_life.toml
//
// The reference converges only on a random subset of the pixels that show the model. It renders
// them twice, so the mean product of the two differences estimates the squared error without the
// reference's own noise. Its time for an image follows from its variance, which falls as one over
// the sample count, and from its time for one sample of each of those pixels.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <ctime>
#include <numbers>
#include <print>

#include "bench/path_tracer/path_tracer.hpp"

namespace sunlit::reference {
namespace {

constexpr int pixel_count = 1000;
constexpr int samples_per_half = 768;
/// The reference's variance is measured on means of this many samples, clipped like the image.
constexpr int samples_per_batch = 96;
/// What `Sun::color` is multiplied by; see docs/lighting.md.
constexpr double sun_strength = 0.7;

/// A blue sky over a gray ground, with Y up.
Vec3 evaluate_gradient_sky(Vec3 direction) {
    const double height = direction.y;
    return Vec3{0.3, 0.3, 0.3} + Vec3{0.05, 0.15, 0.3} * std::max(height, 0.0) +
           Vec3{0.1, 0.1, 0.1} * height;
}

std::shared_ptr<const EnvironmentImage> tabulate_gradient_sky() {
    EnvironmentImage image{128, 64};
    for (int row = 0; row < image.height; ++row) {
        const Vec3 radiance =
            evaluate_gradient_sky({0, std::cos(std::numbers::pi * (row + 0.5) / image.height), 0});
        image.texels.resize(image.texels.size() + image.width,
                            {float(radiance.x), float(radiance.y), float(radiance.z)});
    }
    return std::make_shared<const EnvironmentImage>(std::move(image));
}

/// Processor time, summed over the threads.
template <class Job>
double measure_seconds(const Job& job) {
    const std::clock_t start = std::clock();
    job();
    return double(std::clock() - start) / CLOCKS_PER_SEC;
}

Vec3 clip_to_white(Vec3 v) { return {std::min(v.x, 1.0), std::min(v.y, 1.0), std::min(v.z, 1.0)}; }

struct ReferencePixel {
    int index = 0;
    /// Exposed and clipped.
    Vec3 halves[2];
    /// Of one sample, summed over the channels.
    double variance = 0;
};

void converge_pixel(const PathTracer& tracer, const RenderOptions& options, const View& view,
                    ReferencePixel& pixel) {
    constexpr int batch_count = 2 * samples_per_half / samples_per_batch;
    std::minstd_rand random(std::mt19937(pixel.index)());
    std::uniform_real_distribution<double> jitter(0, 1);
    const int column = pixel.index % options.width;
    const int row = pixel.index / options.width;
    Vec3 clipped_sum;
    double clipped_square_sum = 0;
    for (int batch = 0; batch < batch_count; ++batch) {
        Vec3 mean;
        for (int sample = 0; sample < samples_per_batch; ++sample) {
            const double x = column + jitter(random) - options.width / 2.0;
            const double y = row + jitter(random) - options.height / 2.0;
            const Vec3 direction = view.forward + (view.right * x - view.up * y) * view.pixel_size;
            mean = mean + tracer.sample_radiance(view.position, normalize(direction), random);
        }
        mean = mean * (std::exp2(options.exposure.value()) / samples_per_batch);
        pixel.halves[batch % 2] = pixel.halves[batch % 2] + mean * (2.0 / batch_count);
        clipped_sum = clipped_sum + clip_to_white(mean);
        clipped_square_sum += dot(clip_to_white(mean), clip_to_white(mean));
    }
    pixel.halves[0] = clip_to_white(pixel.halves[0]);
    pixel.halves[1] = clip_to_white(pixel.halves[1]);
    pixel.variance = samples_per_batch *
                     (clipped_square_sum - dot(clipped_sum, clipped_sum) / batch_count) /
                     (batch_count - 1);
}

/// The exposure, in stops, that the automatic one gives `scene`.
double find_automatic_exposure(const PreparedScene& scene, RenderOptions options) {
    options.width = options.height = 8;
    options.preset = Preset::standard;
    const auto sum_green = [&] {
        std::array<std::array<float, 4>, 64> pixels;
        render(scene, options, {.pixels = pixels.data(), .format = PixelFormat::rgba_float});
        double sum = 0;
        for (const auto& pixel : pixels) {
            sum += pixel[1];
        }
        return sum;
    };
    const double automatic = sum_green();
    options.exposure = 0;
    return std::log2(automatic / sum_green());
}

void compare_scene(const std::filesystem::path& file) {
    const Scene scene = load(file);
    const PreparedScene prepared(scene);
    RenderOptions options = scene.options;
    options.width = 640;
    options.height = 360;
    options.preset = Preset::fine;
    options.ground = false;
    options.background = Background{.shows_environment = true};
    options.environment.source = tabulate_gradient_sky();
    options.sun.color = Color{1, 1, 1};
    options.sun.radius_degrees = 1.5;
    options.exposure = find_automatic_exposure(prepared, options);

    std::vector<std::array<float, 4>> image(std::size_t(options.width) * options.height);
    std::vector<float> depth(image.size());
    const View view = render(prepared, options, {.depth = depth.data()}).view;
    const double fine_seconds = measure_seconds([&] {
        render(prepared, options, {.pixels = image.data(), .format = PixelFormat::rgba_float});
    });

    std::vector<ReferencePixel> model_pixels;
    for (int index = 0; index < int(depth.size()); ++index) {
        if (std::isfinite(depth[index])) {
            model_pixels.push_back({index});
        }
    }
    std::vector<ReferencePixel> pixels;
    std::ranges::sample(model_pixels, std::back_inserter(pixels), pixel_count, std::mt19937(1));
    const PathTracer tracer(scene, {view.sun_direction, Vec3{1, 1, 1} * sun_strength,
                                    *options.sun.radius_degrees, evaluate_gradient_sky});
    const double reference_seconds = measure_seconds([&] {
        tbb::parallel_for(std::size_t{0}, pixels.size(),
                          [&](std::size_t i) { converge_pixel(tracer, options, view, pixels[i]); });
    });

    const double value_count = 3.0 * double(pixels.size());
    double squared_error = 0;
    double variance = 0;
    double bias = 0;
    double mean = 0;
    for (const ReferencePixel& pixel : pixels) {
        const auto& color = image[pixel.index];
        const Vec3 actual = clip_to_white({color[0], color[1], color[2]});
        const Vec3 expected = (pixel.halves[0] + pixel.halves[1]) / 2;
        squared_error += dot(actual - pixel.halves[0], actual - pixel.halves[1]) / value_count;
        variance += pixel.variance / value_count;
        bias += dot(actual - expected, {1, 1, 1}) / value_count;
        mean += dot(expected, {1, 1, 1}) / value_count;
    }
    const double equal_error_samples = variance / squared_error;
    const double equal_error_seconds = reference_seconds / (2 * samples_per_half) *
                                       equal_error_samples * double(model_pixels.size()) /
                                       double(pixels.size());
    std::println("| {} | {:.1f}% | {:+.1f}% | {:.1f} s | {:.0f} | {:.1f} s | {:.1f}x |",
                 file.stem().string(), 100 * std::sqrt(squared_error) / mean, 100 * bias / mean,
                 fine_seconds, equal_error_samples, equal_error_seconds,
                 equal_error_seconds / fine_seconds);
}

}  // namespace
}  // namespace sunlit::reference

int main(int argc, char** argv) try {
    std::println(
        "| Scene | RMS error | Bias | `fine` | Samples at equal error | Their time | Ratio |");
    std::println("|---|---|---|---|---|---|---|");
    for (int i = 1; i < argc; ++i) {
        sunlit::reference::compare_scene(argv[i]);
    }
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
