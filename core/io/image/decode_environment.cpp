// Environment maps, from Radiance HDR and OpenEXR files.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>

#include <sunlit/load.hpp>

#include "core/base/text.hpp"
#include "core/io/file/input_file.hpp"
#include "core/io/image/decoders.hpp"

namespace sunlit {
namespace {

EnvironmentImage decode_exr(const InputFile& source) {
    Imf::InputFile file(source.path().c_str(), 0);
    const Imath::Box2i window = file.header().dataWindow();
    const std::int64_t width = std::int64_t{window.max.x} - window.min.x + 1;
    const std::int64_t height = std::int64_t{window.max.y} - window.min.y + 1;
    check_image_size(width, height, 4096.0 * source.size());
    const bool is_gray = file.header().channels().findChannel("R") == nullptr;
    if (is_gray && file.header().channels().findChannel("Y") == nullptr) {
        throw Error("the image has neither R, G and B channels nor a Y channel");
    }
    EnvironmentImage image{static_cast<int>(width), static_cast<int>(height),
                           Buffer<Color>(width * height)};
    Imf::FrameBuffer frame_buffer;
    Color& first = image.texels[0];
    for (const auto& [name, channel] :
         {std::pair(is_gray ? "Y" : "R", &first.r), {"G", &first.g}, {"B", &first.b}}) {
        frame_buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, channel, window, sizeof(Color),
                                                   sizeof(Color) * width));
    }
    file.setFrameBuffer(frame_buffer);
    file.readPixels(window.min.y, window.max.y);
    // Lossy compression leaves negative values, and the sun can overflow a half float.
    const auto clamp_radiance = [](float value) {
        return value > 0 ? (std::isinf(value) ? 65504.0f : value) : 0.0f;
    };
    for (Color& texel : image.texels) {
        const float red = clamp_radiance(texel.r);
        texel = is_gray ? Color{red, red, red}
                        : Color{red, clamp_radiance(texel.g), clamp_radiance(texel.b)};
    }
    return image;
}

}  // namespace

EnvironmentImage load_environment(const std::filesystem::path& file) {
    const InputFile source(file);
    try {
        if (source.excerpt(0, 4) == "\x76\x2f\x31\x01") {
            return decode_exr(source);
        }
        if (source.excerpt(0, 2) != "#?") {
            throw Error("an environment must be a Radiance HDR (.hdr) or OpenEXR (.exr) image");
        }
        Buffer<char> scratch;
        return decode_hdr({source.read(0, source.size(), scratch), source.size()});
    } catch (const std::bad_alloc&) {
        source.fail("out of memory; the environment is too large for this machine");
    } catch (const std::exception& error) {
        source.fail(make_printable(error.what(), 300));
    }
}

}  // namespace sunlit
