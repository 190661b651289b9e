// A libFuzzer target for the image decoders. For any input, they throw Error or return every texel.
#include <cstdlib>
#include <sunlit/error.hpp>

#include "core/io/image/decode.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        const sunlit::Texture texture =
            sunlit::decode_image({reinterpret_cast<const char*>(data), size}, "image");
        if (texture.texels.size() != static_cast<std::size_t>(texture.width) * texture.height) {
            std::abort();
        }
    } catch (const sunlit::Error&) {
        return 0;
    }
    return 0;
}
