#include <random>

#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

TEST(Points, MatchSpheresTracedOneByOne) {
    std::mt19937 random(3);
    std::uniform_real_distribution<float> within(-1, 1);
    Mesh cloud{.positions = {{std::nanf(""), 0, 0}}, .point_radius = 0.06};
    for (int i = 0; i < 400; ++i) {
        cloud.positions.push_back({within(random), within(random), within(random)});
    }
    const auto nearest = [&](const Ray& ray) {
        double depth = miss;
        for (const Float3& center : cloud.positions) {
            depth = std::min(depth, intersect_sphere(ray, to_vec3(center), cloud.point_radius));
        }
        return depth;
    };
    RenderOptions inside = make_view_options({0.2, 0.1, 0.5}, {}, 80);
    inside.camera.fov_degrees = 110;
    RenderOptions parallel = make_view_options({2, 1, 4}, {}, 80);
    parallel.camera.orthographic = true;
    for (const RenderOptions& options : {make_view_options({2, 1, 4}, {}, 80), inside, parallel}) {
        for (const std::string& isa : available_isas()) {
            const auto pixels = render_aovs(scene_of(cloud), options, isa);
            EXPECT_GT(count_hits(pixels), 1000);
            EXPECT_LE(count_pixels(pixels,
                                   [&](const Pixel& p) {
                                       const double exact = nearest(p.ray);
                                       if (!p.is_hit() || !(std::abs(exact - p.depth) < 1e-4)) {
                                           return exact != p.depth;
                                       }
                                       const Ray to_sun{p.ray.get_point(exact) + p.normal * 1e-6,
                                                        std::get<Vec3>(options.sun.direction)};
                                       return (nearest(to_sun) < miss) != (p.shadow > 0);
                                   }),
                      12)
                << isa;
        }
    }
}

/// Of the rays through the unit sphere, the share that do not stop close to its front.
double compute_leak_fraction(const Mesh& cloud, double thickness) {
    const auto pixels = render_aovs(scene_of(cloud), make_view_options({0, 0, 5}, {}, 300));
    const int leaks = count_pixels(pixels, [&](const Pixel& p) {
        return intersect_sphere(p.ray, {}, 0.98) < miss &&
               !(p.depth < intersect_sphere(p.ray, {}, 1) + thickness);
    });
    EXPECT_EQ(count_pixels(pixels,
                           [&](const Pixel& p) {
                               return p.is_hit() && length(p.get_position()) > 1 + thickness;
                           }),
              0);
    return double(leaks) / count_hits(pixels);
}

TEST(Points, CloseTheSurfaceHoweverTheyAreSpaced) {
    EXPECT_EQ(compute_leak_fraction(make_sphere_points(20000), 0.1), 0);

    Mesh tripled = make_sphere_points(20000);
    for (int i = 0; i < 40000; ++i) {
        tripled.positions.push_back(tripled.positions[i]);
    }
    EXPECT_EQ(compute_leak_fraction(tripled, 0.1), 0);

    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    for (const unsigned thinning : {1, 10}) {
        Mesh scattered;
        for (int i = 0; i < 200000; ++i) {
            const Vec3 p = normalize({normal(random), normal(random), normal(random)});
            if (p.x < 0 || random() % thinning == 0) {
                scattered.positions.push_back(to_float3(p));
            }
        }
        // A few gaps are left along the line where the spacing jumps.
        EXPECT_LT(compute_leak_fraction(scattered, 0.1), thinning == 1 ? 0.0005 : 0.003);
    }
}

TEST(Points, KeepTheirColorsAndShadeLikeTheSurfaceThatTheySample) {
    Mesh cloud = make_sphere_points(30000);
    for (const Float3& p : cloud.positions) {
        cloud.colors.push_back(p[0] < 0 ? Rgba8{255, 0, 0, 255} : Rgba8{0, 0, 255, 255});
    }
    RenderOptions options = make_view_options({0, 0, 5}, {}, 128);
    options.preset = Preset::standard;
    const auto colored = render_aovs(scene_of(cloud), options);
    EXPECT_GT(colored[64 * 128 + 40].color.r, 5 * colored[64 * 128 + 40].color.b);
    EXPECT_GT(colored[64 * 128 + 80].color.b, 5 * colored[64 * 128 + 80].color.r);

    Scene point_scene = scene_of(cloud);
    Scene sphere = make_scene({Shape{Sphere{.radius = 1.03}}});
    point_scene.objects[0].material = sphere.objects[0].material = Material{.specular = 0};
    const auto actual = render_aovs(point_scene, options);
    const auto expected = render_aovs(sphere, options);
    double error = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
        error += expected[i].is_hit() ? std::abs(actual[i].color.g - expected[i].color.g) : 0;
    }
    EXPECT_LT(error / count_hits(expected), 0.03);
}

