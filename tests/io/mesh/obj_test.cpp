#include <tiny_obj_loader.h>

#include <format>
#include <random>

#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

const std::string three_vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

std::string make_random_number(std::mt19937& random) {
    const double value =
        std::uniform_real_distribution(-1.0, 1.0)(random) * std::pow(10, random() % 4);
    const std::array<const char*, 4> styles{"{:.{}f}", "{:.{}e}", "{:+.{}g}", "{:.{}E}"};
    return format_dynamic(styles[random() % styles.size()], value, random() % 22);
}

/// Triangles in all four styles of vertex, with both kinds of index, among the vertices.
std::string make_random_obj(std::mt19937& random) {
    const char* const newline = random() % 2 == 0 ? "\n" : "\r\n";
    std::string text;
    for (int count = 1; count <= 40; ++count) {
        for (const std::string_view keyword : {"v", "vn", "vt"}) {
            text += keyword;
            for (int i = keyword == "vt" ? 1 : 0; i < 3; ++i) {
                text += std::format("{}{}", random() % 8 == 0 ? " \t" : " ",
                                    make_random_number(random));
            }
            text += newline;
        }
        const auto index = [&] {
            return (int(random() % count) + 1) * (random() % 4 == 0 ? -1 : 1);
        };
        const std::array<const char*, 4> styles{" {0}", " {0}/{1}", " {0}//{2}", " {0}/{1}/{2}"};
        const char* const style = styles[random() % styles.size()];
        text += random() % 8 == 0 ? std::format("# note{0}g part{0}{0}f", newline) : "f";
        for (int vertex = 0; vertex < 3; ++vertex) {
            text += format_dynamic(style, index(), index(), index());
        }
        text += newline;
    }
    return text;
}

void expect_same_as_peer(const Mesh& mesh, const tinyobj::ObjReader& peer) {
    const tinyobj::attrib_t& values = peer.GetAttrib();
    ASSERT_EQ(mesh.positions.size() * 3, values.vertices.size());
    for (std::size_t i = 0; i < values.vertices.size(); ++i) {
        ASSERT_FLOAT_EQ(mesh.positions[i / 3][i % 3], values.vertices[i]);
        ASSERT_FLOAT_EQ(mesh.normals[i / 3][i % 3], values.normals[i]);
    }
    ASSERT_EQ(mesh.uvs.size() * 2, values.texcoords.size());
    for (std::size_t i = 0; i < mesh.uvs.size(); ++i) {
        ASSERT_FLOAT_EQ(mesh.uvs[i][0], values.texcoords[2 * i]);
        ASSERT_NEAR(mesh.uvs[i][1], 1 - values.texcoords[2 * i + 1], 1e-3);
    }
    std::size_t vertex = 0;
    for (const tinyobj::shape_t& shape : peer.GetShapes()) {
        for (const tinyobj::index_t& index : shape.mesh.indices) {
            ASSERT_EQ(mesh.triangles.at(vertex / 3)[vertex % 3], std::uint32_t(index.vertex_index));
            ASSERT_EQ(mesh.uv_indices[vertex / 3][vertex % 3], std::uint32_t(index.texcoord_index));
            ASSERT_EQ(mesh.normal_indices[vertex / 3][vertex % 3],
                      std::uint32_t(index.normal_index));
            ++vertex;
        }
    }
    EXPECT_EQ(vertex, mesh.triangles.size() * 3);
}

TEST(Obj, AgreesWithTinyobjloaderAtEveryChunkSize) {
    // Texture coordinates are kept only if there is a texture.
    const TemporaryDirectory directory;
    directory.write("gray.pgm", make_gray_image(1));
    const std::string library_line =
        std::format("mtllib {}\n", directory.write("m.mtl", "newmtl a\nmap_Kd gray.pgm").string());
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const std::string text = make_random_obj(random);
        tinyobj::ObjReader peer;
        ASSERT_TRUE(peer.ParseFromString(text, ""));
        expect_same_as_peer(read_bytes(read_obj, library_line + text, 1 + seed * 3).mesh(), peer);
    }
}

TEST(Obj, ReadsNumbersAsTheCLibraryDoes) {
    for (const std::string number :
         {"1.", ".5", "-.5", "+3", "1e3", "1E-3", "-2.5e+07", "123456789",
          "0.000000000000000000001234", "00012.5", "12345678.87654321", "1e-60",
          "3.14159265358979323846264", "1.5e-22"}) {
        const LoadResult actual = read_bytes(
            read_obj, three_vertices + std::format("vn 0 0 {}\nf 1//1 2//1 3//1\n", number));
        EXPECT_EQ(actual.mesh().normals[0][2],
                  std::stod(number) < 1e-50 && number[0] != '-' ? 0 : std::stof(number))
            << number;
    }
}

