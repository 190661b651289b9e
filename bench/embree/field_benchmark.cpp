// The `plain` frame of height maps and point clouds, beside Embree's of the same triangles and
// spheres. Usage: embree_field_benchmark height-map|points SIZE [REFERENCE]
#include <format>
#include <print>

#include "bench/embree/comparison.hpp"
#include "bench/micro/field_scenes.hpp"

namespace sunlit::bench {
namespace {

void compare(const std::string& kind, const Scene& scene, const Scene& reference_scene,
             const std::string& filter) {
    const PreparedScene prepared(scene);
    const auto built = build_references(reference_scene, filter);
    const std::pair<const char*, RenderOptions> views[] = {
        {"automatic view", {.preset = Preset::plain}},
        {"close, low sun",
         {.preset = Preset::plain,
          .camera = {.pitch_degrees = 20, .zoom = 2.5},
          .sun = {.direction = SunAngles{.elevation_degrees = 20}}}}};
    for (const auto& [name, options] : views) {
        print_row(name, kind, compare_frames(prepared, options, built, 5));
    }
}

}  // namespace
}  // namespace sunlit::bench

int main(int argc, char** argv) try {
    using namespace sunlit;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() < 2 || (arguments[0] != "height-map" && arguments[0] != "points")) {
        throw Error("usage: embree_field_benchmark height-map|points SIZE [REFERENCE]");
    }
    const int size = std::stoi(arguments[1]);
    const std::string filter = arguments.size() > 2 ? arguments[2] : "";
    if (arguments[0] == "height-map") {
        const HeightMap map = bench::fractal_hills(size);
        bench::compare(std::format("a {0}x{0} height map", size),
                       {.objects = {{.geometry = Field(map)}}}, scene_of(bench::triangles_of(map)),
                       filter);
    } else {
        Mesh cloud = bench::scanned_knot(size);
        // Both get the radius that holds eight points of the knot, whose area is about 115.
        cloud.point_radius = std::sqrt(8 * 115 / (3.14159 * size));
        bench::compare(std::format("{} points", size), scene_of(cloud), scene_of(cloud), filter);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
}
