// Comparing an image with a reference, for image tests.
#pragma once

#include <cstdint>
#include <filesystem>
#include <sunlit/image.hpp>

namespace sunlit {

/// Reads a PNG, JPEG, BMP, TGA, GIF or PNM file as `rgba8`. Throws Error.
Image load_image(const std::filesystem::path& file);

struct Difference {
    /// Pixels in which some channel differs by more than the tolerance.
    std::uint64_t pixels = 0;
    /// The largest difference in any channel, 0 to 255.
    int largest = 0;
    /// Those pixels in red, over a pale copy of the image.
    Image image;
};

/// Colors are weighted by their opacity, so what cannot be seen does not count.
/// Throws Error unless both images have 8 bits a channel and the same size.
Difference difference(const Image& image, const Image& reference, int tolerance);

}  // namespace sunlit
