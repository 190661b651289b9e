// BMP, GIF, TGA and Radiance HDR, through stb_image.

// Compiled in, because other libraries (Draco is one) export older copies under the same names.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_HDR
#define STBI_ONLY_TGA
#include <stb_image.h>

#include <cstring>
#include <format>
#include <memory>
#include <sunlit/error.hpp>

#include "core/io/image/decoders.hpp"

namespace sunlit {
namespace {

/// stb_image substitutes zeros or uninitialized memory for missing data, so this stream records
/// whether the decoder read past the end.
struct StbStream {
    std::string_view unread;
    bool is_hdr = unread.starts_with("#?");
    /// The destination of read-ahead requests, which may be short without an error.
    const char* read_ahead_buffer = nullptr;
    bool is_truncated = false;

    static int read(void* handle, char* destination, int size) {
        StbStream& stream = *static_cast<StbStream*>(handle);
        if (stream.read_ahead_buffer == nullptr) {
            stream.read_ahead_buffer = destination;
        }
        const bool is_read_ahead = destination == stream.read_ahead_buffer;
        const auto count = static_cast<int>(stream.unread.copy(destination, size));
        stream.unread.remove_prefix(count);
        stream.is_truncated |= count < (is_read_ahead ? 1 : size);
        if (count == 0 && is_read_ahead && stream.is_hdr) {
            // The HDR decoder never finishes a scan line of zeros.
            std::memset(destination, 1, size);
            return size;
        }
        return count;
    }
    static void skip(void* handle, int count) {
        std::string_view& unread = static_cast<StbStream*>(handle)->unread;
        unread.remove_prefix(std::min<std::size_t>(count, unread.size()));
    }
    static int is_at_end(void* handle) { return static_cast<StbStream*>(handle)->is_truncated; }
};

/// Decodes with `load`, which is one of stb_image's callback interfaces, to `Result`'s texel type.
template <class Result, class Load>
Result decode_stb_stream(std::string_view bytes, const Load& load, int channel_count,
                         double max_pixels_per_byte, const char* formats) {
    static constexpr stbi_io_callbacks callbacks{StbStream::read, StbStream::skip,
                                                 StbStream::is_at_end};
    Result image;
    int stored_channel_count = 0;
    if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                              static_cast<int>(std::min<std::size_t>(bytes.size(), 1 << 20)),
                              &image.width, &image.height, &stored_channel_count) == 0) {
        throw Error(std::format("not a readable {} image", formats));
    }
    // A BMP stored from the top down has a negative height.
    check_image_size(image.width, std::abs(std::int64_t{image.height}),
                     max_pixels_per_byte * bytes.size());
    StbStream stream{bytes};
    const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
        load(&callbacks, &stream, &image.width, &image.height, &stored_channel_count,
             channel_count),
        stbi_image_free);
    if (stream.is_truncated) {
        throw_truncated_image();
    }
    if (!pixels) {
        const char* const reason = stbi_failure_reason();
        if (reason != nullptr && std::string_view(reason) == "outofmem") {
            throw std::bad_alloc();
        }
        throw Error(std::format("cannot decode the image: {}",
                                reason != nullptr ? reason : "invalid data"));
    }
    const auto* const texels = static_cast<decltype(image.texels.data())>(pixels.get());
    image.texels.assign(texels, texels + static_cast<std::size_t>(image.width) * image.height);
    return image;
}

}  // namespace

Texture decode_with_stb(std::string_view bytes) {
    // A 12-bit LZW code yields up to 4096 pixels, and a 2-byte TGA run 128.
    return decode_stb_stream<Texture>(bytes, stbi_load_from_callbacks, 4,
                                      bytes.starts_with("GIF") ? 4096 : 64,
                                      "PNG, JPEG, WebP, TIFF, BMP, TGA, GIF or PNM");
}

EnvironmentImage decode_hdr(std::string_view bytes) {
    return decode_stb_stream<EnvironmentImage>(bytes, stbi_loadf_from_callbacks, 3, 16,
                                               "Radiance HDR");
}

}  // namespace sunlit
