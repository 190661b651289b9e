#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

/// A concave quad of area 5.
const std::string off_body = "0 0 0\n1 1 0\n2 0 0\n1 6 0\n4 0 1 2 3\n";

TEST(Off, ReadsEveryFormOfHeader) {
    for (const std::string header : {"OFF\n4 1 0\n", "OFF 4 1 0\n", "OFF4 1 0\n", "4 1\n",
                                     "\xef\xbb\xbf# note\r\noff # note\r\n\r\n 4\t1 4\r\n"}) {
        const LoadResult actual = read_bytes(read_off, header + off_body, 7);
        EXPECT_EQ(actual.summary.area, 5) << header << actual.error;
    }
}

TEST(Off, ReadsVertexAndFaceColors) {
    const Mesh colored = read_bytes(read_off, "CNOFF 1 0 0\n1 2 3 0 1 0 255 51 0 255\n").mesh();
    EXPECT_THAT(colored.colors, ElementsAre(Rgba8{255, 51, 0, 255}));
    EXPECT_THAT(colored.normals, ElementsAre(Float3{0, 1, 0}));
    const Mesh faces =
        read_bytes(read_off, "OFF 4 2 0\n" + off_body + "3 0 1 3 0.0 0.0 1.0\n").mesh();
    EXPECT_THAT(faces.material_indices, ElementsAre(no_index, no_index, 0));
    EXPECT_EQ(faces.materials.at(0).color, (Color{0, 0, 1}));
}

TEST(Off, ReportsTheLineAndTheCause) {
    EXPECT_THAT(read_bytes(read_off, "OFF 4 2 0\n" + off_body).error, HasSubstr("truncated"));
    EXPECT_THAT(read_bytes(read_off, "OFF 4 2 0\n" + off_body + "3 0 1").error,
                HasSubstr("truncated"));
    EXPECT_THAT(read_bytes(read_off, "OFF 4 2 0\n" + off_body + "3 0 1 4\n").error,
                HasSubstr("line 7: index 4 is out of range"));
    EXPECT_THAT(read_bytes(read_off, "OFF 353535235358 6 0\n").error, HasSubstr("vertex count"));
    EXPECT_THAT(read_bytes(read_off, "OFF BINARY\n").error, HasSubstr("binary OFF"));
}

}  // namespace
}  // namespace sunlit::test
