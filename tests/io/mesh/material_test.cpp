#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

const std::string textured_vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.25\n";
const std::string textured_face = "f 1/1 2/1 3/1\n";

LoadResult load_with_library(const TemporaryDirectory& directory, const std::string& library) {
    directory.write("m.mtl", library);
    return load_file(
        directory.write("m.obj", "mtllib m.mtl\nusemtl a\n" + textured_vertices + textured_face));
}

TEST(Materials, OfTheSamplesAreFound) {
    for (const std::string name : {"obj with spaces.obj", "obj_texture_backslash.obj",
                                   "obj_texture_case.obj", "obj_crlf.obj", "OBJ_UPPER.OBJ"}) {
        const LoadResult actual = load_file(std::filesystem::path(SUNLIT_SAMPLES_DIR) / name);
        const Material& material = actual.mesh().materials.at(0);
        EXPECT_EQ(material.color, (Color{0.8f, 0.2f, 0.1f})) << name;
        const bool textured = name != "obj_crlf.obj" && name != "OBJ_UPPER.OBJ";
        EXPECT_EQ(material.texture != nullptr, textured) << name;
        EXPECT_EQ(actual.scene.sources.size(), textured ? 3 : 2) << name;
    }
}

TEST(Materials, ApplyToTheFacesAfterUsemtl) {
    const TemporaryDirectory directory;
    directory.write("a.mtl", "newmtl a\nKd 1 0 0\n");
    directory.write("sub/b.mtl", "newmtl b\nKd 0 1 0\n");
    const std::string& f = textured_face;
    const InputFile source(directory.write(
        "m.obj", "mtllib a.mtl sub\\B.MTL\n" + textured_vertices + f + "usemtl b\n" + f + f +
                     "usemtl absent\n" + f + "usemtl b\nusemtl a\n" + f + "usemtl b\n"));
    for (const std::size_t chunk : {5, 1000}) {
        const LoadResult actual = capture_result(
            [&](const WarningHandler& warn) { return read_obj(source, {warn, chunk}); });
        EXPECT_THAT(actual.mesh().material_indices, ElementsAre(no_index, 0, 0, no_index, 1));
        EXPECT_EQ(actual.mesh().materials[0].color, (Color{0, 1, 0}));
        EXPECT_THAT(actual.warnings, ElementsAre(HasSubstr("'absent'")));
    }
}

TEST(Materials, ScaleAndClampAColorAboveTwo) {
    const TemporaryDirectory directory;
    EXPECT_EQ(
        load_with_library(directory, "newmtl a\nKd 300 255 51\n").mesh().materials.at(0).color,
        (Color{1, 1, 0.2f}));
}

TEST(Materials, AreReadFromIrregularLibraries) {
    const TemporaryDirectory directory;
    for (const char* const library :
         {"\xef\xbb\xbfnewmtl a\nKd 0.5 0.5 0.5", "newmtl\ta \rkd 0,5 0,5 0,5\r",
          "newmtl a # comment\nKd 0,5\n", "  NEWMTL a\n\tKd .5 # grey\n"}) {
        EXPECT_EQ(load_with_library(directory, library).mesh().materials.at(0).color,
                  (Color{0.5f, 0.5f, 0.5f}))
            << library;
    }
    EXPECT_EQ(load_with_library(directory, "newmtl a\n").mesh().materials.at(0).color,
              Material().color);
    EXPECT_THAT(load_with_library(directory, "").warnings, ElementsAre(HasSubstr("in no library")));
}

TEST(Materials, FindTexturesThatMoved) {
    const TemporaryDirectory directory;
    directory.write("textures/old wall.pgm", make_gray_image(7));
    for (const std::string line :
         {"map_Kd C:\\Users\\x\\Textures\\Old Wall.PGM", "map_kd \"old wall.pgm\"",
          "map_Kd -cc off old wall.pgm # note", "map_Kd -mm 0 1 -t 0 -blendu on old wall.pgm",
          "Kd 0 0 0\nmap_Kd -bm 1 ./textures//old wall.pgm "}) {
        const LoadResult actual = load_with_library(directory, "newmtl a\n" + line);
        const Material& material = actual.mesh().materials.at(0);
        ASSERT_NE(material.texture, nullptr) << line;
        EXPECT_EQ(material.texture->texels[0][0], 7);
        EXPECT_EQ(material.color, (Color{1, 1, 1}));
        EXPECT_EQ(actual.mesh().uvs.at(0), (Float2{0.25f, 0.75f}));
    }
}

TEST(Materials, ApplyTextureOptionsAndMasks) {
    const TemporaryDirectory directory;
    directory.write("color.pgm", make_gray_image(7));
    directory.write("mask.pgm", make_gray_image(9));
    const LoadResult actual = load_with_library(
        directory, "newmtl a\nmap_Kd -s 2 2 1 -o 0 0.25 0 -clamp on color.pgm\nmap_d mask.pgm\n");
    const Mesh& mesh = actual.mesh();
    const Material& material = mesh.materials.at(0);
    EXPECT_EQ(material.maps->color_mapping, (UvMapping{{2, 0}, {0, 2}, {0, -1.25f}}));
    EXPECT_EQ(material.wrap[1], Wrap::clamp);
    EXPECT_EQ(material.maps->opacity.texture->texels[0][material.maps->opacity.channel], 9);
    EXPECT_GT(material.alpha_cutoff, 0);
    EXPECT_EQ(load_with_library(directory, "newmtl a\nmap_Kd -o 0.5 color.pgm\n")
                  .mesh()
                  .materials.at(0)
                  .maps->color_mapping,
              (UvMapping{.offset = {0.5f, 0}}));
}

