// All kinds in one scene.
#include <sunlit/threads.hpp>

#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

/// One of each kind, each a level sheet from -1 to 1 at about y = 0.
std::vector<Object> make_sheets() {
    Mesh points{.point_radius = 0.03};
    for (int i = 0; i < 61 * 61; ++i) {
        const int row = i / 61;
        points.positions.push_back({float(i % 61) / 30 - 1, 0, float(row) / 30 - 1});
    }
    const Mesh quad{.positions = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}},
                    .triangles = {{0, 1, 2}, {0, 2, 3}}};
    return {scene_of(quad).objects[0],
            scene_of(points).objects[0],
            {.geometry = Field(Shape{Box{.size = {2, 0.02, 2}}})},
            {.geometry = Field(Cloud{.size = {4, 0.2, 4}, .billows = 0, .threshold = 0.3})},
            {.geometry = Field(make_height_map(3, 3, [](int, int) { return 0; })),
             .transform = {.translation = {-1, 0, -1}}}};
}

TEST(MixedScene, EveryKindShadowsAndHidesEveryOther) {
    std::vector<Object> floors = make_sheets();
    floors.push_back({.geometry = Field(Terrain{.height = 0.01, .feature_size = 1})});
    for (std::size_t floor = 0; floor < floors.size(); ++floor) {
        for (Object roof : make_sheets()) {
            roof.transform.translation.y += 3;
            RenderOptions options = make_view_options({0.01, 2, 1}, {0.01, 0, 0}, 9);
            options.sun.direction = Vec3{0, 1, 0};
            EXPECT_EQ(render_aovs({.objects = {floors[floor]}}, options)[40].shadow, 0) << floor;
            const Scene both{.objects = {roof, floors[floor]}};
            const Pixel beneath = render_aovs(both, options)[40];
            EXPECT_NEAR(beneath.get_position().y, 0, 0.1) << floor;
            EXPECT_EQ(beneath.shadow, 1) << floor;
            EXPECT_NEAR(
                render_aovs(both, make_view_options({0, 8, 0.5}, {}, 9))[40].get_position().y, 3,
                0.1)
                << floor;
        }
    }
}

Scene make_mixed_scene() {
    Scene scene{.objects = make_sheets()};
    for (std::size_t i = 0; i < scene.objects.size(); ++i) {
        scene.objects[i].transform.translation.x += 4.0 * double(i);
    }
    return scene;
}

TEST(MixedScene, MarchedObjectsAreNumberedAfterTheTriangles) {
    for (int i = 1; i < 5; ++i) {
        EXPECT_EQ(render_aovs(make_mixed_scene(),
                              make_view_options({4.0 * i, 5, 1}, {4.0 * i, 0, 0}, 9))[40]
                      .id,
                  1 + i);
    }
}

TEST(MixedScene, TheImageIsTheSameOnAnyNumberOfThreads) {
    Scene scene = make_mixed_scene();
    scene.objects.push_back({.geometry = Field(Cloud{.centre = {8, 3, 0}})});
    scene.objects.push_back({.geometry = Field(Terrain{.height = 3, .feature_size = 9}),
                             .transform = {.translation = {0, -3, 0}}});
    const RenderOptions options{.width = 200,
                                .height = 130,
                                .camera = {.position = Vec3{8, 9, 25}, .target = Vec3{8, 0, 0}}};
    const auto render_with_threads = [&](int threads) {
        Image image;
        with_threads(threads, [&] { image = render(PreparedScene(scene), options); });
        return image.pixels;
    };
    EXPECT_TRUE(render_with_threads(1) == render_with_threads(3));
}

TEST(MixedScene, ASectionOpensPointCloudsAndCapsSolids) {
    const Object floor =
        scene_of({.positions = {{-9, -2, 9}, {9, -2, 9}, {0, -2, -9}}, .triangles = {{0, 1, 2}}})
            .objects[0];
    const std::pair<Object, double> cases[] = {{scene_of(make_sphere_points(5000)).objects[0], -1},
                                               {{Field(Shape{Sphere{}})}, 0.3},
                                               {{Field(Shape{Box{}})}, 0.3}};
    for (const auto& [object, expected_height] : cases) {
        RenderOptions options = make_view_options({0, 6, 0.01}, {}, 9);
        options.sun.direction = Vec3{0.1, 1, 0};
        options.section = Section{.axis = 1, .value = 0.3};
        const Scene scene{.objects = {floor, object}};
        const Pixel center = render_aovs(scene, options)[40];
        EXPECT_NEAR(center.get_position().y, expected_height, 0.005);
        EXPECT_GT(center.normal.y, 0.99);
        EXPECT_EQ(center.shadow, 0);
        options.section_shadows = true;
        EXPECT_EQ(render_aovs(scene, options)[40].shadow, 1);
    }
}

}  // namespace
}  // namespace sunlit::field_test
