#include "core/io/scene_file/scene_file.hpp"

#include <gmock/gmock.h>

#include "tests/support/temporary_directory.hpp"

namespace sunlit {
namespace {

using testing::HasSubstr;

class SceneFile : public testing::Test {
protected:
    SceneFile() {
        directory.write("scene/parts/flat.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
        directory.write("scene/tall.stl",
                        "solid s\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
                        "vertex 0 0 5\nendloop\nendfacet\nendsolid s\n");
    }

    Scene read_exactly(const std::string& text) {
        return load_scene_file(directory.write("scene/s.toml", text), {});
    }
    Scene read(const std::string& text) { return read_exactly("version = 1\n" + text); }

    std::string get_load_error(const std::string& text) {
        try {
            read_exactly(text);
        } catch (const Error& error) {
            return error.what();
        }
        return "nothing";
    }

    test::TemporaryDirectory directory;
};

TEST_F(SceneFile, ScalesThenRotatesThenTranslates) {
    const Scene scene = read(R"([[object]]
        file = "parts/flat.obj"
        scale = [3, 1, 1]
        rotate = [90, 0, 90]
        translate = [10, 0, 0])");
    const Bounds bounds = summarize(scene).bounds;
    EXPECT_LT(length(bounds.lower - Vec3{10, 0, 0}), 1e-6);
    EXPECT_LT(length(bounds.upper - Vec3{10, 3, 2}), 1e-6);
    EXPECT_THAT(scene.sources, testing::UnorderedElementsAre(directory / "scene/s.toml",
                                                             directory / "scene/parts/flat.obj"));
}

TEST_F(SceneFile, SharesAMeshThatIsPlacedTwice) {
    const Scene scene = read(R"([[object]]
        file = "parts/flat.obj"
        color = "#ff8000"
        [[object]]
        file = 'parts\flat.obj'
        material = { roughness = 1, color = [0, 0.5, 1] })");
    ASSERT_EQ(scene.objects.size(), 2);
    EXPECT_EQ(std::get<0>(scene.objects[0].geometry), std::get<0>(scene.objects[1].geometry));
    EXPECT_NEAR(scene.objects[0].material.value().color.g, 0.2159, 1e-4);
    EXPECT_EQ(scene.objects[1].material.value().color, (Color{0, 0.5f, 1}));
    EXPECT_EQ(scene.objects[1].material.value().roughness, 1);
}

TEST_F(SceneFile, StandsModelsUprightUnlessItStatesItsUp) {
    const std::string objects = R"(object = [{file = "parts/flat.obj"}, {file = "tall.stl"}])";
    EXPECT_EQ(summarize(read(objects)).bounds.upper, (Vec3{1, 5, 0}));
    EXPECT_EQ(summarize(read("up = 'z'\n" + objects)).bounds.upper, (Vec3{1, 2, 5}));
    EXPECT_EQ(read(R"(object = [{file = "tall.stl"}])").up, Up::z);
    const Scene turned = read("up = 'z'\nobject = [{file = 'parts/flat.obj', up = 'y'}]");
    EXPECT_EQ(summarize(turned).bounds.upper, (Vec3{1, 0, 2}));
}

TEST_F(SceneFile, SetsTheImage) {
    const RenderOptions options = read(R"(object = [{type = "sphere"}]
        render = {resolution = "64x32", preset = "fine", background = "transparent", ground = false}
        camera = {position = [1, 2, 3.5], fov = 45, orthographic = true}
        sun = {direction = [0, 1, 1], color = [2, 2, 1]})")
                                      .options;
    EXPECT_EQ(options.width, 64);
    EXPECT_EQ(options.height, 32);
    EXPECT_EQ(options.preset, Preset::fine);
    EXPECT_TRUE(options.background.value().transparent);
    EXPECT_EQ(options.ground, false);
    EXPECT_EQ(options.camera.position, (Vec3{1, 2, 3.5}));
    EXPECT_EQ(options.camera.fov_degrees, 45);
    EXPECT_TRUE(options.camera.orthographic);
    EXPECT_EQ(std::get<Vec3>(options.sun.direction), (Vec3{0, 1, 1}));
    EXPECT_EQ(options.sun.color, (Color{2, 2, 1}));
}

TEST_F(SceneFile, ReadsEveryMarchedKind) {
    const Scene scene = read(R"(
        [[object]]
        type = "difference"
        blend = 0.1
        part = [{type = "box", size = 3}, {type = "union", color = "red", part = [
            {type = "torus", minor_radius = 0.5}, {type = "mandelbulb", power = 5},
            {type = "menger", iterations = 2}, {type = "plane", point = [0, -1, 0]}]}]
        [[object]]
        type = "terrain"
        seed = 7
        palette = "desert"
        [[object]]
        type = "cloud"
        size = [4, 1, 2])");
    const auto field = [&](int index) { return std::get<Field>(scene.objects.at(index).geometry); };
    const auto outer = std::get<Combination>(std::get<Shape>(field(0)).form);
    EXPECT_EQ(outer.operation, Operation::subtract);
    EXPECT_EQ(outer.blend, 0.1);
    EXPECT_EQ(std::get<Box>(outer.parts.at(0).form).size, (Vec3{3, 3, 3}));
    EXPECT_EQ(outer.parts.at(1).color, (Color{1, 0, 0}));
    const std::vector<Shape> inner = std::get<Combination>(outer.parts.at(1).form).parts;
    EXPECT_EQ(std::get<Torus>(inner.at(0).form).minor_radius, 0.5);
    EXPECT_EQ(std::get<Mandelbulb>(inner.at(1).form).power, 5);
    EXPECT_EQ(std::get<MengerSponge>(inner.at(2).form).iterations, 2);
    EXPECT_EQ(std::get<Plane>(inner.at(3).form).point.y, -1);
    EXPECT_EQ(std::get<Terrain>(field(1)).seed, 7);
    EXPECT_EQ(std::get<Terrain>(field(1)).palette, Palette::desert);
    EXPECT_EQ(std::get<Cloud>(field(2)).size, (Vec3{4, 1, 2}));
}

TEST_F(SceneFile, ReadsWhatNotepadSaves) {
    EXPECT_EQ(read_exactly("\xef\xbb\xbfversion = 1\r\n[[object]]\r\ntype = 'box'").objects.size(),
              1);
    std::string utf16 = "\xff\xfe";
    for (const char letter : std::string("version = 1\r\n[[object]]\r\ntype = 'box'")) {
        utf16 += {letter, '\0'};
    }
    EXPECT_EQ(read_exactly(utf16).objects.size(), 1);
}

TEST_F(SceneFile, NamesTheLineAndTheCause) {
    const std::vector<std::array<std::string, 2>> cases{
        {"[camera]\npositon = [0, 0, 1]",
         ":5: unknown key 'positon'; the nearest valid key is 'position'"},
        {"radius = 'big'", ":4: radius: expected a number, found string"},
        {"radius = nan", ":4: radius: nan is not a finite number"},
        {"centre = [0, 0, 0]", "nearest valid key is 'center'"},
        {"translate = [1, 2]", ":4: translate: expected [x, y, z], found array of 2"},
        {"color = [255, 128, 0]", "'#ff8000'"},
        {"scale = 0", ":4: scale: 0 would flatten"},
        {"file = 'tall.stl'", "a file or a type, not both"},
        {"[[object]]\nflie = 'a.obj'", ":5: unknown key 'flie'; the nearest valid key is 'file'"},
        {"[[object]]\nfile = 'gone.obj'", ":5: file: "},
        {"[[object]]\nfile = 's.toml'", "cannot hold another"},
        {"[[object]]\ntype = 'cone'", "'cone' is not one of union"},
        {"[[object]]\ntype = 'union'", ":5: type: a combination of shapes has no parts"},
        {"[[objects]]", "nearest valid key is 'object'"},
        {"[render]\nsamples = 2.5", ":5: samples: 2.5 is not an integer"},
        {"[sun]\nazimuth = 1\ndirection = [0, 1, 0]", "excludes sun.azimuth"},
        {"[camera]\nfov = 179.5", ":5: fov: 179.5 is outside [0.01, 179]"},
        {"material = {\n}", "not TOML 1.1"},
        {"[sun", ":4: not valid TOML"},
    };
    for (const std::array<std::string, 2>& entry : cases) {
        EXPECT_THAT(get_load_error("version = 1\n[[object]]\ntype = 'sphere'\n" + entry[0]),
                    HasSubstr(entry[1]));
    }
    EXPECT_THAT(get_load_error("[[object]]\ntype = 'box'"), HasSubstr("starts with version = 1"));
    EXPECT_THAT(get_load_error("version = 2\nnew_key = 1"), HasSubstr("reads version 1, not 2"));
    EXPECT_THAT(get_load_error("version = 1"), HasSubstr("nothing to draw"));
}

TEST_F(SceneFile, LimitsNesting) {
    std::string text = "version = 1\n";
    std::string heading = "object";
    for (int depth = 0; depth <= max_shape_depth; ++depth, heading += ".part") {
        text += "[[" + heading + "]]\ntype = 'union'\n";
    }
    EXPECT_THAT(get_load_error(text), HasSubstr("nest at most 64"));
    std::string key = "a";
    for (int part = 0; part < 100'000; ++part) {
        key += ".a";
    }
    EXPECT_THAT(get_load_error(key + " = 1"), HasSubstr("at most 1000 parts"));
}

}  // namespace
}  // namespace sunlit
