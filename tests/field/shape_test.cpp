#include <atomic>

#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

using testing::HasSubstr;

/// The pixels whose depth is not that of the first root of `f`, seen from about 6 away.
int count_depth_errors(const Shape& shape, const Implicit& f, double tolerance = 1e-3) {
    const auto pixels = render_aovs(make_scene({shape}), make_view_options({3, 2.5, 4.5}, {}, 64));
    EXPECT_GT(count_hits(pixels), 300);
    return count_pixels(pixels, [&](const Pixel& p) {
        const double exact = find_first_root(f, p.ray, 3.5, 8.5, 1000);
        return exact != p.depth && !(std::abs(exact - p.depth) < tolerance);
    });
}

double compute_cube_distance(Vec3 p, double half) {
    return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) - half;
}

TEST(Shape, ASphereHasItsExactDepthWithEveryInstructionSetAndCamera) {
    for (const std::string& isa : available_isas()) {
        for (const bool orthographic : {false, true}) {
            RenderOptions options = make_view_options({2, 1, 5}, {0.2, 0, 0}, 150);
            options.camera.orthographic = orthographic;
            const auto pixels =
                render_aovs(make_scene({Shape{Sphere{{0.2, 0.1, 0}, 1}}}), options, isa);
            EXPECT_GT(count_hits(pixels), 5000);
            const auto is_wrong = [](const Pixel& p) {
                const double exact = intersect_sphere(p.ray, {0.2, 0.1, 0}, 1);
                return exact != p.depth && !(std::abs(exact - p.depth) < 3e-4);
            };
            EXPECT_LE(count_pixels(pixels, is_wrong), 12) << isa;
        }
    }
}

TEST(Shape, BasicShapesAndCombinationsMatchTheirDefinitions) {
    const Shape sphere{Sphere{{0.4, 0.3, 0.4}, 0.8}};
    const Shape cube{Box{.size = {1.5, 1.5, 1.5}}};
    const auto a = [](Vec3 p) { return compute_cube_distance(p, 0.75); };
    const auto b = [](Vec3 p) { return length(p - Vec3{0.4, 0.3, 0.4}) - 0.8; };
    EXPECT_LE(count_depth_errors(cube, a), 6);
    EXPECT_LE(
        count_depth_errors({Torus{.axis = {0, 0, 2}}},
                           [](Vec3 p) { return std::hypot(std::hypot(p.x, p.y) - 1, p.z) - 0.25; }),
        6);
    EXPECT_LE(count_depth_errors(make_combination(Operation::unite, {cube, sphere}),
                                 [&](Vec3 p) { return std::min(a(p), b(p)); }),
              6);
    EXPECT_LE(count_depth_errors(make_combination(Operation::intersect, {cube, sphere}),
                                 [&](Vec3 p) { return std::max(a(p), b(p)); }),
              6);
    EXPECT_LE(count_depth_errors(make_combination(Operation::subtract, {cube, sphere}),
                                 [&](Vec3 p) { return std::max(a(p), -b(p)); }),
              8);
    EXPECT_LE(count_depth_errors(
                  make_combination(Operation::intersect, {sphere, {Plane{.normal = {1, 1, 0}}}}),
                  [&](Vec3 p) { return std::max(b(p), p.x + p.y); }),
              6);
}

TEST(Shape, ABlendBridgesTheGapBetweenItsParts) {
    const std::vector<Shape> pair{{Sphere{{-1.05, 0, 0}, 1}}, {Sphere{{1.05, 0, 0}, 1}}};
    const RenderOptions options = make_view_options({0, 0, 9}, {}, 1);
    EXPECT_FALSE(
        render_aovs(make_scene({make_combination(Operation::unite, pair)}), options)[0].is_hit());
    // Where both parts are equally far, a blend swells them by a quarter of its width.
    EXPECT_NEAR(
        render_aovs(make_scene({make_combination(Operation::unite, pair, 1)}), options)[0].depth,
        9 - std::sqrt(1.25 * 1.25 - 1.05 * 1.05), 0.01);
}

