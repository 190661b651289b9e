#include "tests/io/raster/raster_fixture.hpp"

namespace sunlit::test {
namespace {

double compute_plane_height(double easting, double northing) {
    return 300 + 0.1 * (easting - 512000) - 0.05 * (northing - 5403000);
}

class Alignment : public RasterFixture {
protected:
    /// A tile of 10 by 10 samples of one plane, `column` and `row` tiles from the first.
    Scene load_tile(int column, int row, double cell_size = 10, Up up = Up::z) {
        const GeoTransform t{512000 + 100.0 * column, cell_size, 0,
                             5403000 - 100.0 * row,   0,         -cell_size};
        return load_scene(
            write_raster("tile.tif", sample_raster(10, 10, t, "EPSG:25832", compute_plane_height)),
            {}, up);
    }
};

TEST_F(Alignment, AdjoiningTilesBecomeOneGrid) {
    const Scene scene = merge_scenes({load_tile(1, 1), load_tile(0, 0), load_tile(1, 0)});
    ASSERT_EQ(scene.objects.size(), 1);
    for (int row = 0; row < 20; ++row) {
        for (int column = 0; column < 20; ++column) {
            const Vec3 actual = get_sample_position(scene, column, row);
            const double easting = 512005 + 10 * column;
            const double northing = 5402995 - 10 * row;
            if (column < 10 && row >= 10) {
                EXPECT_TRUE(std::isnan(actual.z));
            } else {
                EXPECT_THAT(actual, IsNearPoint(Vec3{easting, northing,
                                                     compute_plane_height(easting, northing)},
                                                1e-4));
            }
        }
    }
}

TEST_F(Alignment, WithYUpTheFirstTileStaysAtTheOrigin) {
    const Scene scene = merge_scenes({load_tile(1, 0, 10, Up::y), load_tile(0, 0)});
    EXPECT_EQ(scene.up, Up::y);
    EXPECT_THAT(get_sample_position(scene, 10, 0),
                IsNearPoint(Vec3{0, compute_plane_height(512105, 5402995), 0}, 1e-4));
}

TEST_F(Alignment, SeparateTilesShareAPaletteRange) {
    const Scene scene = merge_scenes({load_tile(0, 0), load_tile(5, 0), load_tile(1, 0, 5)});
    ASSERT_EQ(scene.objects.size(), 3);
    for (const Object& object : scene.objects) {
        EXPECT_THAT(find_height_map(object)->palette_range.value(),
                    testing::ElementsAre(300.75, 364.25));
    }
}

TEST_F(Alignment, ARasterInAnotherCrsIsResampledOntoTheFirstLattice) {
    const Vec3 corner = transform_coordinates({512080, 5403000, 0}, "EPSG:25832", "EPSG:25833");
    const TestRaster other = sample_raster(
        10, 10, {corner.x, 10, 0, corner.y, 0, -10}, "EPSG:25833", [](double x, double y) {
            const Vec3 point = transform_coordinates({x, y, 0}, "EPSG:25833", "EPSG:25832");
            return compute_plane_height(point.x, point.y);
        });
    const Scene scene = merge_scenes({load_tile(0, 0), load(write_raster("other.tif", other))});
    ASSERT_EQ(scene.objects.size(), 1);
    const Vec3 actual = get_sample_position(scene, 14, 5);
    EXPECT_GT(actual.x, 512130);
    EXPECT_NEAR(actual.z, compute_plane_height(actual.x, actual.y), 1e-3);
}

TEST_F(Alignment, AMeshInMapCoordinatesStandsOnTheTerrain) {
    for (const char* vertex : {"512050 5402950 310", "512050 310 -5402950"}) {
        const auto file = write_text("point.xyz", std::format("{0}\n{0}\n", vertex));
        for (const auto& [up, expected] :
             {std::pair{Up::z, Vec3{512050, 5402950, 310}}, {Up::y, Vec3{45, 310, 45}}}) {
            Scene scene = merge_scenes({load_tile(0, 0, 10, up), load(file)});
            scene.objects.erase(scene.objects.begin());
            EXPECT_THAT(summarize(scene).bounds.lower, IsNearPoint(expected, 1e-3));
        }
    }
    const Scene local =
        merge_scenes({load_tile(0, 0, 10, Up::y), scene_of({.positions = {{5, 310, 5}}})});
    EXPECT_EQ(local.objects.at(1).transform, Transform{});
}

TEST_F(Alignment, ASceneFileWrittenForTheOriginKeepsItsPositions) {
    load_tile(0, 0);
    const auto load_first_sample = [&](std::string_view top, std::string_view rest) {
        const Scene scene = load(write_text(
            "scene.toml",
            std::format("version = 1\n{}\n[[object]]\nfile = 'tile.tif'\n{}", top, rest)));
        return get_sample_position(scene, 0, 0);
    };
    const auto on_map = IsNearPoint(Vec3{512005, 5402995, 300.75}, 1e-6);
    const auto at_origin = IsNearPoint(Vec3{0, 0, 300.75}, 1e-6);
    EXPECT_THAT(load_first_sample("up = 'z'", ""), on_map);
    EXPECT_THAT(load_first_sample("up = 'z'", "[camera]\nposition = [512000, 5402000, 900]"),
                on_map);
    EXPECT_THAT(load_first_sample("up = 'z'", "[camera]\nposition = [50, -900, 900]"), at_origin);
    EXPECT_THAT(load_first_sample("up = 'z'", "[[object]]\ntype = 'sphere'"), at_origin);
    EXPECT_THAT(load_first_sample(
                    "up = 'z'", "[[object]]\ntype = 'sphere'\ntranslate = [512050, 5402950, 310]"),
                on_map);
    EXPECT_THAT(load_first_sample("up = 'z'", "translate = [7, 8, 0]"),
                IsNearPoint(Vec3{7, 8, 300.75}, 1e-6));
    EXPECT_THAT(load_first_sample("", "translate = [7, 0, 8]\nscale = 2"),
                IsNearPoint(Vec3{7, 601.5, 8}, 1e-6));
}

TEST_F(Alignment, PointsInDegreesAreProjected) {
    const std::array<Vec3, 3> points{
        {{9.125, 48.75, 300}, {9.375, 48.75, 400}, {9.25, 48.875, 900}}};
    std::string text;
    for (const Vec3& point : points) {
        text += std::format("{:.8f} {:.8f} {}\n", point.x, point.y, point.z);
    }
    const auto file = write_text("points.xyz", text);
    // A degree of latitude is 111.2 km there.
    EXPECT_NEAR(summarize(load_scene(file)).bounds.size().y, 13901, 5);
    EXPECT_THAT(warnings, testing::HasSubstr("longitude and latitude"));
    EXPECT_FALSE(load(file, {.crs = "none"}).georeference);

    const Object object = merge_scenes({load_tile(0, 0), load(file)}).objects.at(1);
    const Mesh& mesh = *std::get<0>(object.geometry);
    for (std::size_t index = 0; index < points.size(); ++index) {
        EXPECT_THAT(
            object.transform.point(to_vec3(mesh.positions[index]) + mesh.origin),
            IsNearPoint(transform_coordinates(points[index], "EPSG:4326", "EPSG:25832"), 0.02));
    }
}

}  // namespace
}  // namespace sunlit::test
