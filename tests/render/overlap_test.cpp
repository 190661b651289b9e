// Meshes whose triangles' boxes overlap heavily: slivers, which are split, and duplicates.
#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

using Overlap = EachIsa;

void add_pipe(Mesh& mesh, Vec3 from, Vec3 to, double radius, int side_count) {
    const Vec3 u = normalize(cross(to - from, {0.1, 1, 0.2}));
    const Vec3 v = normalize(cross(to - from, u));
    const auto get_offset = [&](int side) {
        const double angle = radians(360.0 * (side % side_count) / side_count);
        return (u * std::cos(angle) + v * std::sin(angle)) * radius;
    };
    for (int side = 0; side < side_count; ++side) {
        add_triangle(mesh, from + get_offset(side), from + get_offset(side + 1),
                     to + get_offset(side));
        add_triangle(mesh, to + get_offset(side), from + get_offset(side + 1),
                     to + get_offset(side + 1));
    }
}

Mesh make_pipes(int count) {
    std::mt19937 random(4);
    Mesh mesh;
    for (int i = 0; i < count; ++i) {
        add_pipe(mesh, make_random_point(random), make_random_point(random), 0.02, 16);
    }
    return mesh;
}

std::uint64_t count_triangle_tests(const Scene& scene, const RenderOptions& options,
                                   const PrepareOptions& prepare) {
    Image image(options.width, options.height, PixelFormat::rgb8);
    return render(PreparedScene(scene, prepare), options, canvas_of(image), {.measure = true})
        .counters.triangles;
}

TEST_P(Overlap, SplitSliversMatchTheReference) {
    const Mesh mesh = make_pipes(100);
    const RenderOptions options{.width = 48, .height = 40, .preset = Preset::plain};
    const Layers actual = render_aovs(mesh, options);
    int mismatch_count = 0;
    for (int i = 0; i < int(actual.pixels.size()); ++i) {
        const int row = i / options.width;
        const auto [hit, brightness] =
            shade_exactly(mesh, actual.view, options, i % options.width + 0.5, row + 0.5);
        mismatch_count +=
            actual.id[i] == hit.triangle && std::abs(actual.pixels[i][1] - brightness) < 0.6 ? 0
                                                                                             : 1;
    }
    EXPECT_LE(mismatch_count, 1);
    const PreparedScene prepared(scene_of(mesh), {GetParam()});
    EXPECT_EQ(prepared.triangles(), 3200);
    EXPECT_LT(length(prepared.bounds().size() - summarize(scene_of(mesh)).bounds.size()), 1e-6);
}

TEST_P(Overlap, SplitSliversAreSmoothedLikeACylinder) {
    const Mesh smoothed = make_pipes(100);
    // A pipe's first and last vertex are at its two ends, and its vertex 48 is opposite the first.
    Mesh authored = smoothed;
    for (std::size_t i = 0; i < authored.positions.size(); ++i) {
        const auto get_position = [&](std::size_t offset) {
            return to_vec3(authored.positions[i / 96 * 96 + offset]);
        };
        const Vec3 axis = normalize(get_position(2) - get_position(0));
        const Vec3 offset = get_position(i % 96) - (get_position(0) + get_position(48)) / 2;
        authored.normals.push_back(to_float3(offset - axis * dot(axis, offset)));
    }
    const RenderOptions options{.width = 40, .height = 40, .camera = {.zoom = 5}, .samples = 1};
    const Layers actual = render_aovs(smoothed, options);
    const Layers expected = render_aovs(authored, options);
    for (std::size_t i = 0; i < actual.pixels.size(); ++i) {
        ASSERT_NEAR(actual.pixels[i][1], expected.pixels[i][1], 3) << "pixel " << i;
    }
}

TEST_P(Overlap, DuplicatesCostNoTriangleTestsAndTheLastOneShows) {
    const RenderOptions options{.width = 32, .height = 32, .preset = Preset::plain};
    const Scene single = scene_of(make_sphere(6));
    Scene repeated = single;
    repeated.objects.resize(300, single.objects[0]);
    for (const std::uint64_t budget : {0, 1'000'000}) {
        const PrepareOptions prepare{.isa = GetParam(), .flattening_budget = budget};
        EXPECT_LE(count_triangle_tests(repeated, options, prepare),
                  2 * count_triangle_tests(single, options, prepare));
        EXPECT_EQ(PreparedScene(repeated, prepare).triangles(), 300 * summarize(single).triangles);
        EXPECT_EQ(Layers(repeated, options, prepare).object[16 * 32 + 16], 299);
    }
}

SUNLIT_FOR_EACH_ISA(Overlap);

}  // namespace
}  // namespace sunlit::test
