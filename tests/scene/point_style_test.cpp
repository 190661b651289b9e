#include "core/scene/point_style.hpp"

#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

const Mesh& get_object_mesh(const Scene& scene, std::size_t object = 0) {
    return *std::get<std::shared_ptr<const Mesh>>(scene.objects.at(object).geometry);
}

/// A column of points from z = 0 to 1, and one outlier far above.
Scene make_column_scene() {
    Mesh cloud;
    for (int i = 0; i <= 1000; ++i) {
        cloud.positions.push_back({0, 0, i < 1000 ? float(i) / 999 : 500});
        cloud.intensities.push_back(i < 1000 ? 100 + i / 10 : 65535);
        cloud.classifications.push_back(i < 500 ? 2 : 5);
    }
    return scene_of(std::move(cloud), Up::z);
}

TEST(ColorBy, HeightAndIntensitySpanTheirScalesDespiteAnOutlier) {
    for (const auto color_by : {color_by_height, color_by_intensity}) {
        Scene scene = make_column_scene();
        color_by(scene);
        const Buffer<Rgba8>& colors = get_object_mesh(scene).colors;
        EXPECT_TRUE(
            std::ranges::is_sorted(colors, {}, [](const Rgba8& color) { return color[1]; }));
        EXPECT_LT(colors.at(0)[1], 50);
        EXPECT_GT(colors.at(999)[1], 220);
    }
}

TEST(ColorBy, GroundIsBrownAndVegetationIsGreen) {
    Scene scene = make_column_scene();
    color_by_classification(scene);
    const Buffer<Rgba8>& colors = get_object_mesh(scene).colors;
    EXPECT_GT(colors.at(0)[0], colors.at(0)[1]);
    EXPECT_GT(colors.at(999)[1], 2 * colors.at(999)[0]);
}

TEST(ColorBy, AMissingAttributeIsAnError) {
    Scene scene = scene_of({.positions = {{1, 2, 3}}});
    EXPECT_THAT([&] { color_by_intensity(scene); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("no point cloud with intensity")));
}

TEST(ColorBy, InstancesOfAMeshShareItAndOneHeightScale) {
    Scene scene = scene_of({.positions = {{-1, 0, 0}, {1, 0, 0}, {1, 1, 0}, {-1, 1, 0}},
                            .triangles = {{0, 1, 2}, {0, 2, 3}}});
    scene.objects.push_back(scene.objects[0]);
    scene.objects[1].transform = {.y = {0, 3, 0}, .translation = {0, 1, 0}};
    color_by_height(scene);
    EXPECT_EQ(&get_object_mesh(scene, 0), &get_object_mesh(scene, 1));

    const auto get_color = [&](double height) {
        RenderOptions options = make_view_options({0, height, 0.1}, {0, height, 0}, 3);
        options.preset = Preset::standard;
        options.sun.direction = Vec3{0.5, 0, 1};
        return render_aovs(scene, options)[4].color;
    };
    EXPECT_GT(get_color(0.1).b, 2 * get_color(0.1).g);
    EXPECT_NEAR(get_color(0.97).g, get_color(1.03).g, 0.03);
    EXPECT_GT(get_color(2).g, 3 * get_color(2).r);
    EXPECT_GT(get_color(3.9).r, 3 * get_color(3.9).b);
}

TEST(PointStyle, TheRadiusIsInTheUnitsOfTheScene) {
    Scene scene = scene_of({.positions = {{0, 0, 0}}});
    scene.objects[0].transform = {{4, 0, 0}, {0, 4, 0}, {0, 0, 4}};
    set_point_style(scene, 0.5, PointShape::sphere);
    EXPECT_NEAR(render_aovs(scene, make_view_options({0, 0, 5}, {}, 1))[0].depth, 4.5, 1e-4);
}

}  // namespace
}  // namespace sunlit::field_test
