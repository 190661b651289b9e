// Times sunlit's build and frame beside Embree's on the benchmark views, and prints a table of
// tab-separated values.
#include <CLI/CLI.hpp>
#include <format>
#include <optional>
#include <sunlit/load.hpp>
#include <sunlit/threads.hpp>

#include "bench/embree/comparison.hpp"
#include "bench/embree/ray_sets.hpp"
#include "bench/micro/views.hpp"

namespace {

using namespace sunlit;
using bench::print_row;

struct Settings {
    std::filesystem::path meshes;
    std::vector<std::string> views;
    std::vector<std::string> tasks;
    std::string references;
    std::string isa;
    int round_count = 7;
};

bool is_selected(const std::string& name, const std::vector<std::string>& requested) {
    return requested.empty() || std::count(requested.begin(), requested.end(), name) != 0;
}

void compare_builds(const Scene& scene, const std::string& name, const Settings& settings) {
    // Each side repeats within a round, so that it reuses pages that it has just freed: a virtual
    // machine may take 4 ms to supply an idle one. Freeing is not timed.
    const auto measure_fastest = [](const auto& build) {
        constexpr double min_seconds = 0.3;
        double fastest = Bounds::infinity;
        double spent = 0;
        for (int run = 0; run < 2 || spent < min_seconds; ++run) {
            std::optional<decltype(build())> result;
            const double seconds = bench::measure_seconds([&] { result = build(); });
            fastest = std::min(fastest, seconds);
            spent += seconds;
        }
        return fastest;
    };
    const auto build_sunlit = [&] { return PreparedScene(scene, {settings.isa}); };
    const std::vector<bench::ReferenceRenderer> renderers = bench::load_reference_renderers();
    double sunlit_seconds = Bounds::infinity;
    double other_seconds = Bounds::infinity;
    std::string fastest;
    for (int round = 0; round < settings.round_count; ++round) {
        sunlit_seconds = std::min(sunlit_seconds, measure_fastest(build_sunlit));
        for (const bench::ReferenceRenderer& reference : renderers) {
            const double seconds =
                measure_fastest([&] { return reference.build(scene, bench::BuildQuality::low); });
            fastest = seconds < other_seconds ? reference.name + " low" : fastest;
            other_seconds = std::min(other_seconds, seconds);
        }
    }
    print_row("build", name, sunlit_seconds, other_seconds, fastest);
}

/// `scenes` holds the LBVH and the SAH build.
void compare_view(const std::vector<PreparedScene>& scenes, const bench::BenchmarkView& view,
                  const std::vector<bench::BuiltReference>& built, int round_count) {
    Image image(view.options.width, view.options.height, PixelFormat::rgb8);
    RenderOptions standard = view.options;
    standard.preset = Preset::standard;
    scenes[0].warm_up(standard);
    const bench::Comparison frame = bench::compare_frames(
        scenes[0], view.options, built, round_count,
        {[&] { render(scenes[1], view.options, canvas_of(image)); },
         [&] { render(scenes[0], standard, canvas_of(image)); },
         [&] { with_threads(1, [&] { render(scenes[0], view.options, canvas_of(image)); }); }});
    print_row("frame", view.name, frame);
    print_row("thorough", view.name, frame, 1);
    print_row("standard", view.name, frame, 2);
    print_row("threads", view.name, frame.sunlit_seconds[0], frame.sunlit_seconds[3],
              "sunlit on one thread");
}

void compare_ray_sets(const std::vector<PreparedScene>& scenes, const bench::BenchmarkView& view,
                      const std::vector<bench::BuiltReference>& built, int round_count) {
    for (const auto& [kind, rays] :
         {std::pair{"random", bench::make_random_rays(scenes[0])},
          {"diffuse", bench::make_diffuse_rays(scenes[0], view.options)}}) {
        for (const bool nearest : {true, false}) {
            const bench::Comparison result =
                bench::compare_queries(scenes, rays, nearest, built, round_count);
            const std::string task = std::format("{} {}", kind, nearest ? "nearest" : "occluded");
            print_row(task, view.name, result);
            print_row(task + ", thorough", view.name, result, 1);
        }
    }
}

void run(const Settings& settings) {
    std::map<std::string, std::vector<bench::BenchmarkView>> views_by_mesh;
    for (const bench::BenchmarkView& view : bench::read_views()) {
        if (is_selected(view.name, settings.views)) {
            views_by_mesh[view.mesh].push_back(view);
        }
    }
    for (const auto& [name, views] : views_by_mesh) {
        const Scene scene = load(settings.meshes / (name + ".ply"));

        if (is_selected("build", settings.tasks)) {
            compare_builds(scene, name, settings);
        }
        if (!is_selected("frame", settings.tasks) && !is_selected("rays", settings.tasks)) {
            continue;
        }
        const std::vector scenes{PreparedScene(scene, {settings.isa}),
                                 PreparedScene(scene, {settings.isa, true})};
        const std::vector<bench::BuiltReference> built =
            bench::build_references(scene, settings.references);
        for (const bench::BenchmarkView& view : views) {
            if (is_selected("frame", settings.tasks)) {
                compare_view(scenes, view, built, settings.round_count);
            }
            if (is_selected("rays", settings.tasks) && view.name == view.mesh) {
                compare_ray_sets(scenes, view, built, std::min(settings.round_count, 3));
            }
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    Settings settings;
    CLI::App app("Times sunlit beside Embree.");
    app.add_option("meshes", settings.meshes, "The directory that make_meshes.py filled")
        ->required();
    app.add_option("--views", settings.views, "Only these views")->delimiter(',');
    app.add_option("--tasks", settings.tasks, "Only these of build, frame and rays")
        ->delimiter(',');
    app.add_option("--references", settings.references,
                   "Only reference renderers whose name contains this, such as 'medium'");
    app.add_option("--isa", settings.isa, "sunlit's instruction set");
    app.add_option("--rounds", settings.round_count, "Each time is the fastest of this many");
    CLI11_PARSE(app, argc, argv);
    run(settings);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
}
