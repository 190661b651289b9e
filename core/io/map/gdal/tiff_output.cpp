// Creating TIFF and GeoTIFF files, whose samples the caller then writes at the speed of the disk.
#include <cpl_conv.h>

#include <format>

#include "core/io/map/gdal/module.hpp"

namespace sunlit::gdal {
namespace {

constexpr const char* write_problem = "cannot write";

void write_blank_tiff(const std::filesystem::path& file, const TiffLayout& layout,
                      int strip_row_count) {
    const GDALDataType type = GDALGetDataTypeByName(layout.sample_type);
    const std::string strip_option = std::format("BLOCKYSIZE={}", strip_row_count);
    const bool has_alpha = type == GDT_Byte && layout.band_count == 4;
    const std::array<const char*, 3> options{strip_option.c_str(),
                                             has_alpha ? "ALPHA=UNASSOCIATED" : nullptr};
    Dataset dataset(GDALCreate(GDALGetDriverByName("GTiff"), file.c_str(), layout.column_count,
                               layout.row_count, layout.band_count, type, options.data()));
    check_status(dataset != nullptr, write_problem);
    GDALSetMetadataItem(dataset.get(), "TIFFTAG_SOFTWARE", "sunlit", nullptr);
    if (const std::optional<Transform>& t = layout.pixel_to_map) {
        std::array coefficients{t->translation.x, t->x.x, t->y.x, t->translation.y, t->x.y, t->y.y};
        GDALSetGeoTransform(dataset.get(), coefficients.data());
        GDALSetProjection(dataset.get(), layout.crs.c_str());
    }
    if (layout.no_data) {
        GDALSetRasterNoDataValue(GDALGetRasterBand(dataset.get(), 1), *layout.no_data);
    }
    CPLErrorReset();
    dataset.reset();
    check_status(CPLGetLastErrorType() < CE_Failure, write_problem);
}

}  // namespace

std::uint64_t create_tiff(const std::filesystem::path& file, const TiffLayout& layout) {
    constexpr int strip_row_count = 16;
    const std::filesystem::path path = std::filesystem::absolute(file);
    std::uint64_t first_offset = 0;
    run_offline([&] {
        // What does not fit in the TIFF must not go to a sidecar of its temporary name.
        CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", "NO");
        write_blank_tiff(path, layout, strip_row_count);
        const Dataset dataset = open_dataset(path);
        GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
        const auto get_strip_offset = [&](int strip) {
            const char* const text =
                GDALGetMetadataItem(band, std::format("BLOCK_OFFSET_0_{}", strip).c_str(), "TIFF");
            check_status(text != nullptr, write_problem);
            return std::stoull(text);
        };
        const std::uint64_t strip_size = std::uint64_t{strip_row_count} * layout.column_count *
                                         layout.band_count *
                                         GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band));
        const int last_strip = (layout.row_count - 1) / strip_row_count;
        first_offset = get_strip_offset(0);
        check_status(get_strip_offset(last_strip) == first_offset + last_strip * strip_size,
                     "GDAL left gaps between the strips");
    });
    return first_offset;
}

}  // namespace sunlit::gdal
