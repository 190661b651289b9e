#include <format>

#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

using PlyRow = std::vector<std::pair<std::string, double>>;

std::string encode_ply_value(std::string_view encoding, const std::string& type, double value) {
    const bool big = encoding == "binary_big_endian";
    return encoding == "ascii"       ? std::format("{} ", value)
           : type == "double"        ? pack_bytes(big, value)
           : type == "float"         ? pack_bytes(big, float(value))
           : type.ends_with("int")   ? pack_bytes(big, std::int32_t(value))
           : type.ends_with("short") ? pack_bytes(big, std::uint16_t(int(value)))
                                     : pack_bytes(big, std::uint8_t(int(value)));
}

std::string make_ply_file(std::string_view encoding, const std::string& header,
                          const std::vector<PlyRow>& rows) {
    std::string file = std::format("ply\nformat {} 1.0\n{}end_header\n", encoding, header);
    for (const PlyRow& row : rows) {
        for (const auto& [type, value] : row) {
            file += encode_ply_value(encoding, type, value);
        }
        file += encoding == "ascii" ? "\n" : "";
    }
    return file;
}

constexpr std::array ply_encodings{"ascii", "binary_little_endian", "binary_big_endian"};

/// The four vertices of a concave quad of area 5, and then the faces.
std::string make_concave_ply(std::string_view encoding, const std::string& face_properties,
                             std::vector<PlyRow> rows, const std::string& type = "float") {
    const std::string header = std::format(
        "element vertex 4\nproperty {0} x\nproperty {0} y\nproperty {0} z\nelement face {1}\n{2}",
        type, rows.size(), face_properties);
    for (const auto& [x, y] : {std::pair(1, 6), {2, 0}, {1, 1}, {0, 0}}) {
        rows.insert(rows.begin(), {{type, x}, {type, y}, {type, 0}});
    }
    return make_ply_file(encoding, header, rows);
}

PlyRow make_ply_list(const std::string& type, const std::vector<double>& values) {
    PlyRow row{{"uchar", values.size()}};
    for (const double value : values) {
        row.emplace_back(type, value);
    }
    return row;
}

const std::string int_index_property = "property list uchar int vertex_indices\n";

TEST(Ply, ReadsEveryTypeInEveryEncoding) {
    for (const char* const encoding : ply_encodings) {
        for (const std::string type :
             {"char", "uchar", "short", "ushort", "int", "uint", "float", "double"}) {
            const std::string vertices = replace_all(int_index_property, "int", type);
            const PlyRow quad = make_ply_list(type, {0, 1, 2, 3});
            EXPECT_EQ(read_bytes(read_ply, make_concave_ply(encoding, vertices, {quad}, type))
                          .summary.area,
                      5)
                << encoding << type;
            // As long as three quads, which must not pass for them.
            const std::string mixed = make_concave_ply(
                encoding, vertices,
                {make_ply_list(type, {0, 1, 3}), quad, make_ply_list(type, {0, 1, 2, 3, 3})}, type);
            EXPECT_EQ(read_bytes(read_ply, mixed, 9).summary.area, 12.5) << encoding << type;
        }
    }
}

TEST(Ply, ReadsVertexAttributesInAnyOrder) {
    for (const char* const encoding : ply_encodings) {
        for (const auto& [type, white] :
             {std::pair("uchar", 255), {"ushort", 65535}, {"float", 1}, {"float", 255}}) {
            std::string header = "element vertex 1\n";
            for (const char* const name : {"t", "z", "y", "x", "nx", "ny", "nz", "s"}) {
                header += std::format("property float {}\n", name);
            }
            header +=
                std::format("property {0} blue\nproperty {0} green\nproperty {0} red\n", type);
            PlyRow row = make_ply_list("float", {0.25, 3, 2, 1, 0, 1, 0, 0.5});
            row.erase(row.begin());
            row.insert(row.end(), {{type, 0}, {type, white / 5.0}, {type, white}});
            const LoadResult actual = read_bytes(read_ply, make_ply_file(encoding, header, {row}));
            EXPECT_EQ(actual.summary.bounds.lower, (Vec3{1, 2, 3}));
            EXPECT_EQ(actual.mesh().normals.at(0), (Float3{0, 1, 0}));
            EXPECT_EQ(actual.mesh().uvs.at(0), (Float2{0.5f, 0.75f}));
            EXPECT_EQ(actual.mesh().colors.at(0), (Rgba8{255, 51, 0, 255})) << encoding << type;
        }
    }
}

TEST(Ply, MakesMaterialsOfFaceColors) {
    std::vector<PlyRow> faces;
    for (const double red : {255, 0, 255}) {
        faces.push_back(make_ply_list("int", {0, 1, 3}));
        faces.back().insert(faces.back().end(), {{"uchar", red}, {"uchar", 0}, {"uchar", 255}});
    }
    for (const char* const encoding : ply_encodings) {
        const LoadResult actual = read_bytes(
            read_ply,
            make_concave_ply(encoding,
                             int_index_property +
                                 "property uchar red\nproperty uchar green\nproperty uchar blue\n",
                             faces));
        EXPECT_THAT(actual.mesh().material_indices, ElementsAre(0, 1, 0));
        EXPECT_EQ(actual.mesh().materials.at(1).color, (Color{0, 0, 1}));
    }
}

