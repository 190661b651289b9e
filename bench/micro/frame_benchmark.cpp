// The phases of a mesh render, for each view whose mesh is in the directory given.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <optional>
#include <sunlit/load.hpp>
#include <sunlit/render.hpp>

#include "bench/micro/views.hpp"

namespace {

using namespace sunlit;

/// Holds one mesh at a time, as the large ones take gigabytes.
struct Loaded {
    std::filesystem::path file;
    Scene scene;
    std::optional<PreparedScene> prepared;

    static const Loaded& get(const std::filesystem::path& file) {
        static Loaded last;
        if (last.file != file) {
            last = {};
            last = {file, load(file)};
            const char* const isa = std::getenv("SUNLIT_BENCH_ISA");
            last.prepared.emplace(last.scene, PrepareOptions{isa == nullptr ? "" : isa});
        }
        return last;
    }
};

void time_build(benchmark::State& state, const std::filesystem::path& file, Preset preset) {
    const Loaded& loaded = Loaded::get(file);
    for ([[maybe_unused]] auto run : state) {
        PreparedScene(loaded.scene).warm_up({.preset = preset});
    }
    state.SetItemsProcessed(state.iterations() * loaded.prepared.value().triangles());
}

void time_frame(benchmark::State& state, const std::filesystem::path& file,
                const RenderOptions& options) {
    const PreparedScene& scene = Loaded::get(file).prepared.value();
    Image image(options.width, options.height, PixelFormat::rgb8);
    const WorkCounters work = render(scene, options, canvas_of(image), {.measure = true}).counters;
    for ([[maybe_unused]] auto run : state) {
        render(scene, options, canvas_of(image));
    }
    state.SetItemsProcessed(state.iterations() * (work.camera_rays + work.shadow_rays));
    state.counters["boxes"] = work.boxes;
    state.counters["triangles"] = work.triangles;
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (argc != 2) {
        throw Error("name the directory that bench/meshes/make_meshes.py filled");
    }
    for (const bench::BenchmarkView& view : bench::read_views()) {
        const std::filesystem::path file = std::filesystem::path(argv[1]) / (view.mesh + ".ply");
        if (!std::filesystem::exists(file)) {
            continue;
        }
        const auto add = [&](const std::string& phase, auto function, const auto& setting) {
            benchmark::RegisterBenchmark((phase + "/" + view.name).c_str(), function, file, setting)
                ->Unit(benchmark::kMillisecond)
                ->UseRealTime();
        };
        if (view.name == view.mesh) {
            add("build", time_build, Preset::plain);
            add("build_and_smooth", time_build, Preset::standard);
        }
        RenderOptions options = view.options;
        options.shadows = false;
        add("camera_rays", time_frame, options);
        options.shadows = true;
        add("camera_and_shadow_rays", time_frame, options);
        options.preset = Preset::standard;
        add("standard", time_frame, options);
    }
    benchmark::RunSpecifiedBenchmarks();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
}
