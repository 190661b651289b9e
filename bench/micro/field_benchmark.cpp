// The time of a 1920x1080 frame of each marched kind, and of preparing the large ones.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <sunlit/render.hpp>

#include "bench/micro/field_scenes.hpp"

namespace sunlit::bench {
namespace {

Scene make_scene(Field field) { return {.objects = {{.geometry = std::move(field)}}}; }

Scene make_blended_shapes() {
    return make_scene(Shape{Combination{.blend = 0.4,
                                        .parts = {{Torus{.major_radius = 1.2, .minor_radius = 0.3}},
                                                  {Sphere{{0, 0.7, 0}, 0.7}},
                                                  {Box{{0.9, 0.9, 0}, {0.6, 0.6, 0.6}}}}}});
}

/// 5,000 copies of a shape, jittered about a square grid.
Scene make_shape_grid(const Shape& shape) {
    Scene scene;
    for (int i = 0; i < 5000; ++i) {
        const Vec3 center{3.0 * (i % 71), 2 * std::sin(i), 3 * std::floor(i / 71.0)};
        scene.objects.push_back({.geometry = Field(shape), .transform = {.translation = center}});
    }
    return scene;
}

void time_frames(benchmark::State& state, const Scene& scene, const RenderOptions& options) {
    const PreparedScene prepared(scene);
    Image image(options.width, options.height, PixelFormat::rgb8);
    for ([[maybe_unused]] auto _ : state) {
        render(prepared, options, canvas_of(image));
    }
    const WorkCounters work =
        render(prepared, options, canvas_of(image), {.measure = true}).counters;
    state.counters["steps/ray"] = double(work.field_evaluations) / double(work.camera_rays);
}

void time_preparation(benchmark::State& state, const Scene& scene) {
    for ([[maybe_unused]] auto _ : state) {
        benchmark::DoNotOptimize(PreparedScene(scene));
    }
}

/// Run it alone, since it reads the peak memory of the whole process.
void measure_height_map_memory(benchmark::State& state) {
    constexpr int side = 16384;
    time_frames(state, make_scene(fractal_hills(side)), {.preset = Preset::plain});
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["bytes/sample"] = 1024.0 * double(usage.ru_maxrss) / side / side;
}

template <class Job>
void add(const std::string& name, const Job& job) {
    benchmark::RegisterBenchmark(name.c_str(), job)->UseRealTime()->Unit(benchmark::kMillisecond);
}

void add_kind(const std::string& name, Scene (*make)()) {
    const std::pair<const char*, RenderOptions> variants[] = {
        {"/gradient", {.preset = Preset::plain, .normals = Normals::gradient}},
        {"/rays", {.preset = Preset::plain, .normals = Normals::rays}},
        {"/standard", {}}};
    for (const auto& variant : variants) {
        add(name + variant.first,
            [=](benchmark::State& state) { time_frames(state, make(), variant.second); });
    }
    add(name + "/prepare", [=](benchmark::State& state) { time_preparation(state, make()); });
}

void add_all() {
    add_kind("shapes", make_blended_shapes);
    add_kind("spheres_5k", [] { return make_shape_grid({Sphere{}}); });
    add_kind("tori_5k", [] { return make_shape_grid({Torus{}}); });
    add_kind("sponge", [] { return make_scene(Shape{MengerSponge{}}); });
    add_kind("mandelbulb", [] { return make_scene(Shape{Mandelbulb{}}); });
    add_kind("terrain", [] { return make_scene(Terrain{}); });
    add_kind("cloud", [] { return make_scene(Cloud{}); });
    add_kind("height_map_256", [] { return make_scene(fractal_hills(256)); });
    add_kind("height_map_2048", [] { return make_scene(fractal_hills(2048)); });
    add_kind("points_50k", [] { return scene_of(scanned_knot(50'000)); });
    add_kind("points_5M", [] { return scene_of(scanned_knot(5'000'000)); });
    add("height_map_16384", measure_height_map_memory);
}

}  // namespace
}  // namespace sunlit::bench

int main(int argc, char** argv) {
    sunlit::bench::add_all();
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
