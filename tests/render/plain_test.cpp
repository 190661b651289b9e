// The `make_plain_options` preset and the layers, against the textbook.
#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

RenderOptions make_plain_options(Vec3 position, Vec3 target, Vec3 sun, int width = 97,
                                 int height = 71) {
    return {.width = width,
            .height = height,
            .preset = Preset::plain,
            .camera = {.position = position, .target = target, .fov_degrees = 50},
            .sun = {sun}};
}

class Plain : public EachIsa {
protected:
    /// A pixel may differ only by showing what lies a hundredth of a pixel away.
    static void expect_reference_image(const Mesh& mesh, const RenderOptions& options) {
        const Layers actual = render_aovs(mesh, options);
        for (int i = 0; i < int(actual.pixels.size()); ++i) {
            const int column = i % options.width;
            const int row = i / options.width;
            const auto agrees = [&](double right, double down) {
                const auto [hit, brightness] = shade_exactly(
                    mesh, actual.view, options, column + 0.5 + right, row + 0.5 + down);
                return actual.id[i] == hit.triangle &&
                       std::abs(actual.pixels[i][1] - brightness) < 0.6 &&
                       length(to_vec3(actual.normal[i]) - hit.normal) < 1e-3 &&
                       (hit.triangle < 0 ? std::isinf(actual.depth[i])
                                         : std::abs(actual.depth[i] - hit.t) / (hit.t + 0.1) <
                                               (right == 0 && down == 0 ? 1e-4 : 1e-2));
            };
            ASSERT_TRUE(agrees(0, 0) || agrees(0.01, 0) || agrees(-0.01, 0) || agrees(0, 0.01) ||
                        agrees(0, -0.01))
                << "pixel " << column << "," << row << " shows triangle " << actual.id[i];
        }
        EXPECT_GE(*std::max_element(actual.id.begin(), actual.id.end()), 0);
    }
};

TEST_P(Plain, MatchesTheReferenceOnRandomScenes) {
    for (unsigned seed = 1; seed <= 6; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        RenderOptions options = make_plain_options(
            normalize(make_random_point(random) + Vec3{0, 1, 0}) * 3.5,
            make_random_point(random) * 0.3, make_random_point(random) + Vec3{0, 1, 0});
        options.camera.orthographic = seed % 3 == 0;
        expect_reference_image(make_random_triangles(seed, 150 * seed), options);
    }
}

TEST_P(Plain, MatchesTheReferenceOnTrianglesOfAFewPixelsAndLess) {
    Mesh mesh;
    std::mt19937 random(7);
    for (int i = 0; i < 12'000; ++i) {
        const Vec3 center = make_random_point(random);
        const auto make_vertex = [&] {
            return center + make_random_point(random) * (i % 4 == 0 ? 0.08 : 0.02);
        };
        add_triangle(mesh, make_vertex(), make_vertex(), make_vertex());
    }
    expect_reference_image(mesh, make_plain_options({2, 1.5, 2}, {}, {0.2, 1, 0.6}, 40, 30));
}

TEST_P(Plain, MatchesTheReferenceFromAmongTrianglesThatCrossTheCamerasPlane) {
    for (unsigned seed = 11; seed <= 14; ++seed) {
        std::mt19937 random(seed);
        RenderOptions options = make_plain_options(make_random_point(random) * 0.5,
                                                   make_random_point(random), {1, 3, 2});
        options.camera.fov_degrees = 120;
        options.camera.orthographic = seed == 14;
        expect_reference_image(make_random_triangles(seed, 400), options);
    }
}

TEST_P(Plain, MatchesTheReferenceWithTheSunAlongAnAxisOrAtTheHorizon) {
    for (const Vec3 sun : {Vec3{0, 1, 0}, {1, 0, 0}, {0, 0, -1}, {0, -1, 0}, {1, 1e-3, 1}}) {
        expect_reference_image(make_random_triangles(3, 200),
                               make_plain_options({2, 1.5, 2.5}, {}, sun));
    }
}

TEST_P(Plain, MatchesTheReferenceForOneTriangleAtAnySize) {
    Mesh mesh;
    add_triangle(mesh, {-1, -1, 0}, {1, -1, 0.3}, {0, 1, 0});
    for (const auto& [width, height] : {std::pair{1, 1}, {641, 363}, {1, 130}, {131, 1}}) {
        expect_reference_image(mesh,
                               make_plain_options({0, 0, 3}, {}, {0.2, 0.5, 1}, width, height));
    }
}

TEST_P(Plain, MatchesTheReferenceWhereSizesSpanManyOrdersOfMagnitude) {
    // Each cluster is half as large and as far out as the last, which makes the deepest tree.
    Mesh mesh;
    std::mt19937 random(5);
    for (int i = 0; i < 2000; ++i) {
        const auto make_vertex = [&] {
            return (Vec3{1, 1, 1} + make_random_point(random) * 0.3) * std::ldexp(1.0, -i / 20);
        };
        add_triangle(mesh, make_vertex(), make_vertex(), make_vertex());
    }
    expect_reference_image(
        mesh, make_plain_options({2, 0.5, -1}, {0.5, 0.5, 0.5}, {0.5, 1, -0.2}, 48, 48));
}

