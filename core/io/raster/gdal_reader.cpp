// Heights from the first band of a raster that GDAL reads.
#include <format>

#include "core/io/map/gdal_interface.hpp"
#include "core/io/raster/raster.hpp"
#include "core/scene/validate_field.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// Calls `job` with the module's functions, and starts its errors with the file's name.
template <class Job>
auto call_gdal(const InputFile& source, const Job& job) {
    try {
        return job(gdal::load_functions());
    } catch (const Error& error) {
        source.fail(error.what());
    }
}

gdal::RasterInfo describe_source(const InputFile& source, HeightRaster& raster) {
    gdal::RasterInfo info = call_gdal(source, [&](const gdal::Functions& functions) {
        return functions.describe_raster(source.path());
    });
    raster.pixel_to_map = info.pixel_to_map;
    raster.crs = info.crs;
    raster.dependencies.assign(info.files.begin() + 1, info.files.end());
    return info;
}

void read_first_band(const gdal::Functions& functions, const gdal::RasterInfo& info,
                     HeightGrid& grid) {
    // A range of about this many samples stays in the cache while it is converted.
    constexpr int range_sample_count = 1 << 18;
    const int range_row_count =
        info.block_row_count *
        std::max(1, range_sample_count / grid.columns / info.block_row_count);
    parallel::for_each_dynamic(
        parallel::chunk_count(grid.rows, range_row_count), [&](const parallel::NextIndex& next) {
            functions.read_heights(info, range_row_count, next, grid.values.data());
        });
}

}  // namespace

void read_gdal_position(const InputFile& source, HeightRaster& raster) {
    describe_source(source, raster);
}

HeightRaster read_gdal_heights(const InputFile& source, const WarningHandler& warn) {
    HeightRaster raster;
    const gdal::RasterInfo info = describe_source(source, raster);
    validate_height_map_size(source.path().string(), info.column_count, info.row_count);
    HeightGrid& grid = raster.grid;
    grid = {info.column_count, info.row_count,
            Buffer<float>(std::size_t(info.column_count) * info.row_count)};
    if (info.is_rgb8) {
        Buffer<Rgba8> pixels(grid.values.size());
        call_gdal(source, [&](const gdal::Functions& functions) {
            functions.read_colors(info, {0, 0, grid.columns, grid.rows}, grid.columns, grid.rows,
                                  pixels.data());
        });
        if (decode_rgb_elevation(pixels, raster)) {
            return raster;
        }
    }
    if (info.band_count > 1 && warn) {
        warn(source.message(
            std::format("it has {} bands; the first is taken as height", info.band_count)));
    }
    call_gdal(source,
              [&](const gdal::Functions& functions) { read_first_band(functions, info, grid); });
    raster.metres_per_height_unit = info.metres_per_height_unit;
    return raster;
}

}  // namespace sunlit
