// Meshes that a caller has put together wrongly.
#include <gmock/gmock.h>

#include <sunlit/error.hpp>

#include "tests/render/models.hpp"
#include "tests/render/reference.hpp"

namespace sunlit::test {
namespace {

std::string get_prepare_error(const Mesh& mesh) {
    try {
        const PreparedScene prepared(scene_of(mesh));
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Check, FindsABadIndexAtAnyOffset) {
    const Mesh good = make_box({}, {1, 1, 1});
    for (const std::uint32_t bad : {36U, 0x7fffffffU, 0x80000000U, 0x80000030U, no_index}) {
        for (std::size_t offset = 0; offset < 36; ++offset) {
            Mesh mesh = good;
            mesh.triangles[offset / 3][offset % 3] = bad;
            ASSERT_EQ(get_prepare_error(mesh), "mesh: triangle " + std::to_string(offset / 3) +
                                                   " has vertex index " + std::to_string(bad) +
                                                   ", but there are only 36");
        }
    }
}

TEST(Check, LetsOnlyAnOptionalIndexBeAbsent) {
    Mesh mesh = make_sphere(4);
    mesh.materials.resize(2);
    mesh.material_indices.assign(mesh.triangles.size(), 1);
    mesh.material_indices[5] = no_index;
    EXPECT_EQ(get_prepare_error(mesh), "accepted");
    for (const std::uint32_t bad : {2U, no_index - 1}) {
        mesh.material_indices[9] = bad;
        EXPECT_THAT(get_prepare_error(mesh), testing::HasSubstr("triangle 9 has material index"));
    }
}

TEST(Check, RejectsArraysThatDoNotFitTogether) {
    Mesh mesh = make_box({}, {1, 1, 1});
    mesh.colors.resize(35);
    EXPECT_THAT(get_prepare_error(mesh), testing::HasSubstr("colors has 35 entries; it needs 36"));
}

TEST(Check, NamesTheOptionThatIsOutOfRange) {
    const PreparedScene scene(scene_of(make_box({}, {1, 1, 1})));
    EXPECT_THAT([&] { view_of(scene, {.camera = {.fov_degrees = 179.5}}); },
                testing::ThrowsMessage<Error>("camera.fov = 179.5 is outside [0.01, 179]"));
}

}  // namespace
}  // namespace sunlit::test