TEST_P(Plain, LetsNoRayOutOfAClosedMeshAndNoSunlightIn) {
    // From the center, entire rows and columns of rays run exactly along edges.
    for (const int rings : {4, 40, 200}) {
        for (const Vec3 target : {Vec3{1, 0, 0}, {0, 1, 0}, {0.3, -0.5, 0.7}}) {
            const Layers inside =
                render_aovs(make_sphere(rings), make_plain_options({}, target, -target, 257, 257));
            EXPECT_EQ(std::count(inside.id.begin(), inside.id.end(), -1), 0);
            EXPECT_EQ(std::count(inside.shadow.begin(), inside.shadow.end(), 1), 257 * 257);
        }
    }
}

/// Calls `check` with each extreme scale, and with a translation far from the origin.
template <class Check>
void for_each_extreme_transform(const Check& check) {
    for (const double s : {1e-6, 1e-3, 1.0, 1e4, 1e9}) {
        SCOPED_TRACE(s);
        check(Transform{{s, 0, 0}, {0, s, 0}, {0, 0, s}});
    }
    check(Transform{.translation = {4e6, -3e5, 7e6}});
}

Mesh transform_mesh(Mesh mesh, const Transform& transform) {
    for (Float3& position : mesh.positions) {
        position = to_float3(transform.vector(to_vec3(position)));
    }
    mesh.origin = transform.translation;
    return mesh;
}

TEST_P(Plain, NeverLetsAConvexShapeShadowItself) {
    for_each_extreme_transform([&](const Transform& transform) {
        const Vec3 sun = normalize({0.9, 0.3, 0.1});
        const Layers actual = render_aovs(
            transform_mesh(make_sphere(60), transform),
            make_plain_options(transform.point({1, 1, 2.2}), transform.translation, sun, 200, 200));
        int lit = 0;
        for (std::size_t i = 0; i < actual.pixels.size(); ++i) {
            const double cosine = dot(to_vec3(actual.normal[i]), sun);
            ASSERT_NEAR(actual.pixels[i][0], 255 * std::max(cosine, 0.0), 0.6) << "pixel " << i;
            lit += cosine > 0 ? 1 : 0;
        }
        EXPECT_GT(lit, 10'000);
    });
}

TEST_P(Plain, KeepsAShadowAttachedToWhatCastsIt) {
    // A chip a ten-thousandth as high as the floor is wide, seen from close by.
    Mesh mesh = make_box({0.3, 0, 0.3}, {0.002, 0.0002, 0.002});
    add_rectangle(mesh, {-1, 0, -1}, {2, 0, 0}, {0, 0, 2});
    for_each_extreme_transform([&](const Transform& transform) {
        const Layers actual = render_aovs(
            transform_mesh(mesh, transform),
            make_plain_options(transform.point({0.3026, 0.0006, 0.301}),
                               transform.point({0.302, 0, 0.301}), {-1, 1, 0}, 200, 200));
        EXPECT_EQ(actual.get_pixel(transform.point({0.30201, 0, 0.301}))[0], 0);
        EXPECT_EQ(actual.get_pixel(transform.point({0.30219, 0, 0.301}))[0], 0);
        EXPECT_EQ(actual.get_pixel(transform.point({0.30221, 0, 0.301}))[0], 180);
    });
}

TEST_P(Plain, DrawsAMillionTrianglesThatCoincideAsOne) {
    Mesh mesh;
    add_triangle(mesh, {-1, -1, 0}, {1, -1, 0.3}, {0, 1, 0});
    const RenderOptions options = make_plain_options({0, 0, 3}, {}, {0.2, 0.5, 1}, 8, 8);
    const Layers one = render_aovs(mesh, options);
    mesh.triangles.resize(1'000'000, mesh.triangles[0]);
    EXPECT_EQ(render_aovs(mesh, options).pixels, one.pixels);
    EXPECT_GT(one.get_pixel({})[0], 200);
}

TEST_P(Plain, IgnoresTrianglesThatAreNotFiniteOrHaveNoArea) {
    Mesh mesh = make_random_triangles(2, 100);
    const RenderOptions options = make_plain_options({2, 1.5, 2.5}, {}, {1, 2, 1});
    const Layers clean = render_aovs(mesh, options);
    for (int i = 0; i < 20; ++i) {
        add_triangle(mesh, {NAN, 0, 0}, {1, 0, 0}, {0, 1, 0});
        add_triangle(mesh, {0, 0, 0}, {1, Bounds::infinity, 0}, {0, 1, 0});
        add_triangle(mesh, {0, 0, 0}, {0.5, 0.5, 0}, {1, 1, 0});
    }
    mesh.positions.push_back({1e30f, 0, 0});
    EXPECT_EQ(render_aovs(mesh, options).pixels, clean.pixels);
    EXPECT_EQ(PreparedScene(scene_of(mesh)).triangles(), 102);
}

SUNLIT_FOR_EACH_ISA(Plain);

}  // namespace
}  // namespace sunlit::test
