// Turntables and sun sweeps.
#include "tests/apps/command.hpp"

namespace sunlit::test {
namespace {

Vec3 to_vector(const nlohmann::json& list) { return {list[0], list[1], list[2]}; }

TEST_F(Command, ATurntableCirclesAFixedTarget) {
    render("pyramid.obj --turntable 4 -o all/ --stats s.json");
    EXPECT_THAT(list_files("all"), ElementsAre("pyramid_0000.png", "pyramid_0001.png",
                                               "pyramid_0002.png", "pyramid_0003.png"));
    const nlohmann::json images = read_json("s.json")["pictures"];
    const Vec3 target = to_vector(images[0]["camera"]["target"]);
    Vec3 expected = to_vector(images[0]["camera"]["position"]) - target;
    for (const nlohmann::json& image : images) {
        EXPECT_LT(length(to_vector(image["camera"]["target"]) - target), 1e-9);
        EXPECT_LT(length(to_vector(image["camera"]["position"]) - target - expected), 1e-9);
        expected = {expected.z, expected.y, -expected.x};
    }
}

TEST_F(Command, SlicesAndPipesHoldTheSameFrames) {
    render("pyramid.obj --turntable 4 -o 'all/{frame}.png'");
    render("pyramid.obj --turntable 4 --frames 1-2 -o 'slice/{frame}.png' --threads 1");
    EXPECT_THAT(list_files("slice"), ElementsAre("0001.png", "0002.png"));
    EXPECT_TRUE(read_text("slice/0002.png") == read_text("all/0002.png"));
    EXPECT_TRUE(render("pyramid.obj --turntable 4 -o -").out == run_shell("cat all/*").out);
}

TEST_F(Command, ASweepMovesTheSunFromEastToWestAndNotTheCamera) {
    render("pyramid.obj --sun-sweep 3 --sun-at 50,0,2024-03-20 --stats s.json");
    const nlohmann::json images = read_json("s.json")["pictures"];
    EXPECT_NEAR(images[0]["sun_direction"][0], std::sin(radians(60)), 0.01);
    EXPECT_NEAR(images[1]["sun_direction"][1], std::sin(radians(40)), 0.01);
    EXPECT_NEAR(images[2]["sun_direction"][0], -std::sin(radians(60)), 0.01);
    EXPECT_EQ(images[0]["camera"], images[2]["camera"]);
}

TEST_F(Command, ResumeMakesOnlyWhatIsMissing) {
    directory.write("out/0001.png", "done");
    const std::string resume = "pyramid.obj --turntable 3 -o 'out/{frame}.png' --resume";
    EXPECT_THAT(render(resume).err, HasSubstr("2 images (1 done before)"));
    EXPECT_EQ(read_text("out/0001.png"), "done");
    EXPECT_THAT(render(resume + " --stats resumed.json").err,
                HasSubstr("0 images (3 done before)"));
    render("pyramid.obj --turntable 3 -o 'out/{frame}.png' --stats fresh.json");
    EXPECT_EQ(read_json("resumed.json")["pictures"], read_json("fresh.json")["pictures"]);
}

TEST_F(Command, AnInterruptLeavesOnlyWholeFiles) {
    const Outcome outcome = run_shell(R"(
        "$@" render pyramid.obj --preset plain --resolution 800x600 --turntable 3000 -o out/ &
        until [ -e out/pyramid_0001.png ] || ! kill -0 $!; do sleep 0.01; done
        kill -INT $!; wait $!)");
    EXPECT_EQ(outcome.code, 130);
    for (const std::string& name : list_files("out")) {
        EXPECT_THAT(name, testing::StartsWith("pyramid_"));
        EXPECT_THAT(read_text("out/" + name), testing::EndsWith("IEND\xae\x42\x60\x82"));
    }
}

TEST_F(Command, AnAnimationWarnsOnceOfACameraThatSeesNothing) {
    EXPECT_THAT(
        render(
            "square.obj -q --turntable 4 --camera-position 90,0,5 --camera-target 90,0,0 -o out/")
            .err,
        testing::MatchesRegex("warning: [^\n]*\n"));
}

TEST_F(Command, AClosedPipeEndsTheRun) {
    const Outcome outcome = run_shell(
        R"({ "$@" render pyramid.obj --resolution 99x99 --turntable 9000 -o -; echo "exit $?" >&2; } | true)");
    EXPECT_THAT(outcome.err, HasSubstr("Broken pipe"));
    EXPECT_THAT(outcome.err, HasSubstr("exit 2"));
}

}  // namespace
}  // namespace sunlit::test
