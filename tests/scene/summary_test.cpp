// Measuring scenes with many instances.
#include <gmock/gmock.h>

#include <random>
#include <sunlit/scene.hpp>

namespace sunlit::test {
namespace {

TEST(Summary, InstancesMeasureAsTheirCopiesDo) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> distribution(-1, 1);
    const auto make_vector = [&] {
        return Vec3{distribution(random), distribution(random), distribution(random)};
    };
    Mesh mesh{.origin = {3, 0, 0}};
    for (std::uint32_t index = 0; index < 600; index += 3) {
        mesh.positions.append_range(std::array{to_float3(make_vector()), to_float3(make_vector()),
                                               to_float3(make_vector())});
        mesh.triangles.push_back({index, index + 1, index + 2});
    }
    const auto shared = std::make_shared<const Mesh>(mesh);
    Scene instances;
    Scene copies;
    for (int index = 0; index < 100; ++index) {
        const Vec3 x = normalize(make_vector()) * 2;
        const Vec3 y = normalize(cross(x, make_vector())) * 2;
        const Transform transform{x, y, cross(x, y) * (index % 4 == 0 ? 0.1 : -0.5), make_vector()};
        instances.objects.push_back({shared, transform});
        copies.objects.push_back({std::make_shared<const Mesh>(mesh), transform});
    }
    const Summary actual = summarize(instances);
    const Summary expected = summarize(copies);
    EXPECT_EQ(actual.triangles, 20'000);
    EXPECT_NEAR(actual.area / expected.area, 1, 1e-12);
    EXPECT_LT(length(actual.bounds.lower - expected.bounds.lower), 1e-12);
    EXPECT_LT(length(actual.bounds.upper - expected.bounds.upper), 1e-12);
}

}  // namespace
}  // namespace sunlit::test
