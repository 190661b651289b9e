// `intersect` and `occluded` against the depth layer, and against analytic answers.
#include <random>
#include <ranges>
#include <sunlit/query.hpp>

#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

std::vector<Hit> trace_hits(const PreparedScene& scene, const std::vector<sunlit::Ray>& rays) {
    std::vector<Hit> hits(rays.size());
    std::vector<std::uint8_t> blocked(rays.size());
    intersect(scene, rays, hits);
    occluded(scene, rays, blocked);
    EXPECT_TRUE(std::ranges::equal(hits, blocked, {},
                                   [](const Hit& hit) { return hit.object != no_index ? 1 : 0; }));
    return hits;
}

/// One object of each kind, each filling about the box from -1 to 1.
std::vector<Object> make_query_objects() {
    HeightMap map =
        make_height_map(60, 60, [](int x, int z) { return get_hills_height(x / 30.0, z / 30.0); });
    map.cell_width = map.cell_depth = 1.0 / 30;
    Mesh spheres = make_sphere_points(300);
    spheres.point_radius = 0.1;
    return {{.geometry = Field(Shape{Sphere{}}), .transform = {.y = {0.2, 0.5, 0}}},
            {.geometry = Field(Shape{Torus{}})},
            {.geometry = Field(Shape{Plane{.normal = {0.1, 1, 0}}})},
            {.geometry = Field(Cloud{.size = {4, 4, 4}, .billows = 0, .threshold = 0.5})},
            {.geometry = Field(Terrain{.height = 0.3, .feature_size = 1, .octaves = 3})},
            {.geometry = Field(map), .transform = {.translation = {-1, 0, -1}}},
            scene_of(make_sphere_points(3000)).objects[0],
            scene_of(spheres).objects[0]};
}

TEST(FieldQuery, HitsMatchTheDepthAndNormalLayersAndSpawnedRaysEscape) {
    const Object wall = scene_of({.positions = {{-9, -9, -0.5}, {9, -9, -0.5}, {0, 0.2, -0.5}},
                                  .triangles = {{0, 1, 2}}})
                            .objects[0];
    for (const auto& [kind, object] : std::views::enumerate(make_query_objects())) {
        for (const std::string& isa : available_isas()) {
            SCOPED_TRACE(testing::Message() << "kind " << kind << " " << isa);
            const Scene scene{.objects = {object, wall}};
            const PreparedScene prepared(scene, {isa});
            const auto pixels = render_aovs(scene, make_view_options({0.5, 3, 2}, {}, 72), isa);
            std::vector<sunlit::Ray> rays;
            rays.reserve(std::size(pixels));
            for (const Pixel& pixel : pixels) {
                rays.push_back({pixel.ray.origin, to_float3(pixel.ray.direction)});
            }
            int mismatch_count = 0;
            std::vector<sunlit::Ray> spawned;
            for (const auto& [pixel, hit] : std::views::zip(pixels, trace_hits(prepared, rays))) {
                const bool matches =
                    pixel.is_hit() ? std::abs(hit.distance - pixel.depth) < 5e-3 &&
                                         hit.object == (pixel.id == 0 ? 1U : 0U) &&
                                         hit.triangle == std::uint32_t(pixel.id) &&
                                         std::abs(dot(to_vec3(hit.normal), pixel.normal)) > 0.98 &&
                                         length(hit.position - pixel.get_position()) < 6e-3
                                   : hit.object == no_index;
                mismatch_count += matches ? 0 : 1;
                if (hit.object == 0 && hit.position.z > -0.3 &&
                    (kind != 7 || dot(to_vec3(hit.normal), hit.position) > 0.9)) {
                    spawned.push_back(hit.spawn_ray(hit.normal));
                    spawned.back().t_max = 0.02;
                }
            }
            EXPECT_LE(mismatch_count, 50);
            EXPECT_GT(spawned.size(), 300);
            EXPECT_EQ(std::ranges::count(trace_hits(prepared, spawned), 0U, &Hit::object), 0);
        }
    }
}

TEST(FieldQuery, RespectsTheRayIntervalAndADistantOrigin) {
    const std::vector<Object> objects{
        {.geometry = Field(Shape{Sphere{}})},
        {.geometry = Field(Shape{Box{}})},
        scene_of({.positions = {{0, 0, 0}}, .point_radius = 1}).objects[0]};
    for (const Object& object : objects) {
        const auto hits = trace_hits(PreparedScene(Scene{.objects = {object}}),
                                     {{{0, 0, 5}, {0, 0, -2}},
                                      {{0, 0, 5}, {0, 0, -2}, 0, 1.9f},
                                      {{0, 0, 5}, {0, 0, -2}, 3.1f},
                                      {{0, 0, 5}, {0, 0, 0}},
                                      {{0, std::nan(""), 5}, {0, 0, -1}},
                                      {{0, 0, 1e6}, {0, 0, -1}}});
        EXPECT_NEAR(hits[0].distance, 2, 1e-4);
        EXPECT_NEAR(hits[0].normal[2], 1, 1e-4);
        EXPECT_EQ(hits[0].primitive, no_index);
        EXPECT_EQ(std::ranges::count(hits, no_index, &Hit::object), 4);
        EXPECT_NEAR(hits[5].position.z, 1, 1e-4);
    }
}

