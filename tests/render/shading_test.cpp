// The `standard` and `fine` presets.
#include <set>

#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

using Look = EachIsa;

/// Straight down on the square from -2 to 2, with x to the right.
RenderOptions from_above(Vec3 sun, Preset preset = Preset::standard, int side = 120) {
    return {.width = side,
            .height = side,
            .preset = preset,
            .camera = {.position = Vec3{0, 2 / std::tan(radians(15)), 0},
                       .target = Vec3{},
                       .orthographic = true},
            .sun = {sun}};
}

int find_max_step(const Layers& image, Vec3 from, Vec3 to) {
    int largest = 0;
    for (int i = image.get_pixel_index(from); i < image.get_pixel_index(to); ++i) {
        largest = std::max(largest, std::abs(image.pixels[i + 1][1] - image.pixels[i][1]));
    }
    return largest;
}

TEST_P(Look, CoversEdgePixelsInProportionToTheirArea) {
    Mesh mesh;
    add_triangle(mesh, {-1.5, 0, -1}, {1.7, 0, -1.2}, {0.1, 0, 1.6});
    RenderOptions options = from_above({0, 1, 0});
    options.background = {.transparent = true};
    options.ground = false;
    double covered = 0;
    std::set<int> levels;
    for (const auto& pixel : render_aovs(mesh, options).pixels) {
        covered += pixel[3] / 255.0 / (30 * 30);
        levels.insert(pixel[3]);
    }
    EXPECT_NEAR(covered, summarize(scene_of(mesh)).area, 0.005);
    EXPECT_EQ(levels, (std::set{0, 51, 102, 153, 204, 255}));
}

TEST_P(Look, KeepsAWireThatLiesBetweenPixelCentres) {
    Mesh mesh;
    add_rectangle(mesh, {-0.012, 0, -1}, {0.024, 0, 0}, {0, 0, 2});
    RenderOptions options = from_above({0, 1, 0});
    options.background = {.transparent = true};
    options.ground = false;
    const Layers image = render_aovs(mesh, options);
    EXPECT_EQ(image.id[image.get_pixel_index({0.01, 0, 0})], -1);
    EXPECT_GT(image.get_pixel({0.01, 0, 0})[3], 50);
}

TEST_P(Look, SmoothsACoarseBallWithNoFacetsAtTheTerminator) {
    RenderOptions options = from_above({1, 0.3, 0.2}, Preset::standard, 240);
    options.ground = false;
    EXPECT_LE(find_max_step(render_aovs(make_sphere(12), options), {-0.8, 0, 0.1}, {0.6, 0, 0.1}),
              5);
}

TEST_P(Look, KeepsTheFacesOfABoxFlat) {
    RenderOptions options = from_above({1, 1, 0});
    options.ground = false;
    const Layers image = render_aovs(make_box({-1, -2, -1}, {2, 2, 2}), options);
    EXPECT_EQ(image.get_pixel({-0.9, 0, -0.9}), image.get_pixel({0.9, 0, 0.8}));
}

TEST_P(Look, UsesTheFilesOwnNormals) {
    Mesh mesh;
    add_rectangle(mesh, {-1, 0, -1}, {2, 0, 0}, {0, 0, 2});
    for (const Float3& position : mesh.positions) {
        mesh.normals.push_back(to_float3(normalize({position[0], 1, 0})));
    }
    const Layers image = render_aovs(mesh, from_above({1, 1, 0}));
    EXPECT_GT(image.get_pixel({0.9, 0, 0})[1], image.get_pixel({-0.9, 0, 0})[1] + 30);
}

TEST_P(Look, WritesAChosenBackgroundAsItsSrgbBytes) {
    for (int level = 0; level <= 255; level += 3) {
        RenderOptions options = from_above({0, 1, 0}, Preset::standard, 8);
        const auto linear = [](int byte) { return srgb_to_linear(std::min(byte, 255) / 255.0f); };
        options.background = Background{{linear(level), linear(level + 1), linear(level + 2)}};
        options.ground = false;
        const auto corner = render_aovs(make_sphere(4), options).pixels[0];
        for (int channel = 0; channel < 3; ++channel) {
            EXPECT_EQ(corner[channel], std::min(level + channel, 255));
        }
    }
}

