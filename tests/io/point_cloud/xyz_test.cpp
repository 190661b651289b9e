#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

TEST(Xyz, ReadsRowsAsProgramsAndSpreadsheetsWriteThem) {
    for (const char* const text :
         {"1.5 2 3\n4 5 6",
          "1.5,2,3\r\n4,5,6\r\n",
          "1.5, 2, 3,\n4, 5, 6,\n",
          "1,5;2;3\n4;5;6\n",
          "1,5\t2\t3\n4\t5\t6\n",
          "\xef\xbb\xbfX,Y,Z\n1.5,2,3\n\n4,5,6\n",
          "//X Y Z\n2\n1.5 2 3\n# more\n4 5 6\n",
          "id,z,y,x\n1,3,2,1.5\n2,6,5,4\n",
          "\"x\",\"y\",\"z\"\n\"1,5\",\"2\",\"3\"\n\"4\",\"5\",\"6\"\n",
          "1.5 2 3 -77\n4 5 6 12\n",
          "1.5,2,3,,\n4,5,6,,\n,,,,\n",
          "x y z class\n1.5 2 3 ground\n4 5 6 tree\n",
          "name,x,y,z\nP1,1.5,2,3\nP2,4,5,6\nTotal,5.5,7,9\n",
          "1,5 2 3\n4 5 6\n",
          "1.5|2|3\n4|5|6\n",
          "1.5 2\t3\n4\t5 6\n",
          "1.5\t2\t3\n4\t\t5\t\t6\n",
          "# format x y z r g b\n1.5 2 3 9 9 9\n4 5 6 9 9 9\n",
          "# Columns: x y z\n1.5 2 3 7\n4 5 6 8\n",
          "# scan of x, y and z in meters\n1.5 2 3\n4 5 6\n",
          "Survey 2024 05 17\nid,X (m),Y [m],z_m\n1,1.5,2,3\n2,4,5,6\n",
          "name\tx\ty\tz\nPoint 1\t1.5\t2\t3\nPoint 2\t4\t5\t6\n",
          "Northing;Easting;Elevation\n2;1,5;3\n5;4;6\n",
          "x,y,z\n1.5,2,3\nx,y,z\n4,5,6\n",
          ",x,y,z\n0,1.5,2,3\n1,4,5,6\n",
          "\"x\" \"y\" \"z\"\n\"1\" 1.5 2 3\n\"2\" 4 5 6\n",
          "note,x,y,z\n\"a, b\",1.5,2,3\n#c,7,8,9\n,4,5,6\n",
          "1\n1.5 2 3 # first\n1\n4 5 6\n",
          ("a,b,c,d,f,j,k,l,o,q,s,t,u,x,y,z\n0,0,0,0,0,0,0,0,0,0,0,0,0,1.5,"
           "2,3\n0,0,0,0,0,0,0,0,0,0,0,0,0,4,5,6\n")}) {
        const LoadResult actual = read_bytes(read_xyz, text, 5);
        ASSERT_EQ(actual.error, "") << text;
        EXPECT_THAT(actual.warnings, IsEmpty()) << text;
        EXPECT_THAT(actual.mesh().positions, ElementsAre(Float3{1.5, 2, 3}, Float3{4, 5, 6}))
            << text;
    }
}

TEST(Xyz, TellsColorsFromNormals) {
    for (const char* const text :
         {"0 0 0 255 51 0 0 .6 .8\n", "0 0 0 0 .6 .8 1 .2 0.1e-9\n1 1 1 0 0 -1 1 1 1\n",
          "0 0 0 -1500 255 51 0 0 .6 .8\n"}) {
        const LoadResult actual = read_bytes(read_xyz, text);
        EXPECT_EQ(actual.mesh().colors.at(0), (Rgba8{255, 51, 0, 255})) << text;
        EXPECT_EQ(actual.mesh().normals.at(0), (Float3{0, 0.6f, 0.8f})) << text;
    }
    EXPECT_THAT(read_bytes(read_xyz, "0 0 0 -3.5 7000 2\n").mesh().colors, IsEmpty());
}

TEST(Xyz, ReadsLinesPaddedWithBlanks) {
    const std::string row = "1 2 3" + std::string(75, ' ') + "\n";
    EXPECT_EQ(read_bytes(read_xyz, row + row + row, 50).summary.points, 3);
}

TEST(Xyz, NamesARowThatIsNoPoint) {
    EXPECT_THAT(read_bytes(read_xyz, "1 2 3\n4 5\n6 7 8\n").error,
                HasSubstr("line 2: expected 3 numbers"));
    EXPECT_THAT(read_bytes(read_xyz, "1 2 3\n4 five 6\n").error,
                HasSubstr("line 2: expected a number"));
    EXPECT_THAT(read_bytes(read_xyz, "1,2,3\n4,,6,7\n").error,
                HasSubstr("line 2: expected a number"));
    EXPECT_THAT(read_bytes(read_xyz, "one,2,3\n4,5,6\n").error,
                HasSubstr("line 1: expected a number in column 1"));
    EXPECT_THAT(read_bytes(read_xyz, "1 2 3\n4").error, HasSubstr("truncated"));
    EXPECT_THAT(read_bytes(read_xyz, "2\nwater\nO 0 0 0\nH 0 0 1\n").error,
                HasSubstr("three numbers"));
}

