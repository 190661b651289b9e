#include "bench/embree/comparison.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <print>

namespace sunlit::bench {

double measure_seconds(const std::function<void()>& job) {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<double> measure_interleaved(const std::vector<std::function<void()>>& jobs,
                                        int round_count) {
    std::vector<double> fastest(jobs.size(), Bounds::infinity);
    for (int round = 0; round < round_count; ++round) {
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            fastest[i] = std::min(fastest[i], measure_seconds(jobs[i]));
        }
    }
    return fastest;
}

std::vector<BuiltReference> build_references(const Scene& scene, const std::string& filter) {
    std::vector<BuiltReference> built;
    for (const ReferenceRenderer& reference : load_reference_renderers()) {
        for (const auto& [quality, suffix] : {std::pair{BuildQuality::low, " low"},
                                              {BuildQuality::medium, " medium"},
                                              {BuildQuality::high, " high"}}) {
            if ((reference.name + suffix).find(filter) != std::string::npos) {
                built.push_back({reference.name + suffix, reference.build(scene, quality)});
            }
        }
    }
    if (built.empty()) {
        throw Error("no reference renderer's name contains '" + filter + "'");
    }
    return built;
}

namespace {

struct Configuration {
    std::string name;
    std::function<void()> run;
    double seconds = measure_seconds(run);
};

/// Times the three fastest configurations, interleaved with sunlit's jobs.
Comparison compare_fastest(const Jobs& sunlit, std::vector<Configuration> configurations,
                           int round_count) {
    std::sort(configurations.begin(), configurations.end(),
              [](const Configuration& a, const Configuration& b) { return a.seconds < b.seconds; });
    Jobs jobs = sunlit;
    for (std::size_t i = 0; i < configurations.size() && i < 3; ++i) {
        jobs.push_back(configurations[i].run);
    }
    const std::vector<double> seconds = measure_interleaved(jobs, round_count);
    const auto first_reference = seconds.begin() + sunlit.size();
    const auto best = std::min_element(first_reference, seconds.end());
    return {
        {seconds.begin(), first_reference}, *best, configurations[best - first_reference].name, 0};
}

}  // namespace

Comparison compare_frames(const PreparedScene& scene, const RenderOptions& options,
                          const std::vector<BuiltReference>& references, int round_count,
                          const Jobs& extra_jobs) {
    ReferenceFrame frame{options.width, options.height, view_of(scene, options),
                         static_cast<float>(1e-6 * length(scene.bounds().size()))};
    const std::size_t stride = ReferenceScene::pad_to_tile(options.width);
    std::vector<std::uint8_t> gray(stride * ReferenceScene::pad_to_tile(options.height));
    std::vector<Configuration> configurations;
    for (const BuiltReference& reference : references) {
        for (const std::string& mode : reference.scene->get_modes()) {
            configurations.push_back({reference.name + " " + mode, [&, mode] {
                                          reference.scene->render(mode, frame, gray.data());
                                      }});
        }
    }
    Image image(options.width, options.height, PixelFormat::rgb8);
    Jobs jobs{[&] { render(scene, options, canvas_of(image)); }};
    jobs.insert(jobs.end(), extra_jobs.begin(), extra_jobs.end());
    Comparison result = compare_fastest(jobs, configurations, round_count);

    for (int y = 0; y < options.height; ++y) {
        for (int x = 0; x < options.width; ++x) {
            const int difference =
                image.pixels[y * image.row_bytes() + 3 * x] - gray[y * stride + x];
            result.differing_fraction +=
                std::abs(difference) > 2 ? 1.0 / options.width / options.height : 0;
        }
    }
    return result;
}

Comparison compare_queries(const std::vector<PreparedScene>& scenes, std::span<const Ray> rays,
                           bool nearest, const std::vector<BuiltReference>& references,
                           int round_count) {
    std::vector<Hit> hits[2]{std::vector<Hit>(rays.size()), std::vector<Hit>(rays.size())};
    std::vector<std::uint8_t> blocked[2]{std::vector<std::uint8_t>(rays.size()),
                                         std::vector<std::uint8_t>(rays.size())};
    std::vector<Configuration> configurations;
    for (const BuiltReference& reference : references) {
        for (const std::string& mode : reference.scene->get_query_modes()) {
            const auto run = [&, mode] {
                reference.scene->query(mode, rays, nearest ? hits[1].data() : nullptr,
                                       blocked[1].data());
            };
            configurations.push_back({reference.name + " " + mode, run});
        }
    }
    Jobs jobs;
    for (const PreparedScene& scene : scenes) {
        jobs.emplace_back(
            [&] { nearest ? intersect(scene, rays, hits[0]) : occluded(scene, rays, blocked[0]); });
    }
    Comparison result = compare_fastest(jobs, configurations, round_count);
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const bool differs = blocked[0][i] != blocked[1][i] ||
                             (hits[0][i].triangle == no_index) != (hits[1][i].triangle == no_index);
        result.differing_fraction += differs ? 1.0 / rays.size() : 0;
    }
    return result;
}

void print_row(const std::string& task, const std::string& name, double sunlit_seconds,
               double other_seconds, const std::string& other) {
    std::print("{}\t{}\t{:.3f}\t{:.3f}\t{:.2f}\t{}\n", task, name, 1e3 * sunlit_seconds,
               1e3 * other_seconds, other_seconds / sunlit_seconds, other);
    std::fflush(stdout);
}

void print_row(const std::string& task, const std::string& name, const Comparison& result,
               int entry) {
    print_row(task, name, result.sunlit_seconds[entry], result.reference_seconds,
              std::format("{}; {:.3f}% differ", result.reference, 100 * result.differing_fraction));
}

}  // namespace sunlit::bench
