#include <numeric>

#include "tests/io/raster/raster_fixture.hpp"

namespace sunlit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using HeightFile = RasterFixture;

constexpr GeoTransform utm_cells{512000, 10, 0, 5403000, 0, -20};

TEST_F(HeightFile, APngGivesItsGrayLevelsAndADefaultRelief) {
    auto file = write_raster("a.png", {3, {0, 1, 258, 1000, 40000, 65535}, {}, {}, GDT_UInt16});
    EXPECT_THAT(load_map(file).grid->values, ElementsAre(0, 1, 258, 1000, 40000, 65535));
    EXPECT_DOUBLE_EQ(load_map(file, {.cell_size = 50}).height_scale * 65535, 12);
    file = write_raster("b.png", {.samples = {0, 7, 200, 255}, .type = GDT_Byte});
    const HeightMap map = load_map(file, {.cell_size = 30, .height_scale = 4});
    EXPECT_THAT(map.grid->values, ElementsAre(0, 7, 200, 255));
    EXPECT_THAT((std::array{map.cell_width, map.cell_depth, map.height_scale}),
                ElementsAre(30, 30, 4));
}

TEST_F(HeightFile, TransparentPixelsAreHolesAndColorGivesAWarning) {
    TestRaster raster{.samples = {9, 9, 9, 255, 1, 2, 3, 0, 5, 5, 5, 255, 7, 7, 7, 255},
                      .type = GDT_Byte,
                      .band_count = 4};
    EXPECT_THAT(load_map(write_raster("a.png", raster)).grid->values,
                ElementsAre(9, IsNan(), 5, 7));
    EXPECT_EQ(warnings, "");
    raster.samples[1] = raster.samples[2] = 0;
    EXPECT_EQ(load_map(write_raster("a.png", raster)).grid->values[0], 3);
    EXPECT_THAT(warnings, HasSubstr("brightness"));
}

TEST_F(HeightFile, TiffsOfEveryTypeAndLayoutGiveTheirValues) {
    for (const auto& [type, first] : {std::pair{GDT_Byte, 100.0},
                                      {GDT_Int16, -50},
                                      {GDT_UInt16, 60000},
                                      {GDT_Int32, -70000},
                                      {GDT_Float32, 0.25},
                                      {GDT_Float64, -0.5}}) {
        // Large enough for several ranges of rows.
        TestRaster raster{
            .column_count = 701, .samples = std::vector<double>(701UL * 800), .type = type};
        for (std::size_t index = 0; index < raster.samples.size(); ++index) {
            raster.samples[index] = first + double(index % 101);
        }
        for (const char* layout : {"TILED=YES", "ENDIANNESS=BIG"}) {
            raster.creation_options = {layout, "COMPRESS=PACKBITS"};
            EXPECT_TRUE(std::ranges::equal(load_map(write_raster("a.tif", raster)).grid->values,
                                           raster.samples));
        }
    }
}

TEST_F(HeightFile, NoDataBecomesHoles) {
    const auto load_values = [&](const TestRaster& raster) {
        return load_map(write_raster("a.tif", raster)).grid->values;
    };
    EXPECT_THAT(load_values({.samples = {1, -9999.9, 3, -3.4028e38}, .no_data = -9999.9}),
                ElementsAre(1, IsNan(), 3, IsNan()));
    EXPECT_THAT(load_values({.samples = {1, -32768, -32767, 4}, .type = GDT_Int16}),
                ElementsAre(1, IsNan(), IsNan(), 4));
    EXPECT_THAT(warnings, HasSubstr("-32768 are taken as no-data"));
    EXPECT_EQ(load_values({.samples = {-9990, -9999, -9000, -8000}})[1], -9999) << "a trench";
    EXPECT_THAT(load_values({.samples = {1, 255, 2, 0, 3, 255, 4, 255},
                             .band_count = 2,
                             .creation_options = {"ALPHA=YES"}}),
                ElementsAre(1, IsNan(), 3, 4));
    EXPECT_THAT(get_load_error(write_raster("a.tif", {.samples = {0, 0, 0, 0}, .no_data = 0})),
                HasSubstr("every sample"));
}

TEST_F(HeightFile, ScaleAndOffsetApplyAfterNoData) {
    const auto set_scale = [](GDALDatasetH dataset) {
        GDALSetRasterScale(GDALGetRasterBand(dataset, 1), 0.5);
        GDALSetRasterOffset(GDALGetRasterBand(dataset, 1), 1);
    };
    EXPECT_THAT(load_map(write_raster("a.tif", {.no_data = 2, .edit = set_scale})).grid->values,
                ElementsAre(1.5, IsNan(), 2.5, 3));
}

TEST_F(HeightFile, SamplesLieAtMapCoordinatesWithZUpAndAtTheOriginWithYUp) {
    for (const char* name : {"a.tif", "b.asc", "c.png"}) {
        const auto file =
            write_raster(name, {2, {1, 2, 3, 4}, utm_cells, "EPSG:25832", GDT_UInt16});
        const Scene scene = load_scene(file);
        EXPECT_THAT(get_sample_position(scene, 1, 1), IsNearPoint(Vec3{512015, 5402970, 4}, 1e-6));
        EXPECT_NEAR(scene.georeference.value().location.value().latitude_degrees, 48.78, 0.01);
        EXPECT_THAT(get_sample_position(load(file), 1, 1), IsNearPoint(Vec3{10, 4, 20}, 1e-6));
    }
}

