#include <algorithm>
#include <cstring>
#include <format>
#include <sunlit/difference.hpp>
#include <sunlit/error.hpp>

#include "core/io/image/decode.hpp"

namespace sunlit {
namespace {

std::array<int, 4> get_premultiplied_pixel(const Image& image, std::size_t index) {
    const std::uint8_t* const pixel = &image.pixels[index * bytes_per_pixel(image.format)];
    const int alpha = image.format == PixelFormat::rgba8 ? pixel[3] : 255;
    const auto weighted = [&](int channel) { return (pixel[channel] * alpha + 127) / 255; };
    return {weighted(0), weighted(1), weighted(2), alpha};
}

}  // namespace

Image load_image(const std::filesystem::path& file) {
    const Texture texture = decode_image_file(file);
    Image image(texture.width, texture.height, PixelFormat::rgba8);
    std::memcpy(image.pixels.data(), texture.texels.data(), image.pixels.size());
    return image;
}

Difference difference(const Image& image, const Image& reference, int tolerance) {
    if (image.format == PixelFormat::rgba_float || reference.format == PixelFormat::rgba_float) {
        throw Error("only images with 8 bits a channel can be compared");
    }
    if (image.width != reference.width || image.height != reference.height) {
        throw Error(std::format("cannot compare an image of {}x{} with one of {}x{}", image.width,
                                image.height, reference.width, reference.height));
    }
    Difference result{.image = Image(image.width, image.height, PixelFormat::rgb8)};
    for (std::size_t index = 0; index < result.image.pixels.size() / 3; ++index) {
        const std::array<int, 4> actual = get_premultiplied_pixel(image, index);
        const std::array<int, 4> expected = get_premultiplied_pixel(reference, index);
        int gap = 0;
        for (int channel = 0; channel < 4; ++channel) {
            gap = std::max(gap, std::abs(actual[channel] - expected[channel]));
        }
        const bool differs = gap > tolerance;
        result.largest = std::max(result.largest, gap);
        result.pixels += differs ? 1 : 0;

        const int pale = 170 + (actual[0] + actual[1] + actual[2]) / 9;
        std::uint8_t* const shown = &result.image.pixels[index * 3];
        shown[0] = differs ? 255 : pale;
        shown[1] = shown[2] = differs ? 0 : pale;
    }
    return result;
}

}  // namespace sunlit
