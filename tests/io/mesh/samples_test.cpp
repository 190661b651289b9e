// The files of make_inputs.py, whose answers come from the shapes' formulas.
#include <sstream>

#include "core/base/text.hpp"
#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

struct Sample {
    std::string file, outcome, triangles, area, bounds, message_has;
};

std::vector<Sample> read_sample_table() {
    std::istringstream table(read_sample("expected.tsv"));
    std::vector<Sample> samples;
    std::string line;
    for (std::getline(table, line); std::getline(table, line);) {
        std::istringstream row(line);
        Sample& s = samples.emplace_back();
        for (std::string* cell :
             {&s.file, &s.outcome, &s.triangles, &s.area, &s.bounds, &s.message_has}) {
            std::getline(row, *cell, '\t');
        }
    }
    return samples;
}

void expect_measures(const Summary& summary, const Sample& expected) {
    EXPECT_EQ(summary.triangles, std::stoul(expected.triangles));
    EXPECT_NEAR(summary.area, std::stod(expected.area), 1e-5 * std::stod(expected.area));
    Vec3 lower;
    Vec3 upper;
    std::istringstream(expected.bounds) >> lower.x >> lower.y >> lower.z >> upper.x >> upper.y >>
        upper.z;
    EXPECT_LT(length(summary.bounds.lower - lower), 1e-5 * length(upper - lower));
    EXPECT_LT(length(summary.bounds.upper - upper), 1e-5 * length(upper - lower));
}

/// Null for glTF, which is not read in chunks.
Reader get_chunked_reader(const std::string& file) {
    const std::string name = to_lower_case(file);
    return name.ends_with(".obj")   ? read_obj
           : name.ends_with(".ply") ? read_ply
           : name.ends_with(".stl") ? read_stl
                                    : nullptr;
}

TEST(Samples, GiveTheExpectedShapeOrMessage) {
    ASSERT_EQ(read_sample_table().size(), 57);
    for (const Sample& expected : read_sample_table()) {
        SCOPED_TRACE(expected.file);
        const LoadResult actual =
            load_file(std::filesystem::path(SUNLIT_SAMPLES_DIR) / expected.file);
        const auto has_word = HasSubstr(to_lower_case(expected.message_has));
        if (expected.outcome == "error") {
            EXPECT_THAT(actual.error, HasSubstr(expected.file));
            EXPECT_THAT(to_lower_case(actual.error), has_word);
            continue;
        }
        ASSERT_EQ(actual.error, "");
        ASSERT_EQ(actual.warnings.size(), expected.outcome == "warn" ? 1 : 0);
        for (const std::string& warning : actual.warnings) {
            EXPECT_THAT(to_lower_case(warning), has_word);
        }
        expect_measures(actual.summary, expected);
        EXPECT_EQ(actual.scene.up == Up::z, get_chunked_reader(expected.file) == read_stl);
    }
}

TEST(Samples, DoNotDependOnTheChunkSize) {
    for (const Sample& expected : read_sample_table()) {
        const Reader reader = get_chunked_reader(expected.file);
        if (reader == nullptr) {
            continue;
        }
        const std::string bytes = read_sample(expected.file);
        const LoadResult single_chunk = read_bytes(reader, bytes);
        for (const std::size_t chunk : {1, 2, 7, 33, 100}) {
            SCOPED_TRACE(expected.file + " in chunks of " + std::to_string(chunk));
            const LoadResult chunked = read_bytes(reader, bytes, chunk);
            ASSERT_EQ(chunked.error, single_chunk.error);
            EXPECT_EQ(chunked.warnings, single_chunk.warnings);
            EXPECT_TRUE(!chunked.error.empty() ||
                        chunked.mesh().triangles == single_chunk.mesh().triangles);
            EXPECT_EQ(chunked.summary.area, single_chunk.summary.area);
        }
    }
}

TEST(Samples, AreRejectedOrWarnedOfWhenTruncated) {
    const std::vector<std::pair<Reader, std::string>> files{
        {read_ply, "ply_little_endian.ply"}, {read_ply, "ply_tristrips.ply"},
        {read_ply, "ply_ascii.ply"},         {read_stl, "stl_binary.stl"},
        {read_stl, "stl_solid_header.stl"},  {read_stl, "stl_ascii.stl"},
        {read_gltf, "glb_clean.glb"}};
    for (const auto& [reader, name] : files) {
        const std::string bytes = read_sample(name);
        // Text may lose its last line end, and STL the name after "endsolid", and still be
        // complete.
        const std::size_t optional_bytes = name == "stl_ascii.stl"   ? 5
                                           : name == "ply_ascii.ply" ? 1
                                                                     : 0;
        for (std::size_t size = 0; size < bytes.size() - optional_bytes; ++size) {
            const LoadResult actual = read_bytes(reader, bytes.substr(0, size));
            EXPECT_TRUE(!actual.error.empty() || !actual.warnings.empty())
                << name << " cut at " << size;
        }
    }
}

}  // namespace
}  // namespace sunlit::test
