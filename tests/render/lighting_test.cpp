// Environments, indirect light, exposure and tone mapping.
#include <numbers>

#include "tests/render/models.hpp"
#include "tests/render/radiance_fixture.hpp"

namespace sunlit::test {
namespace {

using LightTransport = RadianceTest;

constexpr Color white_color{1, 1, 1};

/// From inside the cube from -1 to 1, toward an edge.
RenderOptions make_interior_view(Preset preset) {
    RenderOptions options = make_dark_top_view(12);
    options.preset = preset;
    options.samples = 1;
    options.camera = {
        .position = Vec3{0.3, 0, 0.4}, .target = Vec3{-1, -0.4, -1}, .fov_degrees = 60};
    return options;
}

/// That cube, whose top is open from x = -1 to x = -1 + `gap`.
Mesh make_skylit_room(double gap, const Material& material) {
    Mesh mesh;
    add_cube(mesh, {}, 1, material);
    for (int vertex = 8; vertex < 12; ++vertex) {
        mesh.positions[vertex][0] = std::max(mesh.positions[vertex][0], float(gap - 1));
    }
    return mesh;
}

double compute_mean_green(const RadianceImage& image) {
    double sum = 0;
    for (const auto& pixel : image.pixels) {
        sum += pixel[1];
    }
    return sum / double(image.pixels.size());
}

TEST_P(LightTransport, AWhiteSphereVanishesInAWhiteFurnace) {
    RenderOptions options = make_dark_top_view();
    options.environment.source = make_uniform_environment(1);
    options.background = Background{.shows_environment = true};
    for (const float metallic : {0.0f, 1.0f}) {
        for (const float roughness : {0.0f, 0.5f, 1.0f}) {
            Mesh mesh = make_sphere(24);
            mesh.materials = {{.color = white_color, .roughness = roughness, .metallic = metallic}};
            for (const auto& pixel : render_radiance(mesh, options).pixels) {
                ASSERT_NEAR(pixel[1], 1, 0.02)
                    << "metallic " << metallic << ", roughness " << roughness;
            }
        }
    }
}

TEST_P(LightTransport, AWhiteCavityVanishesInAWhiteFurnace) {
    RenderOptions options = make_interior_view(Preset::fine);
    options.environment.source = make_uniform_environment(1);
    options.bounces = max_bounces;
    for (const auto& pixel :
         render_radiance(make_skylit_room(1.2, make_lambertian(white_color)), options).pixels) {
        ASSERT_NEAR(pixel[1], 1, 0.04);
    }
}

TEST_P(LightTransport, AddsOneTermOfTheNeumannSeriesForEachBounce) {
    Material wall = make_lambertian({0.5f, 0.5f, 0.5f});
    wall.emission = white_color;
    RenderOptions options = make_interior_view(Preset::standard);
    for (const int bounces : {1, 3}) {
        options.bounces = bounces;
        // Light that comes straight from an emissive surface counts as the first bounce.
        EXPECT_NEAR(compute_mean_green(render_radiance(make_skylit_room(0, wall), options)),
                    2 - std::pow(0.5, bounces), 0.02);
    }
}

TEST_P(LightTransport, TakesIrradianceAndBackgroundFromARotatedImage) {
    // The eastern half is 1, and the western half is 0.
    EnvironmentImage east{16, 8};
    for (int i = 0; i < 16 * 8; ++i) {
        east.texels.push_back(i % 16 >= 8 ? white_color : Color{});
    }
    Mesh mesh;
    add_quad(mesh, {}, {1, -1, 0}, {0, 0, -1}, make_lambertian(white_color));
    RenderOptions options = make_dark_top_view();
    options.environment.source = std::make_shared<const EnvironmentImage>(east);
    options.background = Background{.shows_environment = true};
    options.camera = {.position = Vec3{9, 0, 0}, .target = Vec3{}};
    for (const double sign : {1, -1}) {
        options.environment.rotation_degrees = sign > 0 ? 0 : 180;
        const RadianceImage image = render_radiance(mesh, options);
        EXPECT_NEAR(image.get_color({}).g, (1 + sign * std::sqrt(0.5)) / 2, 0.01);
        EXPECT_NEAR(image.pixels[0][1], (1 - sign) / 2, 1e-4);
    }
}

TEST_P(LightTransport, GivesTheOvercastSkyItsStandardGradient) {
    Mesh mesh;
    add_floor(mesh, 0, 1, make_lambertian(white_color));
    RenderOptions options = make_dark_top_view();
    options.environment.source = EnvironmentPreset::overcast;
    const float floor = render_radiance(mesh, options).get_color({}).g;
    options.background = Background{.shows_environment = true};
    options.camera = {.position = Vec3{0, 1, 0}, .target = Vec3{0, 9, 0}};
    EXPECT_NEAR(floor / render_radiance(mesh, options).get_color({0, 9, 0}).g, 7.0 / 9, 0.02);
}

TEST_P(LightTransport, ReddensAndDimsTheSkyAsTheSunSets) {
    Mesh mesh;
    add_cube(mesh, {}, 1, make_lambertian(white_color));
    const auto render_south_face = [&](double elevation) {
        RenderOptions options{.width = 8, .height = 8, .sun = {SunAngles{180, elevation}}};
        options.environment.source = EnvironmentPreset::sky;
        return render_radiance(mesh, options).get_color({0, 0, 1});
    };
    const Color noon = render_south_face(50);
    const Color sunset = render_south_face(3);
    EXPECT_GT(sunset.r / sunset.b, 1.3 * noon.r / noon.b);
    EXPECT_LT(render_south_face(-10).g, 0.05 * noon.g);
}

TEST_P(LightTransport, BrightensInteriorsByAGainThatIgnoresTheViewAndTheSun) {
    const Mesh room = make_skylit_room(0.3, make_lambertian({0.6f, 0.6f, 0.6f}));
    const auto measure_gain = [&](Vec3 position, Vec3 target, Vec3 sun) {
        RenderOptions options{.width = 4, .height = 4, .camera = {position, target}, .sun = {sun}};
        options.background = Background{.shows_environment = true};
        const double automatic = compute_mean_green(render_radiance(room, options));
        options.exposure = 0;
        return automatic / compute_mean_green(render_radiance(room, options));
    };
    const double gain = measure_gain({}, {1, 0, 0}, {0, 1, 0});
    EXPECT_GT(gain, 8);
    EXPECT_NEAR(measure_gain({}, {0, -1, -1}, {1, 1, 1}) / gain, 1, 1e-3);
    EXPECT_NEAR(measure_gain({5, 5, 5}, {}, {0, 1, 0}), 1, 1e-6);
}

TEST_P(LightTransport, LeavesASealedRoomBlackUnlessTheExposureIsAutomatic) {
    const Mesh room = make_skylit_room(0, make_lambertian({0.8f, 0.8f, 0.8f}));
    RenderOptions options{.width = 8, .height = 8, .camera = {Vec3{}, Vec3{1, 0, 0}}};
    EXPECT_GT(compute_mean_green(render_radiance(room, options)), 0.2);
    options.exposure = 0;
    EXPECT_LT(compute_mean_green(render_radiance(room, options)), 0.002);
}

TEST_P(LightTransport, GivesAnInteriorTheSameBytesOnAnyThreadCountAndInBands) {
    const PreparedScene scene(scene_of(make_skylit_room(0.5, {})), {GetParam()});
    const RenderOptions options{.width = 12, .height = 12, .camera = {Vec3{}, Vec3{1, -1, 0}}};
    Image expected;
    with_threads(1, [&] { expected = render(scene, options); });
    Image actual = expected;
    std::ranges::fill(actual.pixels, 0);
    with_threads(3, [&] {
        for (const int row : {0, 6}) {
            render(
                scene, options,
                {.pixels = &actual.pixels[row * actual.row_bytes()], .first_row = row, .rows = 6});
        }
    });
    EXPECT_EQ(actual.pixels, expected.pixels);
}

TEST_P(LightTransport, KeepsColorsAndRollsHighlightsOff) {
    const auto render_bytes = [&](Color radiance) {
        Mesh mesh;
        add_floor(mesh, 0, 3, make_emitter(radiance));
        const Image image =
            render(PreparedScene(scene_of(mesh), {GetParam()}), make_dark_top_view(4));
        return std::array<int, 3>{image.pixels[0], image.pixels[1], image.pixels[2]};
    };
    const auto color = render_bytes({0.7f, 0.2f, 0});
    EXPECT_NEAR(color[0], 255 * linear_to_srgb(0.7f), 1);
    EXPECT_NEAR(color[1], 255 * linear_to_srgb(0.2f), 1);
    EXPECT_LT(render_bytes(white_color)[1] + 5, render_bytes({2, 2, 2})[1]);
    EXPECT_LT(render_bytes({2, 2, 2})[1], 255);
}

TEST_P(LightTransport, SeparatesAWhiteModelFromTheBackground) {
    Mesh mesh;
    add_cube(mesh, {}, 1, {.color = white_color});
    const RenderOptions options{.width = 32, .height = 32, .ground = false};
    const Image image = render(PreparedScene(scene_of(mesh), {GetParam()}), options);
    for (const Vec3 face : {Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
        const int index = render_radiance(mesh, options).get_index(face);
        EXPECT_LE(image.pixels[3 * index + 1], image.pixels[1] - 6);
    }
}

TEST_P(LightTransport, SpreadsAPenumbraOverTheSunsDiameter) {
    Mesh mesh;
    add_floor(mesh, 0, 3, make_lambertian(white_color));
    add_quad(mesh, {-10, 10, 0}, {10, 0, 0}, {0, 0, -10}, {});
    RenderOptions options = make_dark_top_view();
    options.sun = {Vec3{0, 1, 0}, white_color, 6};
    const RadianceImage image = render_radiance(mesh, options);
    const double lit = image.get_color({1.6, 0, 0}).g;
    for (const double x : {-0.625, 0.125, 0.625}) {
        const double t = x / (10 * std::tan(radians(6)));
        EXPECT_NEAR(image.get_color({x, 0, 0}).g / lit,
                    0.5 + (std::asin(t) + t * std::sqrt(1 - t * t)) / std::numbers::pi, 0.07);
    }
}

TEST_P(LightTransport, KeepsOcclusionWithoutShadows) {
    RenderOptions options = make_dark_top_view();
    options.environment.source = make_uniform_environment(1);
    const Mesh shaft = make_skylit_room(2, make_lambertian({0.1f, 0.1f, 0.1f}));
    const Color shadowed = render_radiance(shaft, options).get_color({});
    options.shadows = false;
    EXPECT_EQ(render_radiance(shaft, options).get_color({}), shadowed);
    EXPECT_LT(shadowed.g, 0.05);
}

TEST_P(LightTransport, StoresTheGroundsShadowAsLinearAlphaThatFadesAtTheBorder) {
    Mesh mesh;
    add_cube(mesh, {-1, 1, 0}, 0.75, {});
    RenderOptions options = make_dark_top_view(32);
    options.sun = {Vec3{-1, 0.5, 0}};
    options.environment = {};
    options.ground = true;
    options.ground_height = 0;
    options.background = Background{white_color};
    const float opaque = render_radiance(mesh, options).get_color({1, 0, 0}).g;
    options.background = Background{.transparent = true};
    const RadianceImage layer = render_radiance(mesh, options);
    EXPECT_LT(opaque, 0.7);
    EXPECT_NEAR(1 - layer.pixels[layer.get_index({1, 0, 0})][3], opaque, 1e-3);
    EXPECT_NEAR(layer.pixels[layer.get_index({1.99, 0, 0})][3], 0, 1e-3);
}

SUNLIT_FOR_EACH_ISA(LightTransport);

}  // namespace
}  // namespace sunlit::test
