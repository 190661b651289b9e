// Cameras from poses, and their export.
#include <format>

#include "tests/apps/command.hpp"

namespace sunlit::test {
namespace {

class Cameras : public Command {
protected:
    void run_render(const std::string& arguments) {
        const Outcome outcome = run_sunlit("render " + arguments);
        ASSERT_EQ(outcome.code, 0) << outcome.err;
    }

    /// A camera at (0, 0, 4) that looks along -z, rolled by a quarter turn: its x axis is the
    /// world's y.
    void write_colmap_model(const std::string& camera_line) {
        directory.write("sparse/0/cameras.txt", "# A comment\r\n" + camera_line + "\r\n");
        directory.write(
            "sparse/0/images.txt",
            std::format("7 0 {0} {0} 0 0 0 4 3 day one/IMG 1.JPG\r\n\r\n", std::sqrt(0.5)));
    }
};

TEST_F(Cameras, AColmapCameraProjectsByItsIntrinsics) {
    write_colmap_model("3 PINHOLE 60 50 40 24 20 30");
    directory.write("half.obj", "v 0 -1 0\nv 1 -1 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    run_render(
        "half.obj --cameras . -o '{camera}.png' --aov 'depth={camera}.npy' --aov mask=m.png");
    // World y from -1 to 1 is columns 20 -+ 40/4, and world x from 0 to 1 is rows 30 to 30 + 24/4.
    const Image mask = load_image(directory / "m.png");
    ASSERT_EQ(mask.width, 60);
    for (int row = 0; row < 50; ++row) {
        for (int column = 0; column < 60; ++column) {
            const bool is_inside = column >= 10 && column < 30 && row >= 30 && row < 36;
            ASSERT_EQ(mask.pixels[4 * (row * 60 + column)], is_inside ? 255 : 0)
                << column << ',' << row;
        }
    }
    EXPECT_NEAR(read_element<float>("IMG 1.npy", 33 * 60 + 12), 4, 1e-5);
}

TEST_F(Cameras, BinaryAndTextModelsAgreeAndDamageIsNamed) {
    write_colmap_model("3 SIMPLE_RADIAL 60 50 40 20 30 0");
    run_render("pyramid.obj --cameras sparse -o text.png");
    const auto pack = [](auto... values) {
        return (std::string(reinterpret_cast<const char*>(&values), sizeof(values)) + ...);
    };
    const double root = std::sqrt(0.5);
    const std::string images = pack(1UL, 7, 0.0, root, root, 0.0, 0.0, 0.0, 4.0, 3) +
                               std::string("a.png", 6) + pack(1UL, 0.0, 0.0, 0UL);
    directory.write("binary/cameras.bin", pack(1UL, 3, 2, 60UL, 50UL, 40.0, 20.0, 30.0, 0.0));
    directory.write("binary/images.bin", images);
    run_render("pyramid.obj --cameras binary -o binary.png");
    EXPECT_TRUE(read_text("binary.png") == read_text("text.png"));

    directory.write("binary/images.bin", images.substr(0, images.size() - 1));
    EXPECT_THAT(run_sunlit("render pyramid.obj --cameras binary").err,
                HasSubstr("images.bin: the file is truncated"));
    write_colmap_model("3 SIMPLE_RADIAL 60 50 40 20 30 0.02");
    EXPECT_THAT(run_sunlit("render pyramid.obj --cameras sparse").err,
                HasSubstr("cameras.txt:2: the SIMPLE_RADIAL camera has lens distortion"));
}

TEST_F(Cameras, ExportedPosesRenderTheSameImages) {
    const std::string views =
        "pyramid.obj --views 7 --seed 3 --camera-roll 20 --lens-shift 0.1,-0.05 -o "
        "'first/{frame}.png' ";
    render(views + "--export-cameras transforms.json --stats s.json");
    render(views + "--export-cameras colmap");
    for (const std::string poses : {"transforms.json", "colmap", "s.json"}) {
        run_render(
            "pyramid.obj -o 'again/{camera}.png' --reference 'first/{camera}.png' --tolerance-area "
            "0.2 --cameras " +
            poses);
    }
    const nlohmann::json images = read_json("s.json")["pictures"];
    EXPECT_EQ(images[0]["sun_direction"], images[6]["sun_direction"]);
    EXPECT_GT(images[0]["camera"]["position"][1].get<double>(), 5);
    EXPECT_LT(images[6]["camera"]["position"][1].get<double>(), -3);
}

TEST_F(Cameras, ANerfFrameHasOpenGlAxesAndCannotEscapeTheOutputDirectory) {
    directory.write("t.json", R"({"camera_angle_x": 0.9272952, "frames": [
        {"file_path": "../a/r", "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 4], [0, 0, 0, 1]]},
        {"file_path": "/b/r.png", "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 9], [0, 0, 0, 1]]}]})");
    run_render(
        "square.obj --cameras t.json --resolution 40x40 -o 'out/{camera}.png' --aov "
        "'depth=out/{camera}_depth.png'");
    EXPECT_THAT(list_files("out"), ElementsAre("a", "b"));
    // The square is in the lower half. 4000 thousandths have a high byte of 15.
    EXPECT_NEAR(read_pixel("out/a/r_depth.png", 20, 25)[0], 15, 1);
    EXPECT_EQ(read_pixel("out/a/r_depth.png", 20, 15)[0], 0);
    EXPECT_THAT(run_sunlit("render square.obj --camera-position 0,0,99 --aov depth=d.png").err,
                HasSubstr("--depth-scale"));
}

TEST_F(Cameras, OrthoHeightAndLensShiftSetTheIntrinsics) {
    render("square.obj --ortho-height 8 --lens-shift 0.25,0.5 --stats s.json");
    EXPECT_EQ(read_json("s.json")["camera"]["intrinsics"],
              R"([[4, 0, 12], [0, 4, 32], [0, 0, 1]])"_json);
}

}  // namespace
}  // namespace sunlit::test
