// Heights from a PNG file: its gray levels as they are stored, with holes where it is transparent.
#include <spng.h>

#include <algorithm>
#include <atomic>
#include <format>

#include "core/io/raster/raster.hpp"
#include "core/scene/validate_field.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// `transparent_level` is a gray level, or -1. Returns whether any pixel has color.
template <class Sample, int Channels>
bool convert_pixels(const void* pixels, int transparent_level, Buffer<float>& values) {
    constexpr float hole = std::numeric_limits<float>::quiet_NaN();
    std::atomic<bool> any_has_color = false;
    parallel::for_chunks(values.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
        bool has_color = false;
        for (std::size_t i = begin; i < end; ++i) {
            const Sample* const p = static_cast<const Sample*>(pixels) + i * Channels;
            if constexpr (Channels == 1) {
                values[i] = p[0] == transparent_level ? hole : float(p[0]);
            } else {
                has_color |= p[3] != 0 && (p[0] != p[1] || p[1] != p[2]);
                values[i] = p[3] == 0 ? hole : float(p[0] + p[1] + p[2]) / 3;
            }
        }
        if (has_color) {
            any_has_color = true;
        }
    });
    return any_has_color;
}

bool has_world_file(const std::filesystem::path& file) {
    return std::ranges::any_of(
        std::array{".pgw", ".PGW", ".pngw", ".wld", ".png.aux.xml"}, [&](const char* extension) {
            std::error_code error;
            return exists(std::filesystem::path(file).replace_extension(extension), error);
        });
}

}  // namespace

HeightRaster read_png_heights(const InputFile& source, const WarningHandler& warn) {
    const auto check_status = [&](int status) {
        if (status != 0) {
            source.fail(
                std::format("this PNG is damaged or truncated ({})", spng_strerror(status)));
        }
    };
    const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> decoder(spng_ctx_new(0), spng_ctx_free);
    Buffer<char> bytes;
    check_status(
        spng_set_png_buffer(decoder.get(), source.read(0, source.size(), bytes), source.size()));
    spng_ihdr header{};
    check_status(spng_get_ihdr(decoder.get(), &header));
    validate_height_map_size(source.path().string(), header.width, header.height);

    const bool is_gray = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE && header.bit_depth >= 8;
    const bool is_16_bit = header.bit_depth == 16;
    const int format = is_gray ? SPNG_FMT_PNG : is_16_bit ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
    spng_trns transparency{};
    const int transparent_level =
        spng_get_trns(decoder.get(), &transparency) == 0 ? transparency.gray : -1;
    std::size_t size = 0;
    check_status(spng_decoded_image_size(decoder.get(), format, &size));
    Buffer<char> pixels(size);
    check_status(spng_decode_image(decoder.get(), pixels.data(), size, format,
                                   is_gray ? 0 : SPNG_DECODE_TRNS));
    bytes = Buffer<char>();

    HeightRaster raster{{int(header.width), int(header.height),
                         Buffer<float>(std::size_t{header.width} * header.height)}};
    HeightGrid& grid = raster.grid;
    if (has_world_file(source.path())) {
        read_gdal_position(source, raster);
    }
    if (format == SPNG_FMT_RGBA8 &&
        decode_rgb_elevation({reinterpret_cast<const Rgba8*>(pixels.data()), grid.values.size()},
                             raster)) {
        return raster;
    }
    const auto convert =
        is_gray ? (is_16_bit ? convert_pixels<std::uint16_t, 1> : convert_pixels<std::uint8_t, 1>)
                : (is_16_bit ? convert_pixels<std::uint16_t, 4> : convert_pixels<std::uint8_t, 4>);
    if (convert(pixels.data(), transparent_level, grid.values) && warn) {
        warn(source.message("the image is in color; its brightness is taken as height"));
    }
    return raster;
}

}  // namespace sunlit
