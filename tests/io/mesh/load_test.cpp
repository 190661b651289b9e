#include <libdeflate.h>
#include <sys/stat.h>

#include <thread>

#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

std::string compress_gzip(const std::string& bytes) {
    libdeflate_compressor* const compressor = libdeflate_alloc_compressor(6);
    std::string packed_bytes(libdeflate_gzip_compress_bound(compressor, bytes.size()), '\0');
    packed_bytes.resize(libdeflate_gzip_compress(compressor, bytes.data(), bytes.size(),
                                                 packed_bytes.data(), packed_bytes.size()));
    libdeflate_free_compressor(compressor);
    return packed_bytes;
}

TEST(Load, ReadsTheTeapot) {
    const LoadResult actual = load_file(SUNLIT_SOURCE_DIR "/data/teapot.obj");
    EXPECT_EQ(actual.summary.triangles, 32 * 16 * 16 * 2 - 8 * 16);
    EXPECT_FLOAT_EQ(actual.summary.bounds.upper.y, 3.15);
}

TEST(Load, UnpacksGzipByItsContents) {
    const TemporaryDirectory directory;
    for (const std::string name : {"obj_clean.obj", "ply_big_endian.ply", "stl_binary.stl",
                                   "glb_clean.glb", "gltf_embedded.gltf"}) {
        const std::string bytes = read_sample(name);
        const std::string members =
            compress_gzip(bytes.substr(0, 99)) + compress_gzip(bytes.substr(99));
        EXPECT_EQ(load_file(directory.write(name + ".GZ", members)).summary.area, 62) << name;
        EXPECT_EQ(load_file(directory.write(name, compress_gzip(bytes))).summary.area, 62) << name;
        EXPECT_EQ(load_file(directory.write(name + ".gz", bytes)).summary.area, 62) << name;
        EXPECT_THAT(
            load_file(directory.write(name + ".gz", members.substr(0, members.size() - 9))).error,
            HasSubstr("truncated"));
    }
    EXPECT_EQ(load_file(directory.write("a.obj.gz", compress_gzip(std::string(1 << 20, '\n') +
                                                                  read_sample("obj_clean.obj"))))
                  .summary.area,
              62);
}

TEST(Load, RejectsGzipAboveTheCompressionRatioLimit) {
    const std::string mebibyte = compress_gzip(std::string(1 << 20, ' '));
    std::string bomb;
    for (int i = 0; i < 1000; ++i) {
        bomb += mebibyte;
    }
    EXPECT_THAT(load_file(TemporaryDirectory().write("a.obj.gz", bomb)).error,
                HasSubstr("limit of 256 MiB"));
}

TEST(Load, ReadsUtf16) {
    const TemporaryDirectory directory;
    for (const std::string name :
         {"obj_clean.obj", "ply_ascii.ply", "stl_ascii.stl", "gltf_embedded.gltf"}) {
        for (const bool big_endian : {false, true}) {
            std::string wide = pack_bytes(big_endian, u'\ufeff');
            for (const char c : read_sample(name)) {
                wide += pack_bytes(big_endian, char16_t(c));
            }
            EXPECT_EQ(load_file(directory.write(name, wide)).summary.area, 62) << name;
        }
    }
}

TEST(Load, ListsDependenciesWithoutParsingGeometry) {
    const TemporaryDirectory directory;
    const auto library = directory.write("sub/a b.mtl", "newmtl a\nmap_Kd WOOD.png\n");
    const auto texture = directory.write("sub/wood.png", "not decoded");
    const auto buffer = directory.write("the data.bin", "");
    const auto obj = directory.write("m.obj", "v not a number\n# mtllib x\n  MTLLIB sub/a b.mtl\n");
    EXPECT_THAT(list_dependencies(obj), ElementsAre(library, texture));
    EXPECT_THAT(
        list_dependencies(directory.write(
            "m.ply", "ply\nformat ascii 1.0\ncomment TextureFile sub/wood.png\nend_header\n")),
        ElementsAre(texture));
    EXPECT_THAT(list_dependencies(directory.write("m.gltf", R"({"asset": {"version": "2.0"},
                    "buffers": [{"uri": "the%20data.bin"}], "images": [{"uri": "absent.png"}]})")),
                ElementsAre(buffer, directory / "absent.png"));
    EXPECT_THAT(
        list_dependencies(directory.write("s.toml", "version = 1\n[[object]]\nfile = 'm.obj'\n")),
        ElementsAre(obj, library, texture));
    EXPECT_THAT(list_dependencies(directory.write("broken.glb", "glTF")), IsEmpty());
}

