// An image does not depend on how its work is partitioned.
#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

using Repeatable = EachIsa;

TEST_P(Repeatable, GivesTheSameBytesOnAnyNumberOfThreads) {
    // Enough triangles for the build to split its work, and copies whose hits tie.
    Mesh mesh = make_sphere(110);
    const Buffer<Triangle> once = mesh.triangles;
    mesh.triangles.insert(mesh.triangles.end(), once.begin(), once.end());
    add_box(mesh, {-2, -1.2, -2}, {4, 0.2, 4});
    for (const Preset preset : {Preset::plain, Preset::standard}) {
        const RenderOptions options{.width = 250, .height = 130, .preset = preset};
        std::vector<Layers> images;
        for (const int threads : {1, 2, 7}) {
            with_threads(threads, [&] { images.push_back(render_aovs(mesh, options)); });
            EXPECT_EQ(images.back().pixels, images[0].pixels);
            EXPECT_EQ(images.back().id, images[0].id);
        }
    }
}

TEST_P(Repeatable, GivesABandTheBytesOfTheFullImageAndTouchesNothingElse) {
    const PreparedScene scene(scene_of(make_random_triangles(1, 100)), {GetParam()});
    for (const Preset preset : {Preset::plain, Preset::standard}) {
        const RenderOptions options{.width = 67, .height = 150, .preset = preset};
        const Image full = render(scene, options);
        constexpr std::size_t stride = 67 * 3 + 5;
        std::vector<std::uint8_t> expected(stride * 72, 7);
        std::vector<std::uint8_t> actual = expected;
        for (std::size_t row = 0; row < 70; ++row) {
            std::copy_n(&full.pixels[(61 + row) * full.row_bytes()], full.row_bytes(),
                        &expected[(row + 1) * stride]);
        }
        render(scene, options,
               {.pixels = &actual[stride], .row_stride = stride, .first_row = 61, .rows = 70});
        EXPECT_EQ(actual, expected);
    }
}

TEST_P(Repeatable, GivesTheSameBytesWarmedUpOrNot) {
    const RenderOptions options{.width = 100, .height = 60};
    const PreparedScene warm(scene_of(make_sphere(40)), {GetParam()});
    warm.warm_up(options);
    EXPECT_EQ(render(warm, options).pixels,
              render(PreparedScene(scene_of(make_sphere(40)), {GetParam()}), options).pixels);
}

TEST(InstructionSets, AgreeButForAFewPixels) {
    const std::vector<std::string> isas = available_isas();
    if (isas.size() < 2) {
        GTEST_SKIP() << "this build runs only " << isas.at(0) << " on this CPU";
    }
    const Scene teapot = load(SUNLIT_SOURCE_DIR "/data/teapot.obj");
    const RenderOptions options{.width = 240, .height = 135};
    const Layers expected(teapot, options, {isas[0]});
    for (const std::string& isa : std::span(isas).subspan(1)) {
        ASSERT_EQ(PreparedScene(teapot, {isa}).isa(), isa);
        const Layers actual(teapot, options, {isa});
        int differing_count = 0;
        for (std::size_t i = 0; i < actual.pixels.size(); ++i) {
            differing_count += std::abs(actual.pixels[i][1] - expected.pixels[i][1]) > 2 ? 1 : 0;
        }
        EXPECT_LE(differing_count, 3) << isa << " against " << isas[0];
    }
}

SUNLIT_FOR_EACH_ISA(Repeatable);

}  // namespace
}  // namespace sunlit::test
