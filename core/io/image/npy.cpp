// NumPy's array file, version 1.0.
#include <bit>
#include <format>

#include "core/io/image/encode.hpp"

namespace sunlit {

void write_npy(const Raster& raster, AtomicFile& file) {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
    // The data must start at a multiple of 64 bytes.
    constexpr std::size_t header_length = 128 - magic.size() - 2;

    const bool is_bytes = raster.type == SampleType::uint8;
    const std::size_t channels = raster.channels.size();
    const std::string description =
        std::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
                    is_bytes                           ? "|u1"
                    : raster.type == SampleType::int32 ? "<i4"
                                                       : "<f4",
                    raster.height, raster.width, channels > 1 ? std::format(", {}", channels) : "");
    file.write(std::format("{}{}{}{:<{}}\n", magic, char{header_length}, '\0', description,
                           header_length - 1));
    file.write(raster.data, channels * raster.width * raster.height * (is_bytes ? 1 : 4));
}

}  // namespace sunlit
