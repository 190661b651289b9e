// What the GDAL module offers. GDAL and PROJ need a hundred shared libraries, so only that module
// links them, and it is loaded on first use. Every function is thread-safe and throws Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <sunlit/georeference.hpp>
#include <sunlit/mesh.hpp>
#include <vector>

namespace sunlit::gdal {

struct RasterInfo {
    /// Absolute.
    std::filesystem::path path;
    int column_count = 0;
    int row_count = 0;
    /// Without the alpha band.
    int band_count = 0;
    /// Whether there are three bands of bytes.
    bool is_rgb8 = false;
    /// Ranges of this many rows can be decoded independently.
    int block_row_count = 0;
    /// From (column, row) to map coordinates; (0, 0) is the outer corner of the first pixel.
    std::optional<Transform> pixel_to_map;
    /// WKT, or empty.
    std::string crs;
    /// The unit that the first band declares, in metres.
    std::optional<double> metres_per_height_unit;
    /// Every file that the raster is made of.
    std::vector<std::filesystem::path> files;
};

struct PixelWindow {
    int first_column = 0;
    int first_row = 0;
    int column_count = 0;
    int row_count = 0;
};

struct CrsInfo {
    /// The horizontal part.
    std::string wkt;
    /// Whether eastings and northings are angles.
    bool is_geographic = false;
    /// False for an engineering CRS, which cannot be transformed.
    bool has_ellipsoid = false;
    /// Of eastings and northings; 1 if those are angles.
    double metres_per_unit = 1;
    /// Of the vertical part, if there is one; negative for depths.
    std::optional<double> metres_per_height_unit;
};

/// A map's distortion around one point.
struct GroundFrame {
    /// From offsets in map coordinates to metres toward true east and north.
    Transform map_to_ground;
    /// Unset on other planets.
    std::optional<Location> location;
};

/// The contents of the three GeoTIFF key tags, which LAS files store too.
struct GeoKeys {
    std::string directory;
    std::string doubles;
    std::string text;
};

struct TiffLayout {
    int column_count = 0;
    int row_count = 0;
    int band_count = 0;
    /// GDAL's name: "Byte", "Int32" or "Float32".
    const char* sample_type = "Byte";
    std::optional<double> no_data;
    std::optional<Transform> pixel_to_map;
    std::string crs;
};

struct Functions {
    /// Rejects a raster that refers to anything but local raster files.
    RasterInfo (*describe_raster)(const std::filesystem::path& file);
    /// For each index from `next_range`, fills that range of `range_row_count` rows of `heights`
    /// from the first band, with its scale and offset applied and NaN where it has no data.
    void (*read_heights)(const RasterInfo& raster, int range_row_count,
                         const std::function<bool(std::size_t&)>& next_range, float* heights);
    /// Averages `window` down to `width` by `height` texels, transparent where it has no data.
    void (*read_colors)(const RasterInfo& raster, PixelWindow window, int width, int height,
                        Rgba8* texels);
    /// Writes an uncompressed TIFF of blank samples, and returns the offset at which they start.
    /// They have interleaved bands, this machine's byte order, and no gaps.
    std::uint64_t (*create_tiff)(const std::filesystem::path& file, const TiffLayout& layout);

    /// `definition` is an authority code, WKT or a PROJ string.
    CrsInfo (*describe_crs)(const std::string& definition);
    /// WKT, or empty if the keys name no CRS.
    std::string (*convert_geo_keys)(const GeoKeys& keys);
    /// `crs` must have an ellipsoid.
    GroundFrame (*compute_ground_frame)(const std::string& crs, Vec3 point);
    /// Replaces x and y, with infinity where a point lies outside the domain of a CRS.
    void (*transform_points)(const std::string& source_crs, const std::string& target_crs,
                             std::span<Vec3> points);
};

/// Loads the module. Throws an Error that names what to install if it or GDAL is missing.
const Functions& load_functions();

}  // namespace sunlit::gdal
