// The header and variable-length records of a LAS or LAZ file, versions 1.0 to 1.4 (ASPRS).
#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <sunlit/math.hpp>

#include "core/io/file/input_file.hpp"
#include "core/io/map/gdal_interface.hpp"

namespace sunlit::las {

template <class T>
T load_field(const char* bytes) {
    static_assert(std::endian::native == std::endian::little);
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// Formats from this one on have the layout of LAS 1.4.
inline constexpr int first_extended_format = 6;

struct PointFormat {
    /// Without extra bytes.
    std::size_t record_size;
    /// 0 if it has no color.
    std::size_t color_offset;
};

inline constexpr std::array<PointFormat, 11> point_formats{{{20, 0},
                                                            {28, 0},
                                                            {26, 20},
                                                            {34, 28},
                                                            {57, 0},
                                                            {63, 28},
                                                            {30, 0},
                                                            {36, 30},
                                                            {38, 30},
                                                            {59, 0},
                                                            {67, 30}}};

struct Header {
    /// An index into `point_formats`.
    int format = 0;
    bool is_compressed = false;
    std::size_t record_size = 0;
    std::uint64_t point_count = 0;
    std::uint64_t point_data_offset = 0;
    /// A coordinate is its integer times `scale`, plus `offset`.
    Vec3 scale;
    Vec3 offset;
    // The payloads of records; each is empty if the file has none.
    std::string wkt;
    gdal::GeoKeys geo_keys;
    std::string laszip_parameters;
};

/// Throws Error. The point records of an uncompressed file are known to lie within it.
Header read_header(const InputFile& source);

}  // namespace sunlit::las
