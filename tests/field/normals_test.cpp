#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

class NormalMethod : public testing::TestWithParam<Normals> {
protected:
    static std::vector<Pixel> render_from(const Scene& scene, Vec3 from, Vec3 target = {}) {
        RenderOptions options = make_view_options(from, target, 256);
        options.normals = GetParam();
        return render_aovs(scene, options);
    }

    /// Over the hits that face the camera by at least `min_cosine`.
    static double compute_max_error_degrees(const std::vector<Pixel>& pixels,
                                            const std::function<Vec3(Vec3)>& get_normal,
                                            double min_cosine = 0.25) {
        double max_error = 0;
        int count = 0;
        for (const Pixel& p : pixels) {
            const Vec3 exact = p.is_hit() ? normalize(get_normal(p.get_position())) : Vec3{};
            if (p.is_hit() && -dot(exact, normalize(p.ray.direction)) >= min_cosine) {
                max_error = std::max(max_error, compute_angle_degrees(p.normal, exact));
                ++count;
            }
        }
        EXPECT_GT(count, 5000);
        RecordProperty("worst_degrees", std::to_string(max_error));
        return max_error;
    }
    static Vec3 get_radial_normal(Vec3 p) { return p; }
};

TEST_P(NormalMethod, AreWithinADegreeOnASphere) {
    EXPECT_LT(compute_max_error_degrees(
                  render_from(make_scene({make_combination(Operation::intersect, {{Sphere{}}})}),
                              {1, 2, 4}),
                  get_radial_normal),
              1);
}

TEST_P(NormalMethod, StaySoundUpToASilhouetteOverAnotherSurface) {
    // The blend makes the two one object, so that secondary rays can land on the wall.
    const Shape both =
        make_combination(Operation::unite, {{Sphere{}}, {Plane{{0, 0, -1.2}, {0, 0, 1}}}}, 1e-3);
    const auto get_normal = [](Vec3 p) { return p.z > -1.1 ? p : Vec3{0, 0, 1}; };
    EXPECT_LT(compute_max_error_degrees(render_from(make_scene({both}), {0, 0, 5}), get_normal, 0),
              6);
}

TEST_P(NormalMethod, AreWithinADegreeOnSineHills) {
    const Scene hills = make_scene({make_custom_shape(get_height_over_hills, hills_bounds)});
    EXPECT_LT(compute_max_error_degrees(render_from(hills, {0.3, 2, 2.5}), get_hills_normal), 1);
}

TEST_P(NormalMethod, AreWithinADegreeOnAHeightMapOfSineHills) {
    HeightMap map = make_height_map(
        801, 801, [](int x, int z) { return get_hills_height(x / 200.0, z / 200.0); });
    map.cell_width = map.cell_depth = 1.0 / 200;
    EXPECT_LT(compute_max_error_degrees(render_from(make_scene({map}), {2.3, 2, 4.5}, {2, 0, 2}),
                                        get_hills_normal),
              1);
}

TEST_P(NormalMethod, AreWithinADegreeUnderAnOverhang) {
    const Shape cave =
        make_combination(Operation::subtract, {{Box{{0, 0, -2}, {9, 9, 4}}}, {Sphere{}}});
    const auto get_normal = [](Vec3 p) { return p.z < -0.05 ? -p : Vec3{0, 0, -1}; };
    const auto pixels = render_from(make_scene({cave}), {0, -2, 4});
    EXPECT_GT(count_pixels(pixels, [](const Pixel& p) { return p.normal.y < -0.7; }), 2000);
    EXPECT_LT(compute_max_error_degrees(pixels, get_normal), 1);
}

TEST_P(NormalMethod, LieBetweenThoseOfTwoObjectsInTheirSeam) {
    const Vec3 left{-0.6, 0, 0};
    const Vec3 right{0.6, 0.2, 0};
    const auto as_one = [&](Vec3 p) { return std::min(length(p - left), length(p - right)) - 1; };
    for (const Scene& scene : {make_scene({make_custom_shape(as_one, {{-2, -2, -2}, {2, 2, 2}})}),
                               make_scene({Shape{Sphere{left}}, Shape{Sphere{right}}})}) {
        int in_seam = 0;
        for (const Pixel& p : render_from(scene, {0, 0, 6})) {
            const Vec3 a = p.get_position() - left;
            const Vec3 b = p.get_position() - right;
            if (p.is_hit() && std::abs(length(a) - length(b)) < 0.02 && p.get_position().z > 0.3) {
                ++in_seam;
                ASSERT_LT(compute_angle_degrees(p.normal, a) + compute_angle_degrees(p.normal, b),
                          compute_angle_degrees(a, b) + 10);
            }
        }
        EXPECT_GT(in_seam, 100);
    }
}

TEST_P(NormalMethod, AreWithinADegreeOnTheThresholdOfACloud) {
    const Cloud sphere{.size = {4, 4, 4}, .billows = 0, .threshold = 0.5};
    const auto pixels = render_from(make_scene({sphere}), {1, 2, 4});
    EXPECT_LT(compute_max_error_degrees(pixels, get_radial_normal), 1);
    EXPECT_NEAR(length(pixels[128 * 256 + 128].get_position()), 1, 1e-3);
}

TEST_P(NormalMethod, AreWithinADegreeOnTheSpheresOfAPointCloud) {
    const Scene pair = scene_of({.positions = {{0, 0, 0}, {0, 0, 50}}, .point_radius = 1});
    EXPECT_LT(compute_max_error_degrees(render_from(pair, {1, 2, 4}), get_radial_normal), 1);
}

INSTANTIATE_TEST_SUITE_P(Method, NormalMethod, testing::Values(Normals::gradient, Normals::rays),
                         [](const auto& method) {
                             return method.index == 0 ? "gradient" : "rays";
                         });

TEST(RayNormals, AgreeWithTheGradientOnTerrainAndFractals) {
    const std::pair<Field, Vec3> views[] = {
        {Terrain{.height = 0.4, .feature_size = 1, .octaves = 4}, {0, 3, 3}},
        {Shape{Mandelbulb{.iterations = 2}}, {1, 2, 4}},
        {Shape{MengerSponge{.iterations = 2}}, {2, 3, 4}}};
    for (const auto& [field, eye] : views) {
        RenderOptions options = make_view_options(eye, {}, 256);
        options.normals = Normals::gradient;
        const auto by_gradient = render_aovs(make_scene({field}), options);
        options.normals = Normals::rays;
        const auto by_rays = render_aovs(make_scene({field}), options);
        int close = 0;
        int same = 0;
        for (std::size_t i = 0; i < by_rays.size(); ++i) {
            close += int(by_rays[i].is_hit() &&
                         compute_angle_degrees(by_rays[i].normal, by_gradient[i].normal) < 5);
            same += int(by_rays[i].is_hit() && by_rays[i].normal == by_gradient[i].normal);
        }
        EXPECT_GT(close, 0.85 * count_hits(by_rays)) << eye.x;
        EXPECT_LT(same, count_hits(by_rays) / 2) << eye.x;
    }
}

}  // namespace
}  // namespace sunlit::field_test