TEST(Points, ALonePointIsDrawnAndABadRadiusRejected) {
    EXPECT_GT(count_hits(render_aovs(scene_of({.positions = {{1, 2, 3}}}),
                                     {.width = 400, .height = 400, .preset = Preset::plain})),
              0);
    EXPECT_THAT(get_error_message(scene_of({.positions = {{1, 2, 3}}, .point_radius = -1})),
                testing::HasSubstr("point radius is -1"));
}

Mesh make_random_sphere_points(int count) {
    std::mt19937 random(2);
    std::normal_distribution<double> normal;
    Mesh cloud;
    for (int i = 0; i < count; ++i) {
        cloud.positions.push_back(
            to_float3(normalize({normal(random), normal(random), normal(random)})));
    }
    return cloud;
}

TEST(Points, DiscsGiveTheDepthAndNormalOfTheSampledSurface) {
    Mesh with_normals = make_sphere_points(5000);
    with_normals.normals = with_normals.positions;
    // The last is large enough for the points of a leaf to share a normal.
    for (const Mesh& cloud :
         {with_normals, make_sphere_points(5000), make_random_sphere_points(20000),
          make_random_sphere_points(270000)}) {
        const RenderOptions options = make_view_options({0, 1, 4}, {}, 128);
        const auto pixels = render_aovs(scene_of(cloud), options);
        const auto is_wrong = [&](const Pixel& p) {
            const Vec3 position = p.get_position();
            return intersect_sphere(p.ray, {}, 0.95) < miss &&
                   !(std::abs(length(position) - 1) < 0.002 &&
                     compute_angle_degrees(p.normal, position) < 4 &&
                     (p.shadow == 0 || dot(position, std::get<Vec3>(options.sun.direction)) < 0.1));
        };
        EXPECT_GT(count_hits(pixels), 5000);
        EXPECT_LE(count_pixels(pixels, is_wrong), 10) << cloud.positions.size();
    }
}

TEST(Points, ATiltedDiscCastsItsExactShadowUnderANonUniformScale) {
    Scene scene = scene_of({.positions = {{0, 1, 0}},
                            .normals = {{1, 2, 0.5}},
                            .point_radius = 0.5,
                            .point_shape = PointShape::disc});
    scene.objects[0].transform = {{2, 0, 0}, {0, 1, 0}, {0, 0, 0.5}};
    scene.objects.push_back({Field(Shape{Plane{}})});
    const auto hits_disc = [](const Ray& ray) {
        const Vec3 normal{0.5, 2, 1};
        const Vec3 center{0, 1, 0};
        return length(ray.get_point(dot(center - ray.origin, normal) / dot(ray.direction, normal)) -
                      center) < 0.5;
    };
    for (const Vec3 sun : {Vec3{-0.5, 0.8, 0.4}, {-0.9, 0.7, 0.1}, {0.2, 0.7, 0.9}}) {
        RenderOptions options = make_view_options({0, 6, 1}, {}, 96);
        options.sun.direction = sun;
        const auto pixels = render_aovs(scene, options);
        EXPECT_GT(count_pixels(pixels, [](const Pixel& p) { return p.shadow > 0; }), 100);
        EXPECT_LE(count_pixels(pixels,
                               [&](const Pixel& p) {
                                   return hits_disc(p.ray) != (p.id == 0) ||
                                          (p.id == 1 &&
                                           hits_disc({p.get_position(), sun}) != (p.shadow > 0));
                               }),
                  2);
    }
}

