// Planning and running batches through the public header.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <ranges>
#include <sunlit/batch.hpp>
#include <sunlit/difference.hpp>
#include <thread>

#include "tests/support/temporary_directory.hpp"

namespace sunlit::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class Batch : public testing::Test {
protected:
    static constexpr const char* triangle_obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

    Batch() { fs::current_path(directory.path()); }
    ~Batch() override { fs::current_path(previous_directory); }

    static std::vector<std::string> list_outputs(const BatchPlan& plan) {
        std::vector<std::string> outputs;
        for (const PlannedModel& model : plan.models) {
            for (const PlannedFrame& frame : model.frames) {
                outputs.push_back(frame.output);
            }
        }
        return outputs;
    }

    BatchResult run(const std::vector<std::string>& inputs, Settings settings) {
        settings.insert(settings.begin(), {"samples", "1"});
        if (!std::ranges::contains(settings, "config", &Setting::name)) {
            settings.insert(settings.begin(), {"resolution", "16x12"});
        }
        return run_batch(plan_batch(inputs, settings),
                         {.report = [&](const Diagnostic& diagnostic) {
                             messages.push_back(diagnostic.message);
                         }});
    }

    fs::path previous_directory = fs::current_path();
    TemporaryDirectory directory;
    std::vector<std::string> messages;
};

TEST_F(Batch, PlanningWritesNothing) {
    for (const char* name : {"in/a.obj", "in/x/a.obj", "in/x/a.stl"}) {
        directory.write(name, triangle_obj);
    }
    EXPECT_THAT(list_outputs(plan_batch({"in"}, {{"output", "out/{path}.jpg"}})),
                ElementsAre("out/a.jpg", "out/x/a_obj.jpg", "out/x/a_stl.jpg"));
    EXPECT_FALSE(fs::exists("out"));
}

TEST_F(Batch, RejectsUnknownPlaceholdersAndOptions) {
    directory.write("a.obj", triangle_obj);
    for (const std::string pattern : {"{name}.png", "{frame:03}.png", "{}.png"}) {
        EXPECT_THAT([&] { plan_batch({"a.obj"}, {{"output", pattern}}); },
                    ThrowsMessage<Error>(HasSubstr("unknown placeholder")));
    }
    EXPECT_THAT([] { plan_batch({"a.obj"}, {{"camera-jaw", "1"}}); },
                ThrowsMessage<Error>(HasSubstr("the nearest is camera-yaw")));
}

TEST_F(Batch, FrameNamesSortPastTenThousand) {
    directory.write("a.obj", triangle_obj);
    EXPECT_THAT(
        list_outputs(plan_batch({"a.obj"}, {{"turntable", "10001"}, {"frames", "9999-10000"}})),
        ElementsAre("a_09999.png", "a_10000.png"));
}

TEST_F(Batch, AddingAModelRenamesNoOutput) {
    directory.write("in/m/gear.obj", triangle_obj);
    run({"in"}, {{"output", "out/"}});
    // File times tick with the scheduler.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    directory.write("in/a/gear.obj", triangle_obj);
    EXPECT_THAT(list_outputs(plan_batch({"in"}, {{"output", "out/"}})),
                ElementsAre("out/a_gear.png", "out/gear.png"));
}

TEST_F(Batch, SparesAPhotoAndReplacesItsOwnImage) {
    directory.write("a.obj", triangle_obj);
    directory.write("a.png", "a photo");
    for (const Settings& settings : {Settings{}, Settings{}, Settings{{"output", "."}}}) {
        EXPECT_EQ(run({"a.obj"}, settings).only_output.filename(), "a_render.png");
    }
    EXPECT_EQ(read_file("a.png"), "a photo");
}

