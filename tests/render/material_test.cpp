// Textures, opacity, emission and sidedness.
#include "tests/render/radiance_fixture.hpp"

namespace sunlit::test {
namespace {

using Materials = RadianceTest;

constexpr Color red{1, 0, 0};
constexpr Color green{0, 1, 0};
constexpr Color white{1, 1, 1};

TEST_P(Materials, BlendsLayersFromFrontToBack) {
    Mesh mesh;
    add_floor(mesh, 0, 3, make_emitter(white));
    for (const Color color : {red, green}) {
        Material layer = make_emitter(color);
        layer.opacity = 0.25f;
        add_floor(mesh, color == red ? 2 : 1, 1, layer);
    }
    const RadianceImage image = render_radiance(mesh, make_dark_top_view());
    EXPECT_TRUE(is_near(image.get_color({}), {0.25f + 0.5625f, 0.1875f + 0.5625f, 0.5625f}));
    EXPECT_TRUE(is_near(image.get_color({1.6, 0, 0}), white));
}

TEST_P(Materials, GlassTintsTheViewAndTheShadow) {
    Mesh mesh;
    add_floor(mesh, 0, 3, make_lambertian(white));
    add_quad(mesh, {-1, 2, 0}, {0.6, 0, 0}, {0, 0, -0.6},
             {.color = {1, 0.5f, 0.25f}, .specular = 0, .transmission = 1});
    RenderOptions options = make_dark_top_view();
    options.sun = {Vec3{-1, 1, 0}, white};
    const RadianceImage image = render_radiance(mesh, options);
    const float lit = image.get_color({0, 0, 1.5}).g;
    ASSERT_GT(lit, 0.4f);
    EXPECT_TRUE(is_near(image.get_color({-1, 0, 0}), {lit, lit / 2, lit / 4}));
    EXPECT_TRUE(is_near(image.get_color({1, 0, 0}), {lit, lit / 2, lit / 4}, 0.06f * lit));
}

TEST_P(Materials, MasksByTheProductOfFactorTextureAndVertexAlpha) {
    for (const float cutoff : {0.38f, 0.39f}) {
        Mesh mesh;
        Material mask = make_emitter(red);
        mask.texture = make_texture(1, {{255, 255, 255, 204}});
        mask.opacity = 0.8f;
        mask.alpha_cutoff = cutoff;
        add_floor(mesh, 1, 1, mask);
        add_floor(mesh, 0, 3, make_emitter(green));
        mesh.colors.assign(8, {255, 255, 255, 153});
        EXPECT_TRUE(is_near(render_radiance(mesh, make_dark_top_view()).get_color({}),
                            cutoff < 0.8f * 0.8f * 0.6f ? red : green));
    }
}

TEST_P(Materials, ShowsEveryUnlitByteAsItIs) {
    std::vector<Rgba8> texels;
    texels.reserve(256);
    for (int level = 0; level < 256; ++level) {
        texels.push_back({std::uint8_t(level), std::uint8_t(255 - level), 128, 255});
    }
    for (const Preset preset : {Preset::standard, Preset::unlit}) {
        Mesh mesh;
        add_floor(mesh, 0, 2,
                  {.color = white,
                   .texture = make_texture(16, texels),
                   .filter = Filter::nearest,
                   .is_unlit = preset == Preset::standard});
        RenderOptions options = make_dark_top_view(32);
        options.preset = preset;
        options.exposure = 2;
        const Image image = render(PreparedScene(scene_of(mesh), {GetParam()}), options);
        for (int level = 0; level < 256; ++level) {
            const std::uint8_t* const pixel = &image.pixels[3 * (level / 16 * 64 + level % 16 * 2)];
            ASSERT_EQ((Rgba8{pixel[0], pixel[1], pixel[2], 255}), texels[level]);
        }
    }
}

TEST_P(Materials, AveragesMinifiedTexelsInLinearLightWithoutHiddenColors) {
    std::vector<Rgba8> texels;
    texels.reserve(256 * 256);
    for (int i = 0; i < 256 * 256; ++i) {
        texels.push_back(i % 2 == 0 ? Rgba8{255, 0, 0, 255} : Rgba8{0, 255, 0, 0});
    }
    for (const float cutoff : {0.0f, 1e-6f}) {
        Mesh mesh;
        add_floor(mesh, 0, 2,
                  {.color = white,
                   .texture = make_texture(256, texels),
                   .alpha_cutoff = cutoff,
                   .is_unlit = true});
        const Color color = render_radiance(mesh, make_dark_top_view(15)).get_color({0.3, 0, 0.3});
        EXPECT_NEAR(color.g / (color.r + color.g), cutoff == 0 ? 0.5 : 0, 0.01);
    }
}

TEST_P(Materials, MapsEachTextureByItsOwnCoordinatesAndChannel) {
    MaterialMaps maps;
    maps.emission = {.texture = make_texture(2, {{255, 0, 0, 255}, {0, 255, 0, 255}}),
                     .filter = Filter::nearest,
                     .mapping = {.offset = {0.5f, 0}, .uses_secondary_uvs = true}};
    maps.opacity = {.texture = make_texture(1, {{0, 0, 51, 0}}), .channel = 2};
    Material material = make_emitter(white);
    material.maps = std::make_shared<const MaterialMaps>(maps);
    Mesh mesh;
    add_floor(mesh, 0, 2, material);
    mesh.secondary_uvs.assign(4, {0.25f, 0});
    EXPECT_TRUE(
        is_near(render_radiance(mesh, make_dark_top_view()).get_color({1, 0, 0}), {0, 0.2f, 0}));
}

TEST_P(Materials, TiltsNormalsRightAndUpInTheImageAlsoWhenItIsMirrored) {
    for (const float mirror : {1.0f, -1.0f}) {
        MaterialMaps maps;
        maps.normal = {.texture = make_texture(1, {{189, 173, 230, 255}}),
                       .mapping = {.u_axis = {mirror, 0}}};
        Mesh mesh;
        add_floor(mesh, 0, 3,
                  {.color = {0.2f, 0.4f, 0.6f}, .maps = std::make_shared<MaterialMaps>(maps)});
        std::vector<Color> normals(16 * 16);
        std::vector<Color> albedos(16 * 16);
        const RadianceImage image = render_radiance(
            mesh, make_dark_top_view(), {.albedo = &albedos[0].r, .shading_normal = &normals[0].r});
        EXPECT_TRUE(is_near(normals[image.get_index({})], {0.48f * mirror, 0.8f, -0.36f}, 0.01f));
        EXPECT_TRUE(is_near(albedos[image.get_index({})], {0.2f, 0.4f, 0.6f}));
    }
}

TEST_P(Materials, SeesThroughTheBacksOfSingleSidedFacesAlsoWhenMirrored) {
    Mesh mesh;
    for (const Color color : {red, green}) {
        Material material = make_emitter(color);
        material.is_single_sided = true;
        add_quad(mesh, {0, color.r, 0}, {1, 0, 0}, {0, 0, color == red ? 1.0 : -1.0}, material);
    }
    for (const double mirror : {1, -1}) {
        Scene scene = scene_of(mesh);
        scene.objects[0].transform.x.x = mirror;
        std::vector<float> depth(16 * 16);
        const RadianceImage image =
            render_radiance(scene, make_dark_top_view(), {.depth = depth.data()});
        EXPECT_TRUE(is_near(image.get_color({}), green));
        EXPECT_NEAR(depth[image.get_index({})], image.view.position.y, 1e-4);
    }
}

TEST_P(Materials, ShowsTheLaterOfTwoCoplanarSurfaces) {
    const Vec3 u{1, 0.37, 0};
    const Vec3 v{0, 0.21, -1};
    Mesh mesh;
    add_quad(mesh, {}, u * 3, v * 3, make_emitter(red));
    add_quad(mesh, u * 0.125, u * 2.5, v * 2.5, make_emitter(green));
    for (const auto& pixel : render_radiance(mesh, make_dark_top_view()).pixels) {
        ASSERT_TRUE(is_near({pixel[0], pixel[1], pixel[2]}, green));
    }
}

TEST_P(Materials, BlendsADecalWithTheSurfaceInItsPlane) {
    const Vec3 u{1, 0.37, 0};
    const Vec3 v{0, 0.21, -1};
    Material decal = make_emitter(green);
    decal.opacity = 0.25f;
    Mesh mesh;
    add_quad(mesh, {}, u * 3, v * 3, make_emitter(red));
    add_quad(mesh, u * 0.125, u * 2.5, v * 2.5, decal);
    for (const auto& pixel : render_radiance(mesh, make_dark_top_view()).pixels) {
        ASSERT_TRUE(is_near({pixel[0], pixel[1], pixel[2]}, {0.75f, 0.25f, 0}));
    }
}

TEST_P(Materials, ReflectsTheSceneInAMirror) {
    Mesh mesh;
    add_quad(mesh, {}, {1, 1, 0}, {0, 0, -1},
             {.color = {1, 0.5f, 0.5f}, .roughness = 0, .metallic = 1});
    add_quad(mesh, {-5, 0, 0}, {0, 2, 0}, {0, 0, 2}, make_emitter({0.8f, 0.8f, 0}));
    EXPECT_TRUE(
        is_near(render_radiance(mesh, make_dark_top_view()).get_color({}), {0.8f, 0.4f, 0}, 0.03f));
}

TEST_P(Materials, AppliesToMarchedObjectsToo) {
    Scene scene;
    scene.objects.push_back(
        {.geometry = Field{Shape{Sphere{}}}, .material = make_emitter({0.2f, 3, 0})});
    EXPECT_TRUE(is_near(render_radiance(scene, make_dark_top_view()).get_color({}), {0.2f, 3, 0}));
}

TEST(MaterialValidation, RejectsAMapWhoseChannelOrTexelsDoNotExist) {
    for (const TextureMap& map :
         {TextureMap{.texture = make_texture(1, {{}}), .channel = 4},
          TextureMap{.texture = std::make_shared<const Texture>(Texture{2, 2})}}) {
        Mesh mesh;
        add_floor(mesh, 0, 1,
                  {.maps = std::make_shared<MaterialMaps>(MaterialMaps{.roughness = map})});
        EXPECT_THROW(PreparedScene{scene_of(mesh)}, Error);
    }
}

SUNLIT_FOR_EACH_ISA(Materials);

}  // namespace
}  // namespace sunlit::test
