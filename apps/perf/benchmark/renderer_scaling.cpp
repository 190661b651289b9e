#include "apps/perf/benchmark/renderer_scaling.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <future>
#include <list>
#include <numeric>
#include <sunlit/load.hpp>
#include <sunlit/threads.hpp>
#include <utility>

#include "apps/perf/benchmark/harness.hpp"
#include "apps/perf/benchmark/scenes.hpp"
#include "apps/perf/compare/results.hpp"
#include "apps/perf/process/machine.hpp"
#include "apps/perf/report/text.hpp"
#include "core/base/stopwatch.hpp"
#include "core/render/scalar_baseline.hpp"

namespace sunlit::bench {
namespace {

/// For the repetitions, which leaves the rest of a minute for set-up.
constexpr double repetition_budget_seconds = 35;
constexpr double min_timed_seconds = 0.02;
/// The brute-force level renders as many pixels as need this many triangle tests.
constexpr std::size_t sampled_triangle_test_count = 20'000'000;
constexpr std::size_t min_sampled_pixel_count = 32;

struct ScalarLevel {
    const char* identifier;
    const char* title;
    Search search;
    std::size_t pixel_count;
    ScalarPicture image;
};

/// Renders the frame into each image on a separate thread; they share nothing but the scene.
void render_independently(const BenchmarkFixture& fixture, std::span<Image> images) {
    const auto render_copy = [&](Image& image) {
        with_threads(1, [&] {
            render(fixture.get_prepared_scene(), fixture.get_options(), canvas_of(image));
        });
    };
    std::list<std::future<void>> renders;
    for (Image& image : images.subspan(1)) {
        renders.push_back(std::async(std::launch::async, render_copy, std::ref(image)));
    }
    render_copy(images[0]);
    for (std::future<void>& result : renders) {
        result.get();
    }
}

/// Schedules the tiles' minimum times over a few one-thread renders on each projected core count.
std::vector<double> project_from_tiles(const BenchmarkFixture& fixture) {
    std::vector<double> tile_seconds = fixture.get_report().tile_seconds;
    double serial_seconds = Bounds::infinity;
    Image image = fixture.get_image();
    with_threads(1, [&] {
        for (int pass = 0; pass < 3; ++pass) {
            const Stopwatch stopwatch;
            const std::vector<double> times =
                render(fixture.get_prepared_scene(), fixture.get_options(), canvas_of(image),
                       {.measure = true})
                    .tile_seconds;
            serial_seconds = std::min(
                serial_seconds, stopwatch.get_seconds() - std::reduce(times.begin(), times.end()));
            std::ranges::transform(tile_seconds, times, tile_seconds.begin(),
                                   [](double a, double b) { return std::min(a, b); });
        }
    });
    std::vector<double> speedups(projected_core_counts.size());
    std::ranges::transform(projected_core_counts, speedups.begin(), [&](int core_count) {
        return (serial_seconds + compute_makespan(tile_seconds, 1)) /
               (serial_seconds + compute_makespan(tile_seconds, core_count));
    });
    return speedups;
}

/// The total's projection, as far as every phase has one.
std::vector<double> combine_projections(std::span<const ScalingCurve> phases) {
    std::vector<double> speedups;
    for (std::size_t index = 0;; ++index) {
        double serial_seconds = 0;
        double parallel_seconds = 0;
        for (const ScalingCurve& phase : phases) {
            if (index == phase.projection.size()) {
                return speedups;
            }
            serial_seconds += phase.points[0].seconds;
            parallel_seconds += phase.points[0].seconds / phase.projection[index];
        }
        speedups.push_back(serial_seconds / parallel_seconds);
    }
}

/// The benchmarks of one scene, and the analysis of their results.
class SceneBenchmarks {
public:
    SceneBenchmarks(std::string name, const Scene& scene, const BenchOptions& options,
                    std::vector<int> thread_counts)
        : name_(std::move(name)),
          fixture_(scene,
                   options.make_render_options(scene, Preset::plain, get_default_width(options)),
                   options),
          image_hash_(fixture_.make_fingerprint(Phase::render).image_hash),
          thread_counts_(std::move(thread_counts)),
          ceiling_images_(thread_counts_.back(), fixture_.get_image()) {
        if (!options.input.empty()) {
            phases_.insert(phases_.begin(), Phase::load);
        }
        if (!fixture_.has_only_triangles()) {
            // The generated fields have nothing to build.
            std::erase_if(phases_,
                          [&](Phase p) { return p == Phase::build && options.input.empty(); });
        } else if (fixture_.get_options().preset == Preset::plain) {
            const std::size_t sample_size = std::max<std::size_t>(
                min_sampled_pixel_count,
                sampled_triangle_test_count / fixture_.get_prepared_scene().triangles());
            scalar_levels_ = {{"every-triangle-sampled", "every triangle", Search::every_triangle,
                               std::min(sample_size, get_pixel_count())},
                              {"single-rays", "BVH, single rays", Search::bvh, get_pixel_count()}};
        }
    }

