#include <gmock/gmock.h>

#include <sunlit/map.hpp>
#include <sunlit/render.hpp>

namespace sunlit {
namespace {

constexpr int relief_column_count = 601;
constexpr int relief_row_count = 211;

/// Hills, a tower and a hole, on cells that are not square.
Scene make_relief_scene(Up up) {
    auto grid = std::make_shared<HeightGrid>(relief_column_count, relief_row_count);
    for (int row = 0; row < relief_row_count; ++row) {
        for (int column = 0; column < relief_column_count; ++column) {
            const bool is_tower = std::abs(column - 300) < 6 && std::abs(row - 100) < 6;
            const bool is_hole = std::abs(column - 100) < 4 && std::abs(row - 50) < 4;
            const double hills =
                30 * std::sin(column * 0.07 + std::cos(row * 0.05)) * std::cos(row * 0.11);
            grid->values.push_back(is_hole ? NAN : is_tower ? 90 : float(hills));
        }
    }
    return {.objects = {{.geometry = Field(HeightMap{grid, 2, 3})}}, .up = up};
}

TEST(Relief, ShadowsAgreeWithTracedRaysFromEveryDirection) {
    for (const Up up : {Up::y, Up::z}) {
        const Scene scene = make_relief_scene(up);
        const PreparedScene prepared(scene);
        for (const double azimuth : up == Up::y ? std::vector{0.0, 20.0, 77.0, 135.0, 270.0}
                                                : std::vector{90.0, 170.0, 180.0, 236.0, 326.31}) {
            RenderOptions options{.preset = Preset::plain, .sun = {SunAngles{azimuth, 20}}};
            frame_map(scene, options);
            Image image(options.width, options.height, PixelFormat::rgba_float);
            std::vector<float> traced(image.pixels.size() / 16);
            Canvas canvas = canvas_of(image);
            canvas.shadow = traced.data();
            render(prepared, options, canvas);
            const auto* const pixels =
                reinterpret_cast<const std::array<float, 4>*>(image.pixels.data());
            // Each difference must lie on the edge of a traced shadow.
            int shadow_count = 0;
            int edge_count = 0;
            int interior_count = 0;
            for (std::size_t index = options.width + 1; index + options.width + 1 < traced.size();
                 ++index) {
                const bool is_hole =
                    std::isnan(std::get<HeightMap>(std::get<Field>(scene.objects[0].geometry))
                                   .grid->values[index]);
                const float swept = pixels[index][0] > 0 || is_hole ? 0 : 1;
                shadow_count += int(traced[index]);
                if (swept != traced[index]) {
                    bool is_edge = false;
                    for (const int offset :
                         {1, options.width - 1, options.width, options.width + 1}) {
                        is_edge |=
                            traced[index - offset] == swept || traced[index + offset] == swept;
                    }
                    ++(is_edge ? edge_count : interior_count);
                }
            }
            EXPECT_GT(shadow_count, traced.size() / 10) << azimuth;
            EXPECT_LT(edge_count, traced.size() / 50) << azimuth;
            EXPECT_LT(interior_count, traced.size() / 2000) << azimuth;
        }
    }
}

TEST(Relief, TracingEndsWhenBeamsAreAsWideAsAPyramidStride) {
    const Scene scene = make_relief_scene(Up::y);
    RenderOptions options{.background = Background{.transparent = true}, .samples = 3};
    frame_map(scene, options);
    const Image image = render(PreparedScene(scene), options);
    EXPECT_EQ(image.pixels[image.row_bytes() + 7], 255);
}

TEST(Relief, ABandHasTheBytesOfTheFullImage) {
    const Scene scene = make_relief_scene(Up::z);
    const PreparedScene prepared(scene);
    for (const double azimuth : {10, 100, 200, 290}) {
        RenderOptions options{.sun = {SunAngles{azimuth, 35}}};
        frame_map(scene, options);
        const Image full = render(prepared, options);
        Image band(options.width, 30, PixelFormat::rgb8);
        render(prepared, options, {.pixels = band.pixels.data(), .first_row = 85, .rows = 30});
        EXPECT_TRUE(
            std::equal(band.pixels.begin(), band.pixels.end(), &full.pixels[85 * full.row_bytes()]))
            << azimuth;
    }
}

TEST(Relief, HasTheColorsOfTheTracedImageAndTransparentHoles) {
    Scene scene = make_relief_scene(Up::y);
    // Gentle slopes hide little of the sky, which only the traced image accounts for.
    std::get<HeightMap>(std::get<Field>(scene.objects[0].geometry)).height_scale = 0.15;
    const PreparedScene prepared(scene);
    RenderOptions options{.background = Background{.transparent = true}, .shadows = false};
    frame_map(scene, options);
    const Image relief = render(prepared, options);
    options.samples = 3;
    const Image traced = render(prepared, options);
    double difference_sum = 0;
    int transparent_count = 0;
    for (std::size_t index = 0; index < relief.pixels.size(); ++index) {
        difference_sum += std::abs(relief.pixels[index] - traced.pixels[index]);
        transparent_count += int(index % 4 == 3 && relief.pixels[index] == 0);
    }
    EXPECT_LT(difference_sum / double(relief.pixels.size()), 2);
    EXPECT_EQ(transparent_count, 7 * 7);
}

}  // namespace
}  // namespace sunlit
