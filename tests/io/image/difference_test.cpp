#include <gmock/gmock.h>

#include <sunlit/difference.hpp>
#include <sunlit/error.hpp>
#include <sunlit/save.hpp>

#include "tests/support/temporary_directory.hpp"

namespace sunlit {
namespace {

Image make_row(PixelFormat format, std::initializer_list<std::uint8_t> bytes) {
    Image image(static_cast<int>(bytes.size() / bytes_per_pixel(format)), 1, format);
    image.pixels = bytes;
    return image;
}

TEST(Difference, CountsAndMarksPixelsBeyondTheTolerance) {
    const Difference found =
        difference(make_row(PixelFormat::rgb8, {10, 10, 10, 10, 10, 10}),
                   make_row(PixelFormat::rgba8, {12, 10, 10, 255, 10, 10, 7, 255}), 2);
    EXPECT_EQ(found.pixels, 1);
    EXPECT_EQ(found.largest, 3);
    EXPECT_THAT(found.image.pixels, testing::ElementsAre(173, 173, 173, 255, 0, 0));
}

TEST(Difference, SeesOpacityButNotTheColorOfClearPixels) {
    const Image clear_red = make_row(PixelFormat::rgba8, {255, 0, 0, 0});
    EXPECT_EQ(difference(clear_red, make_row(PixelFormat::rgba8, {0, 9, 0, 0}), 0).pixels, 0);
    EXPECT_EQ(difference(clear_red, make_row(PixelFormat::rgb8, {0, 0, 0}), 0).pixels, 1);
}

TEST(LoadImage, RejectsTruncatedAndOversizedFiles) {
    const test::TemporaryDirectory directory;
    save(make_row(PixelFormat::rgb8, {1, 2, 3, 4, 5, 6}), directory / "complete.png");
    EXPECT_THAT(load_image(directory / "complete.png").pixels,
                testing::ElementsAre(1, 2, 3, 255, 4, 5, 6, 255));
    const std::string complete = test::read_file(directory / "complete.png");
    // After the pixels come a chunk's CRC, a chunk with the zlib checksum, and IEND.
    constexpr std::size_t trailer_size = 4 + 16 + 12;
    for (std::size_t size = 0; size + trailer_size < complete.size(); ++size) {
        EXPECT_THROW(load_image(directory.write("truncated.png", complete.substr(0, size))), Error)
            << size;
    }
    EXPECT_THAT([&] { load_image(directory.write("huge.pgm", "P5 20000 20000 255\n")); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("20000x20000; its area")));
}

}  // namespace
}  // namespace sunlit
