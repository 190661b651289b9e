// Elevation tiles of web maps, which store each height as a 24-bit code with red as its high byte.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <numbers>

#include "core/io/raster/raster.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

struct RgbEncoding {
    double metres_per_code;
    double zero_code_metres;
    /// The red channel's range for heights on the Earth.
    int min_red;
    int max_red;
};

constexpr RgbEncoding terrain_rgb{0.1, -10000, 0, 2};
constexpr RgbEncoding terrarium{1.0 / 256, -32768, 84, 162};

/// In a smooth field of codes, green wraps around when red changes, so the two move in opposite
/// directions. In photographs and color ramps they mostly move together.
const RgbEncoding* detect_rgb_encoding(std::span<const Rgba8> pixels, std::size_t column_count) {
    int min_red = 255;
    int max_red = 0;
    bool has_color = false;
    std::size_t red_change_count = 0;
    std::size_t carry_count = 0;
    for (std::size_t index = 0; index < pixels.size(); ++index) {
        const Rgba8 pixel = pixels[index];
        if (pixel[3] == 0) {
            continue;
        }
        min_red = std::min<int>(min_red, pixel[0]);
        max_red = std::max<int>(max_red, pixel[0]);
        has_color |= pixel[0] != pixel[1] || pixel[1] != pixel[2];
        for (const std::size_t offset : {std::size_t{1}, column_count}) {
            if (index < offset || (offset == 1 && index % column_count == 0)) {
                continue;
            }
            const Rgba8 neighbor = pixels[index - offset];
            if (neighbor[3] != 0 && neighbor[0] != pixel[0]) {
                ++red_change_count;
                const int green_change = pixel[1] - neighbor[1];
                carry_count += int((pixel[0] > neighbor[0] ? -green_change : green_change) > 16);
            }
        }
    }
    // With no red at all, a Terrain-RGB tile would lie wholly below -3446 m.
    if (!has_color || max_red == 0 || 2 * carry_count < red_change_count) {
        return nullptr;
    }
    for (const RgbEncoding* const encoding : {&terrain_rgb, &terrarium}) {
        if (min_red >= encoding->min_red && max_red <= encoding->max_red) {
            return encoding;
        }
    }
    return nullptr;
}

}  // namespace

bool decode_rgb_elevation(std::span<const Rgba8> pixels, HeightRaster& raster) {
    const RgbEncoding* const encoding = detect_rgb_encoding(pixels, raster.grid.columns);
    if (encoding == nullptr) {
        return false;
    }
    parallel::for_chunks(pixels.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const Rgba8 pixel = pixels[index];
            const int code = pixel[0] << 16 | pixel[1] << 8 | pixel[2];
            raster.grid.values[index] =
                pixel[3] == 0
                    ? std::numeric_limits<float>::quiet_NaN()
                    : float(code * encoding->metres_per_code + encoding->zero_code_metres);
        }
    });
    raster.is_rgb_elevation = true;
    raster.metres_per_height_unit = 1;
    return true;
}

std::optional<Transform> locate_web_tile(const std::filesystem::path& file,
                                         const HeightGrid& grid) {
    constexpr unsigned max_zoom = 24;
    constexpr double equator_metres = 2 * std::numbers::pi * 6378137;
    std::string name = std::filesystem::absolute(file).lexically_normal().replace_extension();
    if (name.ends_with("@2x")) {
        name.resize(name.size() - 3);
    }
    // Y, X and the zoom level, from the end of the name.
    std::array<unsigned, 3> numbers{};
    for (unsigned& number : numbers) {
        const std::size_t separator = name.find_last_of("/-_");
        const char* const end = name.data() + name.size();
        if (separator == std::string::npos ||
            std::from_chars(name.data() + separator + 1, end, number) !=
                std::from_chars_result{end, std::errc()}) {
            return std::nullopt;
        }
        name.resize(separator);
    }
    const auto [y, x, zoom] = numbers;
    if (zoom > max_zoom || std::max(x, y) >> zoom != 0 || grid.columns != grid.rows) {
        return std::nullopt;
    }
    // Some servers add a border of pixels around a tile whose side is a power of two.
    const auto side = int(std::bit_floor(unsigned(grid.columns)));
    const double border = (grid.columns - side) / 2.0;
    if (border > 2) {
        return std::nullopt;
    }
    const double pixel_size = std::ldexp(equator_metres, -int(zoom)) / side;
    return Transform{
        .x = {pixel_size, 0, 0},
        .y = {0, -pixel_size, 0},
        .translation = {(double(x) * side - border) * pixel_size - equator_metres / 2,
                        equator_metres / 2 - (double(y) * side - border) * pixel_size, 0}};
}

}  // namespace sunlit