TEST(Ply, UsesWhicheverOfVertexAndFaceColorsVary) {
    const auto read_colors = [](int first_vertex_red, int first_face_red) {
        const char* const colors =
            "property uchar red\nproperty uchar green\nproperty uchar blue\n";
        return read_bytes(read_ply,
                          std::format("ply\nformat ascii 1.0\nelement vertex 3\nproperty float "
                                      "x\nproperty float y\nproperty float z\n{0}"
                                      "element face 2\n{1}{0}end_header\n0 0 0 {2} 9 9\n1 0 0 9 9 "
                                      "9\n0 1 0 9 9 9\n3 0 1 2 {3} 9 9\n3 2 1 0 9 9 9\n",
                                      colors, int_index_property, first_vertex_red, first_face_red))
            .mesh();
    };
    EXPECT_EQ(read_colors(9, 200).materials.size(), 2);
    EXPECT_THAT(read_colors(9, 200).colors, IsEmpty());
    EXPECT_THAT(read_colors(200, 9).materials, IsEmpty());
    EXPECT_EQ(read_colors(9, 9).colors.size(), 3);
}

TEST(Ply, InfersTheColorScaleFromAllFaces) {
    for (const auto& [type, white] :
         {std::pair{"float", 1.0}, {"float", 255.0}, {"int", 255.0}, {"ushort", 65535.0}}) {
        const std::vector<double> reds{0, 1, std::min(200.0, white), white};
        std::vector<PlyRow> faces;
        for (const double red : reds) {
            faces.push_back(make_ply_list("int", {0, 1, 3}));
            faces.back().insert(faces.back().end(), {{type, red}, {type, 0}, {type, 0}});
        }
        const std::string colors =
            replace_all("property T red\nproperty T green\nproperty T blue\n", "T", type);
        for (const char* const encoding : ply_encodings) {
            const LoadResult actual = read_bytes(
                read_ply, make_concave_ply(encoding, int_index_property + colors, faces));
            for (std::size_t face = 0; face < reds.size(); ++face) {
                EXPECT_NEAR(
                    actual.mesh().materials.at(actual.mesh().material_indices.at(face)).color[0],
                    srgb_to_linear(reds[face] / white), 1e-5)
                    << reds[face] << " of " << white << " as " << type;
            }
        }
    }
}

TEST(Ply, ReadsMeshLabTextures) {
    const TemporaryDirectory directory;
    directory.write("Wall.pgm", make_gray_image(7));
    PlyRow face = make_ply_list("int", {0, 1, 3});
    const PlyRow uvs = make_ply_list("float", {0, 0, 1, 0, 0.5, 0.25});
    face.insert(face.end(), uvs.begin(), uvs.end());
    const std::string header =
        int_index_property + "property list uchar float texcoord\ncomment TextureFile Wall.pgm\n";
    const LoadResult actual = load_file(
        directory.write("m.ply", make_concave_ply(ply_encodings[1], header, {face, face})));
    EXPECT_EQ(actual.mesh().uvs.at(actual.mesh().uv_indices.at(1)[2]), (Float2{0.5f, 0.75f}));
    EXPECT_NE(actual.mesh().materials.at(0).texture, nullptr);
}

TEST(Ply, ReadsTextWithAnyLineBreaks) {
    const std::string clean = read_sample("ply_ascii.ply");
    const std::size_t start = clean.find("end_header\n") + 11;
    const std::string header = clean.substr(0, start);
    const std::string body = clean.substr(start);
    for (const std::string& text :
         {"\xef\xbb\xbf" + replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", "\r"),
          replace_all(clean, "\n", " \n \n  "), header + replace_all(body, "\n", " "),
          header + replace_all(body, " ", "\n"), header + replace_all(body, ".", ",")}) {
        const LoadResult actual = read_bytes(read_ply, text, 16);
        EXPECT_EQ(actual.summary.area, 62) << actual.error;
        EXPECT_THAT(actual.warnings, IsEmpty());
    }
}

TEST(Ply, ReportsAMismatchWithItsHeader) {
    for (const std::string encoding : ply_encodings) {
        const auto with_face = [&](double last) {
            return make_concave_ply(
                encoding, int_index_property,
                {make_ply_list("int", {0, 1, 3}), make_ply_list("int", {0, 1, last})});
        };
        const auto location = HasSubstr(encoding == "ascii" ? "line 15" : "byte ");
        EXPECT_THAT(read_bytes(read_ply, with_face(4)).error,
                    AllOf(location, HasSubstr("index 4 is out of range")));
        EXPECT_THAT(read_bytes(read_ply, with_face(-1)).error,
                    AllOf(location, HasSubstr("index -1 is out of range")));
        const auto changed = [&](const char* from, const char* to) {
            return read_bytes(read_ply, replace_all(with_face(2), from, to));
        };
        EXPECT_THAT(changed("face 2", "face 3").error, HasSubstr("truncated"));
        EXPECT_THAT(changed("vertex 4", "vertex 1999999999").error, HasSubstr("truncated"));
        EXPECT_THAT(changed("face 2", "face 1").warnings, ElementsAre(HasSubstr("skipped")));
        EXPECT_THAT(changed("face 2", "face -2").error,
                    HasSubstr("line 7: expected the element's count"));
        EXPECT_THAT(changed("float y", "real y").error, HasSubstr("line 5: expected a type"));
        EXPECT_THAT(changed("float y", "float w").error, HasSubstr("x, y and z"));
    }
}

}  // namespace
}  // namespace sunlit::test
