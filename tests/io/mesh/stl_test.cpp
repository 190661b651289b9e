#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

TEST(Stl, ReadsIrregularTextLikeCleanText) {
    const std::string clean = read_sample("stl_ascii.stl");
    std::string upper = clean;
    std::transform(clean.begin(), clean.end(), upper.begin(),
                   [](char c) { return char(std::toupper(c)); });
    for (const std::string& text :
         {upper, "\xef\xbb\xbf" + replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", " "),
          replace_all(clean, ".", ","), replace_all(clean, "end", "end "),
          replace_all(clean, "box", "vertex of a facet"), replace_all(clean, " ", "\xc2\xa0"),
          replace_all(clean, "normal 0 0 -1", "normal -nan(ind) 1.#QNAN"), clean + '\0'}) {
        for (const std::size_t chunk : {11, 10000}) {
            const LoadResult actual = read_bytes(read_stl, text, chunk);
            EXPECT_EQ(actual.summary.area, 62) << actual.error << text.substr(0, 80);
            EXPECT_THAT(actual.warnings, IsEmpty());
        }
    }
}

TEST(Stl, RejectsAFacetThatIsNoTriangle) {
    const std::string text = replace_all(read_sample("stl_ascii.stl"), "endsolid",
                                         "vertex 0 0 0\nvertex 0 0 1\nendloop\nendsolid");
    for (const std::size_t chunk : {11, 10000}) {
        EXPECT_THAT(read_bytes(read_stl, text, chunk).error,
                    HasSubstr("line 88: a facet has 2 vertices"));
    }
}

TEST(Stl, WeldsVerticesAcrossManyBlocks) {
    constexpr std::uint32_t quad_count = 10'000;
    std::string binary = std::string(80, ' ') + pack_bytes(false, 2 * quad_count);
    std::string text = "solid\n";
    std::vector<Float3> expected;
    for (std::uint32_t i = 0; i < 2 * quad_count; ++i) {
        binary += std::string(12, '\0');
        for (const std::uint32_t vertex : {i, i + 1, i + 2}) {
            const auto [x, y, z] =
                expected.emplace_back(Float3{float(vertex >> 1), float(vertex & 1), 0});
            binary += pack_bytes(false, x, y, z);
            text += std::format("vertex {} {} {}\n", x, y, z);
        }
        binary += std::string(2, '\0');
        text += "endfacet\n";
    }
    for (const std::string& bytes : {binary, text + "endsolid\n"}) {
        const LoadResult actual = read_bytes(read_stl, bytes, 1000);
        const Mesh& mesh = actual.mesh();
        EXPECT_LT(mesh.positions.size(), 2 * quad_count + 10);
        ASSERT_EQ(3 * mesh.triangles.size(), expected.size());
        for (std::size_t i = 0; i < expected.size(); ++i) {
            ASSERT_EQ(mesh.origin + to_vec3(mesh.positions[mesh.triangles[i / 3][i % 3]]),
                      to_vec3(expected[i]));
        }
    }
}

TEST(Stl, NamesSeveralSolids) {
    const std::string solid = read_sample("stl_ascii.stl");
    const LoadResult actual = read_bytes(read_stl, solid + replace_all(solid, "box", "lid"), 50);
    EXPECT_THAT(list_part_paths(actual.scene), ElementsAre("box", "lid"));
    EXPECT_EQ(actual.mesh().parts.at(1).first_triangle, 12);
}

TEST(Stl, ReadsFacetColorsOfBothConventions) {
    const auto read_colors = [](std::string_view header, std::uint16_t first,
                                std::uint16_t others) {
        std::string bytes = read_sample("stl_binary.stl").replace(0, header.size(), header);
        for (std::size_t facet = 0; facet < 12; ++facet) {
            bytes.replace(84 + 50 * facet + 48, 2, pack_bytes(false, facet == 0 ? first : others));
        }
        const Mesh mesh = read_bytes(read_stl, bytes).mesh();
        std::vector<Color> colors;
        for (std::size_t facet = 0; facet < 2 && !mesh.materials.empty(); ++facet) {
            colors.push_back(
                mesh.materials.at(mesh.material_indices.empty() ? 0 : mesh.material_indices[facet])
                    .color);
        }
        return colors;
    };
    const std::string green_header("COLOR=\0\xff\0\xff", 10);
    EXPECT_THAT(read_colors(green_header, 31, 0x8000), ElementsAre(Color{1, 0, 0}, Color{0, 1, 0}));
    EXPECT_THAT(read_colors(green_header, 0, 0), ElementsAre(Color{0, 1, 0}, Color{0, 1, 0}));
    EXPECT_THAT(read_colors("", 0x801f, 0xfc00), ElementsAre(Color{0, 0, 1}, Color{1, 0, 0}));
    EXPECT_THAT(read_colors("", 0xcdcd, 0xcdcd), IsEmpty());
    EXPECT_THAT(read_colors("", 0x2020, 0x8123), IsEmpty());
}

TEST(Stl, PrefersTheFileSizeToTheDeclaredCount) {
    const std::string clean = read_sample("stl_binary.stl");
    const auto with_count = [&](std::uint32_t count) {
        return std::string(clean).replace(80, 4, pack_bytes(false, count));
    };
    for (const std::string& bytes : {with_count(5), clean + std::string(64, '\0')}) {
        const LoadResult actual = read_bytes(read_stl, bytes);
        EXPECT_EQ(actual.summary.area, 62);
        EXPECT_THAT(actual.warnings, ElementsAre(HasSubstr("count")));
    }
    EXPECT_THAT(read_bytes(read_stl, with_count(0xffffffff)).error, HasSubstr("truncated"));
}

}  // namespace
}  // namespace sunlit::test
