// Instances and indexed leaves, against the reference tracer and against flattened, expanded
// copies.
#include <ranges>

#include "core/accel/bvh/triangle_bvh.hpp"
#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

/// Rotated, mirrored, non-uniformly scaled and sheared copies of `mesh`, around `center`.
Scene make_instanced_scene(Mesh mesh, int count, unsigned seed, Vec3 center = {}) {
    const auto shared = std::make_shared<const Mesh>(std::move(mesh));
    std::mt19937 random(seed);
    Scene scene;
    for (int i = 0; i < count; ++i) {
        const Vec3 x = normalize(make_random_point(random));
        const Vec3 y = normalize(cross(x, make_random_point(random)));
        const Vec3 z = cross(x, y) + x * (i % 5 == 0 ? 0.7 : 0);
        scene.objects.push_back({shared,
                                 {x * (i % 2 == 0 ? 0.2 : -0.2), y * (i % 3 == 0 ? 0.04 : 0.3),
                                  z * 0.25, center + make_random_point(random)}});
    }
    return scene;
}

/// All the scene's triangles as one mesh, in the order of `Canvas::id`.
Mesh merge_objects(const Scene& scene, Vec3 origin = {}) {
    Mesh merged{.origin = origin};
    for (const Object& object : scene.objects) {
        const Mesh& mesh = *std::get<std::shared_ptr<const Mesh>>(object.geometry);
        for (const Triangle& triangle : mesh.triangles) {
            const auto get_vertex = [&](int k) {
                return object.transform.point(to_vec3(mesh.positions[triangle[k]]) + mesh.origin) -
                       origin;
            };
            add_triangle(merged, get_vertex(0), get_vertex(1), get_vertex(2));
        }
    }
    return merged;
}

/// A square of `side` by `side` cells from the origin to (1, 0, 1), with shared vertices.
Mesh make_grid(std::uint32_t side, double ripple_height) {
    Mesh mesh;
    for (std::uint32_t z = 0; z <= side; ++z) {
        for (std::uint32_t x = 0; x <= side; ++x) {
            const double height =
                ripple_height * std::sin(20.0 * x / side) * std::sin(30.0 * z / side);
            mesh.positions.push_back(to_float3({double(x) / side, height, double(z) / side}));
            if (const std::uint32_t first = z * (side + 1) + x; x < side && z < side) {
                mesh.triangles.push_back({first, first + side + 1, first + 1});
                mesh.triangles.push_back({first + 1, first + side + 1, first + side + 2});
            }
        }
    }
    return mesh;
}

int count_differing_pixels(const Layers& a, const Layers& b, int tolerance) {
    return std::ranges::count_if(std::views::zip(a.pixels, b.pixels), [&](const auto& pair) {
        return std::abs(std::get<0>(pair)[1] - std::get<1>(pair)[1]) > tolerance;
    });
}

class Instances : public EachIsa {
protected:
    static PrepareOptions get_instancing_options() {
        return {.isa = GetParam(), .flattening_budget = 0};
    }
};

TEST_P(Instances, MatchTheReferenceAndNameTheirObjectAndTriangle) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        SCOPED_TRACE(seed);
        const Vec3 center = seed == 2 ? Vec3{4e6, 100, -7e6} : Vec3{};
        Scene scene = make_instanced_scene(make_sphere(4), 40, seed, center);
        scene.objects[7].transform.y = {};
        scene.objects.push_back(
            {std::make_shared<const Mesh>(make_box({-2, -1.5, -2}, {4, 0.1, 4})),
             {.translation = center}});
        const Mesh merged = merge_objects(scene, center);
        const RenderOptions options{
            .width = 80,
            .height = 70,
            .preset = Preset::plain,
            .camera = {.position = center + Vec3{1, 1.5, 2} * (seed == 4 ? 0.3 : 1),
                       .target = center,
                       .fov_degrees = 60,
                       .orthographic = seed == 3},
            .sun = {Vec3{0.3 * seed - 1, 1, 0.4}}};
        const Layers actual(scene, options, get_instancing_options());
        int mismatch_count = 0;
        for (int i = 0; i < int(actual.pixels.size()); ++i) {
            const int row = i / options.width;
            const auto [hit, brightness] =
                shade_exactly(merged, actual.view, options, i % options.width + 0.5, row + 0.5);
            // The two sides of the flattened sphere, object 7, coincide.
            const bool is_same =
                actual.id[i] == hit.triangle || (actual.object[i] == 7 && hit.triangle / 64 == 7);
            mismatch_count += is_same && std::abs(actual.pixels[i][1] - brightness) < 0.6 ? 0 : 1;
            ASSERT_EQ(actual.object[i], actual.id[i] < 0 ? -1 : actual.id[i] / 64);
            ASSERT_EQ(actual.triangle[i], actual.id[i] % 64);
        }
        EXPECT_LE(mismatch_count, 2);
    }
}

