// The declarations that the sources of the GDAL module share. gdal_interface.hpp has the contracts.
#pragma once

#include <gdal.h>
#include <ogr_srs_api.h>

#include <memory>
#include <string_view>
#include <sunlit/error.hpp>

#include "core/io/map/gdal_interface.hpp"

namespace sunlit::gdal {

struct DatasetCloser {
    void operator()(GDALDatasetH dataset) const { GDALClose(dataset); }
};
using Dataset = std::unique_ptr<void, DatasetCloser>;

/// Registers the drivers, and while it lives keeps this thread's messages off standard error.
class QuietScope {
public:
    QuietScope();
    QuietScope(const QuietScope&) = delete;
    QuietScope& operator=(const QuietScope&) = delete;
    ~QuietScope();
};

/// Unless `succeeded`, throws an Error of `problem` and GDAL's last message.
void check_status(bool succeeded, std::string_view problem);

/// Runs `job` on a thread that cannot create sockets, and rethrows its exception.
void run_offline(const std::function<void()>& job);

/// `file`, which must be absolute, and the files that it refers to. Throws Error if any is not a
/// local raster.
std::vector<std::filesystem::path> list_local_sources(const std::filesystem::path& file);

Dataset open_dataset(const std::filesystem::path& file);

/// Empty if `reference` is null.
std::string export_wkt(OGRSpatialReferenceH reference);

/// The WKT of the .prj file beside `raster`, or empty.
std::string read_prj_file(const std::filesystem::path& raster);

RasterInfo describe_raster(const std::filesystem::path& file);
void read_heights(const RasterInfo& raster, int range_row_count,
                  const std::function<bool(std::size_t&)>& next_range, float* heights);
void read_colors(const RasterInfo& raster, PixelWindow window, int width, int height,
                 Rgba8* texels);
std::uint64_t create_tiff(const std::filesystem::path& file, const TiffLayout& layout);
CrsInfo describe_crs(const std::string& definition);
std::string convert_geo_keys(const GeoKeys& keys);
GroundFrame compute_ground_frame(const std::string& crs, Vec3 point);
void transform_points(const std::string& source_crs, const std::string& target_crs,
                      std::span<Vec3> points);

}  // namespace sunlit::gdal
