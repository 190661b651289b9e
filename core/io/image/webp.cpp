#include "core/io/image/webp.hpp"

#include <webp/encode.h>
#include <webp/mux.h>

#include <cmath>
#include <format>
#include <memory>
#include <new>
#include <sunlit/error.hpp>

#include "core/io/image/encode.hpp"

namespace sunlit {
namespace {

std::string encode_webp(const Image& image, const std::filesystem::path& file) {
    // Method 2 of 0 to 6 takes half the time of the default, for files a few percent larger.
    constexpr int method = 2;
    constexpr float quality = 90;
    WebPConfig config;
    WebPPicture source;
    if (WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, quality) == 0 ||
        WebPPictureInit(&source) == 0) {
        throw Error(file.string() + ": cannot write WebP: libwebp has an incompatible version");
    }
    config.method = method;
    const std::unique_ptr<WebPPicture, decltype(&WebPPictureFree)> source_owner(&source,
                                                                                &WebPPictureFree);
    WebPMemoryWriter writer;
    WebPMemoryWriterInit(&writer);
    const std::unique_ptr<WebPMemoryWriter, decltype(&WebPMemoryWriterClear)> writer_owner(
        &writer, &WebPMemoryWriterClear);
    source.width = image.width;
    source.height = image.height;
    source.writer = WebPMemoryWrite;
    source.custom_ptr = &writer;
    const auto import_pixels =
        image.format == PixelFormat::rgba8 ? WebPPictureImportRGBA : WebPPictureImportRGB;
    if (import_pixels(&source, image.pixels.data(), static_cast<int>(image.row_bytes())) == 0) {
        throw std::bad_alloc();
    }
    if (WebPEncode(&config, &source) == 0) {
        if (source.error_code == VP8_ENC_ERROR_OUT_OF_MEMORY) {
            throw std::bad_alloc();
        }
        throw Error(
            std::format("{}: cannot write WebP (encoder error {}); use .png or a smaller size",
                        file.string(), static_cast<int>(source.error_code)));
    }
    return {reinterpret_cast<const char*>(writer.mem), writer.size};
}

}  // namespace

void write_webp(const Image& image, AtomicFile& file) {
    file.write(encode_webp(image, file.path()));
}

WebpAnimation::WebpAnimation(std::filesystem::path file, std::size_t frame_count,
                             double frames_per_second)
    : file_(std::move(file)), frames_per_second_(frames_per_second), encoded_frames_(frame_count) {}

void WebpAnimation::add_frame(std::size_t index, const Image& image) {
    encoded_frames_[index] = encode_webp(image, file_);
    if (++added_count_ == encoded_frames_.size()) {
        write();
    }
}

void WebpAnimation::write() const {
    const auto check = [&](WebPMuxError status) {
        if (status != WEBP_MUX_OK) {
            throw Error(std::format("{}: cannot assemble the animation (WebP error {})",
                                    file_.string(), static_cast<int>(status)));
        }
    };
    const auto get_start_milliseconds = [&](std::size_t index) {
        return std::llround(1000.0 * index / frames_per_second_);
    };
    const std::unique_ptr<WebPMux, decltype(&WebPMuxDelete)> mux(WebPMuxNew(), &WebPMuxDelete);
    for (std::size_t index = 0; index < encoded_frames_.size(); ++index) {
        const std::string& bytes = encoded_frames_[index];
        const WebPMuxFrameInfo frame{
            .bitstream = {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()},
            .duration =
                static_cast<int>(get_start_milliseconds(index + 1) - get_start_milliseconds(index)),
            .id = WEBP_CHUNK_ANMF,
            .blend_method = WEBP_MUX_NO_BLEND};
        check(WebPMuxPushFrame(mux.get(), &frame, /*copy_data=*/0));
    }
    const WebPMuxAnimParams endless_loop{};
    check(WebPMuxSetAnimationParams(mux.get(), &endless_loop));
    WebPData data{};
    const std::unique_ptr<WebPData, decltype(&WebPDataClear)> data_owner(&data, &WebPDataClear);
    check(WebPMuxAssemble(mux.get(), &data));
    write_file(file_, {reinterpret_cast<const char*>(data.bytes), data.size});
}

}  // namespace sunlit
