#include "core/io/image/decode.hpp"

#include <format>
#include <map>
#include <mutex>
#include <sunlit/error.hpp>

#include "core/io/file/input_file.hpp"
#include "core/io/image/decoders.hpp"

namespace sunlit {
namespace {

constexpr double max_decoded_pixels = 16384.0 * 16384;

Texture decode_by_signature(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) {
        return decode_png(bytes);
    }
    if (bytes.starts_with("\xff\xd8")) {
        return decode_jpeg(bytes);
    }
    if (bytes.starts_with("RIFF")) {
        return decode_webp(bytes);
    }
    if (bytes.starts_with("II") || bytes.starts_with("MM")) {
        return decode_tiff(bytes);
    }
    if (bytes.starts_with("P5") || bytes.starts_with("P6")) {
        return decode_pnm(bytes);
    }
    return decode_with_stb(bytes);
}

class TextureCache {
public:
    std::shared_ptr<const Texture> load(const std::filesystem::path& file) {
        std::error_code error;
        const Key key{std::filesystem::canonical(file, error),
                      std::filesystem::last_write_time(file, error),
                      std::filesystem::file_size(file, error)};
        if (const std::lock_guard lock(mutex_); !error) {
            if (std::shared_ptr<const Texture> texture = textures_[key].lock()) {
                return texture;
            }
        }
        auto texture = std::make_shared<const Texture>(decode_image_file(file));
        const std::lock_guard lock(mutex_);
        textures_[key] = texture;
        if (textures_.size() > purge_threshold_) {
            std::erase_if(textures_, [](const auto& entry) { return entry.second.expired(); });
            purge_threshold_ = 2 * textures_.size();
        }
        return texture;
    }

private:
    using Key = std::tuple<std::filesystem::path, std::filesystem::file_time_type, std::uintmax_t>;

    std::mutex mutex_;
    std::map<Key, std::weak_ptr<const Texture>> textures_;
    std::size_t purge_threshold_ = 0;
};

}  // namespace

void check_image_size(std::int64_t width, std::int64_t height, double max_encodable_pixels) {
    const double pixel_count = static_cast<double>(width) * static_cast<double>(height);
    if (width < 1 || height < 1 || pixel_count > max_decoded_pixels) {
        throw Error(std::format("the image is {}x{}; its area must be from 1x1 to 16384x16384",
                                width, height));
    }
    if (pixel_count > max_encodable_pixels) {
        throw_truncated_image();
    }
}

Texture allocate_texture(std::int64_t width, std::int64_t height, double max_encodable_pixels) {
    check_image_size(width, height, max_encodable_pixels);
    return {static_cast<int>(width), static_cast<int>(height), Buffer<Rgba8>(width * height)};
}

void throw_truncated_image() { throw Error("the image is truncated"); }

Texture decode_image(std::string_view bytes, const std::string& name) {
    try {
        return decode_by_signature(bytes);
    } catch (const Error& error) {
        throw Error(std::format("{}: {}", name, error.what()));
    }
}

Texture decode_image_file(const std::filesystem::path& file) {
    const InputFile source(file);
    Buffer<char> scratch;
    return decode_image({source.read(0, source.size(), scratch), source.size()}, file.string());
}

std::shared_ptr<const Texture> load_shared_texture(const std::filesystem::path& file) {
    static TextureCache cache;
    return cache.load(file);
}

}  // namespace sunlit
