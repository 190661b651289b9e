#include <sunlit/batch.hpp>

#include "core/io/file/input_file.hpp"
#include "tests/io/raster/raster_fixture.hpp"

namespace sunlit::test {
namespace {

using testing::HasSubstr;

struct WrittenMap {
    int column_count = 0;
    int row_count = 0;
    GeoTransform geotransform{};
    std::string crs_code;
    std::vector<float> last_band;
};

WrittenMap read_written_map(const std::filesystem::path& file) {
    const std::unique_ptr<void, decltype(&GDALClose)> dataset(GDALOpen(file.c_str(), GA_ReadOnly),
                                                              GDALClose);
    WrittenMap map{GDALGetRasterXSize(dataset.get()), GDALGetRasterYSize(dataset.get())};
    GDALGetGeoTransform(dataset.get(), map.geotransform.data());
    if (OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset.get())) {
        map.crs_code = OSRGetAuthorityCode(crs, nullptr);
    }
    map.last_band.resize(std::size_t(map.column_count) * map.row_count);
    EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(dataset.get(), GDALGetRasterCount(dataset.get())),
                           GF_Read, 0, 0, map.column_count, map.row_count, map.last_band.data(),
                           map.column_count, map.row_count, GDT_Float32, 0, 0),
              CE_None);
    return map;
}

class MapBatch : public RasterFixture {
protected:
    /// Returns the failures and warnings.
    std::string run_render(const std::filesystem::path& input, const std::string& output,
                           Settings settings) const {
        settings.push_back({"output", directory / output});
        std::string messages;
        try {
            run_batch(plan_batch({input}, settings), {.report = [&](const Diagnostic& diagnostic) {
                          messages += diagnostic.message;
                      }});
        } catch (const Error& error) {
            messages += error.what();
        }
        return messages;
    }

    std::filesystem::path write_bergen() const {
        const Vec3 corner = transform_coordinates({5.32, 60.39, 0}, "EPSG:4326", "EPSG:25833");
        return write_raster(
            "bergen.tif",
            {2, {1, 2, 3, 4}, GeoTransform{corner.x, 9, 0, corner.y, 0, -9}, "EPSG:25833"});
    }
};

TEST_F(MapBatch, AMapLiesExactlyOnItsSource) {
    for (const auto& [code, t] : {std::pair{"25832", GeoTransform{512000, 10, 0, 5403000, 0, -20}},
                                  {"4326", {-84.4, 1.0 / 1200, 0, 36.7, 0, -1.0 / 1200}}}) {
        // Taller than one band of rows.
        TestRaster source{7, std::vector<double>(7UL * 1000), t, std::string("EPSG:") + code};
        for (std::size_t index = 0; index < source.samples.size(); ++index) {
            source.samples[index] = double(index * 37 % 11);
        }
        for (const char* up : {"y", "z"}) {
            ASSERT_EQ(run_render(write_raster("dem.tif", source), "map.tif",
                                 {{"map", "true"},
                                  {"up", up},
                                  {"aov", "depth=" + (directory / "depth.tif").string()}}),
                      "");
            const WrittenMap image = read_written_map(directory / "map.tif");
            const WrittenMap depth = read_written_map(directory / "depth.tif");
            for (const WrittenMap& map : {image, depth}) {
                ASSERT_EQ(map.column_count, 7);
                ASSERT_EQ(map.row_count, 1000);
                EXPECT_THAT(map.geotransform,
                            testing::Pointwise(testing::DoubleNear(1e-9 * t[1]), t));
                EXPECT_EQ(map.crs_code, code);
            }
            EXPECT_THAT(image.last_band, testing::Each(255));
            for (std::size_t index = 0; index < source.samples.size(); ++index) {
                ASSERT_NEAR(depth.last_band[0] - depth.last_band[index], source.samples[index], 0.1)
                    << index;
            }
        }
    }
}

TEST_F(MapBatch, TheCellSizeIsThePixelSize) {
    const auto dem = write_raster(
        "dem.tif",
        {20, std::vector<double>(200), GeoTransform{512000, 10, 0, 5403000, 0, -10}, "EPSG:25832"});
    ASSERT_EQ(run_render(dem, "map.tif", {{"map", "true"}, {"cell-size", "25"}}), "");
    const WrittenMap map = read_written_map(directory / "map.tif");
    EXPECT_EQ(map.column_count, 8);
    EXPECT_EQ(map.row_count, 4);
    EXPECT_THAT(map.geotransform, testing::ElementsAre(512000, 25, 0, 5403000, 0, -25));
}

TEST_F(MapBatch, EachTimeGetsAFrameAndAName) {
    const auto statistics = directory / "statistics.json";
    ASSERT_EQ(run_render(write_bergen(), "{time}.png",
                         {{"resolution", "8x8"},
                          {"sun-at", "2024-06-21T09:30"},
                          {"sun-at", "2024-12-21"},
                          {"time-zone", "Europe/Oslo"},
                          {"stats", statistics}}),
              "");
    EXPECT_TRUE(exists(directory / "2024-06-21T09-30-00.png"));
    // Mean solar noon at 5.32 degrees east is at 11:38:43 UTC.
    EXPECT_TRUE(exists(directory / "2024-12-21T12-38-43.png"));
    EXPECT_THAT(InputFile(statistics).excerpt(0, 1 << 16),
                HasSubstr(R"("time": "2024-06-21T09:30:00+02:00")"));

    EXPECT_THAT(
        run_render(write_bergen(), "one.png", {{"sun-at", "2024-06-21"}, {"sun-at", "2024-12-21"}}),
        HasSubstr("2 frames cannot share one file"));
    EXPECT_THAT(run_render(write_bergen(), "{time}.png", {}), HasSubstr("{time} needs --sun-at"));
    EXPECT_THAT(run_render(write_raster("bare.tif", {}), "one.png", {{"sun-at", "2024-06-21"}}),
                HasSubstr("no location"));
}

TEST_F(MapBatch, TheRealSunAllowsForTrueNorth) {
    write_bergen();
    const auto load_azimuth = [&](std::string_view keys) {
        const Scene scene = load(write_text(
            "scene.toml", std::format("version = 1\n{}\n[[object]]\nfile = 'bergen.tif'", keys)));
        return std::get<SunAngles>(scene.options.sun.direction).azimuth_degrees.value();
    };
    // The true azimuth is 245.6 degrees, and the grid convergence -8.43.
    EXPECT_NEAR(load_azimuth("sun.at = '2024-06-21T17:00+02:00'"), 254.03, 0.05);
    EXPECT_NEAR(load_azimuth("sun.at = '2024-06-21T17:00+02:00'\nrender.north = -20"), 225.6, 0.05);
    EXPECT_EQ(load_azimuth("sun.azimuth = 90"), 90);
    EXPECT_EQ(load_azimuth("sun.azimuth = 90\nrender.north = 30"), 120);
}

}  // namespace
}  // namespace sunlit::test
