#include "apps/perf/benchmark/regression_suite.hpp"

#include <format>
#include <memory>
#include <sunlit/load.hpp>
#include <utility>

#include "apps/perf/benchmark/scenes.hpp"

namespace sunlit::bench {
namespace {

/// Sizes are chosen so that an iteration takes a few milliseconds: many short pairs decide sooner
/// than a few long ones.
struct SuiteEntry {
    std::string name;
    std::function<Scene()> make_scene;
    Phase phase;
    Preset preset;
    int width;
};

std::vector<SuiteEntry> list_suite_entries(const BenchOptions& options) {
    const auto make_mesh = [options] {
        return options.input.empty() ? make_knot_scene(40'000)
                                     : load(options.input, {.warn = options.warn});
    };
    std::vector<SuiteEntry> entries;
    if (!options.input.empty()) {
        entries.push_back({"load", make_mesh, Phase::load, Preset::plain, 64});
    }
    entries.push_back({"build", make_mesh, Phase::build, Preset::plain, 64});
    for (const Preset preset : options.preset ? std::vector{*options.preset}
                                              : std::vector{Preset::plain, Preset::standard}) {
        entries.push_back({"render-" + list_preset_names().at(std::to_underlying(preset)),
                           make_mesh, Phase::render, preset, preset == Preset::plain ? 640 : 128});
    }
    if (options.input.empty()) {
        const bool is_plain = options.preset.value_or(Preset::plain) == Preset::plain;
        entries.push_back({"render-terrain", make_terrain_scene, Phase::render, Preset::plain,
                           is_plain ? 256 : 64});
        entries.push_back({"render-fractal", make_fractal_scene, Phase::render, Preset::plain,
                           is_plain ? 448 : 112});
    }
    return entries;
}

Benchmark make_suite_benchmark(const SuiteEntry& entry, const BenchOptions& options) {
    const auto fixture = std::make_shared<std::unique_ptr<BenchmarkFixture>>();
    const auto set_up = [=] {
        if (!*fixture) {
            const Scene scene = entry.make_scene();
            *fixture = std::make_unique<BenchmarkFixture>(
                scene, options.make_render_options(scene, entry.preset, entry.width), options);
        }
    };
    const Phase phase = entry.phase;
    return {.name = entry.name,
            .thread_count = options.thread_count,
            .run_iteration = [fixture, phase] { (*fixture)->run_phase(phase); },
            .make_fingerprint = [fixture, phase] { return (*fixture)->make_fingerprint(phase); },
            .set_up = set_up};
}

}  // namespace

std::vector<Benchmark> make_regression_suite(const BenchOptions& options) {
    std::vector<Benchmark> benchmarks;
    for (const SuiteEntry& entry : list_suite_entries(options)) {
        benchmarks.push_back(make_suite_benchmark(entry, options));
    }
    return benchmarks;
}

std::string format_suite_fingerprints(const BenchOptions& options) {
    std::string text;
    for (const Benchmark& benchmark : make_regression_suite(options)) {
        run_once(benchmark);
        const Fingerprint fingerprint = benchmark.make_fingerprint();
        for (const auto& [name, count] : fingerprint.counters) {
            text += std::format("{} {} {}\n", benchmark.name, name, count);
        }
        if (!fingerprint.image_hash.empty()) {
            text += std::format("{} picture {}\n", benchmark.name, fingerprint.image_hash);
        }
    }
    return text;
}

}  // namespace sunlit::bench