TEST_P(Look, CutsTexturesHolesOutOfTheSurfaceAndItsShadow) {
    Mesh mesh;
    add_rectangle(mesh, {-1, 1, -1}, {1, 0, 0}, {0, 0, 2});
    add_rectangle(mesh, {-2, 0, -2}, {4, 0, 0}, {0, 0, 4});
    for (const Float3& position : mesh.positions) {
        mesh.uvs.push_back({(position[2] + 1) / 2, 0.5f});
    }
    Texture half_red{8, 1};
    half_red.texels.assign(4, {255, 0, 0, 255});
    half_red.texels.resize(8, {0, 0, 0, 0});
    mesh.materials = {{.texture = std::make_shared<Texture>(half_red), .alpha_cutoff = 0.5f}, {}};
    mesh.material_indices = {0, 0, 1, 1};
    const Layers image = render_aovs(mesh, from_above({-1, 1, 0}));
    const auto leaf = image.get_pixel({-0.5, 0, -0.5});
    const auto through_hole = image.get_pixel({-0.5, 0, 0.5});
    EXPECT_GT(leaf[0], leaf[1] + 100);
    EXPECT_NEAR(through_hole[0], through_hole[1], 10);
    EXPECT_LT(image.get_pixel({0.5, 0, -0.5})[1] + 40, image.get_pixel({0.5, 0, 0.5})[1]);
}

TEST_P(Look, CatchesTheShadowOnATransparentGround) {
    RenderOptions options = from_above({-1, 1, 0});
    options.background = {.transparent = true};
    const Layers image = render_aovs(make_box({-0.25, 0, -0.25}, {0.5, 0.5, 0.5}), options);
    EXPECT_EQ(image.get_pixel({})[3], 255);
    EXPECT_NEAR(image.get_pixel({0.6, 0, 0})[3], 100, 50);
    EXPECT_LE(image.get_pixel({-1.9, 0, 1.9})[3], 1);
}

TEST_P(Look, HidesAsMuchSkyAsADiscOverheadDoes) {
    // A disc of radius r at height h hides r^2 / (r^2 + h^2) of the light on the point below it.
    const auto lost_light = [&](double radius) {
        Mesh mesh = make_box({9, 0, 9}, {0.01, 0.01, 0.01});
        const auto rim = [&](int i) {
            return Vec3{radius * std::cos(radians(5 * i)), 1, radius * std::sin(radians(5 * i))};
        };
        for (int i = 0; i < 72; ++i) {
            add_triangle(mesh, {0, 1, 0}, rim(i), rim(i + 1));
        }
        const Layers image =
            render_aovs(mesh, {.width = 32,
                               .height = 32,
                               .camera = {.position = Vec3{0, 0.5, 0.1}, .target = Vec3{}},
                               .sun = {.color = Color{}},
                               .background = Background{{1, 1, 1}}});
        return 1 - srgb_to_linear(image.get_pixel({})[1] / 255.0f);
    };
    const double all = lost_light(100);
    EXPECT_GT(all, 0.5);
    EXPECT_NEAR(lost_light(0.5) / all, 0.2, 0.03);
    EXPECT_NEAR(lost_light(1) / all, 0.5, 0.03);
    EXPECT_NEAR(lost_light(2) / all, 0.8, 0.03);
}

TEST_P(Look, SoftensAFarShadowOnlyInFine) {
    const auto edge_step = [&](Preset preset) {
        const Mesh tower = make_box({-7, 0, -3}, {1, 6, 6});
        return find_max_step(render_aovs(tower, from_above({-1, 1, 0}, preset, 60)), {-1, 0, 0},
                             {1, 0, 0});
    };
    EXPECT_LT(2 * edge_step(Preset::fine), edge_step(Preset::standard));
}

SUNLIT_FOR_EACH_ISA(Look);

}  // namespace
}  // namespace sunlit::test