TEST(Points, OverlappingDiscsShowTheNearestPointsColorTimesTheMaterial) {
    Mesh cloud{.materials = {{.color = {1, 1, 0}, .specular = 0}}};
    for (int i = 0; i < 40 * 40; ++i) {
        cloud.positions.push_back({float(i % 40), std::floor(float(i) / 40), 0});
        cloud.colors.push_back(i % 2 == 0 ? Rgba8{255, 0, 255, 255} : Rgba8{0, 255, 255, 255});
    }
    RenderOptions options = make_view_options({20, 17, 9}, {20, 20, 0}, 64);
    options.preset = Preset::standard;
    options.samples = 1;
    for (const Pixel& p : render_aovs(scene_of(cloud), options)) {
        const double x = p.get_position().x;
        if (std::abs(x - std::round(x)) < 0.45) {
            ASSERT_EQ(p.color.r > p.color.g, std::lround(x) % 2 == 0) << x;
            ASSERT_LT(p.color.b, 0.3 * std::max(p.color.r, p.color.g));
        }
    }
}

TEST(Points, ScanLinesCloseTheirGapsButALoneCurveStaysThin) {
    std::mt19937 random(5);
    std::normal_distribution<double> noise;
    for (const double deviation : {0.0, 0.001}) {
        Mesh cloud;
        for (int i = 0; i < 1000 * 50; ++i) {
            const double x = (i % 1000) / 500.0 - 1;
            const double z = std::floor(i / 1000.0) / 25 - 1 + 0.3 * x + deviation * noise(random);
            cloud.positions.push_back(
                to_float3({x, get_hills_height(x, z) + deviation * noise(random), z}));
        }
        const auto pixels = render_aovs(scene_of(cloud), make_view_options({0, 1.6, 0.1}, {}, 100));
        EXPECT_LE(
            count_pixels(pixels,
                         [](const Pixel& p) {
                             return !(std::abs(get_height_over_hills(p.get_position())) < 0.008);
                         }),
            10)
            << deviation;
    }
    Mesh circle;
    for (int i = 0; i < 2000; ++i) {
        circle.positions.push_back(
            to_float3({std::cos(radians(0.18 * i)), std::sin(radians(0.18 * i)), 0}));
    }
    const auto pixels = render_aovs(scene_of(circle), make_view_options({0, 0, 4}, {}, 200));
    EXPECT_GT(count_hits(pixels), 500);
    EXPECT_EQ(count_pixels(pixels,
                           [](const Pixel& p) {
                               return p.is_hit() && std::abs(length(p.get_position()) - 1) > 0.02;
                           }),
              0);
}

TEST(Points, RepeatedPointsChangeNeitherTheImageNorTheWork) {
    const Mesh original = make_random_sphere_points(4000);
    Mesh interleaved;
    Mesh appended;
    for (std::size_t i = 0; i < 12 * original.positions.size(); ++i) {
        interleaved.positions.push_back(original.positions[i / 12]);
        appended.positions.push_back(original.positions[i % original.positions.size()]);
    }
    Mesh piled = original;
    piled.positions.resize(54000, Float3(original.positions[0]));
    const RenderOptions options = make_view_options({0, 1, 4}, {}, 64);
    const auto count_work = [&](const Mesh& cloud) {
        Image image(64, 64, PixelFormat::rgb8);
        return render(PreparedScene(scene_of(cloud)), options, canvas_of(image), {.measure = true})
            .counters.field_evaluations;
    };
    const auto expected = render_aovs(scene_of(original), options);
    for (const Mesh& cloud : {interleaved, appended, piled}) {
        EXPECT_TRUE(std::ranges::equal(render_aovs(scene_of(cloud), options), expected, {},
                                       &Pixel::depth, &Pixel::depth));
        EXPECT_EQ(count_work(cloud), count_work(original));
    }
    EXPECT_EQ(count_work({.positions = Buffer<Float3>(50000, Float3{0, 0, 0})}),
              count_work({.positions = {{0, 0, 0}}}));
}

TEST(Points, StoredRadiiEnlargeSinglePoints) {
    const Scene scene = scene_of({.positions = {{0, 0, 0}, {3, 0, 0}}, .point_radii = {0.5, 1}});
    EXPECT_NEAR(render_aovs(scene, make_view_options({0, 0, 5}, {}, 1))[0].depth, 4.5, 1e-4);
    EXPECT_NEAR(render_aovs(scene, make_view_options({3, 0, 5}, {3, 0, 0}, 1))[0].depth, 4, 1e-4);
}

}  // namespace
}  // namespace sunlit::field_test