TEST(Xyz, ReadsGroupedDigits) {
    for (const char* const text :
         {"1 234,5;2 000;\u22123\n", "1.234,5;2.000;-3\n", "1,234.5\t2,000\t-3\n",
          "\"1,234.5\",\"2,000\",-3\n", "1'234.5;2'000;-3\n", "1234,500;2000,000;-3,000\n"}) {
        const LoadResult actual = read_bytes(read_xyz, text);
        EXPECT_EQ(to_vec3(actual.mesh().positions.at(0)) + actual.mesh().origin,
                  (Vec3{1234.5, 2000, -3}))
            << text;
    }
}

TEST(Xyz, RejectsAmbiguousFilesWithTheCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"1,234;5.678;9\n", "'1,234' may be a decimal mark or a thousands separator"},
        {"1 7 8 9\n2 3 1 4\n3 5 9 2\n4 6 5 3\n",
         "line 1: expected three numbers, x, y and z, but the first column"},
        {"x,y,z,x\n1,2,3,4\n", "names the x coordinate twice"},
        {"id,x,y,depth\n1,2,3,4\n", "no column named z"},
        {"Scan number x y z\n1 2 3 4\n", "5 names, but rows have 4 cells"}};
    for (const auto& [text, cause] : cases) {
        EXPECT_THAT(read_bytes(read_xyz, text).error, HasSubstr(cause));
    }
}

TEST(Xyz, FindsColorsOfAnyDepthAmongOtherColumns) {
    for (const char* const text :
         {"1 0 0 255 51 0\n2 0 0 0 255 255\n", "1 0 0 1 .2 0\n2 0 0 0 1 1\n",
          "1 0 0 1023 205 0\n2 0 0 0 1023 1023\n", "1 0 0 4095 819 0\n2 0 0 0 4095 4095\n",
          "1 0 0 65535 13107 0\n2 0 0 0 65535 65535\n",
          "1 0 0 -2047 255 51 0 2\n2 0 0 96 0 255 255 6\n",
          "1 0 0 255 51 0 255\n2 0 0 0 255 255 255\n", "1 0 0 255 51 0 2\n2 0 0 0 255 255 6\n",
          "1 0 0 255 51 0 900\n2 0 0 0 255 255 1400\n",
          "1 0 0 255 51 0\nnan nan nan nan nan nan\n2 0 0 0 255 255\n",
          "1,0,0,255,51,0\nNA,NA,NA,,,\n2,0,0,0,255,255\n",
          "x y z blue green red class\n1 0 0 0 51 255 2\n2 0 0 255 255 0 2\n"}) {
        const LoadResult actual = read_bytes(read_xyz, text);
        ASSERT_THAT(actual.mesh().colors, testing::Not(IsEmpty())) << text;
        EXPECT_EQ(actual.mesh().colors.front(), (Rgba8{255, 51, 0, 255})) << text;
        EXPECT_EQ(actual.mesh().colors.back(), (Rgba8{0, 255, 255, 255})) << text;
    }
    EXPECT_THAT(read_bytes(read_xyz, "1 0 0 200 1 2\n2 0 0 90 2 6\n").mesh().colors, IsEmpty());
}

TEST(Xyz, KeepsColorsThatFollowABlackStart) {
    std::string text;
    for (int i = 0; i < 20000; ++i) {
        text += std::format("{}.5 0 0 {} 0 0\n", i, i < 19999 ? 0 : 200);
    }
    EXPECT_EQ(read_bytes(read_xyz, text).mesh().colors.at(19999), (Rgba8{200, 0, 0, 255}));
}

TEST(Xyz, ReadsIntensitiesAndClasses) {
    for (const char* const text : {"1 0 0 -100 2\n2 0 0 300 6\n3 0 0 0 2\n",
                                   "class,x,y,z,Intensity\n2,1,0,0,0\n6,2,0,0,1\n2,3,0,0,.25\n"}) {
        const LoadResult actual = read_bytes(read_xyz, text, 7);
        EXPECT_THAT(actual.mesh().intensities, ElementsAre(0, 65535, 16384)) << text;
        EXPECT_THAT(actual.mesh().classifications, ElementsAre(2, 6, 2)) << text;
    }
}

TEST(Xyz, WarnsOfAWrongPointCount) {
    EXPECT_THAT(read_bytes(read_xyz, "3\n1 2 3\n4 5 6\n").warnings,
                ElementsAre(HasSubstr("declare 3 points, but there are 2 rows")));
}

TEST(Xyz, RemovesInvalidReturnsAndKeepsThePrecisionOfTheRest) {
    std::string georeferenced;
    std::string centered;
    for (int i = 0; i < 20; ++i) {
        georeferenced += std::format("0 0 0\n512300.{:03} 5403200.{:03} 310\n", i, 2 * i);
        centered += std::format("0 0 0\n{} {} 0\n", i - 9.5, 9.5 - i);
    }
    const LoadResult actual = read_bytes(read_xyz, georeferenced);
    EXPECT_EQ(actual.summary.points, 20);
    EXPECT_NEAR(actual.summary.bounds.size().y, 0.038, 1e-6);
    EXPECT_THAT(actual.warnings, ElementsAre(HasSubstr("20 of 40 points")));
    EXPECT_EQ(read_bytes(read_xyz, centered).summary.points, 40);
}

TEST(Xyz, LoadsEveryExtension) {
    for (const char* const name : {"a.xyz", "a.pts", "a.txt", "a.csv", "a.asc"}) {
        const TemporaryDirectory directory;
        EXPECT_EQ(load_file(directory.write(name, "1 2 3\n4 5 6\n")).summary.points, 2) << name;
    }
}

}  // namespace
}  // namespace sunlit::test
