#include <random>

#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

/// The same surface as triangles.
Scene triangulate(const HeightMap& map) {
    const HeightGrid& grid = *map.grid;
    const std::uint32_t columns = grid.columns;
    Mesh mesh;
    for (std::uint32_t i = 0; i < grid.values.size(); ++i) {
        const std::uint32_t row = i / columns;
        mesh.positions.push_back(
            to_float3({i % columns * map.cell_width, grid.values[i] * map.height_scale,
                       row * map.cell_depth}));
        const std::uint32_t below = i + columns;
        if (i % columns + 1 < columns && below < grid.values.size() &&
            std::isfinite(grid.values[i] + grid.values[i + 1] + grid.values[below] +
                          grid.values[below + 1])) {
            mesh.triangles.push_back({i, i + 1, below + 1});
            mesh.triangles.push_back({i, below + 1, below});
        }
    }
    return scene_of(std::move(mesh));
}

/// Hills with noise on them, one-sample spikes and holes.
HeightMap make_rough_map(int columns, int rows, unsigned seed) {
    std::mt19937 random(seed);
    const double side = std::max(columns, rows);
    HeightMap map = make_height_map(columns, rows, [&](int x, int z) {
        const unsigned draw = random() % 400;
        const bool in_lake =
            std::hypot(x - 0.3 * columns, z - 0.6 * rows) < 0.1 * std::min(columns, rows);
        return columns > 2 && (draw == 0 || in_lake)
                   ? std::nan("")
                   : 50 + get_hills_height(4 * x / side, 4 * z / side) + draw / (400 * side) +
                         (draw == 1 ? 0.1 : 0);
    });
    map.cell_width = 1.0 / (columns - 1);
    map.cell_depth = 0.8 / (rows - 1);
    map.height_scale = seed % 2 == 0 ? 1 : -0.7;
    return map;
}

void expect_same_as_triangles(const HeightMap& map, const RenderOptions& options,
                              const std::string& isa) {
    const auto marched = render_aovs(make_scene({map}), options, isa);
    const auto traced = render_aovs(triangulate(map), options, isa);
    int depth_error_count = 0;
    int shading_error_count = 0;
    for (std::size_t i = 0; i < traced.size(); ++i) {
        depth_error_count += int(marched[i].depth != traced[i].depth &&
                                 !(std::abs(marched[i].depth - traced[i].depth) < 2e-4));
        shading_error_count += int(std::abs(marched[i].color.r - traced[i].color.r) > 0.01);
    }
    EXPECT_GT(count_hits(traced), 400);
    EXPECT_LE(depth_error_count, 6);
    EXPECT_LE(shading_error_count, 6 + count_hits(traced) / 150);
}

TEST(HeightMap, LooksLikeItsTrianglesFromEverySide) {
    unsigned seed = 0;
    for (const auto& [columns, rows] : {std::pair{2, 2}, {3, 70}, {33, 17}, {257, 190}}) {
        const HeightMap map = make_rough_map(columns, rows, ++seed);
        const Vec3 center{0.5, 50 * map.height_scale, 0.4};
        for (const Vec3 offset :
             {Vec3{1.3, 1, 1.7}, {-2, 0.3, -0.4}, {0.4, -1.5, 1}, {0.1, 0.3, 0.2}, {0, 1, -2}}) {
            for (const std::string& isa : available_isas()) {
                SCOPED_TRACE(testing::Message()
                             << columns << "x" << rows << " from x " << offset.x << " " << isa);
                RenderOptions options = make_view_options(center + offset, center, 97);
                options.camera.orthographic = offset.x == 0;
                options.sun.direction = Vec3{-offset.z, 0.5, offset.x};
                expect_same_as_triangles(map, options, isa);
            }
        }
    }
}

