// One image: its options, layers and reports.
#include "tests/apps/command.hpp"

namespace sunlit::test {
namespace {

const std::string head_on = " --camera-position 0,0,10 --camera-target 0,0,0 ";

TEST_F(Command, NamesTheImageAfterItsInputAndSaysOneLine) {
    const Outcome outcome = render("pyramid.obj");
    EXPECT_EQ(load_image(directory / "pyramid.png").width, 48);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::MatchesRegex("pyramid.png: 4 triangles; load [^\n]*\n"));
    EXPECT_EQ(render("pyramid.obj --quiet").err, "");
}

TEST_F(Command, PlainIsLambertsLaw) {
    const std::string plain = "square.obj --preset plain" + head_on;
    render(plain + "--sun-direction -3,0,4 --sun-color 1,0.5,0.25");
    EXPECT_THAT(read_pixel("square.png", 24, 16), ElementsAre(204, 102, 51, 255));
    EXPECT_THAT(read_pixel("square.png", 0, 0), ElementsAre(0, 0, 0, 255));
    render(plain + "--sun-azimuth 180 --sun-elevation 60 --sun-color '#c86400'");
    EXPECT_THAT(read_pixel("square.png", 24, 16), ElementsAre(100, 50, 0, 255));
}

TEST_F(Command, BackgroundIsTheColorTypedOrClear) {
    render("square.obj --no-ground --background '#336699'" + head_on);
    EXPECT_THAT(read_pixel("square.png", 0, 0), ElementsAre(0x33, 0x66, 0x99, 255));
    render("square.obj --no-ground --background transparent" + head_on);
    EXPECT_EQ(read_pixel("square.png", 0, 0)[3], 0);
    EXPECT_EQ(read_pixel("square.png", 24, 16)[3], 255);
}

TEST_F(Command, WritesEachFormatAndToStandardOutput) {
    render("pyramid.obj -o a.JPG");
    render("pyramid.obj -o a.exr --aov depth=depth.exr");
    render("pyramid.obj -o a.png");
    render("pyramid.obj -o /dev/null");
    EXPECT_TRUE(read_text("a.JPG").starts_with("\xff\xd8"));
    EXPECT_TRUE(read_text("a.exr").starts_with("v/1\x01"));
    EXPECT_TRUE(read_text("depth.exr").starts_with("v/1\x01"));
    EXPECT_TRUE(render("pyramid.obj -o -").out == read_text("a.png"));
}

TEST_F(Command, LayersHoldTheGeometry) {
    render(
        "square.obj --aov depth=d.npy --aov normal=n.npy --aov id=i.npy --aov shadow=s.npy "
        "--sun-direction 0,1,-1" +
        head_on);
    constexpr int inside = 18 * 48 + 27;
    EXPECT_NEAR(read_element<float>("d.npy", inside), 10, 1e-4);
    EXPECT_EQ(read_element<float>("d.npy", 0), HUGE_VALF);
    EXPECT_NEAR(read_element<float>("n.npy", inside * 3 + 2), 1, 1e-6);
    EXPECT_THAT(read_element<int>("i.npy", inside), testing::AnyOf(0, 1));
    EXPECT_EQ(read_element<int>("i.npy", 0), -1);
    EXPECT_EQ(read_element<float>("s.npy", inside), 1);
}

TEST_F(Command, TheMatricesCarryDepthBackToTheSurface) {
    for (const std::string lens : {"--fov 50", "--orthographic"}) {
        render("square.obj --camera-yaw 30 --camera-pitch 25 --aov depth=d.npy --stats s.json " +
               lens);
        const nlohmann::json camera = read_json("s.json")["camera"];
        const auto matrix = camera["world_to_camera"].get<std::array<std::array<double, 4>, 4>>();
        const auto lens_matrix = camera["intrinsics"].get<std::array<std::array<double, 3>, 3>>();
        const double depth = read_element<float>("d.npy", 12 * 48 + 20);
        const double spread = (camera["orthographic"] ? 1 : depth) / lens_matrix[0][0];
        const Vec3 seen{(20.5 - lens_matrix[0][2]) * spread, (12.5 - lens_matrix[1][2]) * spread,
                        depth};
        Vec3 point;
        for (int row = 0; row < 3; ++row) {
            point = point + Vec3{matrix[row][0], matrix[row][1], matrix[row][2]} *
                                (seen[row] - matrix[row][3]);
        }
        EXPECT_NEAR(point.z, 0, 1e-4) << lens;

        const auto project = [&](int row) {
            const auto m = camera["world_to_pixel"][row].get<std::array<double, 4>>();
            return dot({m[0], m[1], m[2]}, point) + m[3];
        };
        EXPECT_NEAR(project(0) / project(2), 20.5, 1e-6) << lens;
        EXPECT_NEAR(project(1) / project(2), 12.5, 1e-6) << lens;
    }
}

TEST_F(Command, StatsAndInfoCountTheModel) {
    render("square.obj --threads 3 --repeat 2 --stats s.json");
    const nlohmann::json stats = read_json("s.json");
    EXPECT_EQ(stats["triangles"], 2);
    EXPECT_EQ(stats["threads"], 3);
    EXPECT_THAT(run_sunlit("--version").out, HasSubstr(stats["isa"].get<std::string>()));
    for (const char* phase : {"load", "build", "render", "write"}) {
        EXPECT_GT(stats["seconds"][phase], 0);
        EXPECT_LT(stats["seconds"][phase], stats["seconds"]["total"]);
    }
    const nlohmann::json info = nlohmann::json::parse(run_sunlit("info square.obj --json").out);
    EXPECT_EQ(info["triangles"], 2);
    EXPECT_EQ(info["points"], 0);
    EXPECT_EQ(info["area"], 4);
    EXPECT_EQ(info["bounds"], nlohmann::json({-1, -1, 0, 1, 1, 0}));
    EXPECT_THAT(run_sunlit("info square.obj").out, HasSubstr("size       2, 2, 0"));
}

TEST_F(Command, ThoroughBuildsAnotherBvhForTheSameImage) {
    // Of coincident triangles, the id layer shows the one that the BVH's order puts first.
    const std::string model = read_file(SUNLIT_SOURCE_DIR "/data/teapot.obj");
    directory.write("teapot.obj", model);
    directory.write("twice.toml",
                    "version = 1\nobject = [{file = 'teapot.obj'}, {file = 'copy.obj'}]");
    directory.write("copy.obj", model);
    const std::string arguments = "twice.toml --preset plain --resolution 160x120 ";
    render(arguments + "-o default.png --aov id=default.npy");
    render(arguments + "-o again.png --aov id=again.npy");
    render(arguments + "-o thorough.png --aov id=thorough.npy --thorough --reference default.png");
    EXPECT_TRUE(read_text("again.npy") == read_text("default.npy"));
    EXPECT_FALSE(read_text("thorough.npy") == read_text("default.npy"));
}

TEST_F(Command, ThePresetDecidesHowASceneFilesColorsAreDecoded) {
    directory.write("scene.toml",
                    "version = 1\nrender.color = '#808080'\nobject = [{file = 'square.obj'}]");
    render("scene.toml --preset plain --sun-direction 0,0,1" + head_on);
    EXPECT_THAT(read_pixel("scene.png", 24, 16), ElementsAre(128, 128, 128, 255));
}

TEST_F(Command, OptionsOverrideASceneFile) {
    directory.write("scene.toml", R"(version = 1
        object = [{file = "pyramid.obj"}]
        render = {resolution = [9, 9], preset = "plain"}
        camera = {position = [9, 9, 9], target = [1, 1, 1], fov = 50}
        sun = {azimuth = 100, elevation = 10})");
    render("scene.toml --sun-elevation 40 --camera-yaw 70");
    render(
        "pyramid.obj --preset plain --sun-azimuth 100 --sun-elevation 40 --camera-yaw 70 "
        "--camera-target 1,1,1 --fov 50");
    EXPECT_TRUE(read_text("scene.png") == read_text("pyramid.png"));
}

TEST_F(Command, WarnsOfNightAndOfACameraThatSeesNothing) {
    EXPECT_THAT(render("pyramid.obj --sun-at 48,2,2024-06-21T00:00Z").err,
                testing::ContainsRegex("warning: .*below the horizon"));
    EXPECT_THAT(render("square.obj --camera-position 0,0,5 --camera-target 0,0,9").err,
                testing::StartsWith("warning: square.obj: "));
}

TEST_F(Command, AReferenceDecidesTheExitCode) {
    render("pyramid.obj");
    const std::string golden = read_text("pyramid.png");
    render("pyramid.obj --reference pyramid.png --tolerance 0");
    const std::string changed =
        "render pyramid.obj --resolution 48x32 -o new.png --color red "
        "--reference pyramid.png ";
    EXPECT_EQ(run_sunlit(changed + "--tolerance-area 90").code, 0);
    EXPECT_FALSE(list_files(".").contains("new_difference.png"));
    const Outcome outcome = run_sunlit(changed);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("see new_difference.png"));
    EXPECT_THAT(read_pixel("new_difference.png", 24, 16), ElementsAre(255, 0, 0, 255));
    EXPECT_EQ(run_sunlit(changed + "--resolution 8x8").code, 1);
    EXPECT_TRUE(read_text("pyramid.png") == golden);
}

}  // namespace
}  // namespace sunlit::test
