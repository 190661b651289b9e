// The `plain` frame of a mesh instanced on a grid, beside Embree's own instancing.
// Usage: embree_instance_benchmark MESH.ply COUNT [REFERENCE]
#include <format>
#include <print>
#include <random>
#include <sunlit/load.hpp>

#include "bench/embree/comparison.hpp"

namespace sunlit::bench {
namespace {

/// The meshes of make_meshes.py are at most 2 across.
constexpr double grid_spacing = 2.5;

/// `count` randomly rotated and scaled instances on a square grid, over a ground quad.
Scene make_grid_scene(Mesh mesh, int count) {
    // The last two triangles and four vertices are the mesh's own ground.
    mesh.triangles.resize(mesh.triangles.size() - 2);
    mesh.positions.resize(mesh.positions.size() - 4);
    const auto shared = std::make_shared<const Mesh>(std::move(mesh));
    const int side = std::ceil(std::sqrt(count));
    const float half = side * grid_spacing / 2;
    Scene scene = scene_of(
        {.positions = {{-half, 0, -half}, {-half, 0, half}, {half, 0, half}, {half, 0, -half}},
         .triangles = {{0, 1, 2}, {0, 2, 3}}});
    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform;
    for (int i = 0; i < count; ++i) {
        const double angle = radians(360 * uniform(random));
        const double scale = 0.7 + 0.3 * uniform(random);
        const Vec3 x = Vec3{std::cos(angle), 0, std::sin(angle)} * scale;
        const int row = i / side;
        scene.objects.push_back(
            {shared,
             {x,
              {0, scale, 0},
              {-x.z, 0, x.x},
              {(i % side + 0.5) * grid_spacing - half, 0, (row + 0.5) * grid_spacing - half}}});
    }
    return scene;
}

void compare_instancing(const std::filesystem::path& path, int count, const std::string& filter) {
    const Scene scene = make_grid_scene(
        *std::get<std::shared_ptr<const Mesh>>(load(path).objects.at(0).geometry), count);
    const PreparedScene prepared(scene, {.flattening_budget = 0});
    const std::vector<BuiltReference> built = build_references(scene, filter);
    const double half = prepared.bounds().upper.x;
    const std::pair<const char*, Camera> views[] = {
        {"from above",
         {.position = Vec3{0.5, 1.1, 0.9} * half, .target = Vec3{}, .fov_degrees = 40}},
        {"from within", {.position = Vec3{5, 5, 9}, .target = Vec3{}, .fov_degrees = 40}}};
    for (const auto& [name, camera] : views) {
        const RenderOptions options{
            .preset = Preset::plain, .camera = camera, .sun = {Vec3{-0.5, 0.7, 0.5}}};
        print_row(name, std::format("{} x `{}`", count, path.stem().string()),
                  compare_frames(prepared, options, built, 2));
    }
}

}  // namespace
}  // namespace sunlit::bench

int main(int argc, char** argv) try {
    if (argc < 3) {
        throw sunlit::Error("usage: embree_instance_benchmark MESH.ply COUNT [REFERENCE]");
    }
    sunlit::bench::compare_instancing(argv[1], std::stoi(argv[2]), argc > 3 ? argv[3] : "");
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
}
