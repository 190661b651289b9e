// Several inputs, and the names of their images.
#include "tests/apps/command.hpp"

namespace sunlit::test {
namespace {

TEST_F(Command, ADirectoryGivesEachModelANameOfItsOwn) {
    for (const char* name : {"in/a.obj", "in/left/b.obj", "in/right/B.obj", "in/x/y/c.obj",
                             "in/z/y/c.obj", "in/{frame}.obj", "in/.hidden/d.obj", "in/notes.md"}) {
        directory.write(name, pyramid_obj);
    }
    directory.write("in/a.toml", "version = 1\nobject = [{file = 'a.obj'}]");
    directory.write("in/texture.png", "");
    render("in in/a.obj -o out/");
    EXPECT_THAT(list_files("out"),
                ElementsAre("a_obj.png", "a_toml.png", "left_b.png", "right_B.png", "x_y_c.png",
                            "z_y_c.png", "{frame}.png"));
    render("pyramid.obj");
    EXPECT_TRUE(read_text("out/left_b.png") == read_text("pyramid.png"));
}

TEST_F(Command, ABadFileIsReportedAndTheRestFinish) {
    directory.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    const Outcome outcome = run_sunlit(
        "render square.obj bad.obj gone.obj pyramid.obj -o 'out/{model}.jpg' --resolution 8x8");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("error: bad.obj"));
    EXPECT_THAT(outcome.err, HasSubstr("error: gone.obj"));
    EXPECT_THAT(outcome.err, HasSubstr("2 images (2 inputs failed)"));
    EXPECT_THAT(list_files("out"), ElementsAre("pyramid.jpg", "square.jpg"));
}

TEST_F(Command, AHeightMapIsNotItsOwnImage) {
    render("pyramid.obj -o dem.png");
    const std::string heights = read_text("dem.png");
    EXPECT_THAT(render("dem.png").err, HasSubstr("dem_render.png: "));
    EXPECT_TRUE(read_text("dem.png") == heights);
    EXPECT_THAT(run_sunlit("info dem.png --cell-size 30 --height-scale 2").out,
                HasSubstr("48x32 samples, cells 30 by 30, scale 2"));
}

TEST_F(Command, ATextureIsNeverOverwritten) {
    render("square.obj -o pyramid.png");
    const std::string texture = read_text("pyramid.png");
    directory.write("skin.mtl", "newmtl skin\nmap_Kd pyramid.png\n");
    directory.write(
        "skinned.obj",
        "mtllib skin.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    render("pyramid.obj skinned.obj --threads 1");
    EXPECT_TRUE(list_files(".").contains("pyramid_render.png"));

    std::filesystem::create_symlink("pyramid.png", directory / "link.png");
    EXPECT_EQ(run_sunlit("render skinned.obj -o link.png").code, 2);
    EXPECT_TRUE(read_text("pyramid.png") == texture);
}

TEST_F(Command, StatisticsListFailuresAndWarningsByInput) {
    directory.write("lost.obj", std::string("mtllib gone.mtl\n") + square_obj);
    EXPECT_EQ(run_sunlit("render lost.obj gone.obj -o out/ --resolution 8x8 --stats s.json").code,
              2);
    const nlohmann::json statistics = read_json("s.json");
    EXPECT_EQ(statistics["failures"].at(0)["input"], "gone.obj");
    EXPECT_EQ(statistics["warnings"].at(0)["input"], "lost.obj");
    render("lost.obj");
    EXPECT_EQ(run_sunlit("render lost.obj --resolution 8x8 --strict").code, 2);
}

TEST_F(Command, AFailedStreamStopsTheBatch) {
    const Outcome outcome =
        run_sunlit("render square.obj pyramid.obj --resolution 8x8 -o - >/dev/full");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, testing::MatchesRegex("error: [^\n]*\n"));
}

TEST_F(Command, TheUpAxisIsInferredUnlessTheUserGaveACamera) {
    directory.write("survey.obj",
                    "v 512000 5403000 300\nv 512100 5403000 310\nv 512000 5403100 305\nf 1 2 3\n");
    EXPECT_THAT(render("survey.obj --stats s.json").err, HasSubstr("using --up z"));
    EXPECT_GT(read_json("s.json")["camera"]["up"][2], 0.5);
    render("survey.obj --stats s.json --camera-yaw 10");
    EXPECT_GT(read_json("s.json")["camera"]["up"][1], 0.5);
}

}  // namespace
}  // namespace sunlit::test
