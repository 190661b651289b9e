// Reading a raster's description, heights and colors.
#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/io/map/gdal/module.hpp"

namespace sunlit::gdal {
namespace {

constexpr const char* read_problem = "cannot read the samples";

/// Null if there is none.
GDALRasterBandH find_alpha_band(GDALDatasetH dataset) {
    const int band_count = GDALGetRasterCount(dataset);
    GDALRasterBandH last = GDALGetRasterBand(dataset, band_count);
    return band_count > 1 && GDALGetRasterColorInterpretation(last) == GCI_AlphaBand ? last
                                                                                     : nullptr;
}

/// The band that is 0 where there is no data, apart from a no-data value; or null.
GDALRasterBandH find_validity_band(GDALDatasetH dataset) {
    if (GDALRasterBandH alpha = find_alpha_band(dataset)) {
        return alpha;
    }
    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    return (GDALGetMaskFlags(first) & GMF_PER_DATASET) != 0 ? GDALGetMaskBand(first) : nullptr;
}

std::optional<double> parse_length_unit(std::string_view unit) {
    const std::string name = to_lower_case(unit);
    if (name.starts_with("us") || name == "ftus" || name == "foot_us") {
        return 1200.0 / 3937;
    }
    if (name == "ft" || name == "foot" || name == "feet") {
        return 0.3048;
    }
    if (name == "m" || name.starts_with("met")) {
        return 1;
    }
    return name == "cm" ? std::optional(0.01) : name == "mm" ? std::optional(0.001) : std::nullopt;
}

int get_block_row_count(GDALDatasetH dataset) {
    const std::string_view driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    if (driver != "GTiff" && driver != "VRT" && driver != "HFA" && driver != "JP2OpenJPEG") {
        return GDALGetRasterYSize(dataset);
    }
    int width = 0;
    int height = 0;
    GDALGetBlockSize(GDALGetRasterBand(dataset, 1), &width, &height);
    return std::clamp(height, 1, GDALGetRasterYSize(dataset));
}

/// Averages `window` into `width` by `height` samples that lie `stride` bytes apart.
void read_window(GDALRasterBandH band, PixelWindow window, int width, int height, GDALDataType type,
                 void* samples, int stride = 0) {
    GDALRasterIOExtraArg arguments;
    INIT_RASTERIO_EXTRA_ARG(arguments);
    if (GDALGetRasterColorTable(band) == nullptr) {
        arguments.eResampleAlg = GRIORA_Average;
    }
    check_status(GDALRasterIOEx(band, GF_Read, window.first_column, window.first_row,
                                window.column_count, window.row_count, samples, width, height, type,
                                stride, 0, &arguments) == CE_None,
                 read_problem);
}

void read_height_rows(GDALDatasetH dataset, int first_row, int row_count, float* heights) {
    constexpr float hole = std::numeric_limits<float>::quiet_NaN();
    // The ends of the float range also mark holes, and are often declared with too few digits.
    constexpr float max_sample = 1e37f;
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    const PixelWindow window{0, first_row, GDALGetRasterXSize(dataset), row_count};
    const std::span samples(heights, std::size_t(window.column_count) * row_count);
    read_window(band, window, window.column_count, row_count, GDT_Float32, heights);

    int has_no_data = 0;
    const double declared = GDALGetRasterNoDataValue(band, &has_no_data);
    const float no_data =
        has_no_data != 0 && std::abs(declared) < max_sample ? float(declared) : hole;
    for (float& sample : samples) {
        sample = sample == no_data || std::abs(sample) > max_sample ? hole : sample;
    }
    const double scale = GDALGetRasterScale(band, nullptr);
    const double offset = GDALGetRasterOffset(band, nullptr);
    if (scale != 1 || offset != 0) {
        for (float& sample : samples) {
            sample = float(sample * scale + offset);
        }
    }
    if (GDALRasterBandH validity_band = find_validity_band(dataset)) {
        std::vector<std::uint8_t> validity(samples.size());
        read_window(validity_band, window, window.column_count, row_count, GDT_Byte,
                    validity.data());
        for (std::size_t index = 0; index < samples.size(); ++index) {
            samples[index] = validity[index] == 0 ? hole : samples[index];
        }
        GDALFlushRasterCache(validity_band);
    }
    // Otherwise the block cache would keep a second copy of the raster.
    GDALFlushCache(dataset);
}

/// Scales samples of more than 8 bits by their common maximum, which keeps hues.
void read_deep_colors(GDALDatasetH dataset, int band_count, PixelWindow window, int width,
                      int height, std::span<Rgba8> texels) {
    std::vector<float> samples(texels.size() * band_count);
    for (int band = 0; band < band_count; ++band) {
        read_window(GDALGetRasterBand(dataset, band + 1), window, width, height, GDT_Float32,
                    &samples[band], band_count * int(sizeof(float)));
    }
    float maximum = std::numeric_limits<float>::min();
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const bool is_valid = texels[index / band_count][3] != 0 && std::isfinite(samples[index]);
        samples[index] = is_valid ? std::max(samples[index], 0.0f) : 0;
        maximum = std::max(maximum, samples[index]);
    }
    for (std::size_t index = 0; index < samples.size(); ++index) {
        texels[index / band_count][index % band_count] =
            std::uint8_t(std::lround(samples[index] / maximum * 255));
    }
}

/// A pixel is transparent only where no color band has data, so that pure colors survive a no-data
/// value of 0.
void read_opacity(GDALDatasetH dataset, int band_count, PixelWindow window, int width, int height,
                  std::span<Rgba8> texels) {
    std::ranges::fill(texels, Rgba8{});
    std::vector<std::uint8_t> opacity(texels.size());
    GDALRasterBandH validity_band = find_validity_band(dataset);
    for (int band = 1; band <= (validity_band != nullptr ? 1 : band_count); ++band) {
        read_window(validity_band != nullptr ? validity_band
                                             : GDALGetMaskBand(GDALGetRasterBand(dataset, band)),
                    window, width, height, GDT_Byte, opacity.data());
        for (std::size_t index = 0; index < texels.size(); ++index) {
            texels[index][3] = std::max(texels[index][3], opacity[index]);
        }
    }
}

/// Replaces the gray level or palette index in the first channel with its color.
void expand_single_band(GDALRasterBandH band, std::span<Rgba8> texels) {
    GDALColorTableH palette = GDALGetRasterColorTable(band);
    std::array<GDALColorEntry, 256> colors{};
    for (short level = 0; level < 256; ++level) {
        colors[level] = {level, level, level, 255};
        if (palette != nullptr) {
            GDALGetColorEntryAsRGB(palette, level, &colors[level]);
        }
    }
    for (Rgba8& texel : texels) {
        const GDALColorEntry& color = colors[texel[0]];
        texel = {std::uint8_t(color.c1), std::uint8_t(color.c2), std::uint8_t(color.c3),
                 std::min(texel[3], std::uint8_t(color.c4))};
    }
}

}  // namespace

