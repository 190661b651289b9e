// TIFF textures, through libtiff's RGBA interface.
#include <tiffio.h>

#include <cstdio>
#include <format>
#include <memory>
#include <sunlit/error.hpp>

#include "core/base/text.hpp"
#include "core/io/image/decoders.hpp"

namespace sunlit {
namespace {

/// The callbacks by which libtiff reads from memory and reports errors.
struct TiffStream {
    std::string_view bytes;
    toff_t offset = 0;
    std::string error;

    static TiffStream& from(void* handle) { return *static_cast<TiffStream*>(handle); }

    static tmsize_t read(void* handle, void* destination, tmsize_t size) {
        TiffStream& stream = from(handle);
        const std::size_t count = stream.bytes.copy(static_cast<char*>(destination), size,
                                                    std::min(stream.offset, stream.bytes.size()));
        stream.offset += count;
        return static_cast<tmsize_t>(count);
    }
    static toff_t seek(void* handle, toff_t distance, int whence) {
        TiffStream& stream = from(handle);
        const toff_t base = whence == SEEK_END ? stream.bytes.size() : stream.offset;
        return stream.offset = (whence == SEEK_SET ? 0 : base) + distance;
    }
    static toff_t get_size(void* handle) { return from(handle).bytes.size(); }

    /// A null `handle` discards the message.
    static int record_message(TIFF* /*tiff*/, void* handle, const char* /*module*/,
                              const char* format, va_list arguments) {
        if (handle != nullptr && from(handle).error.empty()) {
            std::array<char, 256> text{};
            std::vsnprintf(text.data(), text.size(), format, arguments);
            from(handle).error = text.data();
        }
        return 1;
    }

    [[noreturn]] void fail() const {
        if (error.contains("No space") || error.contains("ut of memory")) {
            throw std::bad_alloc();
        }
        throw Error(std::format("cannot decode the TIFF: {}", make_printable(error, 120)));
    }
};

}  // namespace

Texture decode_tiff(std::string_view bytes) {
    TiffStream stream{bytes};
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) {
        throw std::bad_alloc();
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), TiffStream::record_message, &stream);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), TiffStream::record_message, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), tmsize_t{2} << 30);
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(
        TIFFClientOpenExt(
            "texture", "rm", &stream, TiffStream::read, TiffStream::read, TiffStream::seek,
            [](void*) { return 0; }, TiffStream::get_size, nullptr, nullptr, options.get()),
        TIFFClose);
    if (!tiff) {
        stream.fail();
    }
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
    // Zstandard has the highest ratio of the codecs, about 32768.
    Texture texture = allocate_texture(width, height, 32768.0 * 8 * bytes.size());
    stream.error.clear();
    if (TIFFReadRGBAImageOriented(tiff.get(), width, height,
                                  reinterpret_cast<std::uint32_t*>(texture.texels.data()),
                                  ORIENTATION_TOPLEFT, 1) == 0) {
        stream.fail();
    }
    // libtiff returns premultiplied colors.
    for (Rgba8& texel : texture.texels) {
        for (int channel = 0; channel < 3 && texel[3] != 255 && texel[3] != 0; ++channel) {
            texel[channel] = std::min(255, (texel[channel] * 255 + texel[3] / 2) / texel[3]);
        }
    }
    return texture;
}

}  // namespace sunlit