TEST(Obj, ReadsIrregularTextLikeCleanText) {
    const std::string clean = "v 0.5 0 0\nv 1.5 0 0\nv 0.5 2 0\nf 1 2 3\n";
    for (const std::string& text :
         {replace_all(clean, " ", "\xc2\xa0"), replace_all(clean, " ", " \\ \r\n "),
          replace_all(clean, "\n", " \t\r\r\n"), replace_all(clean, "v", "\xef\xbb\xbfV"),
          replace_all(clean, "\n", "#x\n"), clean + '\x1a', clean + '\0',
          "# C:\\models\\\n" + clean, "l 1 \\\n 2\n" + clean,
          replace_all(replace_all(clean, ".", ","), " ", "\t"), replace_all(clean, "5 ", "5, "),
          replace_all(clean, "1 2 3", "1/ 2// +3/0/0"),
          replace_all(clean, "1 2 3", "1/1/1 2/2/2 3/3/3"),
          "f 1 2 3\n" + replace_all(clean, "f", "#")}) {
        for (const std::size_t chunk : {1, 5, 1000}) {
            const LoadResult actual = read_bytes(read_obj, text, chunk);
            EXPECT_EQ(actual.error, "") << text;
            EXPECT_THAT(actual.warnings, IsEmpty()) << text;
            EXPECT_EQ(actual.summary.area, 1) << text;
        }
    }
}

TEST(Obj, ReportsTheLineAndTheCause) {
    const std::vector<std::array<std::string, 2>> cases{
        {"f 1 2 4\nf 1 2 9\n", "line 4: index 4 is out of range"},
        {"f 1 2 -4\nv 1 1 1\n", "line 4: index -4 is out of range"},
        {"vt 0 0\nf 1/1 2/1 3/2\n", "line 5: index 2 is out of range: there are 1 'vt'"},
        {"vn 0 0 1\nf 1//1 2//1 3//-2\n", "line 5: index -2 is out of range"},
        {"f 0 1 2\n", "line 4: expected an index from 1"},
        {"f 1 2 4294967299\n", "line 4: expected an index from 1"},
        {"f 1 2 3.5\n", "line 4: expected a blank"},
        {"\r\nv 1 x 2\nv y\n", "line 5: expected a number, found 'x'"},
        {"v 1,000.5 2 3\n", "line 4: expected a number"},
        {"v 1 2", "line 4: expected 3 numbers, found 2; the file seems truncated"},
        {"f 1 2", "truncated"},
        {std::string(100, '\0'), "line 4: binary data"}};
    for (const auto& [ending, message] : cases) {
        for (const std::size_t chunk : {3, 1000}) {
            EXPECT_THAT(read_bytes(read_obj, three_vertices + ending, chunk).error,
                        HasSubstr(message));
        }
    }
}

TEST(Obj, DistinguishesTruncationFromAMissingTerminator) {
    const std::string teapot = read_file(SUNLIT_SOURCE_DIR "/data/teapot.obj");
    const std::size_t line_end = teapot.find('\n', teapot.size() * 3 / 4);
    EXPECT_THAT(read_bytes(read_obj, teapot.substr(0, line_end - 1)).error, HasSubstr("truncated"));
    EXPECT_THAT(read_bytes(read_obj, teapot.substr(0, line_end)).warnings,
                ElementsAre(HasSubstr("truncated")));
    const LoadResult single_chunk = read_bytes(read_obj, teapot.substr(0, teapot.size() - 1));
    EXPECT_EQ(single_chunk.error, "");
    EXPECT_THAT(single_chunk.warnings, IsEmpty());
}

TEST(Obj, WarnsOfSkippedData) {
    for (const std::string line :
         {"cstype bezier\n", "f 1 2\n", "face 1 2 3\n", "v 1.#QNAN 0 -1.#IND\n", "v 1e999 0 0\n"}) {
        const LoadResult actual = read_bytes(read_obj, three_vertices + line + "f 1 2 3\n");
        EXPECT_EQ(actual.warnings.size(), 1) << line;
        EXPECT_EQ(actual.summary.triangles, 1) << line;
    }
}

TEST(Obj, NamesObjectsAndGroups) {
    const std::string face = "f 1 2 3\n";
    const std::string text = three_vertices + face + "o car\ng car\n" + face +
                             "g unused\ng front wheel # note\n" + face + face + "o Box #2\n" +
                             face + "o car\n" + face + "g empty\n";
    for (const std::size_t chunk : {5, 1000}) {
        const LoadResult actual = read_bytes(read_obj, text, chunk);
        EXPECT_THAT(list_part_paths(actual.scene),
                    ElementsAre("default", "car", "car/front wheel", "Box #2", "car"));
        EXPECT_EQ(actual.mesh().parts[3].first_triangle, 4);
        EXPECT_EQ(actual.mesh().parts[1].part, actual.mesh().parts[4].part);
    }
}

