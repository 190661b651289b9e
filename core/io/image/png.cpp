// PNG, compressed in bands on all cores. Each band is a run of deflate blocks that ends on a byte
// boundary and refers to nothing before it, so the bands join into one zlib stream.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <fstream>
#include <string_view>
#include <vector>

#include "core/io/image/deflater.hpp"
#include "core/io/image/encode.hpp"
#include "core/io/image/tiff_writer.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// Small enough to stay in a core's cache from filtering to compression (bench/micro).
constexpr std::size_t png_band_bytes = 192 << 10;
/// Bands compressed before any is written; this bounds the memory that they take.
constexpr std::size_t max_buffered_band_count = 256;

constexpr std::string_view software_text{"Software\0sunlit", 15};

std::string encode_big_endian(std::uint32_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
            static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string make_png_chunk(std::string_view type, std::string_view data) {
    std::string chunk;
    chunk.reserve(data.size() + 12);
    chunk.append(encode_big_endian(data.size())).append(type).append(data);
    const auto* const checked = reinterpret_cast<const unsigned char*>(chunk.data()) + 4;
    chunk += encode_big_endian(crc32_gzip_refl(0, checked, chunk.size() - 4));
    return chunk;
}

/// The zlib checksum of some bytes.
struct Adler {
    std::uint32_t value = 1;
    std::size_t length = 0;

    void append(const Adler& next) {
        constexpr std::uint64_t modulus = 65521;
        const std::uint64_t sum_of_bytes = (value & 0xffff) + modulus - 1;
        const std::uint64_t low = (sum_of_bytes + (next.value & 0xffff)) % modulus;
        const std::uint64_t high =
            ((value >> 16) + (next.value >> 16) + next.length * sum_of_bytes) % modulus;
        value = high << 16 | low;
        length += next.length;
    }
};

struct PngBand {
    std::string chunk;
    Adler checksum;
};

/// One thread's scratch memory for turning rows into a PngBand.
class BandCompressor {
public:
    BandCompressor(const PngPixels& image, std::size_t max_row_count)
        : image_(image), filtered_(max_row_count * (image.get_row_bytes() + 1)) {}

    PngBand compress(std::size_t first_row, std::size_t end_row) {
        const std::size_t size = filter(first_row, end_row);
        const bool is_last = end_row == static_cast<std::size_t>(image_.height);
        const auto framing = is_last ? Deflater::Framing::last_part : Deflater::Framing::part;
        return {make_png_chunk("IDAT", deflater_.compress({filtered_.data(), size}, framing)),
                {isal_adler32(1, filtered_.data(), size), size}};
    }

private:
    /// Stores each row as its difference from the one above. Returns the number of bytes.
    std::size_t filter(std::size_t first_row, std::size_t end_row) {
        constexpr std::uint8_t no_filter = 0;
        constexpr std::uint8_t up_filter = 2;
        const std::size_t row_bytes = image_.get_row_bytes();
        std::uint8_t* out = filtered_.data();
        for (std::size_t y = first_row; y < end_row; ++y) {
            const std::uint8_t* const row = image_.data + y * row_bytes;
            *out++ = y == 0 ? no_filter : up_filter;
            out = y == 0 ? std::copy_n(row, row_bytes, out)
                         : std::transform(row, row + row_bytes, row - row_bytes, out,
                                          std::minus<std::uint8_t>());
        }
        return out - filtered_.data();
    }

    const PngPixels& image_;
    Buffer<std::uint8_t> filtered_;
    Deflater deflater_;
};

std::string make_png_prefix(const PngPixels& image) {
    const auto bit_depth = static_cast<char>(image.bit_depth);
    const char color_type = image.channel_count == 1 ? 0 : image.channel_count == 3 ? 2 : 6;
    const std::string header = encode_big_endian(image.width) + encode_big_endian(image.height) +
                               std::string{bit_depth, color_type, 0, 0, 0};
    const std::string perceptual_intent(1, 0);
    constexpr std::string_view zlib_header = "\x78\x01";
    return "\x89PNG\r\n\x1a\n" + make_png_chunk("IHDR", header) +
           make_png_chunk("tEXt", software_text) +
           (image.channel_count == 1 ? "" : make_png_chunk("sRGB", perceptual_intent)) +
           make_png_chunk("IDAT", zlib_header);
}

}  // namespace

bool is_written_by_sunlit(const std::filesystem::path& file) {
    // The signature and the IHDR chunk come first, then the length and type of the text chunk.
    constexpr std::size_t text_offset = 8 + 25 + 8;
    std::string prefix(text_offset + software_text.size(), ' ');
    if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
        std::ifstream(file, std::ios::binary).read(prefix.data(), std::ssize(prefix));
    }
    return prefix.starts_with("II") ? has_sunlit_tiff_tag(file) : prefix.ends_with(software_text);
}

void write_png(const PngPixels& image, AtomicFile& file) {
    const std::size_t height = image.height;
    const std::size_t band_rows =
        std::clamp<std::size_t>(png_band_bytes / image.get_row_bytes(), 1, height);
    const std::size_t band_count = parallel::chunk_count(height, band_rows);

    std::string pending = make_png_prefix(image);
    Adler checksum;
    for (std::size_t first = 0; first < band_count; first += max_buffered_band_count) {
        std::vector<PngBand> bands(std::min(max_buffered_band_count, band_count - first));
        parallel::for_each_dynamic(bands.size(), [&](const parallel::NextIndex& next) {
            BandCompressor compressor(image, band_rows);
            for (std::size_t band = 0; next(band);) {
                const std::size_t row = (first + band) * band_rows;
                bands[band] = compressor.compress(row, std::min(row + band_rows, height));
            }
        });
        for (const PngBand& band : bands) {
            pending += band.chunk;
            checksum.append(band.checksum);
        }
        file.write(pending);
        pending.clear();
    }
    file.write(make_png_chunk("IDAT", encode_big_endian(checksum.value)) +
               make_png_chunk("IEND", ""));
}

}  // namespace sunlit
