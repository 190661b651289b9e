// PNG, JPEG and WebP, each decoded by its library directly into the texture, and PNM.
#include <spng.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <charconv>
#include <format>
#include <memory>
#include <sunlit/error.hpp>

#include "core/io/image/decoders.hpp"

namespace sunlit {
namespace {

void check_png_status(int status) {
    if (status == SPNG_EMEM) {
        throw std::bad_alloc();
    }
    if (status == SPNG_IO_EOF) {
        throw_truncated_image();
    }
    if (status != 0) {
        throw Error(std::format("the PNG is damaged: {}", spng_strerror(status)));
    }
}

void check_jpeg_status(std::string_view bytes, tjhandle decoder, int status) {
    if (status == 0) {
        return;
    }
    const std::string_view message = tjGetErrorStr2(decoder);
    if (message.contains("emory")) {
        throw std::bad_alloc();
    }
    // Only the first warning is reported, so it may hide that of a missing end-of-image marker.
    const bool has_end_marker =
        bytes.find("\xff\xd9", bytes.rfind("\xff\xda")) != std::string_view::npos;
    if (message.contains("remature end") || !has_end_marker) {
        throw_truncated_image();
    }
    // Other warnings, such as one of padding between markers, leave the pixels intact.
    if (tjGetErrorCode(decoder) != TJERR_WARNING) {
        throw Error(std::format("cannot decode the JPEG: {}", message));
    }
}

void check_webp_status(VP8StatusCode status) {
    if (status == VP8_STATUS_OUT_OF_MEMORY) {
        throw std::bad_alloc();
    }
    if (status == VP8_STATUS_NOT_ENOUGH_DATA) {
        throw_truncated_image();
    }
    if (status != VP8_STATUS_OK) {
        throw Error("the WebP image is damaged or animated");
    }
}

/// Consumes a header field, the comments before it and the one whitespace character after it.
int read_pnm_field(std::string_view& bytes) {
    const auto skip_to = [&](std::size_t offset) {
        bytes.remove_prefix(std::min(offset, bytes.size()));
    };
    for (skip_to(bytes.find_first_not_of(" \t\r\n")); bytes.starts_with('#');
         skip_to(bytes.find_first_not_of(" \t\r\n"))) {
        skip_to(bytes.find_first_of("\r\n"));
    }
    int value = 0;
    const char* const end = std::from_chars(bytes.begin(), bytes.end(), value).ptr;
    skip_to(end - bytes.begin() + 1);
    return value;
}

}  // namespace

Texture decode_png(std::string_view bytes) {
    const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> decoder(spng_ctx_new(0),
                                                                      spng_ctx_free);
    if (!decoder) {
        throw std::bad_alloc();
    }
    check_png_status(spng_set_crc_action(decoder.get(), SPNG_CRC_USE, SPNG_CRC_USE));
    check_png_status(spng_set_png_buffer(decoder.get(), bytes.data(), bytes.size()));
    spng_ihdr header{};
    check_png_status(spng_get_ihdr(decoder.get(), &header));
    // Deflate expands at most 1032 times, and a pixel has at least one bit.
    Texture texture = allocate_texture(header.width, header.height, 1032.0 * 8 * bytes.size());
    check_png_status(spng_decode_image(decoder.get(), texture.texels.data(),
                                       texture.texels.size() * sizeof(Rgba8), SPNG_FMT_RGBA8,
                                       SPNG_DECODE_TRNS));
    return texture;
}

Texture decode_jpeg(std::string_view bytes) {
    const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
    if (!decoder) {
        throw std::bad_alloc();
    }
    const auto* const data = reinterpret_cast<const unsigned char*>(bytes.data());
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int color_space = 0;
    const int header_status = tjDecompressHeader3(decoder.get(), data, bytes.size(), &width,
                                                  &height, &subsampling, &color_space);
    // Unusual sampling factors fail the call after it has stored the size, and decode correctly.
    check_jpeg_status(bytes, decoder.get(), width > 0 ? 0 : header_status);
    // Each block of 64 pixels takes at least one bit.
    Texture texture = allocate_texture(width, height, 64.0 * 8 * bytes.size());
    const bool is_cmyk = color_space == TJCS_CMYK || color_space == TJCS_YCCK;
    check_jpeg_status(
        bytes, decoder.get(),
        tjDecompress2(decoder.get(), data, bytes.size(), texture.texels[0].data(), width, 0, height,
                      is_cmyk ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS));
    if (is_cmyk) {
        // Adobe stores the inks inverted.
        for (Rgba8& texel : texture.texels) {
            for (int channel = 0; channel < 3; ++channel) {
                texel[channel] = (texel[channel] * texel[3] + 127) / 255;
            }
            texel[3] = 255;
        }
    }
    return texture;
}

Texture decode_webp(std::string_view bytes) {
    const auto* const data = reinterpret_cast<const std::uint8_t*>(bytes.data());
    WebPDecoderConfig config;
    WebPInitDecoderConfig(&config);
    check_webp_status(WebPGetFeatures(data, bytes.size(), &config.input));
    Texture texture = allocate_texture(config.input.width, config.input.height, HUGE_VAL);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = {texture.texels[0].data(), 4 * texture.width, 4 * texture.texels.size()};
    check_webp_status(WebPDecode(data, bytes.size(), &config));
    return texture;
}

Texture decode_pnm(std::string_view bytes) {
    const int channel_count = bytes[1] == '6' ? 3 : 1;
    bytes.remove_prefix(2);
    const int width = read_pnm_field(bytes);
    const int height = read_pnm_field(bytes);
    const int max_value = read_pnm_field(bytes);
    if (max_value < 1 || max_value > 65535) {
        throw Error(std::format("the PNM's maximum value {} is outside [1, 65535]", max_value));
    }
    const int sample_bytes = max_value > 255 ? 2 : 1;
    Texture texture = allocate_texture(
        width, height, static_cast<double>(bytes.size()) / (channel_count * sample_bytes));
    const auto* pixel = reinterpret_cast<const std::uint8_t*>(bytes.data());
    for (Rgba8& texel : texture.texels) {
        for (int channel = 0; channel < 3; ++channel) {
            const std::uint8_t* const sample = pixel + channel % channel_count * sample_bytes;
            const int value = sample_bytes == 2 ? sample[0] << 8 | sample[1] : sample[0];
            texel[channel] = (std::min(value, max_value) * 255 + max_value / 2) / max_value;
        }
        texel[3] = 255;
        pixel += channel_count * sample_bytes;
    }
    return texture;
}

}  // namespace sunlit