TEST(Materials, ConvertMtlScalars) {
    const TemporaryDirectory directory;
    const auto convert = [&](const std::string& statements) {
        return load_with_library(directory, "newmtl a\n" + statements).mesh().materials.at(0);
    };
    EXPECT_EQ(convert("d 0.25\nTr 0").opacity, 0.25f);
    EXPECT_EQ(convert("Tr 0.25").opacity, 0.75f);
    EXPECT_EQ(convert("d 0").opacity, 1) << "every material is invisible";
    EXPECT_EQ(convert("illum 4\nTf 0.25 0.25 0.25").opacity, 0.25f);
    EXPECT_EQ(convert("illum 4\nTf 1 1 1").opacity, 1);
    EXPECT_EQ(convert("Ke 2 0 0").emission, (Color{2, 0, 0}));
    EXPECT_EQ(convert("Ke 1 1 1\nmap_Ke absent.png").emission, Color{});
    EXPECT_EQ(convert("Ks 0.5\nillum 1").specular, 0);
    EXPECT_EQ(convert("Ks 0.5").specular, 0.5f);
    EXPECT_EQ(convert("Ns 0").roughness, 1);
    EXPECT_EQ(convert("Ns 0\nPr 0.25").roughness, 0.25f);
    EXPECT_EQ(convert("Pm 1").metallic, 1);
}

TEST(Materials, UseABumpMapOnlyIfItHoldsNormals) {
    const TemporaryDirectory directory;
    directory.write("height.pgm", make_gray_image(99));
    directory.write("normal.ppm", "P6 1 1 255\n\x80\x80\xff");
    EXPECT_EQ(load_with_library(directory, "newmtl a\nbump height.pgm").mesh().materials.at(0).maps,
              nullptr);
    const Material material = load_with_library(directory, "newmtl a\nmap_Bump -bm 0.5 normal.ppm")
                                  .mesh()
                                  .materials.at(0);
    EXPECT_NE(material.maps->normal.texture, nullptr);
    EXPECT_EQ(material.maps->normal_scale, 0.5f);
}

TEST(Materials, MaskOnlyWhereTrianglesCoverTransparentTexels) {
    const TemporaryDirectory directory;
    // A 2x1 TGA whose right texel is transparent.
    directory.write("leaf.tga",
                    std::string("\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x20\x08\1\2\3\xff\0\0\0\0", 26));
    directory.write("the library.mtl", "newmtl a\nmap_Kd leaf.tga\n");
    for (const double max_u : {0.4, 1.0}) {
        const LoadResult actual = load_file(directory.write(
            "m.obj", std::format("mtllib the library.mtl # note\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 "
                                 "0\nvt {} 0\nvt 0 1\nf 1/1 2/2 3/3\n",
                                 max_u)));
        EXPECT_THAT(actual.mesh().material_names, ElementsAre("a"));
        EXPECT_EQ(actual.mesh().materials.at(0).alpha_cutoff > 0, max_u == 1);
    }
}

TEST(Materials, SelectUdimTilesByTriangle) {
    const TemporaryDirectory directory;
    directory.write("skin.1002.pgm", make_gray_image(2));
    directory.write("skin.1011.pgm", make_gray_image(11));
    directory.write("m.mtl", "newmtl a\nmap_Kd skin.<UDIM>.pgm\n");
    const LoadResult actual =
        load_file(directory.write("m.obj",
                                  "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 1.5 "
                                  "0.5\nvt 0.5 1.5\nf 1/2 2/2 3/2\nf 1/1 2/1 3/1\n"));
    const Mesh& mesh = actual.mesh();
    EXPECT_EQ(mesh.materials.at(mesh.material_indices.at(0)).texture->texels[0][0], 11);
    EXPECT_EQ(mesh.materials.at(mesh.material_indices.at(1)).texture->texels[0][0], 2);
}

TEST(Materials, ShareATextureBetweenModelsUntilItsFileChanges) {
    const TemporaryDirectory directory;
    directory.write("color.pgm", make_gray_image(7));
    const auto load_texture = [&] {
        return load_with_library(directory, "newmtl a\nmap_Kd color.pgm")
            .mesh()
            .materials.at(0)
            .texture;
    };
    const std::shared_ptr<const Texture> first = load_texture();
    EXPECT_EQ(load_texture(), first);
    directory.write("color.pgm", "P5 2 1 255\nab");
    EXPECT_EQ(load_texture()->width, 2);
}

TEST(Materials, WithATextureReplaceVertexColors) {
    const TemporaryDirectory directory;
    directory.write("color.pgm", make_gray_image(7));
    directory.write("m.mtl", "newmtl plain\nnewmtl textured\nmap_Kd color.pgm\n");
    const std::string body = replace_all(textured_vertices, " 0\n", " 0 1 0 0\n") + textured_face;
    EXPECT_EQ(load_file(directory.write("m.obj", "mtllib m.mtl\nusemtl plain\n" + body))
                  .mesh()
                  .colors.size(),
              3);
    EXPECT_EQ(load_file(directory.write("m.obj", "mtllib m.mtl\nusemtl textured\n" + body))
                  .mesh()
                  .colors.size(),
              0);
}

TEST(Materials, WithABrokenTextureKeepTheirColor) {
    const TemporaryDirectory directory;
    directory.write("broken.png", "not an image");
    const LoadResult actual =
        load_with_library(directory, "newmtl a\nKd 1 0 0\nmap_Kd broken.png\n");
    EXPECT_THAT(actual.warnings, ElementsAre(HasSubstr("broken.png")));
    EXPECT_EQ(actual.mesh().materials.at(0).color, (Color{1, 0, 0}));
}

}  // namespace
}  // namespace sunlit::test