RasterInfo describe_raster(const std::filesystem::path& file) {
    RasterInfo raster{.path = std::filesystem::absolute(file)};
    run_offline([&] {
        raster.files = list_local_sources(raster.path);
        const Dataset owner = open_dataset(raster.path);
        GDALDatasetH dataset = owner.get();
        GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
        check_status(GDALDataTypeIsComplex(GDALGetRasterDataType(band)) == 0,
                     "its samples are complex numbers");
        raster.column_count = GDALGetRasterXSize(dataset);
        raster.row_count = GDALGetRasterYSize(dataset);
        raster.band_count = GDALGetRasterCount(dataset) - int(find_alpha_band(dataset) != nullptr);
        raster.is_rgb8 = raster.band_count == 3 && GDALGetRasterDataType(band) == GDT_Byte;
        raster.block_row_count = get_block_row_count(dataset);
        raster.metres_per_height_unit = parse_length_unit(GDALGetRasterUnitType(band));
        if (std::array<double, 6> t{}; GDALGetGeoTransform(dataset, t.data()) == CE_None) {
            const Transform pixel_to_map{
                .x = {t[1], t[4], 0}, .y = {t[2], t[5], 0}, .translation = {t[0], t[3], 0}};
            if (std::isnormal(pixel_to_map.determinant()) && is_finite(pixel_to_map.translation)) {
                raster.pixel_to_map = pixel_to_map;
                raster.crs = export_wkt(GDALGetSpatialRef(dataset));
                raster.crs = raster.crs.empty() ? read_prj_file(raster.path) : raster.crs;
            }
        }
    });
    return raster;
}

void read_heights(const RasterInfo& raster, int range_row_count,
                  const std::function<bool(std::size_t&)>& next_range, float* heights) {
    run_offline([&] {
        const Dataset dataset = open_dataset(raster.path);
        check_status(GDALGetRasterXSize(dataset.get()) == raster.column_count,
                     "the file changed while it was being read");
        for (std::size_t range = 0; next_range(range);) {
            const int first_row = int(range) * range_row_count;
            read_height_rows(dataset.get(), first_row,
                             std::min(range_row_count, raster.row_count - first_row),
                             heights + std::size_t(first_row) * raster.column_count);
        }
    });
}

void read_colors(const RasterInfo& raster, PixelWindow window, int width, int height,
                 Rgba8* texels) {
    run_offline([&] {
        const Dataset dataset = open_dataset(raster.path);
        GDALRasterBandH first = GDALGetRasterBand(dataset.get(), 1);
        const int band_count = raster.band_count >= 3 ? 3 : 1;
        const std::span output(texels, std::size_t(width) * height);
        read_opacity(dataset.get(), band_count, window, width, height, output);
        if (GDALGetRasterDataType(first) == GDT_Byte) {
            for (int band = 0; band < band_count; ++band) {
                read_window(GDALGetRasterBand(dataset.get(), band + 1), window, width, height,
                            GDT_Byte, &output[0][band], sizeof(Rgba8));
            }
        } else {
            read_deep_colors(dataset.get(), band_count, window, width, height, output);
        }
        if (band_count == 1) {
            expand_single_band(first, output);
        }
    });
}

}  // namespace sunlit::gdal