TEST(Shape, TheMengerSpongeLacksEveryCellWithTwoMiddleDigits) {
    const auto sponge = [](Vec3 p) {
        bool solid = compute_cube_distance(p, 1) < 0;
        for (const int cells : {3, 9}) {
            const auto is_middle = [&](double x) { return int(int((x + 1) / 2 * cells) % 3 == 1); };
            solid = solid && is_middle(p.x) + is_middle(p.y) + is_middle(p.z) < 2;
        }
        return solid ? -1.0 : 1.0;
    };
    // The reference steps over a few corners.
    EXPECT_LE(count_depth_errors({MengerSponge{.iterations = 2}}, sponge), 40);
}

TEST(Shape, TheMandelbulbMatchesItsTrigonometricDefinition) {
    const auto bulb = [](Vec3 c) {
        Vec3 z = c;
        for (int i = 0; i < 4 && length(z) < 2; ++i) {
            const double polar = 8 * std::acos(z.y / length(z));
            const double around = 8 * std::atan2(z.x, z.z);
            z = Vec3{std::sin(polar) * std::sin(around), std::cos(polar),
                     std::sin(polar) * std::cos(around)} *
                    std::pow(length(z), 8) +
                c;
        }
        return length(z) - 2;
    };
    const auto pixels = render_aovs(make_scene({Shape{Mandelbulb{.iterations = 4}}}),
                                    make_view_options({2, 2, 4}, {}, 640));
    std::vector<double> errors;
    for (std::size_t i = 0; i < pixels.size(); i += 331) {
        if (pixels[i].is_hit()) {
            errors.push_back(
                std::abs(find_first_root(bulb, pixels[i].ray, 3.5, 6, 1000) - pixels[i].depth));
        }
    }
    ASSERT_GT(errors.size(), 400);
    std::sort(errors.begin(), errors.end());
    EXPECT_LT(errors[errors.size() * 3 / 4], 0.02);
}

/// A larger `max_gradient` means shorter steps.
void expect_no_bands(const Implicit& f, const std::function<Vec3(Vec3)>& get_normal) {
    const RenderOptions options = make_view_options({0.3, 2, 2.5}, {}, 96);
    for (const auto max_gradient : {std::optional<double>(), {1.2}, {4.0}, {16.0}}) {
        double max_depth_error = 0;
        double max_light_error = 0;
        for (const Pixel& p :
             render_aovs(make_scene({make_custom_shape(f, hills_bounds, max_gradient)}), options)) {
            const double exact = find_first_root(f, p.ray, 1, 7, 60);
            const double light =
                dot(get_normal(p.ray.get_point(exact)), std::get<Vec3>(options.sun.direction));
            max_depth_error = std::max(max_depth_error, std::abs(p.depth - exact));
            max_light_error = std::max(max_light_error, std::abs(p.color.r - light));
        }
        // A pixel is about 0.02 across.
        EXPECT_LT(max_depth_error, 4e-4) << max_gradient.value_or(0);
        EXPECT_LT(max_light_error, 1.0 / 255) << max_gradient.value_or(0);
    }
}

TEST(Shape, ATiltedPlaneHasNoBandsAtAnyStepSize) {
    const Vec3 normal = normalize({0.1, 1, 0.15});
    expect_no_bands([&](Vec3 p) { return dot(p, normal); }, [&](Vec3) { return normal; });
}

TEST(Shape, SmoothHillsHaveNoBandsAtAnyStepSize) {
    expect_no_bands(get_height_over_hills, get_hills_normal);
}

TEST(Shape, AnEndlessPlaneReachesTheHorizonAloneOrBlended) {
    const std::vector<Shape> parts{{Plane{}}, {Sphere{{0, 0, 20}, 1}}};
    for (const double blend : {0.0, 0.3}) {
        const auto pixels =
            render_aovs(make_scene({make_combination(Operation::unite, parts, blend)}),
                        make_view_options({0, 1, 5}, {0, 1, 0}));
        EXPECT_EQ(count_hits(pixels), 160 * 80);
        EXPECT_EQ(count_pixels(pixels,
                               [](const Pixel& p) {
                                   return p.is_hit() &&
                                          (std::abs(p.get_position().y) > 1e-3 || p.shadow > 0);
                               }),
                  0);
    }
}

