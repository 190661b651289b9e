#include "core/io/las/las_reader.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "core/io/file/atomic_file.hpp"
#include "tests/support/temporary_directory.hpp"

#ifdef SUNLIT_HAS_LAZ
#include <laszip/laszip_api.h>
#endif

namespace sunlit {
namespace {

using testing::HasSubstr;

template <class T>
void store_field(std::string& bytes, std::size_t offset, T value) {
    std::memcpy(&bytes.at(offset), &value, sizeof value);
}

/// A LAS file with the offsets of the ASPRS specification. Point i has the integers (i, -2i, 3i).
struct LasFile {
    int format = 0;
    int point_count = 1000;
    int color_factor = 256;
    std::string variable_records;
    int variable_record_count = 0;

    static constexpr int extra_byte_count = 3;

    [[nodiscard]] std::size_t get_record_size() const {
        return std::array{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67}.at(format) + extra_byte_count;
    }
    [[nodiscard]] int get_color_offset() const {
        return std::array{0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30}.at(format);
    }

    void add_record(const char* user, std::uint16_t id, std::string_view payload) {
        std::string prefix(54, '\0');
        prefix.replace(2, std::strlen(user), user);
        store_field(prefix, 18, id);
        store_field(prefix, 20, std::uint16_t(payload.size()));
        variable_records += prefix.append(payload);
        ++variable_record_count;
    }

    [[nodiscard]] std::string make_header() const {
        std::string header(format < 6 ? 227 : 375, '\0');
        header.replace(0, 4, "LASF");
        header[24] = 1;
        header[25] = format < 6 ? 2 : 4;
        store_field(header, 94, std::uint16_t(header.size()));
        store_field(header, 96, std::uint32_t(header.size() + variable_records.size()));
        store_field(header, 100, variable_record_count);
        header[104] = char(format);
        store_field(header, 105, std::uint16_t(get_record_size()));
        store_field(header, format < 6 ? 107 : 247, point_count);
        store_field(header, 131, std::array{0.01, 0.01, 0.001, 512000.0, 5403000.0, 300.0});
        return header + variable_records;
    }

    [[nodiscard]] std::string make_point(int index) const {
        std::string record(get_record_size(), '\0');
        store_field(record, 0, std::array{index, -2 * index, 3 * index});
        store_field(record, 12, std::uint16_t(index));
        record[format < 6 ? 15 : 16] = char(index % 19);
        if (index == 5) {
            record[15] = char(record[15] | (format < 6 ? 0x80 : 0x04));
        }
        if (get_color_offset() != 0) {
            store_field(record, get_color_offset() + 2,
                        std::uint16_t(index / 4 % 256 * color_factor));
        }
        return record;
    }