TEST_P(Instances, ShadeLikeFlattenedCopies) {
    Mesh sphere = make_sphere(16);
    sphere.normals = sphere.positions;
    Scene scene = make_instanced_scene(sphere, 30, 5);
    scene.objects[3].material = Material{.color = {0.1f, 0.9f, 0.1f}};
    const RenderOptions options{
        .width = 120, .height = 90, .camera = {.position = Vec3{1, 2, 4}, .target = Vec3{}}};
    EXPECT_LE(count_differing_pixels({scene, options, get_instancing_options()},
                                     {scene, options, {GetParam()}}, 4),
              20);
    const Bounds expected = summarize(scene).bounds;
    const Bounds actual = PreparedScene(scene, get_instancing_options()).bounds();
    EXPECT_LT(length(actual.lower - expected.lower) + length(actual.upper - expected.upper), 1e-4);
}

TEST_P(Instances, LeaveNoCrackAndNoSelfShadowOnATiledFloor) {
    const auto tile = std::make_shared<const Mesh>(make_grid(8, 0));
    Scene scene;
    for (int x = -8; x < 8; ++x) {
        for (int z = -8; z < 8; ++z) {
            const Transform mirrored{.x = {-1, 0, 0}, .translation = {x + 1.0, 0, double(z)}};
            const Transform rotated{
                .x = {0, 0, 1}, .z = {-1, 0, 0}, .translation = {x + 1.0, 0, double(z)}};
            scene.objects.push_back({tile, (x + z) % 2 == 0 ? mirrored : rotated});
        }
    }
    // The middle row and column of rays run exactly along seams.
    for (const Vec3 position : {Vec3{0, 9, 0}, {0, 7, 2}, {3, 7, 3}}) {
        const Layers actual(scene,
                            {.width = 129,
                             .height = 129,
                             .preset = Preset::plain,
                             .camera = {.position = position, .target = Vec3{}},
                             .sun = {Vec3{1, 0.05, 0.3}}},
                            get_instancing_options());
        EXPECT_EQ(std::ranges::count(actual.id, -1), 0);
        EXPECT_EQ(std::ranges::count(actual.shadow, 1), 0);
    }
}

TEST_P(Instances, AnswerQueriesLikeTheReferenceAndSpawnSafeRays) {
    const Vec3 center{-3e5, 20, 5e6};
    Scene scene = make_instanced_scene(make_sphere(4), 60, 6, center);
    scene.objects.push_back(
        {std::make_shared<const Mesh>(make_box({-0.2, -0.2, -0.2}, {0.4, 0.4, 0.4})),
         {.translation = center}});
    const Mesh merged = merge_objects(scene, center);
    std::mt19937 random(8);
    std::vector<Ray> rays(1000);
    for (Ray& ray : rays) {
        ray = {center + make_random_point(random), to_float3(make_random_point(random))};
    }
    for (const PrepareOptions& options : {get_instancing_options(), PrepareOptions{GetParam()}}) {
        const PreparedScene prepared(scene, options);
        std::vector<Hit> hits(rays.size());
        std::vector<std::uint8_t> blocked(rays.size());
        intersect(prepared, rays, hits);
        occluded(prepared, rays, blocked);
        std::vector<Ray> spawned;
        std::vector<std::uint32_t> sources;
        for (const auto& [ray, hit, is_blocked] : std::views::zip(rays, hits, blocked)) {
            const ExactHit expected = trace_exactly(merged, ray.origin, to_vec3(ray.direction));
            ASSERT_EQ(int(hit.triangle), expected.triangle);
            ASSERT_EQ(is_blocked, expected.triangle < 0 ? 0 : 1);
            if (expected.triangle >= 0) {
                ASSERT_EQ(hit.object * 64 + hit.primitive, hit.triangle);
                ASSERT_LT(length(hit.position - ray.origin - to_vec3(ray.direction) * expected.t),
                          1e-4);
                ASSERT_LT(hit.position_error, 1e-5);
                const Vec3 tangent = cross(to_vec3(hit.normal), make_random_point(random));
                for (const double slope : {-1.0, -1e-4, 1e-4, 1.0}) {
                    spawned.push_back(
                        hit.spawn_ray(to_float3(tangent + to_vec3(hit.normal) * slope)));
                    sources.push_back(hit.triangle);
                }
            }
        }
        ASSERT_GT(spawned.size(), 1000);
        hits.resize(spawned.size());
        intersect(prepared, spawned, hits);
        for (const auto& [hit, source] : std::views::zip(hits, sources)) {
            ASSERT_NE(hit.triangle, source);
        }
    }
}