TEST(Load, RejectsAModelOfLinesInEveryFormat) {
    const auto message = HasSubstr("the model has only lines");
    EXPECT_THAT(read_bytes(read_obj, "v 0 0 0\nv 1 0 0\nl 1 2\n").error, message);
    EXPECT_THAT(read_bytes(read_off, "OFF 2 1 0\n0 0 0\n1 0 0\n2 0 1\n").error, message);
    EXPECT_THAT(
        read_bytes(read_ply,
                   "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
                   "property float z\nelement edge 1\nproperty int vertex1\nproperty int "
                   "vertex2\nend_header\n0 0 0\n1 0 0\n0 1\n")
            .error,
        message);
}

TEST(Load, ReadsAPipe) {
    const TemporaryDirectory directory;
    ASSERT_EQ(mkfifo((directory / "pipe.obj").c_str(), 0600), 0);
    std::thread writer([&] { directory.write("pipe.obj", read_sample("obj_clean.obj")); });
    EXPECT_EQ(load_file(directory / "pipe.obj").summary.area, 62);
    writer.join();
}

TEST(Load, ReportsTheCauseOfAFailure) {
    const TemporaryDirectory directory;
    std::filesystem::create_directory(directory / "directory.obj");
    EXPECT_THAT(load_file(directory / "directory.obj").error, HasSubstr("is a directory"));
    EXPECT_THAT(load_file(directory / "absent.obj").error,
                AllOf(HasSubstr("absent.obj"), HasSubstr("No such file")));
    EXPECT_THAT(load_file(directory.write("a.step", "x")).error,
                AllOf(HasSubstr(".obj .ply .stl"), HasSubstr(".toml")));
    EXPECT_THAT(load_file(directory.write("a.stl", "PK\x03\x04...")).error, HasSubstr("ZIP"));
    EXPECT_THAT(load_file(directory.write("a.obj", "# nothing\n")).error, HasSubstr("empty"));
    EXPECT_THAT(load_file(directory.write("a.obj", read_sample("stl_ascii.stl"))).error,
                HasSubstr("'solid' is not an OBJ"));
    EXPECT_TRUE(is_loadable("a.b/Model.PLY.gz"));
    EXPECT_FALSE(is_loadable("model.gz"));
    EXPECT_FALSE(is_loadable("scene.toml.gz"));
}

TEST(Load, RejectsEmptyText) {
    for (const Reader reader : {read_obj, read_ply, read_stl, read_xyz, read_gltf}) {
        for (const std::string& text :
             {std::string(), std::string("\xef\xbb\xbf"), std::string(3, '\0')}) {
            EXPECT_NE(read_bytes(reader, text).error, "");
        }
    }
}

TEST(Load, ReportsAFileThatShrinks) {
    const TemporaryDirectory directory;
    for (const auto& [reader, name] : {std::pair(&read_obj, "obj_clean.obj"),
                                       {read_ply, "ply_ascii.ply"},
                                       {read_stl, "stl_binary.stl"},
                                       {read_gltf, "glb_clean.glb"}}) {
        const InputFile source(directory.write(name, read_sample(name)));
        std::filesystem::resize_file(source.path(), source.size() - 20);
        const LoadResult actual =
            capture_result([&, read = reader](const WarningHandler&) { return read(source, {}); });
        EXPECT_THAT(actual.error, HasSubstr("shrank")) << name;
    }
}

}  // namespace
}  // namespace sunlit::test
