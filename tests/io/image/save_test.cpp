#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <gmock/gmock.h>
#include <png.h>

#include <cstring>
#include <random>
#include <sunlit/difference.hpp>
#include <sunlit/error.hpp>
#include <sunlit/save.hpp>
#include <sunlit/threads.hpp>

#include "tests/support/temporary_directory.hpp"

namespace sunlit {
namespace {

using test::read_file;
using test::TemporaryDirectory;
using testing::HasSubstr;

/// Noise, which does not compress, above a gradient, which does.
Image make_noise_and_gradient(int width, int height, PixelFormat format) {
    Image image(width, height, format);
    std::minstd_rand random(width);
    for (std::size_t byte = 0; byte < image.pixels.size(); ++byte) {
        image.pixels[byte] = byte < image.pixels.size() / 2 ? random() >> 8 : byte / 97;
    }
    return image;
}

/// libpng verifies every checksum.
Buffer<std::uint8_t> read_with_libpng(const std::filesystem::path& file) {
    png_image png{.version = PNG_IMAGE_VERSION};
    EXPECT_TRUE(png_image_begin_read_from_file(&png, file.c_str())) << png.message;
    Buffer<std::uint8_t> pixels(PNG_IMAGE_SIZE(png));
    png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr);
    EXPECT_EQ(png.warning_or_error, 0) << png.message;
    return pixels;
}

template <class T>
std::vector<T> read_exr_channel(const std::filesystem::path& file, const char* name, int width,
                                int height) {
    std::vector<T> values(width * height);
    Imf::FrameBuffer buffer;
    buffer.insert(name, Imf::Slice(std::is_integral_v<T> ? Imf::UINT : Imf::FLOAT,
                                   reinterpret_cast<char*>(values.data()), 4, 4 * width));
    Imf::InputFile in(file.c_str());
    in.setFrameBuffer(buffer);
    in.readPixels(0, height - 1);
    return values;
}

TEST(Png, KeepsEveryPixelAtAnySize) {
    const TemporaryDirectory directory;
    for (const PixelFormat format : {PixelFormat::rgb8, PixelFormat::rgba8}) {
        for (const auto& size : {std::pair{1, 1}, {641, 363}, {1, 65536}, {65536, 3}}) {
            const Image image = make_noise_and_gradient(size.first, size.second, format);
            save(image, directory / "a.png");
            EXPECT_TRUE(read_with_libpng(directory / "a.png") == image.pixels) << size.first;
        }
    }
}

TEST(Png, JoinsMoreBandsThanItCompressesAtOnce) {
    const TemporaryDirectory directory;
    Image image(32769, 260, PixelFormat::rgb8);
    for (int row = 0; row < image.height; ++row) {
        std::memset(&image.pixels[row * image.row_bytes()], row * 7, image.row_bytes());
    }
    save(image, directory / "a.png");
    EXPECT_TRUE(read_with_libpng(directory / "a.png") == image.pixels);
}

TEST(Png, HasTheSameBytesOnAnyNumberOfThreads) {
    const TemporaryDirectory directory;
    const Image image = make_noise_and_gradient(1000, 700, PixelFormat::rgb8);
    with_threads(1, [&] { save(image, directory / "1.png"); });
    with_threads(3, [&] { save(image, directory / "3.PNG"); });
    EXPECT_TRUE(read_file(directory / "1.png") == read_file(directory / "3.PNG"));
}

TEST(Jpeg, IsCloseToTheImage) {
    const TemporaryDirectory directory;
    Image image(65, 33, PixelFormat::rgb8);
    for (std::size_t byte = 0; byte < image.pixels.size(); ++byte) {
        image.pixels[byte] = byte % 3 * 60 + byte / image.row_bytes() * 2;
    }
    save(image, directory / "a.jpeg");
    EXPECT_LE(difference(image, load_image(directory / "a.jpeg"), 0).largest, 3);
}

TEST(Exr, HoldsLinearLightAboveOne) {
    const TemporaryDirectory directory;
    Image image(5, 37, PixelFormat::rgba_float);
    auto* const samples = reinterpret_cast<float*>(image.pixels.data());
    for (int sample = 0; sample < 5 * 37 * 4; ++sample) {
        samples[sample] = 0.25f * sample;
    }
    save(image, directory / "a.exr");
    const std::vector<float> blue = read_exr_channel<float>(directory / "a.exr", "B", 5, 37);
    for (int pixel = 0; pixel < 5 * 37; ++pixel) {
        ASSERT_EQ(blue[pixel], samples[pixel * 4 + 2]);
    }
}

TEST(Exr, KeepsSmoothAndNoisyChunksOfATallLayer) {
    const TemporaryDirectory directory;
    Layer id(40, 700, LayerKind::id);
    std::vector<std::int32_t> values(40 * 700);
    std::mt19937 random(1);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<std::int32_t>(i / 3000 % 2 == 0 ? i / 7 : random());
    }
    std::memcpy(id.values.data(), values.data(), id.values.size());
    save(id, directory / "id.exr");
    EXPECT_EQ(read_exr_channel<std::int32_t>(directory / "id.exr", "id", 40, 700), values);
}