TEST_P(Instances, LetQueriesPassThroughCutOuts) {
    // The left texel is transparent.
    Mesh mesh = make_grid(4, 0);
    for (const Float3& position : mesh.positions) {
        mesh.uvs.push_back({position[0], position[2]});
    }
    mesh.materials = {{.texture = std::make_shared<const Texture>(
                           Texture{2, 1, {{255, 255, 255, 0}, {255, 255, 255, 255}}}),
                       .alpha_cutoff = 0.5f}};
    Scene scene = scene_of(mesh);
    scene.objects.push_back(
        {scene.objects[0].geometry, {.x = {-1, 0, 0}, .translation = {1, -1, 0}}});
    const std::vector<Ray> rays{{{0.7, 1, 0.4}, {0, -1, 0}},
                                {{0.3, 1, 0.4}, {0, -1, 0}},
                                {{0.3, 1, 0.4}, {0, -1, 0}, 0, 1.5f}};
    for (const PrepareOptions& options : {get_instancing_options(), PrepareOptions{GetParam()}}) {
        const PreparedScene prepared(scene, options);
        std::vector<Hit> hits(3);
        std::vector<std::uint8_t> blocked(3);
        intersect(prepared, rays, hits);
        occluded(prepared, rays, blocked);
        EXPECT_EQ((std::array{hits[0].object, hits[1].object, hits[2].object}),
                  (std::array{0U, 1U, no_index}));
        EXPECT_EQ(blocked, (std::vector<std::uint8_t>{1, 1, 0}));
    }
}

TEST_P(Instances, HoldMoreThanFourBillionTriangles) {
    const auto tile = std::make_shared<const Mesh>(make_grid(256, 0));
    Scene scene;
    for (int x = 0; x < 200; ++x) {
        for (int z = 0; z < 200; ++z) {
            scene.objects.push_back({tile, {.translation = {double(x), 0, double(z)}}});
        }
    }
    const PreparedScene prepared(scene, {GetParam()});
    EXPECT_EQ(prepared.triangles(), 40'000 * std::uint64_t{131'072});
    const Ray ray{{199.001, 1, 198.001}, {0, -1, 0}};
    Hit hit;
    intersect(prepared, {&ray, 1}, {&hit, 1});
    EXPECT_EQ((std::array{hit.object, hit.primitive, hit.triangle}),
              (std::array{39'998U, 0U, no_index - 1}));
    const RenderOptions options{
        .width = 1,
        .height = 1,
        .camera = {.position = Vec3{150.5, 3, 20.5}, .target = Vec3{150.5, 0, 21.5}}};
    std::int32_t index = 0;
    render(prepared, options, {.object = &index});
    EXPECT_EQ(index, 150 * 200 + 21);
    EXPECT_THROW(render(prepared, options, {.id = &index}), Error);
}

TEST_P(Instances, GiveTheSameImageFromIndexedLeavesAndLeaveASharedMeshIntact) {
    Mesh mesh = make_grid(std::sqrt(bvh::min_indexed_triangle_count / 2) + 1, 0.04);
    mesh.triangles[1000] = {5, 5, 9};
    mesh.positions[70'000][1] = NAN;
    // Unused vertices make the mesh look like a triangle soup, which gets expanded leaves.
    Mesh padded = mesh;
    padded.positions.resize(3 * mesh.triangles.size(), mesh.positions[0]);
    const RenderOptions options{
        .width = 64, .height = 48, .camera = {.zoom = 3}, .sun = {Vec3{1, 0.3, 0.2}}};
    const PreparedScene expanded(scene_of(std::move(padded)), {GetParam()});
    const Image expected = render(expanded, options);

    Scene scene = scene_of(std::move(mesh));
    EXPECT_EQ(PreparedScene(Scene(scene), {GetParam()}).triangles(), expanded.triangles());
    const PreparedScene indexed(std::move(scene), {GetParam()});
    EXPECT_EQ(render(indexed, options).pixels, expected.pixels);

    std::mt19937 random(3);
    std::vector<Ray> rays(2000);
    for (Ray& ray : rays) {
        ray = {Vec3{0.5, 0, 0.5} + make_random_point(random) * 0.4,
               to_float3(make_random_point(random))};
    }
    std::vector<Hit> expected_hits(rays.size());
    std::vector<Hit> actual_hits(rays.size());
    intersect(expanded, rays, expected_hits);
    intersect(indexed, rays, actual_hits);
    EXPECT_TRUE(std::ranges::equal(actual_hits, expected_hits, {}, &Hit::triangle, &Hit::triangle));
}

SUNLIT_FOR_EACH_ISA(Instances);

}  // namespace
}  // namespace sunlit::test