TEST_F(HeightFile, EveryOrientationKeepsEachSampleAtItsPosition) {
    for (const GeoTransform t : {GeoTransform{5e5, -10, 0, 5e6, 0, -10},
                                 {5e5, 10, 0, 5e6, 0, 10},
                                 {5e5, -10, 0, 5e6, 0, 10},
                                 {5e5, 8, 6, 5e6, 6, -8},
                                 {5e5, 0, 7, 5e6, 9, 2}}) {
        const Scene scene =
            load_scene(write_raster("a.tif", {3, {0, 1, 2, 3, 4, 5}, t, "EPSG:25832"}));
        for (int index = 0; index < 6; ++index) {
            const Vec3 actual = get_sample_position(scene, index % 3, index / 3);
            const double column = std::fmod(actual.z, 3) + 0.5;
            const double row = std::floor(actual.z / 3) + 0.5;
            EXPECT_THAT(actual, IsNearPoint(Vec3{t[0] + column * t[1] + row * t[2],
                                                 t[3] + column * t[4] + row * t[5], actual.z},
                                            1e-6));
        }
    }
}

TEST_F(HeightFile, HeightsTakeTheUnitAndScaleOfTheMap) {
    const auto load_height_scale = [&](const char* crs, GeoTransform t = utm_cells) {
        return load_map(write_raster("a.tif", {.geotransform = t, .crs = crs})).height_scale;
    };
    EXPECT_EQ(load_height_scale("EPSG:26910"), 1);
    EXPECT_NEAR(load_height_scale("EPSG:26910+6360"), 1200.0 / 3937, 1e-9);
    EXPECT_NEAR(load_height_scale("EPSG:2227+6360", {6e6, 30, 0, 2e6, 0, -30}), 1, 1e-9);
    // Web Mercator doubles lengths at 60 degrees north.
    EXPECT_NEAR(load_height_scale("EPSG:3857", {1e6, 10, 0, 8399738, 0, -10}), 2, 0.01);
}

TEST_F(HeightFile, DegreesBecomeMetresOnTheDeclaredEllipsoid) {
    TestRaster raster{.geotransform = GeoTransform{10, 0.001, 0, 60.001, 0, -0.001}};
    for (const char* crs : {"EPSG:4326", ""}) {
        raster.crs = crs;
        const HeightMap map = load_map(write_raster("a.tif", raster));
        // At 60 degrees, a degree of longitude is 55.800 km and one of latitude 111.412 km.
        EXPECT_NEAR(map.cell_width, 55.800, 0.002);
        EXPECT_NEAR(map.cell_depth, 111.412, 0.002);
        EXPECT_EQ(map.height_scale, 1);
    }
    raster.crs = "+proj=longlat +R=3396190";
    const auto mars = write_raster("a.tif", raster);
    EXPECT_NEAR(load_map(mars).cell_depth, radians(0.001) * 3396190, 1e-3);
    EXPECT_FALSE(load(mars).georeference.value().location);
}

TEST_F(HeightFile, TrueNorthFollowsTheMeridian) {
    const Vec3 bergen = transform_coordinates({5.32, 60.39, 0}, "EPSG:4326", "EPSG:25833");
    const Vec3 north = transform_coordinates({5.32, 60.391, 0}, "EPSG:4326", "EPSG:25833") - bergen;
    const auto file =
        write_raster("a.tif", {.geotransform = GeoTransform{bergen.x, 1, 0, bergen.y, 0, -1}});
    for (const Up up : {Up::y, Up::z}) {
        EXPECT_NEAR(load_scene(file, {.crs = "EPSG:25833"}, up).georeference.value().north_degrees,
                    std::atan2(north.x, north.y) / radians(1), 0.001);
    }
    EXPECT_THAT(get_load_error(file, {.crs = "EPSG:1"}), HasSubstr("'EPSG:1' is not a known"));
}

TEST_F(HeightFile, RgbElevationTilesAreDecodedAndPositionedByName) {
    for (const auto& [codes_per_metre, zero] : {std::pair{10.0, -10000.0}, {256, -32768}}) {
        TestRaster raster{.column_count = 16, .samples = {}, .type = GDT_Byte, .band_count = 3};
        for (int index = 0; index < 256; ++index) {
            const int code = int((2900 + 1.5 * index - zero) * codes_per_metre);
            raster.samples.append_range(std::array{code >> 16, code >> 8 & 255, code & 255});
        }
        for (const char* name : {"10/512/511.png", "dem_10_512_511.tif"}) {
            // This tile's southwest corner is on the equator at Greenwich; its pixels are 2446 m.
            EXPECT_THAT(get_sample_position(load_scene(write_raster(name, raster)), 0, 15),
                        IsNearPoint(Vec3{1223, 1223, 3260}, 0.1));
        }
    }
    EXPECT_EQ(warnings, "");
}

TEST_F(HeightFile, DamagedFilesAreRejectedByName) {
    TestRaster raster{.column_count = 20, .samples = std::vector<double>(400), .type = GDT_UInt16};
    std::ranges::iota(raster.samples, 0);
    for (const char* name : {"a.png", "a.tif"}) {
        const auto file = write_raster(name, raster);
        for (auto size = std::intmax_t(file_size(file)) - 60; size >= 0; size -= 13) {
            resize_file(file, size);
            ASSERT_THAT(get_load_error(file), HasSubstr(file.string())) << size;
        }
    }
    raster.column_count = 400;
    EXPECT_THAT(get_load_error(write_raster("a.png", raster)), HasSubstr("400x1 samples"));
    EXPECT_THAT(get_load_error(write_text("a.tif", "<html>")), HasSubstr("not a raster format"));
}

}  // namespace
}  // namespace sunlit::test
