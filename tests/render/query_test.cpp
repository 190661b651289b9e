#include <sunlit/query.hpp>

#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

class Query : public EachIsa {
protected:
    /// Also checks that `occluded` agrees.
    static std::vector<Hit> trace_rays(const Mesh& mesh, const std::vector<Ray>& rays,
                                       bool thorough = false) {
        const PreparedScene scene(scene_of(mesh), {GetParam(), thorough});
        std::vector<Hit> hits(rays.size());
        std::vector<std::uint8_t> blocked(rays.size(), 9);
        intersect(scene, rays, hits);
        occluded(scene, rays, blocked);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            EXPECT_EQ(blocked[i], hits[i].triangle != no_index ? 1 : 0) << "ray " << i;
        }
        return hits;
    }
};

TEST_P(Query, MatchesTheReferenceOnRandomRays) {
    Mesh mesh = make_random_triangles(4, 1500);
    mesh.origin = {5e6, 0, -2e6};
    std::mt19937 random(9);
    std::vector<Ray> rays;
    for (int i = 0; i < 4200; ++i) {
        Vec3 direction = make_random_point(random) * 3;
        direction[i % 3] *= i % 5 == 0 ? 0 : 1;
        direction[(i + 1) % 3] *= i % 10 == 0 ? 0 : 1;
        rays.push_back({mesh.origin + make_random_point(random) * 1.5, to_float3(direction),
                        i % 4 == 0 ? 0.1f : 0, i % 7 == 0 ? 0.3f : INFINITY});
    }
    const std::vector<Hit> hits = trace_rays(mesh, rays);
    const std::vector<Hit> sah_hits = trace_rays(mesh, rays, true);
    for (std::size_t i = 0; i < rays.size(); ++i) {
        ASSERT_EQ(sah_hits[i].triangle, hits[i].triangle) << "ray " << i;
        const Ray& ray = rays[i];
        const ExactHit exact =
            trace_exactly(mesh, ray.origin, to_vec3(ray.direction), -1, ray.t_min);
        ASSERT_EQ(int(hits[i].triangle), exact.t <= ray.t_max ? exact.triangle : -1) << "ray " << i;
        if (hits[i].triangle == no_index) {
            ASSERT_EQ(hits[i].distance, INFINITY);
            continue;
        }
        ASSERT_NEAR(hits[i].distance, exact.t, 1e-4 * (1 + exact.t));
        ASSERT_NEAR(hits[i].barycentrics[0], exact.second, 2e-3);
        ASSERT_NEAR(hits[i].barycentrics[1], exact.third, 2e-3);
        ASSERT_LT(length(to_vec3(hits[i].normal) - exact.normal), 1e-4);
    }
}

TEST_P(Query, LetsNoRayThroughAVertexOrAnEdge) {
    const Mesh mesh = make_sphere(30);
    std::vector<Ray> rays;
    for (const Vec3 origin : {Vec3{}, {0.25, -0.125, 0.5}}) {
        for (const Triangle& triangle : mesh.triangles) {
            const Vec3 a = to_vec3(mesh.positions[triangle[0]]);
            const Vec3 b = to_vec3(mesh.positions[triangle[1]]);
            rays.push_back({origin, to_float3(a - origin)});
            rays.push_back({origin, to_float3((a + b) / 2 - origin)});
        }
    }
    for (const Hit& hit : trace_rays(mesh, rays)) {
        ASSERT_NEAR(hit.distance, 1, 1e-5);
    }
}

TEST_P(Query, HitsAFaceFromARayThatRunsInThePlaneOfAnother) {
    const std::vector<Ray> rays{{{-1, 0, 0.5}, {1, 0, 0}},
                                {{-1, 1, 0.5}, {1, 0, 0}},
                                {{2, 1, 1}, {-1, -0.0f, 0}},
                                {{0, 2, 0}, {-0.0f, -1, -0.0f}}};
    for (const Hit& hit : trace_rays(make_box({}, {1, 1, 1}), rays)) {
        EXPECT_FLOAT_EQ(hit.distance, 1);
    }
}

