// The encoders behind `save`, one for each file format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <sunlit/save.hpp>
#include <vector>

#include "core/io/file/atomic_file.hpp"

namespace sunlit {

enum class SampleType : std::uint8_t { uint8, int32, float32 };

/// Interleaved samples, rows from top to bottom with no gaps.
struct Raster {
    const std::uint8_t* data = nullptr;
    int width = 0;
    int height = 0;
    SampleType type = SampleType::uint8;
    std::vector<std::string> channels;
};

Raster make_raster(const Image& image);
Raster make_raster(const Layer& layer);

/// Rows as PNG stores them: one channel of data, or three or four of sRGB; big-endian.
struct PngPixels {
    const std::uint8_t* data = nullptr;
    int width = 0;
    int height = 0;
    int channel_count = 0;
    int bit_depth = 8;

    [[nodiscard]] std::size_t get_row_bytes() const {
        return std::size_t{1} * width * channel_count * bit_depth / 8;
    }
};

/// The bytes do not depend on the number of threads.
void write_png(const PngPixels& image, AtomicFile& file);

/// `image` is `rgb8`.
void write_jpeg(const Image& image, AtomicFile& file);

/// Lossy. `image` is `rgb8` or `rgba8`.
void write_webp(const Image& image, AtomicFile& file);

/// Whether the file is a PNG or TIFF that names sunlit as its software.
bool is_written_by_sunlit(const std::filesystem::path& file);

/// Throws Error if the file's format cannot hold an image of this size.
void validate_image_size(const std::filesystem::path& file, int width, int height);

/// Samples have 32 bits. With `as_half`, floats are stored in 16.
void write_exr(const Raster& raster, bool as_half, AtomicFile& file);

void write_npy(const Raster& raster, AtomicFile& file);

}  // namespace sunlit
