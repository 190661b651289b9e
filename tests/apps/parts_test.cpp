// Listing, selecting and coloring named parts.
#include "tests/apps/command.hpp"

namespace sunlit::test {
namespace {

class Parts : public Command {
protected:
    /// Three unit squares side by side in z = 0. The outer two are one group.
    Parts() {
        directory.write("row.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
        directory.write(
            "row.obj",
            "mtllib row.mtl\nv 0 0 0\nv 1 0 0\nv 2 0 0\nv 3 0 0\nv 0 1 0\nv 1 1 0\nv 2 1 0\nv 3 1 "
            "0\n"
            "g wing\nusemtl red\nf 1 2 6 5\ng body\nusemtl blue\nf 2 3 7 6\ng wing\nf 3 4 8 7\n");
    }

    nlohmann::json get_info(const std::string& arguments) {
        const Outcome outcome = run_sunlit("info --json " + arguments);
        EXPECT_EQ(outcome.code, 0) << outcome.err;
        return nlohmann::json::parse(outcome.out);
    }

    const std::string front_view =
        " --camera-position 1.5,0.5,5 --camera-target 1.5,0.5,0 --fov 25 --no-ground ";
};

TEST_F(Parts, InfoListsPartsAndMaterials) {
    const nlohmann::json info = get_info("row.obj");
    EXPECT_EQ(info["parts"],
              R"([{"id": 0, "name": "wing", "triangles": 4, "bounds": [0, 0, 0, 3, 1, 0]},
                                 {"id": 1, "name": "body", "triangles": 2, "bounds": [1, 0, 0, 2, 1, 0]}])"_json);
    ASSERT_EQ(info["materials"].size(), 2);
    EXPECT_EQ(info["materials"][1]["name"], "blue");
    EXPECT_EQ(get_info("row.obj square.obj")[1]["parts"][0]["name"], "square");
}

TEST_F(Parts, SelectionKeepsIdsAndMatchesAncestors) {
    const nlohmann::json body = get_info("row.obj --exclude 'w*'");
    EXPECT_EQ(body["bounds"], nlohmann::json({1, 0, 0, 2, 1, 0}));
    EXPECT_EQ(body["parts"][0]["id"], 1);
    directory.write("two.toml",
                    "version = 1\nobject = [{file = 'row.obj'}, {file = 'row.obj', name = 'copy', "
                    "translate = [0, 5, 0]}]");
    EXPECT_EQ(get_info("two.toml --include copy --exclude body")["bounds"],
              nlohmann::json({0, 5, 0, 3, 6, 0}));
    EXPECT_EQ(get_info("row.obj square.obj --merge --include square --include body")["triangles"],
              4);

    const Outcome outcome = run_sunlit("render row.obj --include wnig");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("the nearest name is 'wing'"));
}

TEST_F(Parts, MaterialsAreOverriddenByPart) {
    render("row.obj --material 'body=clay:lime'" + front_view);
    const auto find_dominant_channel = [&](int x) {
        const std::array<int, 4> pixel = read_pixel("row.png", x, 16);
        return std::max_element(pixel.begin(), pixel.begin() + 3) - pixel.begin();
    };
    EXPECT_THAT((std::array{find_dominant_channel(9), find_dominant_channel(24),
                            find_dominant_channel(39)}),
                ElementsAre(0, 1, 2));

    render("row.obj --color-by part" + front_view);
    EXPECT_EQ(find_dominant_channel(9), find_dominant_channel(39));
    EXPECT_NE(find_dominant_channel(9), find_dominant_channel(24));
}

TEST_F(Parts, AovsHoldTheIdsThatInfoLists) {
    render("row.obj --aov object=o.npy --aov material=m.npy" + front_view);
    const auto read_ids = [&](const std::string& file) {
        return std::array{read_element<int>(file, 0), read_element<int>(file, 16 * 48 + 9),
                          read_element<int>(file, 16 * 48 + 24),
                          read_element<int>(file, 16 * 48 + 39)};
    };
    EXPECT_THAT(read_ids("o.npy"), ElementsAre(-1, 0, 1, 0));
    EXPECT_THAT(read_ids("m.npy"), ElementsAre(-1, 0, 1, 1));
    render("row.obj --exclude wing --aov object=o.npy" + front_view);
    EXPECT_THAT(read_ids("o.npy"), ElementsAre(-1, -1, 1, -1));
}

}  // namespace
}  // namespace sunlit::test