TEST(FieldQuery, TerrainOccludesDownwardRaysAndNoUpwardRayFromItsSurface) {
    const PreparedScene scene(make_scene({Terrain{}}));
    std::vector<sunlit::Ray> rays;
    rays.reserve(5000);
    for (int i = 0; i < 5000; ++i) {
        rays.push_back({{3.7 * i, 2000, -2.9 * i}, {0.3f, -1, 0.1f}});
    }
    std::vector<sunlit::Ray> upward;
    for (const Hit& hit : trace_hits(scene, rays)) {
        ASSERT_EQ(hit.object, 0);
        upward.push_back(hit.spawn_ray({0, 1, 0}));
    }
    EXPECT_EQ(std::ranges::count(trace_hits(scene, upward), 0U, &Hit::object), 0);
}

TEST(FieldBvh, ManyObjectsMatchBruteForceInImagesShadowsAndQueries) {
    constexpr double radius = 0.07;
    std::mt19937 random(4);
    std::uniform_real_distribution<float> coordinate(-1, 1);
    std::vector<Vec3> centers;
    Scene scene;
    for (int i = 0; i < 300; ++i) {
        const Float3 center{coordinate(random), coordinate(random), coordinate(random)};
        centers.push_back(to_vec3(center));
        // The same sphere as a closed form, as a distance field and as a point.
        const Shape sphere{Sphere{centers.back(), radius}};
        scene.objects.push_back(
            i % 3 == 2
                ? scene_of({.positions = {center}, .point_radius = radius}).objects[0]
                : Object{Field(i % 3 == 0 ? sphere
                                          : make_combination(Operation::intersect, {sphere}))});
    }
    const auto find_nearest = [&](const Ray& ray) {
        std::pair nearest{miss, -1};
        for (const auto& [index, center] : std::views::enumerate(centers)) {
            nearest = std::min(nearest, {intersect_sphere(ray, center, radius), int(index)});
        }
        return nearest;
    };
    const RenderOptions options = make_view_options({1, 2, 3}, {}, 130);
    for (const std::string& isa : available_isas()) {
        const auto pixels = render_aovs(scene, options, isa);
        std::vector<sunlit::Ray> rays;
        rays.reserve(std::size(pixels));
        for (const Pixel& pixel : pixels) {
            rays.push_back({pixel.ray.origin, to_float3(pixel.ray.direction)});
        }
        int hit_error_count = 0;
        int shadow_error_count = 0;
        for (const auto& [pixel, hit] :
             std::views::zip(pixels, trace_hits(PreparedScene(scene, {isa}), rays))) {
            const auto [depth, index] = find_nearest(pixel.ray);
            hit_error_count += pixel.id != index || int(hit.object) != index ? 1 : 0;
            if (index >= 0 && pixel.id == index) {
                const Vec3 sun = std::get<Vec3>(options.sun.direction);
                const bool is_dark =
                    dot(pixel.normal, sun) <= 0 ||
                    find_nearest({pixel.ray.get_point(depth) + pixel.normal * 1e-6, sun}).second >=
                        0;
                shadow_error_count += is_dark != (pixel.shadow > 0) ? 1 : 0;
            }
        }
        EXPECT_GT(count_hits(pixels), 4000);
        EXPECT_LE(hit_error_count, 10) << isa;
        EXPECT_LE(shadow_error_count, count_hits(pixels) / 100) << isa;
    }
}

TEST(FieldBvh, WorkFollowsTheRaysAndNotTheObjectCount) {
    Scene scene = make_scene({Shape{Plane{}}});
    for (int i = 0; i < 2500; ++i) {
        scene.objects.push_back(
            {Field(Shape{Sphere{{double(i % 50), 0.5, std::floor(i / 50.0)}, 0.4}})});
    }
    Image image(128, 128, PixelFormat::rgb8);
    const WorkCounters work =
        render(PreparedScene(scene), make_view_options({25, 60, 40}, {25, 0, 25}, 128),
               canvas_of(image), {.measure = true})
            .counters;
    EXPECT_LT(work.field_evaluations, 4 * (work.camera_rays + work.shadow_rays));
}

TEST(FieldBvh, EachOfSeveralCloudsAttenuatesAShadowOnce) {
    RenderOptions options = make_view_options({0, 1, 2}, {}, 70);
    options.sun.direction = Vec3{0, 1, 0};
    Scene scene = make_scene({Shape{Plane{}}});
    std::vector<std::vector<Pixel>> images;
    for (int i = 0; i < 3; ++i) {
        scene.objects.push_back({Field(
            Cloud{.centre = {0, 5.0 + 3 * i, 0}, .size = {2, 2, 2}, .density = 1, .billows = 0})});
        images.push_back(render_aovs(scene, options));
    }
    EXPECT_LT(images[0][35 * 70 + 35].color.r, 0.7);
    for (const auto& [one, three] : std::views::zip(images[0], images[2])) {
        ASSERT_NEAR(three.color.r, std::pow(one.color.r, 3), 0.005);
    }
}

}  // namespace
}  // namespace sunlit::field_test