TEST(HeightMap, FromAboveAWallCastsAShadowAsLongAsTheSunIsLow) {
    const HeightMap wall = make_height_map(200, 200, [](int x, int) { return x == 50 ? 20 : 0; });
    RenderOptions options{.width = 200,
                          .height = 200,
                          .preset = Preset::plain,
                          .camera = {.yaw_degrees = 0, .pitch_degrees = 90, .orthographic = true},
                          .sun = {.direction = Vec3{-3, 1, 0}}};
    const auto pixels = render_aovs(make_scene({wall}), options);
    EXPECT_GT(count_hits(pixels), 20000);
    for (const Pixel& p : pixels) {
        const double x = p.get_position().x;
        if (p.is_hit() && std::abs(x - 50) > 0.1 && std::abs(x - 110) > 0.1) {
            ASSERT_EQ(p.shadow, x > 50 && x < 110 ? 1 : 0) << x;
        }
    }
}

TEST(HeightMap, StandsUprightWhenZIsUp) {
    Scene scene = make_scene({make_height_map(11, 21, [](int, int z) { return z; })});
    scene.up = Up::z;
    const Bounds bounds = PreparedScene(scene).bounds();
    EXPECT_EQ(bounds.lower, (Vec3{0, -20, 0}));
    EXPECT_EQ(bounds.upper, (Vec3{10, 0, 20}));
    EXPECT_NEAR(render_aovs(scene, make_view_options({5, -7, 50}, {5, -7, 0}, 1))[0].depth, 43,
                1e-3);
}

TEST(HeightMap, IsColoredByHeight) {
    RenderOptions options = make_view_options({50, 200, 50.1}, {50, 0, 50}, 64);
    options.preset = Preset::standard;
    const auto pixels = render_aovs(
        make_scene({make_height_map(101, 101, [](int x, int) { return x * 0.1; })}), options);
    const Color low = pixels[32 * 64 + 5].color;
    const Color high = pixels[32 * 64 + 60].color;
    EXPECT_GT(low.g, 1.3 * low.r);
    EXPECT_GT(high.r, 2 * low.r);
}

TEST(HeightMap, ALargeFlatMapHasOneColorWhichThePaletteRangeSelects) {
    HeightMap map = make_height_map(2000, 2000, [](int, int) { return 7; });
    RenderOptions options = make_view_options({1000, 1500, 2200}, {1000, 7, 1000}, 24);
    options.camera.fov_degrees = 10;
    options.preset = Preset::standard;
    const auto low = render_aovs(make_scene({map}), options);
    EXPECT_EQ(
        count_pixels(low,
                     [&](const Pixel& p) { return std::abs(p.color.r - low[0].color.r) > 0.005; }),
        0);
    map.palette_range = {-3, 7};
    EXPECT_GT(render_aovs(make_scene({map}), options)[0].color.r, 3 * low[0].color.r);
}

TEST(HeightMap, ADrapeCoversThePaletteWithinItsCornersWhereItIsOpaque) {
    Texture texture{64, 64};
    for (int i = 0; i < 64 * 64; ++i) {
        // Red in the top left quarter, blue in the top right, and transparent below.
        texture.texels.push_back(i >= 32 * 64  ? Rgba8{255, 255, 255, 0}
                                 : i % 64 < 32 ? Rgba8{255, 0, 0, 255}
                                               : Rgba8{0, 0, 255, 255});
    }
    HeightMap map = make_height_map(101, 101, [](int, int) { return 0; });
    map.drape = Drape{std::make_shared<const Texture>(std::move(texture)), {10, 20}, {70, 100}};
    const auto get_dominant_channel = [&](double x, double z) {
        RenderOptions options = make_view_options({x, 5, z + 1}, {x, 0, z}, 9);
        options.preset = Preset::standard;
        const Color color = render_aovs(make_scene({map}), options)[40].color;
        return std::ranges::max({0, 1, 2}, {}, [&](int channel) { return color[channel]; });
    };
    EXPECT_EQ(get_dominant_channel(37, 57), 0);
    EXPECT_EQ(get_dominant_channel(43, 23), 2);
    EXPECT_EQ(get_dominant_channel(37, 63), 1);
    EXPECT_EQ(get_dominant_channel(73, 40), 1);
}

}  // namespace
}  // namespace sunlit::field_test
