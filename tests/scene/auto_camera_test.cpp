// The automatic camera and sun.
#include <gmock/gmock.h>

#include <sunlit/difference.hpp>

#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

/// How far the vertices reach toward the image's sides; 1 is on a side.
double compute_fill_fraction(const Mesh& mesh, const RenderOptions& options, Up up = Up::y) {
    const View view = view_of(PreparedScene(scene_of(mesh, up)), options);
    double fraction = 0;
    for (const Float3& position : mesh.positions) {
        const Vec3 offset = to_vec3(position) - view.position;
        EXPECT_GT(dot(offset, view.forward), 0);
        const double pixel = view.pixel_size * (view.orthographic ? 1 : dot(offset, view.forward));
        fraction =
            std::max({fraction, 2 * std::abs(dot(offset, view.right)) / pixel / options.width,
                      2 * std::abs(dot(offset, view.up)) / pixel / options.height});
    }
    return fraction;
}

TEST(Framing, IsTightAndCutsNothingOff) {
    for (const Mesh& mesh : {make_sphere(20), make_box({5, 5, 5}, {3, 0.01, 2}),
                             make_box({}, {0.1, 0.1, 40}), make_box({}, {1, 30, 1})}) {
        for (const auto& [width, height] : {std::pair{1920, 1080}, {300, 900}}) {
            for (const bool orthographic : {false, true}) {
                RenderOptions options{width, height, Preset::plain, {.orthographic = orthographic}};
                EXPECT_NEAR(compute_fill_fraction(mesh, options), 0.9, 0.02);
                EXPECT_NEAR(compute_fill_fraction(mesh, options, Up::z), 0.9, 0.02);
                options.preset = Preset::standard;
                EXPECT_LT(compute_fill_fraction(mesh, options), 0.92);
            }
        }
    }
}

TEST(Framing, CentersTheModelAndNotItsShadow) {
    const Mesh column = make_box({}, {0.4, 1, 0.4});
    const View view = view_of(PreparedScene(scene_of(column)), {500, 500});
    Bounds projected;
    for (const Float3& position : column.positions) {
        const Vec3 offset = to_vec3(position) - view.position;
        projected.grow(Vec3{dot(offset, view.right), dot(offset, view.up), 0} /
                       (dot(offset, view.forward) * view.pixel_size));
    }
    EXPECT_LT(length(projected.centre()), 10);
    EXPECT_GT(projected.size().y, 375);
}

TEST(Framing, EveryUpAxisGivesTheSameImageOfARotatedModel) {
    const auto render_upright = [](Up up) {
        Scene scene = scene_of(make_box({1, 2, 3}, {1, 2, 0.5}), up);
        scene.objects[0].transform = get_up_frame(up);
        return render(
            PreparedScene(scene),
            {64, 48, Preset::plain, {}, {SunAngles{200, 40}}, {}, Background{{1, 1, 1}}, true});
    };
    const Image expected = render_upright(Up::y);
    for (const Up up : {Up::z, Up::x, Up::negative_x, Up::negative_y, Up::negative_z}) {
        EXPECT_LE(difference(render_upright(up), expected, 2).pixels, 3) << static_cast<int>(up);
    }
}

TEST(Framing, ADistantCameraSeesWhatANearerOneDoes) {
    const PreparedScene scene(scene_of(make_sphere(24)));
    const auto render_from = [&](double distance) {
        return render(
            scene,
            {96,
             96,
             Preset::plain,
             {.position = Vec3{0, 0.3, 1} * distance, .target = Vec3{}, .zoom = distance / 5}});
    };
    EXPECT_LT(difference(render_from(2e5), render_from(2e3), 12).pixels, 20);
}

TEST(Framing, HoldsStillOnATurntable) {
    const Mesh mesh = make_box({}, {5, 1, 1});
    const PreparedScene scene(scene_of(mesh));
    const View first = view_of(scene, {.camera = {.turntable_degrees = 0}});
    for (int degrees = 0; degrees < 360; degrees += 17) {
        const RenderOptions options{.camera = {.turntable_degrees = degrees}};
        const View view = view_of(scene, options);
        EXPECT_EQ(view.target, first.target);
        EXPECT_NEAR(length(view.position - view.target), length(first.position - first.target),
                    1e-9);
        EXPECT_LT(compute_fill_fraction(mesh, options), 0.92);
    }
}

TEST(Framing, CountsAzimuthClockwiseFromNorth) {
    const auto sun = [](Up up, double azimuth) {
        const PreparedScene scene(scene_of(make_sphere(4), up));
        return view_of(scene, {.sun = {SunAngles{azimuth, 30}}}).sun_direction;
    };
    const double level = std::sqrt(0.75);
    EXPECT_LT(length(sun(Up::y, 0) - Vec3{0, 0.5, -level}), 1e-12);
    EXPECT_LT(length(sun(Up::y, 90) - Vec3{level, 0.5, 0}), 1e-12);
    EXPECT_LT(length(sun(Up::z, 0) - Vec3{0, level, 0.5}), 1e-12);
}

TEST(Framing, PutsTheSunOverTheCamerasLeftShoulder) {
    const View view =
        view_of(PreparedScene(scene_of(make_sphere(4))), {.camera = {.yaw_degrees = 200}});
    EXPECT_LT(dot(view.sun_direction, view.right), -0.3);
    EXPECT_LT(dot(view.sun_direction, view.forward), -0.3);
    EXPECT_GT(view.sun_direction.y, 0.5);
}

TEST(Framing, ShowsTheSunlitSideOfAnUprightSheet) {
    for (int degrees = 0; degrees < 180; degrees += 5) {
        const Vec3 along{std::cos(radians(degrees)), 0, std::sin(radians(degrees))};
        const Vec3 normal = cross(along, {0, 1, 0});
        Mesh sheet;
        sheet.positions = {to_float3(along), to_float3(-along), {0, 1, 0}};
        sheet.triangles = {{0, 1, 2}};
        const View view = view_of(PreparedScene(scene_of(sheet)), {});
        const Vec3 shown = dot(normal, view.forward) < 0 ? normal : -normal;
        EXPECT_GT(dot(shown, -view.forward), 0.55) << degrees;
        EXPECT_GT(dot(shown, view.sun_direction), 0.4) << degrees;
    }
}

TEST(Framing, SaysWhyACameraSeesNothing) {
    const auto warning = [](Vec3 position, Vec3 target) {
        std::string message;
        render(PreparedScene(scene_of(make_sphere(4))),
               {32, 32, Preset::standard, {.position = position, .target = target}},
               RenderControl{.warn = [&](const std::string& text) { message = text; }});
        return message;
    };
    EXPECT_EQ(warning({0, 0, 5}, {}), "");
    EXPECT_THAT(warning({0, 0, 5}, {0, 0, 9}), testing::HasSubstr("behind the camera"));
    EXPECT_THAT(warning({0, 0, 5}, {9, 0, 0}), testing::HasSubstr("outside the image"));
    EXPECT_THAT(warning({0, 0, 5e4}, {100, 0, 0}), testing::HasSubstr("smaller than a pixel"));
}

}  // namespace
}  // namespace sunlit::test
