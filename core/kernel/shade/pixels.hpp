// From light to a canvas's bytes.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// Linear light, premultiplied by its opacity.
struct Light {
    Vector color;
    Float alpha;
};

/// What shows where a ray meets nothing.
SUNLIT_INLINE Light get_background_light(const Lighting& lighting) {
    return lighting.transparent ? Light{Float3{}, 0} : Light{to_vector(lighting.background), 1};
}

SUNLIT_INLINE Light composite_volume(const Light& light, const VolumeSample& volume, int offset) {
    const Float transmittance = Float::load(volume.transmittance + offset);
    return {fma(light.color, transmittance, Vector::load(volume.light, offset)),
            fma(light.alpha - 1, transmittance, 1)};
}

/// The rays of a tile whose pixels a canvas holds. Ray (0, 0) is pixel (left, top), and the last
/// `margin` columns and rows are excluded.
struct PixelWindow {
    int column_count;
    int first_row;
    int end_row;

    PixelWindow(const FrameParameters& frame, const Canvas& canvas, int left, int top, int margin)
        : column_count(std::min(tile_side - margin, frame.width - left)),
          first_row(std::max(0, canvas.first_row - top)),
          end_row(std::min(tile_side - margin, canvas.first_row + canvas.rows - top)) {}
};

/// Writes the packets of a tile whose corner is pixel (left, top).
class PixelWriter {
public:
    PixelWriter(const FrameParameters& frame, const Canvas& canvas, int left, int top, int margin)
        : window_(frame, canvas, left, top, margin),
          format_(canvas.format),
          pixel_bytes_(bytes_per_pixel(canvas.format)),
          stride_(canvas.row_stride),
          pixels_(static_cast<std::uint8_t*>(canvas.pixels)),
          first_pixel_offset_((top - canvas.first_row) * stride_ + left * pixel_bytes_),
          has_gamma_(frame.needs_materials),
          is_opaque_(!frame.lighting.transparent) {}

    /// Starts fetching the pixels' cache lines, whose rows are too far apart for the CPU to
    /// foresee.
    void prefetch() const {
        for (int row = window_.first_row; row < window_.end_row; ++row) {
            for (int column = 0; column < window_.column_count; column += 64 / pixel_bytes_ + 1) {
                __builtin_prefetch(get_address(column, row), 1, 2);
            }
        }
    }

    /// Calls `get_light(column, row)` for each packet that the canvas shows some of.
    template <class GetLight>
    void write(const GetLight& get_light) const {
        // Copies, because to the compiler a store of bytes might change anything that it can reach.
        PixelWriter(*this).write_packets(GetLight(get_light));
    }

private:
    template <class GetLight>
    SUNLIT_INLINE void write_packets(const GetLight& get_light) const {
        // Full rows are far cheaper to write than the four pixels that a packet has of each.
        alignas(64) float rows[tile_side][tile_side];
        for (int row = window_.first_row / packet_rows * packet_rows; row < window_.end_row;
             row += packet_rows) {
            for (int column = 0; column < window_.column_count; column += packet_columns) {
                const Light light = get_light(column, row);
                if (format_ == PixelFormat::rgba_float) [[unlikely]] {
                    PixelWriter(*this).write_floats(light, column, row);
                } else {
                    store_rows(&rows[row][column], tile_side, reinterpret<float>(to_bytes(light)));
                }
            }
        }
        for (int row = window_.first_row;
             format_ != PixelFormat::rgba_float && row < window_.end_row; ++row) {
            if (format_ == PixelFormat::rgb8) {
                store_three_of_four_bytes(get_address(0, row), rows[row], window_.column_count);
            } else {
                std::memcpy(get_address(0, row), rows[row], window_.column_count * pixel_bytes_);
            }
        }
    }

    [[nodiscard]] std::uint8_t* get_address(int column, int row) const {
        return pixels_ + (first_pixel_offset_ + row * stride_ + column * pixel_bytes_);
    }

    [[gnu::noinline]] void write_floats(Light light, int first_column, int first_row) const {
        for (int lane = 0; lane < width; ++lane) {
            const int column = first_column + lane % packet_columns;
            const int row = first_row + lane / packet_columns;
            if (column < window_.column_count && row >= window_.first_row &&
                row < window_.end_row) {
                const float pixel[] = {light.color.x[lane], light.color.y[lane],
                                       light.color.z[lane], light.alpha[lane]};
                std::memcpy(get_address(column, row), pixel, sizeof pixel);
            }
        }
    }

    [[nodiscard]] SUNLIT_INLINE Int to_byte(Float linear) const {
        Float value = min(linear, 1);
        if (has_gamma_) {
            // The sRGB curve as a polynomial in the fourth root, within 0.03 of a level.
            const Float root = sqrt(sqrt(max(value, 0)));
            const Float curve = fma(
                fma(fma(fma(root, 0.0775635f, -0.3248497f), root, 1.1120723f), root, 0.2004953f),
                root, -0.0652269f);
            value = select(value <= 0.0031308f, value * 12.92f, curve);
        }
        return to_int(fma(value, 255, 0.5f));
    }

    [[nodiscard]] SUNLIT_INLINE Int to_bytes(const Light& light) const {
        const Vector color =
            is_opaque_ ? light.color : light.color * (1.0f / max(light.alpha, 1e-6f));
        const Int alpha = is_opaque_ ? 255 : to_int(fma(clamp(light.alpha, 0, 1), 255, 0.5f));
        return to_byte(color.x) | to_byte(color.y) << 8 | to_byte(color.z) << 16 | alpha << 24;
    }

    PixelWindow window_;
    PixelFormat format_;
    std::ptrdiff_t pixel_bytes_;
    std::ptrdiff_t stride_;
    std::uint8_t* pixels_;
    std::ptrdiff_t first_pixel_offset_;
    bool has_gamma_;
    bool is_opaque_;
};

/// The `plain` preset's shading; `sunlight` is the cosine to the sun, and 0 in shadow.
SUNLIT_INLINE Light shade_lambert(const Lighting& lighting, Mask hit, Float sunlight) {
    const Light background = get_background_light(lighting);
    return {select(hit, product(to_vector(lighting.sun), to_vector(lighting.color)) * sunlight,
                   background.color),
            select(hit, Float(1), background.alpha)};
}

}  // namespace sunlit::kernel
