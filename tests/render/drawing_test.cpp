// Sections and edges.
#include "tests/render/radiance_fixture.hpp"

namespace sunlit::test {
namespace {

using Drawing = RadianceTest;

TEST_P(Drawing, CapsSolidsAndShowsWhatASectionUncovers) {
    Mesh mesh;
    add_floor(mesh, -1, 3, {});
    add_floor(mesh, 2, 3, {});
    // They touch, so their shared faces coincide.
    add_cube(mesh, {-0.5, 0, 0}, 0.5, {});
    add_cube(mesh, {0.5, 0, 0}, 0.5, {});
    for (const Preset preset : {Preset::plain, Preset::standard}) {
        RenderOptions options = make_dark_top_view();
        options.preset = preset;
        options.section = Section{.axis = 1, .value = 0.2};
        std::vector<float> depth(16 * 16);
        const RadianceImage image = render_radiance(mesh, options, {.depth = depth.data()});
        const auto get_height = [&](Vec3 point) {
            return image.view.position.y - depth[image.get_index(point)];
        };
        EXPECT_NEAR(get_height({-0.3, 0, 0}), 0.2, 1e-3);
        EXPECT_NEAR(get_height({0.7, 0, 0}), 0.2, 1e-3);
        EXPECT_NEAR(get_height({1.5, 0, 0}), -1, 1e-3);

        options.section = Section{.axis = 0, .value = 0.25, .removes_below = true};
        render_radiance(mesh, options, {.depth = depth.data()});
        EXPECT_NEAR(get_height({0.7, 0, 0}), 2, 1e-3);
        EXPECT_TRUE(std::isinf(get_height({-0.3, 0, 0})));
    }
}

TEST_P(Drawing, KeepsTheRemovedPartsShadowOnlyOnRequest) {
    Mesh mesh;
    add_floor(mesh, 0, 3, make_lambertian({1, 1, 1}));
    add_floor(mesh, 2, 1, {});
    RenderOptions options = make_dark_top_view();
    options.sun.color = Color{1, 1, 1};
    options.section = Section{.axis = 1, .value = 1};
    const RadianceImage open = render_radiance(mesh, options);
    EXPECT_GT(open.get_color({}).g, 0.5);
    EXPECT_TRUE(is_near(open.get_color({}), open.get_color({1.6, 0, 0})));
    options.section_shadows = true;
    EXPECT_TRUE(is_near(render_radiance(mesh, options).get_color({}), {}));
}

TEST_P(Drawing, DrawsOutlinesStepsAndCreasesButNoTriangleEdges) {
    const Material paper = make_emitter({1, 1, 1});
    Mesh mesh;
    add_floor(mesh, 0, 1.75, paper);
    add_quad(mesh, {-0.5, 1.5, 0}, {0.5, 0.5, 0}, {0, 0, -1}, paper);
    add_quad(mesh, {0.5, 1.5, 0}, {0.5, -0.5, 0}, {0, 0, -1}, paper);
    RenderOptions options = make_dark_top_view(32);
    options.background = Background{{1, 1, 1}};
    options.samples = 1;
    options.edges = true;
    const RadianceImage image = render_radiance(mesh, options);
    std::vector<int> dark_columns;
    for (int column = 0; column < 32; ++column) {
        if (image.pixels[14 * 32 + column][1] < 0.5f) {
            dark_columns.push_back(column);
        }
    }
    EXPECT_EQ(dark_columns, (std::vector{1, 7, 15, 23, 29}));
}

SUNLIT_FOR_EACH_ISA(Drawing);

}  // namespace
}  // namespace sunlit::test
