#include "core/io/las/las_header.hpp"

#include <cmath>
#include <format>

namespace sunlit::las {
namespace {

constexpr std::size_t min_header_size = 227;
constexpr std::size_t extended_header_size = 375;

/// Null for a record that is not needed.
std::string* find_payload(Header& header, std::string_view user, int record_id) {
    if (user == "laszip encoded" && record_id == 22204) {
        return &header.laszip_parameters;
    }
    switch (user == "LASF_Projection" ? record_id : 0) {
        case 2112:
            return &header.wkt;
        case 34735:
            return &header.geo_keys.directory;
        case 34736:
            return &header.geo_keys.doubles;
        case 34737:
            return &header.geo_keys.text;
        default:
            return nullptr;
    }
}

/// `Length` is 16 bits wide, or 64 in the extended records. Writers often declare more records than
/// there are, so reading stops at `end`.
template <class Length>
void read_records(const InputFile& source, std::uint64_t offset, std::uint64_t end,
                  std::uint32_t record_count, Header& header) {
    constexpr std::size_t prefix_size = 52 + sizeof(Length);
    constexpr std::uint64_t max_payload_size = 1 << 20;
    for (; record_count > 0 && offset <= end && end - offset >= prefix_size; --record_count) {
        const std::string prefix = source.excerpt(offset, prefix_size);
        const std::uint64_t payload_size = load_field<Length>(&prefix[20]);
        offset += prefix_size;
        if (payload_size > end - offset) {
            return;
        }
        const std::string_view user(&prefix[2], strnlen(&prefix[2], 16));
        if (std::string* const payload =
                find_payload(header, user, load_field<std::uint16_t>(&prefix[18]))) {
            *payload = source.excerpt(offset, std::min(payload_size, max_payload_size));
        }
        offset += payload_size;
    }
}

void validate_header(const InputFile& source, const Header& header) {
    if (header.format >= std::ssize(point_formats)) {
        source.fail(std::format("point format {} is not one of 0 to 10", header.format));
    }
    if (header.record_size < point_formats[header.format].record_size) {
        source.fail(std::format("its records have {} bytes, but point format {} needs {}",
                                header.record_size, header.format,
                                point_formats[header.format].record_size));
    }
    const Vec3 scale = header.scale;
    if (!std::isnormal(scale.x * scale.y * scale.z) || !is_finite(header.offset)) {
        source.fail("its header has a scale of 0, or a scale or offset that is not finite");
    }
    if (header.point_count == 0 || header.point_count > max_primitives) {
        source.fail(std::format("its header declares {} points; sunlit reads 1 to {}",
                                header.point_count, max_primitives));
    }
    if (header.point_data_offset < min_header_size || header.point_data_offset > source.size()) {
        source.fail(
            std::format("its point data starts at byte {} of {}; the file is damaged or truncated",
                        header.point_data_offset, source.size()));
    }
    const std::uint64_t stored_count =
        (source.size() - header.point_data_offset) / header.record_size;
    if (!header.is_compressed && stored_count < header.point_count) {
        source.fail(std::format("the file is truncated: it has {} of its {} points", stored_count,
                                header.point_count));
    }
}

}  // namespace

Header read_header(const InputFile& source) {
    const std::string bytes = source.excerpt(0, extended_header_size);
    if (!bytes.starts_with("LASF")) {
        source.fail(bytes.starts_with('~') || bytes.starts_with('#')
                        ? "this is a well log (Log ASCII Standard), not a lidar point cloud"
                        : "this is not a LAS file; it does not start with LASF");
    }
    if (bytes.size() < min_header_size) {
        source.fail("the file is truncated within its header");
    }
    const int major_version = std::uint8_t(bytes[24]);
    const int minor_version = std::uint8_t(bytes[25]);
    if (major_version != 1 || minor_version > 4) {
        source.fail(std::format("this is LAS {}.{}; sunlit reads 1.0 to 1.4", major_version,
                                minor_version));
    }
    const auto header_size = load_field<std::uint16_t>(&bytes[94]);
    const bool is_extended = minor_version == 4 && header_size >= extended_header_size &&
                             bytes.size() == extended_header_size;
    const auto load_vector = [&](std::size_t offset) {
        return Vec3{load_field<double>(&bytes[offset]), load_field<double>(&bytes[offset + 8]),
                    load_field<double>(&bytes[offset + 16])};
    };
    Header header{.format = bytes[104] & 0x3f,
                  .is_compressed = (bytes[104] & 0xc0) != 0,
                  .record_size = load_field<std::uint16_t>(&bytes[105]),
                  .point_count = load_field<std::uint32_t>(&bytes[107]),
                  .point_data_offset = load_field<std::uint32_t>(&bytes[96]),
                  .scale = load_vector(131),
                  .offset = load_vector(155)};
    if (is_extended && header.point_count == 0) {
        header.point_count = load_field<std::uint64_t>(&bytes[247]);
    }
    validate_header(source, header);
    read_records<std::uint16_t>(source, header_size, header.point_data_offset,
                                load_field<std::uint32_t>(&bytes[100]), header);
    if (is_extended) {
        read_records<std::uint64_t>(source, load_field<std::uint64_t>(&bytes[235]), source.size(),
                                    load_field<std::uint32_t>(&bytes[243]), header);
    }
    header.wkt.resize(std::min(header.wkt.size(), header.wkt.find('\0')));
    return header;
}

}  // namespace sunlit::las