TEST(Exr, KeepsLayersExactly) {
    const TemporaryDirectory directory;
    Layer depth(2, 1, LayerKind::depth);
    Layer id(2, 1, LayerKind::id);
    Canvas canvas;
    depth.attach_to(canvas);
    id.attach_to(canvas);
    canvas.depth[0] = 1234567.1f;
    canvas.depth[1] = HUGE_VALF;
    canvas.id[0] = 123456789;
    canvas.id[1] = -1;
    save(depth, directory / "depth.exr");
    save(id, directory / "id.exr");
    EXPECT_THAT(read_exr_channel<float>(directory / "depth.exr", "Z", 2, 1),
                testing::ElementsAre(1234567.1f, HUGE_VALF));
    EXPECT_THAT(read_exr_channel<std::int32_t>(directory / "id.exr", "id", 2, 1),
                testing::ElementsAre(123456789, -1));
}

TEST(Npy, StartsAsNumPyWritesIt) {
    const TemporaryDirectory directory;
    Layer normals(3, 2, LayerKind::normal);
    std::fill(normals.values.begin(), normals.values.end(), 'x');
    save(normals, directory / "a.npy");
    std::string expected("\x93NUMPY\x01\x00v\x00", 10);
    expected += "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 3), }";
    expected.resize(127, ' ');
    EXPECT_EQ(read_file(directory / "a.npy"), expected + '\n' + std::string(72, 'x'));
}

TEST(Save, RejectsWhatAFormatCannotHoldAndWritesNothing) {
    const TemporaryDirectory directory;
    const auto refusal = [](const char* text) {
        return testing::ThrowsMessage<Error>(HasSubstr(text));
    };
    const Image clear = make_noise_and_gradient(4, 4, PixelFormat::rgba8);
    EXPECT_THAT([&] { save(clear, directory / "a.jpg"); }, refusal("transparent"));
    EXPECT_THAT([&] { save(clear, directory / "a.exr"); }, refusal("rgba_float"));
    EXPECT_THAT([&] { save(clear, directory / "a.gif"); }, refusal(".png, .jpg"));
    EXPECT_THAT([&] { save(Image(), directory / "a.png"); }, refusal("0x0"));
    EXPECT_THAT([&] { save(Layer(1, 1, LayerKind::id), directory / "a.png"); }, refusal(".npy"));
    const Image wide = make_noise_and_gradient(65536, 1, PixelFormat::rgb8);
    EXPECT_THAT([&] { save(wide, directory / "a.jpg"); }, refusal("65500"));
    EXPECT_TRUE(std::filesystem::is_empty(directory.path()));
}

TEST(Save, ReportsAFullDiskInEveryFormat) {
    const TemporaryDirectory directory;
    for (const char* name : {"a.png", "a.jpg", "a.exr", "a.npy"}) {
        std::filesystem::create_symlink("/dev/full", directory / name);
        const Image image = make_noise_and_gradient(4, 4, pixel_format_for(name, false));
        EXPECT_THAT([&] { save(image, directory / name); },
                    testing::ThrowsMessage<Error>(HasSubstr("No space left")));
    }
}

}  // namespace
}  // namespace sunlit