TEST_F(Batch, NamesSkippedFilesAndDoesNotBlockOnAFifo) {
    directory.write("in/a.obj", triangle_obj);
    directory.write("in/chair.blend", "BLENDER");
    directory.write("in/README.txt", "Three models, 2024.");
    ASSERT_EQ(mkfifo("in/pipe.obj", 0600), 0);
    EXPECT_TRUE(run({"in"}, {{"output", "in/"}}).succeeded);
    EXPECT_THAT(messages, ElementsAre(HasSubstr("chair.blend"), HasSubstr("pipe.obj"),
                                      HasSubstr("README.txt")));
    EXPECT_FALSE(run({"in"}, {{"output", "in/"}, {"strict", "true"}}).succeeded);

    fs::remove("in/a.obj");
    directory.write("in/chair.png", "a thumbnail");
    EXPECT_THAT([] { plan_batch({"in"}, {}); }, ThrowsMessage<Error>(HasSubstr("chair.blend")));
}

TEST_F(Batch, DoesNotTakeItsImagesForHeightMaps) {
    directory.write("a.obj", triangle_obj);
    run({"a.obj"}, {{"output", "maps/"}});
    directory.write("maps/hill.png", "");
    EXPECT_THAT(list_outputs(plan_batch({"maps"}, {{"output", "out/"}})),
                ElementsAre("out/hill.png"));
}

TEST_F(Batch, ResumeRendersWhatIsOlderThanADependency) {
    directory.write("a.obj", std::string("mtllib a.mtl\n") + triangle_obj);
    directory.write("a.mtl", "newmtl a\n");
    directory.write("b.obj", triangle_obj);
    const Settings settings{{"output", "out/"}, {"resume", "true"}};
    EXPECT_EQ(run({"a.obj", "b.obj"}, settings).image_count, 2);
    EXPECT_EQ(run({"a.obj", "b.obj"}, settings).image_count, 0);
    fs::last_write_time("a.mtl", fs::last_write_time("out/a.png") + std::chrono::seconds(1));
    EXPECT_EQ(run({"a.obj", "b.obj"}, settings).only_output, "out/a.png");
}

TEST_F(Batch, SettingsFilesOverrideTheConfigAndTheCallerOverridesBoth) {
    for (const char* name : {"in/a.obj", "in/b.obj"}) {
        directory.write(name, triangle_obj);
    }
    directory.write("in/all.toml",
                    "[render]\nresolution = [10, 10]\npreset = 'plain'\nbackground = 'navy'");
    directory.write("in/b.sunlit.toml", "render = {resolution = '20x10', background = 'red'}");
    run({"in"}, {{"output", "out/"}, {"config", "in/all.toml"}, {"background", "teal"}});
    EXPECT_THAT(messages, IsEmpty());
    EXPECT_EQ(load_image("out/a.png").width, 10);
    const Image image = load_image("out/b.png");
    EXPECT_EQ(image.width, 20);
    EXPECT_THAT(std::span(image.pixels).first(3), ElementsAre(0, 128, 128));
}

TEST_F(Batch, RejectsASizeThatTheFormatCannotHold) {
    directory.write("a.obj", triangle_obj);
    for (const auto& [file, size] : {std::pair{"a.jpg", "65501x1"}, {"a.webp", "1x16384"}}) {
        const BatchResult result = run({"a.obj"}, {{"output", file}, {"resolution", size}});
        EXPECT_EQ(result.render_seconds, 0);
        EXPECT_THAT(messages.back(), HasSubstr("pixels a side"));
    }
}

TEST_F(Batch, WritesATurntableAsOneAnimatedWebp) {
    directory.write("a.obj", triangle_obj);
    EXPECT_EQ(run({"a.obj"}, {{"output", "a.webp"}, {"turntable", "5"}}).image_count, 5);
    const std::string bytes = read_file("a.webp");
    EXPECT_EQ(bytes.substr(8, 8), "WEBPVP8X");
    EXPECT_EQ(std::ranges::distance(std::views::split(bytes, std::string_view("ANMF"))), 6);
}

}  // namespace
}  // namespace sunlit::test
