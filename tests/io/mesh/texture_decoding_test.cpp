// The image decoders, on files written by other encoders or assembled from their specifications.
#include <ImfRgbaFile.h>
#include <png.h>
#include <tiffio.h>
#include <turbojpeg.h>
#include <webp/encode.h>

#include "core/io/image/decode.hpp"
#include "tests/io/mesh/reader_fixture.hpp"

namespace sunlit::test {
namespace {

constexpr int image_size = 16;

/// RGB rows from the top down.
std::string make_gradient_pixels(bool is_bottom_up_bgr = false) {
    std::string pixels;
    for (int row = 0; row < image_size; ++row) {
        for (int x = 0; x < image_size; ++x) {
            const auto green =
                static_cast<char>(4 * (is_bottom_up_bgr ? image_size - 1 - row : row));
            const auto red = static_cast<char>(4 * x);
            pixels += is_bottom_up_bgr ? std::string{'\x70', green, red}
                                       : std::string{red, green, '\x70'};
        }
    }
    return pixels;
}

std::string make_tga_header(std::uint8_t type, std::uint16_t size) {
    return pack_bytes(false, std::uint16_t{0}, type) + std::string(9, '\0') +
           pack_bytes(false, size, size, std::uint16_t{24});
}

std::map<std::string, std::string> encode_gradient_in_every_format() {
    const TemporaryDirectory directory;
    std::string pixels = make_gradient_pixels();
    auto* const data = reinterpret_cast<unsigned char*>(pixels.data());
    std::map<std::string, std::string> files;
    files["ppm"] = "P6\n# note\n16 16\n255\n" + pixels;
    files["16-bit ppm"] = "P6 16 16 65280\n";
    for (const char sample : pixels) {
        files["16-bit ppm"] += {sample, '\0'};
    }
    files["tga"] = make_tga_header(2, image_size) + make_gradient_pixels(true);
    files["rle tga"] = make_tga_header(10, image_size) + '\x7f' +
                       make_gradient_pixels(true).insert(3 * 128, "\x7f");
    files["bmp"] = "BM" + pack_bytes(false, 0, 0, 54, 40, image_size, image_size, 24 << 16 | 1) +
                   std::string(24, '\0') + make_gradient_pixels(true);

    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = image_size,
                  .height = image_size,
                  .format = PNG_FORMAT_RGB};
    png_image_write_to_file(&png, (directory / "png").c_str(), 0, data, 0, nullptr);
    files["png"] = read_file(directory / "png");

    TIFF* const tiff = TIFFOpen((directory / "tiff").c_str(), "w");
    for (const auto& [tag, value] : {std::pair(TIFFTAG_IMAGEWIDTH, image_size),
                                     {TIFFTAG_IMAGELENGTH, image_size},
                                     {TIFFTAG_SAMPLESPERPIXEL, 3},
                                     {TIFFTAG_BITSPERSAMPLE, 8},
                                     {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                     {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG}}) {
        TIFFSetField(tiff, tag, value);
    }
    TIFFWriteEncodedStrip(tiff, 0, data, std::ssize(pixels));
    TIFFClose(tiff);
    files["tiff"] = read_file(directory / "tiff");

    unsigned char* encoded = nullptr;
    std::size_t size =
        WebPEncodeLosslessRGB(data, image_size, image_size, 3 * image_size, &encoded);
    files["webp"].assign(encoded, encoded + size);
    WebPFree(std::exchange(encoded, nullptr));

    tjhandle encoder = tjInitCompress();
    tjCompress2(encoder, data, image_size, 0, image_size, TJPF_RGB, &encoded, &size, TJSAMP_444,
                100, 0);
    files["jpeg"].assign(encoded, encoded + size);
    tjFree(encoded);
    tjDestroy(encoder);
    return files;
}

TEST(TextureDecoding, ReturnsTheEncodedTexels) {
    const std::string expected = make_gradient_pixels();
    for (const auto& [format, bytes] : encode_gradient_in_every_format()) {
        const Texture texture = decode_image(bytes, format);
        ASSERT_EQ(3 * texture.texels.size(), expected.size()) << format;
        for (std::size_t i = 0; i < expected.size(); ++i) {
            ASSERT_NEAR(texture.texels[i / 3][i % 3], expected[i], format == "jpeg" ? 3 : 0)
                << format << " at " << i;
            ASSERT_EQ(texture.texels[i / 3][3], 255) << format;
        }
    }
}

TEST(TextureDecoding, RejectsEveryTruncationOfThePixelData) {
    for (const auto& [format, bytes] : encode_gradient_in_every_format()) {
        // These formats end with metadata or padding.
        const std::size_t trailer_bytes = format == "png"    ? 20
                                          : format == "tiff" ? 10
                                          : format == "webp" ? 1
                                                             : 0;
        for (std::size_t size = 0; size < bytes.size() - trailer_bytes; ++size) {
            EXPECT_THROW(decode_image(bytes.substr(0, size), format), Error)
                << format << " of " << size << " bytes";
        }
    }
}

TEST(TextureDecoding, RejectsATruncatedGif) {
    using namespace std::string_literals;
    const std::string gif = "GIF89a\1\0\1\0\x80\0\0\1\2\3\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0;"s;
    EXPECT_THAT(decode_image(gif, "gif").texels, ElementsAre(Rgba8{1, 2, 3, 255}));
    for (std::size_t size = 0; size < gif.size() - 1; ++size) {
        EXPECT_THROW(decode_image(gif.substr(0, size), "gif"), Error) << size;
    }
}

TEST(TextureDecoding, RejectsASizeThatTheFileCannotHold) {
    for (const std::string& bytes :
         {make_tga_header(10, 16384) + "abcd", std::string("P6 16384 16384 255\nabc")}) {
        EXPECT_THAT([&] { decode_image(bytes, "image"); },
                    ::testing::ThrowsMessage<Error>(HasSubstr("truncated")));
    }
}

TEST(TextureDecoding, ReadsEnvironments) {
    const TemporaryDirectory directory;
    const std::array<Imf::Rgba, 2> pixels{Imf::Rgba(8, 4, 2), Imf::Rgba(0.5f, 0, 0)};
    {
        Imf::RgbaOutputFile file((directory / "sky.exr").c_str(), 1, 2);
        file.setFrameBuffer(pixels.data(), 1, 1);
        file.writePixels(2);
    }
    directory.write(
        "sky.hdr",
        std::string("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n\x80\x40\x20\x84\x80") +
            '\0' + '\0' + '\x80');
    for (const std::filesystem::path& file : {directory / "sky.exr", directory / "sky.hdr"}) {
        EXPECT_THAT(load_environment(file).texels, ElementsAre(Color{8, 4, 2}, Color{0.5f, 0, 0}))
            << file;
        std::filesystem::resize_file(file, std::filesystem::file_size(file) - 2);
        EXPECT_THROW(load_environment(file), Error) << file;
    }
}

}  // namespace
}  // namespace sunlit::test
