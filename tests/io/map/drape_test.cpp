#include <sunlit/map.hpp>

#include "tests/io/raster/raster_fixture.hpp"

namespace sunlit::test {
namespace {

class Orthophoto : public RasterFixture {
protected:
    /// Red and green are the offsets of each pixel in metres from the terrain's northwest corner.
    std::filesystem::path write_photo(const char* crs, Vec3 corner) {
        corner = transform_coordinates(corner, "EPSG:25832", crs);
        const Vec3 origin = transform_coordinates(corner, crs, "EPSG:25832");
        const Vec3 east = transform_coordinates(corner + Vec3{2, 0, 0}, crs, "EPSG:25832") - origin;
        const Vec3 south =
            transform_coordinates(corner - Vec3{0, 2, 0}, crs, "EPSG:25832") - origin;
        TestRaster photo{50, {}, GeoTransform{corner.x, 2, 0, corner.y, 0, -2}, crs, GDT_Byte, 3};
        for (int row = 0; row < 50; ++row) {
            for (int column = 0; column < 50; ++column) {
                const Vec3 point = origin + east * (column + 0.5) + south * (row + 0.5);
                photo.samples.append_range(std::array{point.x - 512000, 5403000 - point.y, 0.0});
            }
        }
        return write_raster("photo.tif", photo);
    }

    std::filesystem::path terrain = write_raster(
        "dem.tif",
        {20, std::vector<double>(400), GeoTransform{512000, 10, 0, 5403000, 0, -10}, "EPSG:25832"});
};

TEST_F(Orthophoto, EachTexelLiesAtItsMapPosition) {
    for (const auto& [crs, up] :
         {std::pair{"EPSG:25832", Up::y}, {"EPSG:25833", Up::z}, {"EPSG:25833", Up::y}}) {
        Scene scene = load_scene(terrain, {}, up);
        drape_image(scene, write_photo(crs, {512040, 5402980, 0}));
        const Drape drape = find_height_map(scene.objects[0])->drape.value();
        for (const auto& [column, row] : {std::pair{6, 5}, {11, 9}}) {
            const double u =
                (column - drape.top_left[0]) / (drape.bottom_right[0] - drape.top_left[0]);
            const double v =
                (row - drape.top_left[1]) / (drape.bottom_right[1] - drape.top_left[1]);
            const Texture& texture = *drape.texture;
            const Rgba8 texel =
                texture.texels.at(int(v * texture.height) * texture.width + int(u * texture.width));
            EXPECT_NEAR(texel[0], 10 * column + 5, 2) << crs;
            EXPECT_NEAR(texel[1], 10 * row + 5, 2) << crs;
            EXPECT_EQ(texel[3], 255);
        }
    }
}

TEST_F(Orthophoto, AnImageWithoutAPositionIsStretched) {
    Scene scene = load(terrain);
    drape_image(scene, write_raster("gray.png", {.type = GDT_Byte}));
    const Drape drape = find_height_map(scene.objects[0])->drape.value();
    EXPECT_THAT(drape.bottom_right, testing::ElementsAre(19.5, 19.5));
    EXPECT_EQ(drape.texture->texels.at(2), (Rgba8{3, 3, 3, 255}));
}

TEST_F(Orthophoto, AnImageElsewhereIsAnError) {
    Scene scene = load(terrain);
    EXPECT_THAT([&] { drape_image(scene, write_photo("EPSG:25832", {513000, 5403000, 0})); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("does not overlap")));
}

}  // namespace
}  // namespace sunlit::test
