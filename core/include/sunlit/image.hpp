// Images in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <sunlit/buffer.hpp>

namespace sunlit {

enum class PixelFormat : std::uint8_t {
    /// sRGB bytes (the `plain` preset applies no gamma).
    rgb8,
    /// The same with opacity, not premultiplied.
    rgba8,
    /// Linear light, premultiplied by opacity.
    rgba_float,
};

constexpr std::size_t bytes_per_pixel(PixelFormat format) {
    return format == PixelFormat::rgb8 ? 3 : format == PixelFormat::rgba8 ? 4 : 16;
}

/// Rows from top to bottom, with no gaps between them.
struct Image {
    int width = 0;
    int height = 0;
    PixelFormat format = PixelFormat::rgb8;
    Buffer<std::uint8_t> pixels;

    Image() = default;
    /// The pixels start uninitialised.
    Image(int columns, int rows, PixelFormat pixel_format)
        : width(columns), height(rows), format(pixel_format), pixels(row_bytes() * rows) {}

    [[nodiscard]] std::size_t row_bytes() const { return bytes_per_pixel(format) * width; }
};

/// Memory of the caller's that a render fills. Whatever is null is not computed.
/// Every pointer addresses row `first_row`; layers have no gaps between rows.
struct Canvas {
    void* pixels = nullptr;
    PixelFormat format = PixelFormat::rgb8;
    /// Bytes from one row of `pixels` to the next; 0 means no gaps.
    std::size_t row_stride = 0;

    // Layers are unfiltered, from pixel centers, and leave out the ground.
    /// Distance along the view axis; infinite on a miss.
    float* depth = nullptr;
    /// Three floats a pixel: the surface's own unit normal, turned toward the camera; 0 on a miss.
    float* normal = nullptr;
    /// The triangle's index, counted through the scene's meshes in order; marched objects take
    /// the numbers after the last triangle. -1 on a miss. If the numbers would exceed 2^31 - 1, the
    /// render throws Error.
    std::int32_t* id = nullptr;
    /// 1 where the sun does not reach the surface, 0 where it does and on a miss.
    float* shadow = nullptr;

    /// A band of the image; 0 rows means all from `first_row` down. A band has the same bytes
    /// as those rows of the full image.
    int first_row = 0;
    int rows = 0;

    /// Two more layers: the index in `Scene::objects`, and the index in that object's
    /// `Mesh::triangles`. Both are -1 on a miss, and the second is also -1 where the hit is not on
    /// a triangle.
    std::int32_t* object = nullptr;
    std::int32_t* triangle = nullptr;

    /// Three floats a pixel: the linear base color; 0 on a miss.
    float* albedo = nullptr;
    /// Like `normal`, but smoothed and normal-mapped: the normal that lighting uses.
    float* shading_normal = nullptr;
};

/// Bands waste no work when they start and end on multiples of this.
inline constexpr int band_alignment = 960;

inline Canvas canvas_of(Image& image) {
    return {.pixels = image.pixels.data(), .format = image.format};
}

}  // namespace sunlit