TEST_P(Query, MissesWithAnInvalidRay) {
    const std::vector<Ray> rays{{{}, {0, 0, 0}},          {{NAN, 0, 0}, {1, 0, 0}},
                                {{}, {1, NAN, 0}},        {{}, {INFINITY, 0, 0}},
                                {{}, {1, 0, 0}, 2, 0.5f}, {{}, {1, 0, 0}, 0, NAN}};
    for (const Hit& hit : trace_rays(make_sphere(4), rays)) {
        EXPECT_EQ(hit.triangle, no_index);
    }
}

TEST_P(Query, BuildsASahBvhOverCopiesAndOverAnyRangeOfSizes) {
    Mesh mesh;
    for (int i = 0; i < 30'000; ++i) {
        const double size = std::ldexp(1.0, -std::min(i / 20, 40));
        add_triangle(mesh, {-size, -size, size}, {size, -size, size}, {0, size, size});
    }
    add_triangle(mesh, {NAN, 0, 0}, {1, 0, 0}, {0, 1, 0});
    const std::vector<Hit> hits =
        trace_rays(mesh, {{{0, 0, 0.3}, {0, 0, -1}}, {{}, {0, 0, 1}}}, true);
    EXPECT_FLOAT_EQ(hits[0].distance, 0.05f);
    EXPECT_FLOAT_EQ(hits[1].distance, 0x1p-40f);
}

TEST_P(Query, FindsEveryTriangleOfAMeshThatCrowdsIntoOneCorner) {
    // Tiles of a floor whose rows and columns shrink toward the origin, in random order.
    constexpr int side = 420;
    const auto get_grid_line = [](double i) { return std::pow(0.982, i); };
    std::vector<int> tiles(std::size_t{side} * side);
    std::iota(tiles.begin(), tiles.end(), 0);
    std::shuffle(tiles.begin(), tiles.end(), std::mt19937(3));
    Mesh mesh;
    std::vector<Ray> rays;
    for (const int tile : tiles) {
        const int row = tile / side;
        const auto get_point = [&](double x, double z) {
            return Vec3{get_grid_line(tile % side + x), 0, get_grid_line(row + z)};
        };
        add_triangle(mesh, get_point(0, 0), get_point(1, 0), get_point(0, 1));
        rays.push_back({get_point(0.3, 0.3) + Vec3{0, 1, 0}, {0, -1, 0}});
    }
    const std::vector<Hit> hits = trace_rays(mesh, rays);
    for (std::size_t i = 0; i < hits.size(); ++i) {
        ASSERT_EQ(hits[i].triangle, i);
    }
}

TEST_P(Query, FindsEveryTriangleAtEachSizeThresholdOfTheBuilder) {
    for (const int count : {1, 16, 17, 32, 33, 65, 129, 257, 16'384, 16'385, 33'000}) {
        // Tiny coplanar triangles, in clusters too tight for their first Morton codes to differ.
        std::mt19937 random(count);
        Mesh mesh;
        std::vector<Ray> rays;
        for (int i = 0; i < count; ++i) {
            const int cluster = i / 40;
            const int column = i % 40 + 40 * (cluster % 3) * (random() % 20);
            const int row = cluster / 30;
            const Vec3 corner{cluster % 30 + column * 0x1p-12, 0, double(row)};
            add_triangle(mesh, corner, corner + Vec3{0x1p-12, 0, 0}, corner + Vec3{0, 0, 0x1p-12});
            rays.push_back({corner + Vec3{0x1p-14, 1, 0x1p-14}, {0, -1, 0}});
        }
        const std::vector<Hit> hits = trace_rays(mesh, rays);
        for (int i = 0; i < count; ++i) {
            ASSERT_EQ(hits[i].triangle, i) << "of " << count;
        }
    }
}

TEST_P(Query, AcceptsNoRaysAndRejectsAShortResultSpan) {
    EXPECT_TRUE(trace_rays(make_sphere(4), {}).empty());
    const std::vector<Ray> rays(2);
    std::vector<Hit> hits(1);
    EXPECT_THROW(intersect(PreparedScene(scene_of(make_sphere(4))), rays, hits), Error);
}

SUNLIT_FOR_EACH_ISA(Query);

}  // namespace
}  // namespace sunlit::test
