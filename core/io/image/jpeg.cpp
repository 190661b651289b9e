#include <turbojpeg.h>

#include <memory>
#include <new>
#include <sunlit/error.hpp>

#include "core/io/image/encode.hpp"

namespace sunlit {

void write_jpeg(const Image& image, AtomicFile& file) {
    // With less, or with color at half resolution, edges ring against a flat background.
    constexpr int quality = 95;
    const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), &tjDestroy);
    if (!encoder) {
        throw std::bad_alloc();
    }
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    const int status =
        tjCompress2(encoder.get(), image.pixels.data(), image.width, 0, image.height, TJPF_RGB,
                    &bytes, &size, TJSAMP_444, quality, TJFLAG_ACCURATEDCT);
    const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(bytes, &tjFree);
    if (status != 0) {
        throw Error(file.path().string() + ": cannot write JPEG: " + tjGetErrorStr2(encoder.get()));
    }
    file.write(bytes, size);
}

}  // namespace sunlit
