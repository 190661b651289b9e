// A libFuzzer target for the camera readers. The first byte picks the format; in a COLMAP model,
// the second is the length of the cameras file, and the images file is the rest.
#include <cstdint>
#include <sunlit/error.hpp>

#include "core/io/camera/camera_files.hpp"
#include "tests/support/temporary_directory.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 2) {
        return 0;
    }
    const std::string_view bytes(reinterpret_cast<const char*>(data) + 2, size - 2);
    const sunlit::test::TemporaryDirectory directory;
    std::filesystem::path path = directory.path();
    if (data[0] % 3 == 0) {
        path = directory.write("transforms.json", bytes);
    } else {
        const std::string extension = data[0] % 3 == 1 ? ".txt" : ".bin";
        const std::size_t split = std::min<std::size_t>(data[1], bytes.size());
        directory.write("cameras" + extension, bytes.substr(0, split));
        directory.write("images" + extension, bytes.substr(split));
    }
    try {
        sunlit::read_camera_set(path);
    } catch (const sunlit::Error&) {
        return 0;
    }
    return 0;
}