    [[nodiscard]] std::string make_bytes() const {
        std::string bytes = make_header();
        for (int index = 0; index < point_count; ++index) {
            bytes += make_point(index);
        }
        return bytes;
    }
};

Scene read_bytes(const std::string& bytes, const ReadOptions& options = {.chunk_bytes = 700}) {
    return read_las(InputFile("survey.las", Buffer<char>(bytes.begin(), bytes.end())), options);
}

std::string get_read_error(const std::string& bytes) {
    try {
        read_bytes(bytes);
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

void expect_points(const Scene& scene, const LasFile& file) {
    const Mesh& mesh = *std::get<0>(scene.objects.at(0).geometry);
    ASSERT_EQ(mesh.positions.size(), file.point_count);
    ASSERT_EQ(mesh.colors.empty(), file.get_color_offset() == 0);
    EXPECT_EQ(scene.up, Up::z);
    EXPECT_EQ(summarize(scene).points, file.point_count - 1) << "one is withheld";
    for (int index = 6; index < file.point_count; ++index) {
        const Vec3 expected{512000 + 0.01 * index, 5403000 - 0.02 * index, 300 + 0.003 * index};
        ASSERT_LT(length(to_vec3(mesh.positions[index]) + mesh.origin - expected), 1e-8 * index);
        ASSERT_EQ(mesh.intensities.at(index), std::uint16_t(index));
        ASSERT_EQ(mesh.classifications.at(index), index % 19);
        if (!mesh.colors.empty()) {
            ASSERT_EQ(mesh.colors[index], (Rgba8{0, std::uint8_t(index / 4), 0, 255}));
        }
    }
}

TEST(Las, ReadsEveryPointFormatWithEightOrSixteenBitColors) {
    for (int format = 0; format <= 10; ++format) {
        for (const int color_factor : {1, 256}) {
            const LasFile file{.format = format, .color_factor = color_factor};
            expect_points(read_bytes(file.make_bytes()), file);
        }
    }
}

TEST(Las, DarkChunksOfASixteenBitFileStayDark) {
    const Scene scene = read_bytes(LasFile{.format = 2, .color_factor = 4}.make_bytes());
    const Mesh& mesh = *std::get<0>(scene.objects[0].geometry);
    EXPECT_EQ(mesh.colors[200][1], 0);
    EXPECT_EQ(mesh.colors[999][1], 3);
}

TEST(Las, TakesItsCrsFromGeoKeysOrWkt) {
    // EPSG:25832, with heights in feet.
    const std::array<std::uint16_t, 16> keys{1,    1, 0, 3,     1024, 0, 1, 1,
                                             3072, 0, 1, 25832, 4099, 0, 1, 9002};
    LasFile with_keys;
    with_keys.add_record("LASF_Projection", 34735,
                         {reinterpret_cast<const char*>(keys.data()), sizeof keys});
    const Scene scene = read_bytes(with_keys.make_bytes());
    EXPECT_NEAR(scene.georeference.value().location.value().longitude_degrees, 9.163, 0.001);
    EXPECT_NEAR(summarize(scene).bounds.lower.z, 300 * 0.3048, 1e-6);

    LasFile with_wkt{.format = 6};
    with_wkt.add_record("LASF_Projection", 2112, scene.georeference.value().crs + '\0');
    EXPECT_NEAR(
        read_bytes(with_wkt.make_bytes()).georeference.value().location.value().latitude_degrees,
        48.78, 0.01);

    LasFile damaged;
    damaged.add_record("LASF_Projection", 2112, "PROJCS[");
    std::string warning;
    EXPECT_FALSE(
        read_bytes(damaged.make_bytes(), {[&](const std::string& line) { warning = line; }})
            .georeference);
    EXPECT_THAT(warning, HasSubstr("its CRS is ignored"));
}

TEST(Las, RejectsEveryTruncation) {
    const std::string bytes = LasFile{.format = 7, .point_count = 10}.make_bytes();
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        ASSERT_THAT(get_read_error(bytes.substr(0, size)), HasSubstr("survey.las: ")) << size;
    }
}

class Laz : public testing::Test {
protected:
    [[nodiscard]] std::string get_file_error(const std::string& bytes) const {
        write_file(path, bytes);
        try {
            read_las(InputFile(path), {});
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    }

    test::TemporaryDirectory directory;
    std::filesystem::path path = directory / "survey.laz";
};

#ifdef SUNLIT_HAS_LAZ
void write_laz(const LasFile& file, const std::filesystem::path& path) {
    const std::string uncompressed_path = path.string() + ".las";
    write_file(uncompressed_path, file.make_bytes());
    laszip_POINTER reader = nullptr;
    laszip_POINTER writer = nullptr;
    laszip_create(&reader);
    laszip_create(&writer);
    laszip_BOOL is_compressed = 0;
    ASSERT_EQ(laszip_open_reader(reader, uncompressed_path.c_str(), &is_compressed), 0);
    laszip_header* header = nullptr;
    laszip_point* point = nullptr;
    laszip_get_header_pointer(reader, &header);
    laszip_get_point_pointer(reader, &point);
    laszip_set_header(writer, header);
    laszip_request_native_extension(writer, 1);
    ASSERT_EQ(laszip_open_writer(writer, path.c_str(), 1), 0);
    for (int index = 0; index < file.point_count; ++index) {
        laszip_read_point(reader);
        laszip_set_point(writer, point);
        laszip_write_point(writer);
    }
    laszip_close_writer(writer);
    laszip_close_reader(reader);
    laszip_destroy(writer);
    laszip_destroy(reader);
}

TEST_F(Laz, GivesThePointsOfTheUncompressedFile) {
    for (const int format : {0, 1, 2, 3, 5, 6, 7, 8, 10}) {
        const LasFile file{.format = format, .point_count = format % 4 == 3 ? 110'000 : 1000};
        write_laz(file, path);
        expect_points(read_las(InputFile(path), {}), file);
    }
}

TEST_F(Laz, DamageIsAnErrorOrGivesAllPoints) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    for (const int format : {3, 7}) {
        write_laz({.format = format}, path);
        const std::string bytes = InputFile(path).excerpt(0, file_size(path));
        EXPECT_THAT(get_file_error(bytes.substr(0, bytes.size() - 100)), HasSubstr("truncated"));
        for (int trial = 0; trial < 100; ++trial) {
            std::string damaged = bytes;
            damaged[600 + random() % (bytes.size() - 600)] = char(random());
            EXPECT_THAT(get_file_error(damaged),
                        testing::AnyOf("accepted", HasSubstr("survey.laz: ")));
        }
    }
}
#else
TEST_F(Laz, NamesTheMissingLibrary) {
    LasFile file;
    file.add_record("laszip encoded", 22204, std::string(40, '\2'));
    std::string bytes = file.make_bytes();
    bytes[104] = char(0x80);
    EXPECT_THAT(get_file_error(bytes), HasSubstr("conda-forge laszip"));
}
#endif

}  // namespace
}  // namespace sunlit
