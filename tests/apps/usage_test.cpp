// Help, and what happens when a command is wrong.
#include "tests/apps/command.hpp"

namespace sunlit::test {
namespace {

TEST_F(Command, EachMistakeGetsOneLineAndChangesNothing) {
    directory.write("out.png", "existing");
    directory.write("empty.obj", "");
    std::filesystem::create_directory(directory / "bare");
    const std::vector<std::array<std::string, 2>> mistakes{
        {"", "INPUT is required"},
        {"missing.obj", "missing.obj"},
        {"'two\nlines.obj'", "two lines.obj"},
        {"empty.obj", "empty"},
        {"bare", "holds no model"},
        {"square.obj --resolutoin 8x8", "the nearest is --resolution"},
        {"square.obj --resolution 1920", "such as 1920x1080"},
        {"square.obj --resolution 0x5", "outside [1, 65536]"},
        {"square.obj --fov 180", "--fov: 180 is outside [0.01, 179]"},
        {"square.obj --zoom nan", "--zoom: 'nan' is not a number"},
        {"square.obj --threads -1", "--threads"},
        {"square.obj --isa mmx", "'mmx' is not one of"},
        {"square.obj --preset best", "plain, standard, fine"},
        {"square.obj --color 255,0,0", "'#ff8000'"},
        {"square.obj --sun-direction 0,0,0", "not a direction"},
        {"square.obj --sun-direction 0,1,0 --sun-azimuth 3", "excludes"},
        {"square.obj --camera-position 1,1,1 --camera-target 1,1,1", "camera"},
        {"square.obj --aov normal=d.png", ".exr or .npy"},
        {"square.obj --aov depth=nowhere/d.npy", "no directory"},
        {"square.obj --aov depth=a.npy --aov id=./a.npy", "two outputs"},
        {"square.obj --stats nowhere/s.json", "no directory"},
        {"--stats pyramid.obj square.obj", "--stats writes JSON"},
        {"square.obj --stats {model}.json", "one file lists all"},
        {"square.obj --resume --reference a.png", "excludes --reference"},
        {"square.obj --reference missing.png", "missing.png"},
        {"square.obj --reference out.png", "reads that file"},
        {"square.obj -o out.gif", ".png, .jpg"},
        {"square.obj -o nowhere/out.png", "no directory"},
        {"square.obj -o out.jpg --background transparent", "JPEG cannot"},
        {"square.obj --turntable 3", "put {frame} in the name"},
        {"square.obj --turntable 3 --frames 1-3", "from 0 to 2"},
        {"square.obj pyramid.obj", "put {model} in the name"},
    };
    for (const std::array<std::string, 2>& mistake : mistakes) {
        const Outcome outcome = run_sunlit("render --resolution 8x8 -o out.png " + mistake[0]);
        EXPECT_EQ(outcome.code, 2) << mistake[0];
        EXPECT_THAT(outcome.err, testing::MatchesRegex("error: [^\n]*\n")) << mistake[0];
        EXPECT_THAT(outcome.err, HasSubstr(mistake[1]));
    }
    EXPECT_EQ(read_text("out.png"), "existing");
    EXPECT_THAT(list_files("."), ElementsAre(".err", ".out", "bare", "empty.obj", "out.png",
                                             "pyramid.obj", "square.obj"));
}

TEST_F(Command, AFileWithNoCommandGetsAHint) {
    const Outcome outcome = run_sunlit("square.obj");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("try sunlit render FILE"));
}

TEST_F(Command, AWriteThatFailsHalfWayKeepsTheOldFile) {
    directory.write("out/a.npy", "existing");
    const Outcome outcome =
        run_shell(R"(ulimit -f 8; "$@" render square.obj --resolution 128x128 -o out/a.npy)");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("File too large"));
    EXPECT_EQ(read_text("out/a.npy"), "existing");
    EXPECT_THAT(list_files("out"), ElementsAre("a.npy"));
}

TEST_F(Command, AnImageBeyondMemoryIsRejected) {
    // The limit is for machines that do have the 172 GB. Sanitizers cannot start under one.
    const bool has_enough_memory = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) > 170e9;
    const Outcome outcome =
        run_shell(std::string(has_enough_memory ? "ulimit -v 8000000; " : "") +
                  R"("$@" render square.obj --resolution 65536x65536 -o a.exr )"
                  "--aov depth=d.npy --aov normal=n.npy --aov id=i.npy --aov shadow=s.npy");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("out of memory"));
}

TEST_F(Command, EveryOptionIsInTheManPageAndTheDocs) {
    const std::string docs = read_file(SUNLIT_SOURCE_DIR "/docs/options.md");
    EXPECT_EQ(docs, run_sunlit("option-reference").out)
        << "run: sunlit option-reference > docs/options.md";
    std::string man_page = run_sunlit("man-page").out;
    std::erase(man_page, '\\');
    std::istringstream options(run_shell(R"("$@" render --help | grep -o -e '--[a-z-]*')").out);
    int count = 0;
    for (std::string option; options >> option; ++count) {
        EXPECT_TRUE(option == "--help" || docs.contains(option)) << option;
        EXPECT_NE(man_page.find(option), std::string::npos) << option;
    }
    EXPECT_GT(count, 30);
}

TEST_F(Command, BashCompletesCommandsOptionsAndChoices) {
    directory.write("complete.bash", run_sunlit("completion").out + R"(
        COMP_WORDS=(sunlit "$@"); COMP_CWORD=$#; _sunlit; echo "${COMPREPLY[*]}")");
    EXPECT_EQ(run_shell("bash complete.bash ren").out, "render\n");
    EXPECT_EQ(run_shell("bash complete.bash render a.obj --tur").out, "--turntable\n");
    EXPECT_EQ(run_shell("bash complete.bash render a.obj --preset ''").out,
              "plain standard fine unlit\n");
    EXPECT_EQ(run_shell("bash complete.bash render squ").out, "\n");
}

}  // namespace
}  // namespace sunlit::test