TEST(Shape, APlateFarThinnerThanAPixelHasNoHolesNorHasItsShadow) {
    const Shape plate{Box{{0, 1, 0}, {2, 1e-5, 2}}};
    for (const Vec3 eye : {Vec3{1, 6, 3}, Vec3{1, 1.8, 6}}) {
        const RenderOptions options = make_view_options(eye, {0, 0.5, 0});
        const auto through_plate = [](const Ray& ray) {
            const Vec3 p = ray.get_point((1 - ray.origin.y) / ray.direction.y);
            return std::max(std::abs(p.x), std::abs(p.z)) < 0.99;
        };
        int shadowed = 0;
        for (const Pixel& p : render_aovs(make_scene({plate, Shape{Plane{}}}), options)) {
            if (through_plate(p.ray)) {
                ASSERT_NEAR(p.get_position().y, 1, 1e-3);
                ASSERT_EQ(p.shadow, 0);
                ASSERT_LT(compute_angle_degrees(p.normal, {0, 1, 0}), 1);
            } else if (p.id == 1 &&
                       through_plate({p.get_position(), std::get<Vec3>(options.sun.direction)})) {
                ASSERT_EQ(p.shadow, 1);
                ++shadowed;
            }
        }
        EXPECT_GT(shadowed, 500);
    }
}

TEST(Shape, ATransformStretchesAndMovesIt) {
    Scene scene = make_scene({Shape{Sphere{}}});
    const Vec3 far{4e6, 0, -5e6};
    scene.objects[0].transform = {{0, 0, 2}, {0, 0.5, 0}, {1, 0, 0}, far};
    const auto pixels = render_aovs(scene, make_view_options(far + Vec3{5, 3, 4}, far));
    EXPECT_GT(count_hits(pixels), 3000);
    EXPECT_LE(
        count_pixels(pixels,
                     [&](const Pixel& p) {
                         const Vec3 q = p.get_position() - far;
                         return p.is_hit() &&
                                (std::abs(length({q.x, q.y * 2, q.z / 2}) - 1) > 1e-3 ||
                                 compute_angle_degrees(p.normal, {q.x, q.y * 4, q.z / 4}) > 1);
                     }),
        2)
        << "only rays that graze the rim may be off";
}

TEST(Shape, APlaneAloneIsDrawn) {
    const auto pixels = render_aovs(make_scene({Shape{Plane{{0, 1, 0}, {0.2, 1, 0}}}}),
                                    make_view_options({0, 9, 9}, {0, 1, 0}, 9));
    EXPECT_NEAR(pixels[40].depth, std::hypot(8, 9), 1e-4);
}

TEST(Shape, FromInsideASolidEverythingIsDark) {
    RenderOptions options = make_view_options({}, {0, 0, 1}, 9);
    options.preset = Preset::standard;
    EXPECT_EQ(count_pixels(render_aovs(make_scene({Shape{Sphere{}}}), options),
                           [](const Pixel& p) { return p.color.r < 0.15; }),
              81);
}

TEST(Shape, PartsInheritColorsAndBlendsMixThem) {
    Shape pair = make_combination(
        Operation::unite, {{Sphere{{-1, 0, 0}, 1}, Color{1, 0, 0}}, {Sphere{{1, 0, 0}, 1}}}, 0.5);
    pair.color = Color{0, 0, 1};
    RenderOptions options = make_view_options({0, 0, 9}, {}, 65);
    options.preset = Preset::standard;
    const auto pixels = render_aovs(make_scene({pair}), options);
    const auto redness = [&](int column) {
        const Color c = pixels[32 * 65 + column].color;
        return c.r / (c.r + c.b);
    };
    EXPECT_GT(redness(18), 0.85);
    EXPECT_NEAR(redness(32), 0.5, 0.15);
    EXPECT_LT(redness(46), 0.15);
}

TEST(CustomShape, IsCalledOnBatchesOfPointsWithinItsBounds) {
    std::atomic<std::size_t> calls = 0;
    std::atomic<std::size_t> points = 0;
    std::atomic<int> outside = 0;
    const auto sphere = [&](std::size_t count, const float* x, const float* y, const float* z,
                            float* values) {
        ++calls;
        points += count;
        for (std::size_t i = 0; i < count; ++i) {
            outside += int(!(compute_cube_distance({x[i], y[i], z[i]}, 1.001) < 0));
            values[i] = std::hypot(x[i], y[i], z[i]) - 1;
        }
    };
    render_aovs(make_scene({Shape{CustomShape{sphere, {{-1, -1, -1}, {1, 1, 1}}, 1.0}}}),
                make_view_options({0, 0, 5}, {}));
    EXPECT_GT(points / calls, 32);
    EXPECT_EQ(outside, 0);
}

