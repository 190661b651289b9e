// Writing rasters with GDAL, and loading them.
#pragma once

#include <gdal.h>
#include <gmock/gmock.h>
#include <ogr_srs_api.h>

#include <format>
#include <fstream>
#include <sunlit/load.hpp>

#include "core/io/map/map_frame.hpp"
#include "tests/support/temporary_directory.hpp"

namespace sunlit::test {

using GeoTransform = std::array<double, 6>;

struct TestRaster {
    int column_count = 2;
    /// With interleaved bands.
    std::vector<double> samples{1, 2, 3, 4};
    std::optional<GeoTransform> geotransform;
    std::string crs;
    GDALDataType type = GDT_Float32;
    int band_count = 1;
    std::optional<double> no_data;
    std::vector<const char*> creation_options;
    /// Changes the dataset before it is saved.
    std::function<void(GDALDatasetH)> edit;
};

/// Samples `height(easting, northing)` at the pixel centers of a north-up raster.
inline TestRaster sample_raster(int column_count, int row_count, GeoTransform t, std::string crs,
                                const std::function<double(double, double)>& height) {
    TestRaster raster{column_count, {}, t, std::move(crs)};
    for (int row = 0; row < row_count; ++row) {
        for (int column = 0; column < column_count; ++column) {
            raster.samples.push_back(
                height(t[0] + (column + 0.5) * t[1], t[3] + (row + 0.5) * t[5]));
        }
    }
    return raster;
}

/// By GDAL's own transformation, with easting or longitude first.
inline Vec3 transform_coordinates(Vec3 point, const char* source_crs, const char* target_crs) {
    const auto parse_crs = [](const char* crs) {
        std::unique_ptr<void, decltype(&OSRRelease)> reference(OSRNewSpatialReference(nullptr),
                                                               OSRRelease);
        OSRSetFromUserInput(reference.get(), crs);
        OSRSetAxisMappingStrategy(reference.get(), OAMS_TRADITIONAL_GIS_ORDER);
        return reference;
    };
    OGRCoordinateTransformationH transformation =
        OCTNewCoordinateTransformation(parse_crs(source_crs).get(), parse_crs(target_crs).get());
    OCTTransform(transformation, 1, &point.x, &point.y, nullptr);
    OCTDestroyCoordinateTransformation(transformation);
    return point;
}

MATCHER_P2(IsNearPoint, expected, tolerance, "") {
    *result_listener << std::format("({}, {}, {})", arg.x, arg.y, arg.z);
    return length(arg - expected) <= tolerance;
}

class RasterFixture : public testing::Test {
protected:
    /// The extension of `name` selects the format.
    std::filesystem::path write_raster(const std::string& name, TestRaster raster) const {
        GDALAllRegister();
        const std::filesystem::path file = directory / name;
        create_directories(file.parent_path());
        const int row_count = int(raster.samples.size()) / raster.column_count / raster.band_count;
        GDALDatasetH dataset = GDALCreate(GDALGetDriverByName("MEM"), "", raster.column_count,
                                          row_count, raster.band_count, raster.type, nullptr);
        EXPECT_EQ(
            GDALDatasetRasterIO(dataset, GF_Write, 0, 0, raster.column_count, row_count,
                                raster.samples.data(), raster.column_count, row_count, GDT_Float64,
                                raster.band_count, nullptr, 8 * raster.band_count, 0, 8),
            CE_None);
        if (raster.geotransform) {
            GDALSetGeoTransform(dataset, raster.geotransform->data());
            GDALSetProjection(dataset, raster.crs.c_str());
        }
        if (raster.no_data) {
            GDALSetRasterNoDataValue(GDALGetRasterBand(dataset, 1), *raster.no_data);
        }
        if (raster.edit) {
            raster.edit(dataset);
        }
        raster.creation_options.push_back(nullptr);
        const char* const driver = name.ends_with(".png")   ? "PNG"
                                   : name.ends_with(".asc") ? "AAIGrid"
                                                            : "GTiff";
        GDALClose(GDALCreateCopy(GDALGetDriverByName(driver), file.c_str(), dataset, 0,
                                 raster.creation_options.data(), nullptr, nullptr));
        GDALClose(dataset);
        return file;
    }

    std::filesystem::path write_text(const std::string& name, std::string_view text) const {
        std::ofstream(directory / name) << text;
        return directory / name;
    }

    Scene load_scene(const std::filesystem::path& file, LoadOptions options = {}, Up up = Up::z) {
        options.warn = [&](const std::string& line) { warnings += line; };
        Scene scene = load(file, options);
        set_up_axis(scene, up);
        return scene;
    }

    HeightMap load_map(const std::filesystem::path& file, const LoadOptions& options = {}) {
        return *find_height_map(load_scene(file, options).objects.at(0));
    }

    std::string get_load_error(const std::filesystem::path& file, const LoadOptions& options = {}) {
        try {
            load_scene(file, options);
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    }

    TemporaryDirectory directory;
    std::string warnings;
};

/// The scene position of a sample of one object's height map.
inline Vec3 get_sample_position(const Scene& scene, int column, int row, std::size_t index = 0) {
    const HeightMap& map = *find_height_map(scene.objects.at(index));
    return get_grid_to_scene(map, scene.objects[index].transform, scene.up)
        .point({double(column), double(row),
                map.grid->values.at(std::size_t(row) * map.grid->columns + column)});
}

}  // namespace sunlit::test