    void add_benchmarks(std::vector<Benchmark>& benchmarks) {
        for (ScalarLevel& level : scalar_levels_) {
            const auto render_level = [this, &level] {
                level.image = render_scalar(fixture_.get_prepared_scene(), fixture_.get_options(),
                                            level.search, level.pixel_count);
            };
            benchmarks.push_back({make_name(level.identifier, 1), 1, render_level, [&level] {
                                      return Fingerprint{{{"camera_rays", level.pixel_count}}};
                                  }});
        }
        for (const int thread_count : thread_counts_) {
            for (const Phase phase : phases_) {
                benchmarks.push_back({make_name(get_name(phase), thread_count), thread_count,
                                      [this, phase] { fixture_.run_phase(phase); },
                                      [this, phase] { return fixture_.make_fingerprint(phase); },
                                      [this, phase] { fixture_.warm_memory(phase); }});
            }
            const auto images = std::span(ceiling_images_).first(thread_count);
            benchmarks.push_back(
                {.name = make_name("ceiling", thread_count),
                 .thread_count = thread_count,
                 .run_iteration = [this, images] { render_independently(fixture_, images); },
                 .set_up = [this] { fixture_.warm_memory(Phase::render); }});
        }
    }

    void add_section(const Results& results, ScalingReport& report) const {
        ScalingSection section{name_, make_title(), make_levels(results)};
        for (const Phase phase : phases_) {
            section.curves.push_back(make_curve(results, get_name(phase)));
        }
        if (report.warning.empty()) {
            add_projections(section);
        }
        section.curves.push_back(make_curve(results, "ceiling"));
        for (const OptimizationLevel& level : section.levels) {
            if (!level.has_same_image()) {
                report.mismatches.push_back(std::format("{}: '{}' differs in {} of {} pixels",
                                                        name_, level.name, level.differing_count,
                                                        level.pixel_count));
            }
        }
        for (const int thread_count : thread_counts_) {
            if (!has_same_image(results, thread_count)) {
                report.mismatches.push_back(
                    std::format("{}: {} threads gave a different image", name_, thread_count));
            }
        }
        report.sections.push_back(std::move(section));
    }

    [[nodiscard]] double get_total_seconds(const Results& results) const {
        return get_seconds(results, "total", get_full_thread_count());
    }

private:
    /// The presets with many rays a pixel get fewer pixels, to stay within the budget.
    static int get_default_width(const BenchOptions& options) {
        return options.preset == Preset::fine       ? 320
               : options.preset == Preset::standard ? 640
                                                    : 1280;
    }
    [[nodiscard]] std::size_t get_pixel_count() const {
        return fixture_.get_image().pixels.size() / 3;
    }
    [[nodiscard]] int get_full_thread_count() const {
        return std::min(thread_counts_.back(), available_threads());
    }
    [[nodiscard]] std::string make_name(std::string_view task, int thread_count) const {
        return std::format("{}/{}/threads:{}", name_, task, thread_count);
    }
    [[nodiscard]] const Samples& get_samples(const Results& results, std::string_view task,
                                             int thread_count) const {
        return results.benchmarks.at(make_name(task, thread_count) + "/process_time");
    }
    [[nodiscard]] double get_seconds(const Results& results, std::string_view task,
                                     int thread_count) const {
        return compute_geometric_mean(get_samples(results, task, thread_count).wall_seconds);
    }
    [[nodiscard]] bool has_same_image(const Results& results, int thread_count) const {
        return get_samples(results, "render", thread_count).image_hashes == std::set{image_hash_};
    }

    [[nodiscard]] std::string make_title() const {
        const std::uint64_t triangle_count = fixture_.get_prepared_scene().triangles();
        const RenderOptions& options = fixture_.get_options();
        return std::format("{}: {}{}x{}, {}", name_,
                           triangle_count > 0 ? std::format("{} triangles, ", triangle_count) : "",
                           options.width, options.height,
                           list_preset_names().at(std::to_underlying(options.preset)));
    }

    [[nodiscard]] std::vector<OptimizationLevel> make_levels(const Results& results) const {
        const std::size_t pixel_count = get_pixel_count();
        std::vector<OptimizationLevel> levels;
        for (const ScalarLevel& level : scalar_levels_) {
            const double seconds = get_seconds(results, level.identifier, 1);
            const auto rendered_count = static_cast<double>(level.pixel_count);
            levels.push_back(
                {level.title, 1, seconds * static_cast<double>(pixel_count) / rendered_count,
                 (rendered_count + static_cast<double>(level.image.shadow_rays)) / seconds,
                 level.pixel_count, level.image.differences_from(fixture_.get_image()),
                 level.pixel_count < pixel_count});
        }
        const WorkCounters& work = fixture_.get_report().counters;
        const auto add_level = [&](const char* title, int thread_count) {
            const double seconds = get_seconds(results, "render", thread_count);
            levels.push_back({title, thread_count, seconds,
                              static_cast<double>(work.camera_rays + work.shadow_rays) / seconds,
                              pixel_count,
                              has_same_image(results, thread_count) ? 0 : pixel_count});
        };
        add_level("SIMD packets", 1);
        add_level("all cores", get_full_thread_count());
        return levels;
    }

