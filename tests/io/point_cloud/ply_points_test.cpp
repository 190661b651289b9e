// Point attributes and Gaussian splats in PLY files.
#include <ranges>

#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

using testing::FloatNear;

std::string declare_properties(std::string_view type, std::string_view names) {
    std::string text;
    for (const auto& name : std::views::split(names, ' ')) {
        text += std::format("property {} {}\n", type, std::string_view(name));
    }
    return text;
}

/// Where a splat with this opacity and standard deviation fades to 0.15.
float compute_splat_radius(double opacity, double deviation) {
    return float(deviation * std::sqrt(2 * std::log(opacity / 0.15)));
}

TEST(PlyPoints, ReadsIntensitiesAndClassesBesideABoolProperty) {
    const std::string properties =
        "element vertex 2\n" + declare_properties("float", "x y z scalar_Intensity") +
        "property bool selected\nproperty uchar classification\nend_header\n";
    for (const std::string& file :
         {"ply\nformat ascii 1.0\n" + properties + "1 0 0 0.9 1 2\n2 0 0 0.1 0 6\n",
          "ply\nformat binary_little_endian 1.0\n" + properties +
              pack_bytes(false, 1.0f, 0.0f, 0.0f, 0.9f, '\1', '\2', 2.0f, 0.0f, 0.0f, 0.1f, '\0',
                         '\6')}) {
        const LoadResult actual = read_bytes(read_ply, file);
        EXPECT_THAT(actual.mesh().intensities, ElementsAre(65535, 0));
        EXPECT_THAT(actual.mesh().classifications, ElementsAre(2, 6));
    }
}

TEST(PlyPoints, SplatsAreClampedSizedOrientedAndCulled) {
    const LoadResult actual =
        read_bytes(read_ply, "ply\nformat ascii 1.0\nelement vertex 3\n" +
                                 declare_properties("float",
                                                    "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 "
                                                    "scale_1 scale_2 rot_0 rot_1 rot_2 rot_3") +
                                 "end_header\n"
                                 "1 0 0 20 -20 0 0 -1 -1 -1 1 0 0 0\n"
                                 "2 0 0 0 0 0 -5 -1 -1 -1 1 0 0 0\n"
                                 "3 0 0 1.0635 0 0 0 2 0 -4 3 3 0 0\n");
    const Mesh& cloud = actual.mesh();
    EXPECT_THAT(cloud.positions, ElementsAre(Float3{1, 0, 0}, Float3{3, 0, 0}));
    EXPECT_THAT(cloud.colors, ElementsAre(Rgba8{255, 0, 128, 255}, Rgba8{204, 128, 128, 255}));
    EXPECT_THAT(cloud.point_radii,
                ElementsAre(FloatNear(compute_splat_radius(0.5, std::exp(-1)), 1e-5f),
                            FloatNear(compute_splat_radius(0.5, 1), 1e-5f)));
    // A quarter turn about x takes the short z axis to -y.
    EXPECT_THAT(cloud.normals, ElementsAre(Float3{0, 0, 0}, Float3{0, -1, 0}));
}

TEST(PlyPoints, CompressedSplatsAreDecodedWithinTheirChunks) {
    const auto make_file = [](int chunk_count) {
        std::string file =
            std::format("ply\nformat binary_little_endian 1.0\nelement chunk {}\n", chunk_count) +
            declare_properties(
                "float",
                "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z "
                "max_scale_x max_scale_y max_scale_z") +
            "element vertex 257\n" +
            declare_properties("uint",
                               "packed_position packed_rotation packed_scale packed_color") +
            "end_header\n";
        for (int chunk = 0; chunk < chunk_count; ++chunk) {
            file += pack_bytes(false, 10.0f * float(chunk), 1.0f, 2.0f, 10.0f * float(chunk) + 4,
                               5.0f, 6.0f, -4.0f, -4.0f, -4.0f, 0.0f, 0.0f, 0.0f);
        }
        for (int i = 0; i < 257; ++i) {
            // The rotation is a quarter turn about x, and z is the short axis.
            file += pack_bytes(false, 0xffe007ffU, 1023U << 20 | 512U << 10 | 512U, 0xfffff800U,
                               0xff3300ffU);
        }
        return file;
    };
    const LoadResult actual = read_bytes(read_ply, make_file(2));
    const Mesh& cloud = actual.mesh();
    EXPECT_EQ(to_vec3(cloud.positions.at(255)) + cloud.origin, (Vec3{4, 1, 6}));
    EXPECT_EQ(to_vec3(cloud.positions.at(256)) + cloud.origin, (Vec3{14, 1, 6}));
    EXPECT_EQ(cloud.colors.at(256), (Rgba8{255, 51, 0, 255}));
    EXPECT_NEAR(cloud.point_radii.at(256), compute_splat_radius(1, 1), 1e-5);
    EXPECT_NEAR(cloud.normals.at(256)[1], -1, 1e-3);
    EXPECT_THAT(read_bytes(read_ply, make_file(1)).error, HasSubstr("one chunk for each 256"));
}

}  // namespace
}  // namespace sunlit::test
