#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

/// From straight above, no ray can pass over or through a hill.
std::vector<Pixel> render_from_above(const Terrain& terrain, int side) {
    RenderOptions options = make_view_options({0, 8 * terrain.feature_size, 0}, {}, side);
    options.camera.orthographic = true;
    return render_aovs(make_scene({terrain}), options);
}

TEST(Terrain, FollowsItsSeedAndStaysWithinItsHeightAndAboveItsWater) {
    const auto pixels = render_from_above({.seed = 5, .water_level = 200}, 64);
    const auto again = render_from_above({.seed = 5, .water_level = 200}, 64);
    const auto other = render_from_above({.seed = 6, .water_level = 200}, 64);
    int same_as_other = 0;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        ASSERT_NEAR(pixels[i].get_position().y, 850, 651);
        ASSERT_EQ(pixels[i].depth, again[i].depth);
        same_as_other += int(std::abs(pixels[i].depth - other[i].depth) < 1);
    }
    EXPECT_LT(same_as_other, 64 * 64 / 4);
    EXPECT_GT(count_pixels(pixels, [](const Pixel& p) { return p.get_position().y < 201; }), 20);
    EXPECT_GT(count_pixels(pixels, [](const Pixel& p) { return p.get_position().y > 600; }), 20);
}

TEST(Terrain, FromTheSideLooksLikeAHeightMapSurveyedFromAbove) {
    constexpr int side = 768;
    const Terrain terrain{.height = 0.9, .feature_size = 1, .octaves = 4};
    const auto top_view = render_from_above(terrain, side);
    HeightMap map = make_height_map(
        side, side, [&](int x, int z) { return top_view[z * side + x].get_position().y; });
    const Vec3 corner = top_view[0].ray.origin;
    map.cell_width = top_view[1].ray.origin.x - corner.x;
    map.cell_depth = top_view[side].ray.origin.z - corner.z;
    Scene copy = make_scene({map});
    copy.objects[0].transform.translation = {corner.x, 0, corner.z};

    RenderOptions options = make_view_options({0.2, 1.3, 1.9}, {0, 0.2, 0.5}, 200);
    options.sun.direction = Vec3{0, 0.3, -1};
    const auto marched = render_aovs(make_scene({terrain}), options);
    const auto expected = render_aovs(copy, options);
    int depth_error_count = 0;
    int shading_error_count = 0;
    for (std::size_t i = 0; i < marched.size(); ++i) {
        depth_error_count +=
            int(expected[i].is_hit() && !(std::abs(marched[i].depth - expected[i].depth) < 0.01));
        shading_error_count +=
            int(expected[i].is_hit() && std::abs(marched[i].color.r - expected[i].color.r) > 0.1);
    }
    EXPECT_GT(count_hits(expected), 30000);
    EXPECT_GT(count_pixels(expected, [](const Pixel& p) { return p.shadow > 0; }), 2000);
    EXPECT_LT(depth_error_count, 300);
    EXPECT_LT(shading_error_count, 1000) << "the survey blunts the crests, and no more";
}

TEST(Terrain, GentleLandUnderAHighSunHasNoSpecksOfShadow) {
    const Scene scene = make_scene({Terrain{.height = 0.15, .feature_size = 1}});
    const auto pixels = render_aovs(scene, make_view_options({0, 0.4, 2}, {0, 0, -1}, 400));
    EXPECT_GT(count_hits(pixels), 100000);
    EXPECT_EQ(count_pixels(pixels, [](const Pixel& p) { return p.shadow > 0; }), 0);
}

TEST(Terrain, ByDefaultIsSeenOutToAHorizonWhereItFadesIntoTheSky) {
    const auto pixels = render_aovs(make_scene({Terrain{}}), {.width = 160, .height = 90});
    EXPECT_FALSE(pixels.front().is_hit());
    EXPECT_TRUE(pixels.back().is_hit());
    EXPECT_GT(pixels.front().color.b, 1.3 * pixels.front().color.r);
    int distant = 0;
    for (const Pixel& p : pixels) {
        if (p.is_hit() && p.depth > 18 * Terrain{}.feature_size) {
            ++distant;
            ASSERT_GT(p.color.b, 0.5);
        }
    }
    EXPECT_GT(distant, 20);
}

}  // namespace
}  // namespace sunlit::field_test