TEST(Obj, SmoothsWithinEachSmoothingGroup) {
    const auto get_shared_vertex_normal = [](std::string_view first, std::string_view second) {
        const LoadResult actual =
            read_bytes(read_obj, std::format("{}v 0 0 1\ns {}\nf 1 2 3\ns {}\nf 1 3 4\n",
                                             three_vertices, first, second));
        const Mesh& mesh = actual.mesh();
        EXPECT_TRUE(mesh.is_flat_shaded);
        const std::uint32_t index =
            (mesh.normal_indices.empty() ? mesh.triangles : mesh.normal_indices)[0][0];
        return index < mesh.normals.size() ? to_vec3(mesh.normals[index]) : Vec3{};
    };
    EXPECT_LT(length(get_shared_vertex_normal("1", "1") - normalize({1, 0, 1})), 1e-6);
    EXPECT_EQ(get_shared_vertex_normal("1", "2"), (Vec3{0, 0, 1}));
    EXPECT_EQ(get_shared_vertex_normal("off", "1"), Vec3{});
    EXPECT_EQ(get_shared_vertex_normal("0", "off"), Vec3{});
    EXPECT_FALSE(read_bytes(read_obj, three_vertices + "f 1 2 3\n").mesh().is_flat_shaded);
}

TEST(Obj, OmitsNormalIndicesThatRepeatThePositionIndices) {
    const std::string vertices = three_vertices + "vn 1 0 0\nvn 0 1 0\nvn 0 0 1\n";
    const LoadResult repeated =
        read_bytes(read_obj, vertices + "f 1//1 2//2 3//3\nf -1//-1 -2//-2 -3//-3\n", 9);
    EXPECT_THAT(repeated.mesh().normal_indices, IsEmpty());
    EXPECT_EQ(repeated.mesh().normals.size(), 3);
    EXPECT_THAT(read_bytes(read_obj, vertices + "f 1//1 2//2 3//3\nf 1//3 2//2 3//1\n", 9)
                    .mesh()
                    .normal_indices,
                ElementsAre(Triangle{0, 1, 2}, Triangle{2, 1, 0}));
    EXPECT_THAT(read_bytes(read_obj, vertices + "v 0 0 1\nf -2//-2 -3//-3 -1//-1\nvn 1 1 1\n", 9)
                    .mesh()
                    .normal_indices,
                ElementsAre(Triangle{1, 0, 2}));
}

TEST(Obj, ReadsZbrushColorsAndExporterComment) {
    const LoadResult actual =
        read_bytes(read_obj,
                   "# File exported by ZBrush version 4.6\n" + three_vertices +
                       "#MRGB ffff0000ff00ff00\n#MRGB 000000ff\nf 1 2 3\n",
                   7);
    EXPECT_THAT(actual.mesh().colors,
                ElementsAre(Rgba8{255, 0, 0, 255}, Rgba8{0, 255, 0, 255}, Rgba8{0, 0, 255, 255}));
    EXPECT_EQ(actual.scene.up_hint, Up::y);
    EXPECT_EQ(read_bytes(read_obj, three_vertices).scene.up_hint, std::nullopt);
}

TEST(Obj, ScalesVertexColorsByTheFileMaximum) {
    EXPECT_THAT(
        read_bytes(read_obj, "v 0 0 0\nv 0 0 0 1 0.2 0\nv 0 0 0\n", 4).mesh().colors,
        ElementsAre(Rgba8{255, 255, 255, 255}, Rgba8{255, 51, 0, 255}, Rgba8{255, 255, 255, 255}));
    EXPECT_THAT(read_bytes(read_obj, "v 0 0 0 1 1 0\nv 0 0 0 200 0 0\n", 4).mesh().colors,
                ElementsAre(Rgba8{1, 1, 0, 255}, Rgba8{200, 0, 0, 255}));
}

TEST(Obj, IgnoresVertexColorsThatAreAllBlack) {
    EXPECT_THAT(read_bytes(read_obj, "v 0 0 0 0 0 0\nv 1 1 1 0 0 0\n").mesh().colors, IsEmpty());
}

TEST(Obj, MovesTheOriginOnlyForAModelFarFromIt) {
    EXPECT_EQ(
        read_bytes(read_obj, "v 9000 0 9000\nv -9000 0 9000\n" + three_vertices).mesh().origin,
        Vec3{});
    std::string survey = "v 0 0 0\n";
    for (int i = 0; i < 20; ++i) {
        survey += std::format("v 512345.{:03} 5412345.001 {}\n", i, i);
    }
    const LoadResult actual = read_bytes(read_obj, survey);
    const Vec3 last = actual.mesh().origin + to_vec3(actual.mesh().positions.back());
    EXPECT_LT(length(last - Vec3{512345.019, 5412345.001, 19}), 1e-6);
}

TEST(Obj, ReadsAFileLargerThanItsBlocksOfMemory) {
    constexpr std::uint32_t count = 150'000;
    std::string text = "v 0 0 0\nv 0 1 0\n";
    for (std::uint32_t i = 1; i <= count; ++i) {
        text += std::format("v {0} 0 0\nv {0} 1 0\nf -4 -2 -1 {1}\n", i, 2 * i);
    }
    const TemporaryDirectory directory;
    const LoadResult actual = load_file(directory.write("ribbon.obj", text));
    EXPECT_EQ(actual.summary.triangles, 2 * count);
    EXPECT_EQ(actual.summary.area, count);
}

}  // namespace
}  // namespace sunlit::test
