#include "tests/field/render_fixture.hpp"

namespace sunlit::field_test {
namespace {

constexpr Cloud smooth_cloud{.centre = {0, 3, 0}, .size = {2, 2, 2}, .density = 3, .billows = 0};

/// The sphere's thickness falls from its center as 1 - 3r^2 + 2r^3.
double compute_exact_transmittance(const Ray& ray) {
    const Vec3 direction = normalize(ray.direction);
    const double off = length(cross(smooth_cloud.centre - ray.origin, direction));
    double sum = 0;
    for (int i = -200; i <= 200; ++i) {
        const double r = std::min(std::hypot(off, i / 200.0), 1.0);
        sum += (1 - 3 * r * r + 2 * r * r * r) / 200;
    }
    return std::exp(-sum * smooth_cloud.density / 2);
}

TEST(Cloud, CastsAPartialShadowByBeersLaw) {
    RenderOptions options = make_view_options({0, 1.5, 5}, {}, 64);
    options.sun.direction = Vec3{0, 1, 0};
    for (const std::string& isa : available_isas()) {
        int partial = 0;
        for (const Pixel& p :
             render_aovs(make_scene({smooth_cloud, Shape{Plane{}}}), options, isa)) {
            if (p.is_hit()) {
                ASSERT_NEAR(p.color.r, compute_exact_transmittance({p.get_position(), {0, 1, 0}}),
                            0.004);
                partial += int(p.color.r > 0.25 && p.color.r < 0.9);
            }
        }
        EXPECT_GT(partial, 150);
    }
}

TEST(Cloud, DimsWhatIsBehindItByBeersLaw) {
    Cloud soot = smooth_cloud;
    soot.color = {};
    RenderOptions options = make_view_options({0, 3, 5}, {0, 3, 0}, 96);
    options.preset = Preset::standard;
    options.background = Background{.color = {0.5f, 0.5f, 0.5f}};
    options.ground = false;
    options.samples = 1;
    for (const Pixel& p : render_aovs(make_scene({soot}), options)) {
        ASSERT_NEAR(p.color.g, 0.5 * compute_exact_transmittance(p.ray), 0.01);
    }
}

TEST(Cloud, ShadesItselfAndIsShadedByOthers) {
    Cloud thick = smooth_cloud;
    thick.density = 40;
    RenderOptions options = make_view_options({0, 3, 5}, {0, 3, 0}, 64);
    options.sun.direction = Vec3{-1, 0, 0};
    const auto alone = render_aovs(make_scene({thick}), options);
    const int sunny = 32 * 64 + 18;
    EXPECT_GT(alone[sunny].color.r, 2 * alone[32 * 64 + 45].color.r);

    Scene walled =
        scene_of({.positions = {{-3, -9, -9}, {-3, -9, 9}, {-3, 20, 0}}, .triangles = {{0, 1, 2}}});
    walled.objects.push_back({.geometry = Field(thick)});
    EXPECT_EQ(render_aovs(walled, options)[sunny].color.r, 0);
    EXPECT_EQ(
        render_aovs(make_scene({thick, Shape{Sphere{{-6, 3, 0}, 2}}}), options)[sunny].color.r, 0);
}

TEST(Cloud, IsHiddenByWhatIsInFrontOfIt) {
    const Shape screen{Box{{0, 3, 2}, {9, 9, 0.1}}};
    RenderOptions options = make_view_options({0, 3, 5}, {0, 3, 0}, 9);
    options.shadows = false;
    EXPECT_EQ(render_aovs(make_scene({smooth_cloud, screen}), options)[40].color,
              render_aovs(make_scene({screen}), options)[40].color);
}

}  // namespace
}  // namespace sunlit::field_test