    [[nodiscard]] ScalingCurve make_curve(const Results& results, const std::string& task) const {
        return make_scaling_curve(task, thread_counts_, available_threads(), [&](int thread_count) {
            std::vector<double> times = get_samples(results, task, thread_count).wall_seconds;
            for (double& time : times) {
                time /= task == "ceiling" ? thread_count : 1;
            }
            return times;
        });
    }

    /// `section.curves` has one for each phase, and the total is last.
    void add_projections(ScalingSection& section) const {
        const auto phases = std::span(section.curves).first(section.curves.size() - 1);
        ScalingCurve& render_curve = *std::ranges::find(phases, "render", &ScalingCurve::name);
        if (!find_serial_fraction(render_curve)) {
            section.projection_note =
                thread_counts_.back() < 2 || !render_curve.points[1].note.empty()
                    ? "no projection: that needs a measurement on two or more cores"
                    : "no projection: the interval of the speed-up is too wide; raise "
                      "--repetitions";
            return;
        }
        for (ScalingCurve& phase : phases) {
            if (&phase == &render_curve) {
                phase.projection = project_from_tiles(fixture_);
            } else if (const std::optional<Interval> serial = find_serial_fraction(phase)) {
                phase.projection = project_by_amdahl(*serial);
            }
        }
        section.curves.back().projection = combine_projections(phases);
        if (section.curves.back().projection.size() < projected_core_counts.size()) {
            section.projection_note =
                "the total is projected only as far as the intervals of the serial fractions allow";
        }
    }

    std::string name_;
    BenchmarkFixture fixture_;
    std::string image_hash_;
    std::vector<int> thread_counts_;
    std::vector<Image> ceiling_images_;
    std::vector<Phase> phases_{Phase::build, Phase::render, Phase::write, Phase::total};
    std::vector<ScalarLevel> scalar_levels_;
};

std::list<SceneBenchmarks> make_scenes(const BenchOptions& options,
                                       const std::vector<int>& thread_counts) {
    std::list<SceneBenchmarks> scenes;
    if (options.input.empty()) {
        scenes.emplace_back("small-mesh", make_knot_scene(20'000), options, thread_counts);
        scenes.emplace_back("large-mesh", make_knot_scene(1'000'000), options, thread_counts);
        scenes.emplace_back("terrain", make_terrain_scene(), options, thread_counts);
        scenes.emplace_back("fractal", make_fractal_scene(), options, thread_counts);
    } else {
        scenes.emplace_back(sanitize_line(std::filesystem::path(options.input).filename().string()),
                            load(options.input, {.warn = options.warn}), options, thread_counts);
    }
    return scenes;
}

}  // namespace

ScalingReport measure_renderer_scaling(const BenchOptions& options,
                                       std::optional<int> repetition_count) {
    const int cpu_count = available_threads();
    const std::vector<int> thread_counts =
        list_thread_counts(options.thread_count > 0 ? options.thread_count : cpu_count,
                           count_physical_cores(), cpu_count);
    LoadMonitor load;
    load.start_period();
    std::list<SceneBenchmarks> scenes = make_scenes(options, thread_counts);
    std::vector<Benchmark> benchmarks;
    for (SceneBenchmarks& scene : scenes) {
        scene.add_benchmarks(benchmarks);
    }
    if (!repetition_count) {
        const double round_seconds = estimate_repetition_seconds(benchmarks, min_timed_seconds);
        repetition_count =
            static_cast<int>(std::clamp(repetition_budget_seconds / round_seconds, 3.0, 10.0));
    }
    ScalingReport report{
        .json = run_to_json(benchmarks, options, *repetition_count, min_timed_seconds)};
    load.end_period();
    if (load.is_busy(std::min(thread_counts.back(), cpu_count))) {
        report.warning =
            load.describe_load() + ", so the speed-ups are unreliable and nothing is projected";
    }
    const Results results = parse_results(report.json, "the results");
    report.machine = std::format("{}, {}", describe_machine(results.machine), get_compiler_name());
    double log_seconds = 0;
    for (const SceneBenchmarks& scene : scenes) {
        scene.add_section(results, report);
        log_seconds += std::log(scene.get_total_seconds(results));
    }
    report.score = std::exp(-log_seconds / static_cast<double>(scenes.size()));
    report.is_standard_score = options.input.empty() && options.width == 0 &&
                               options.preset.value_or(Preset::plain) == Preset::plain &&
                               thread_counts.back() >= cpu_count && report.warning.empty();
    return report;
}

}  // namespace sunlit::bench