TEST(CustomShape, NeedNotBeADistance) {
    const auto quartic = [](Vec3 p) {
        return 50 * (std::pow(p.x, 4) + std::pow(p.y, 4) + std::pow(p.z, 4) - 1);
    };
    EXPECT_LE(count_depth_errors(make_custom_shape(quartic, {{-1.2, -1.2, -1.2}, {1.2, 1.2, 1.2}}),
                                 quartic),
              8);
}

TEST(CustomShape, NaNIsAMissAndNoValueMarchesForever) {
    const Bounds box{{-2, -2, -2}, {2, 2, 2}};
    const RenderOptions options = make_view_options({0, 0, 6}, {}, 64);
    for (const double value : {std::nan(""), miss}) {
        EXPECT_EQ(count_hits(render_aovs(
                      make_scene({make_custom_shape([=](Vec3) { return value; }, box)}), options)),
                  0);
    }
    for (const double value : {0.0, 1e-30, 1e-4, -miss}) {
        for (const Pixel& p : render_aovs(
                 make_scene({make_custom_shape([=](Vec3) { return value; }, box)}), options)) {
            ASSERT_TRUE(is_finite(p.normal) && std::isfinite(p.color.r) && p.depth > 0) << value;
        }
    }
    const auto half_defined = [](Vec3 p) { return p.x > 0.3 ? std::nan("") : length(p) - 1; };
    for (const Pixel& p :
         render_aovs(make_scene({make_custom_shape(half_defined, box)}), options)) {
        ASSERT_TRUE(is_finite(p.normal));
        ASSERT_TRUE(p.is_hit() || p.ray.get_point(6).x > 0.28 ||
                    intersect_sphere(p.ray, {}, 0.99) == miss);
    }
}

TEST(Shape, BadParametersAreRejectedByName) {
    const auto get_field_error = [](const Field& field) {
        return get_error_message(make_scene({field}));
    };
    const double nan = std::nan("");
    EXPECT_THAT(get_field_error(Shape{Sphere{.radius = nan}}), HasSubstr("sphere: radius is nan"));
    EXPECT_THAT(get_field_error(Shape{Box{.centre = {0, miss, 0}}}),
                HasSubstr("box: center is inf"));
    EXPECT_THAT(get_field_error(Shape{Plane{.normal = {}}}), HasSubstr("normal is zero"));
    EXPECT_THAT(get_field_error(Shape{Mandelbulb{.iterations = 1 << 30}}),
                HasSubstr("from 1 to 32"));
    EXPECT_THAT(get_field_error(Shape{CustomShape{}}), HasSubstr("no distance function"));
    EXPECT_THAT(get_field_error(Shape{Combination{}}), HasSubstr("no parts"));
    EXPECT_THAT(get_field_error(Terrain{.height = nan}), HasSubstr("terrain: height is nan"));
    EXPECT_THAT(get_field_error(Cloud{.density = -1}), HasSubstr("cloud: density is -1"));
    EXPECT_THAT(get_field_error(HeightMap{}), HasSubstr("no grid"));
    EXPECT_THAT(
        get_field_error(make_combination(Operation::unite, std::vector<Shape>(max_shape_parts))),
        HasSubstr("limit of 4096 parts"));
}

TEST(Shape, NestsUpToItsLimit) {
    Shape shape{Sphere{}};
    for (int depth = 0; depth < max_shape_depth; ++depth) {
        shape = make_combination(Operation::intersect, {{Sphere{.radius = 2}}, shape});
    }
    RenderOptions options = make_view_options({0, 0, 5}, {}, 9);
    options.preset = Preset::standard;
    EXPECT_NEAR(render_aovs(make_scene({shape}), options)[40].depth, 4, 1e-3);
    EXPECT_THAT(get_error_message(make_scene({make_combination(Operation::unite, {shape})})),
                HasSubstr("limit of 64 deep"));
}

}  // namespace
}  // namespace sunlit::field_test
