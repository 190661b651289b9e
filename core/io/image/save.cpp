#include <format>
#include <span>
#include <sunlit/error.hpp>
#include <sunlit/save.hpp>

#include "core/base/text.hpp"
#include "core/io/image/encode.hpp"
#include "core/io/image/tiff_writer.hpp"

namespace sunlit {
namespace {

template <class Pixels>
void check_filled(const Pixels& image, std::size_t bytes, const std::filesystem::path& file) {
    if (image.width < 1 || image.height < 1 || bytes != image.row_bytes() * image.height) {
        throw Error(std::format("{}: {} bytes are not an image of {}x{}", file.string(), bytes,
                                image.width, image.height));
    }
}

template <class Pixels>
void save_on_grid(const Pixels& pixels, std::size_t bytes, const std::filesystem::path& file,
                  const MapGrid& grid) {
    if (file_format_of(file) == FileFormat::tiff) {
        check_filled(pixels, bytes, file);
        write_tiff(make_raster(pixels), file, grid);
    } else {
        save(pixels, file);
    }
}

void write_layer_png(const Layer& layer, double depth_scale, AtomicFile& file) {
    const std::span values(reinterpret_cast<const float*>(layer.values.data()),
                           layer.values.size() / sizeof(float));
    const bool is_depth = layer.kind == LayerKind::depth;
    std::vector<std::uint8_t> bytes;
    bytes.reserve(values.size() * (is_depth ? 2 : 1));
    for (const float value : values) {
        if (!is_depth) {
            bytes.push_back(static_cast<std::uint8_t>(std::lround(value * 255)));
            continue;
        }
        const double level =
            std::isfinite(value) ? std::max(1.0, std::round(value * depth_scale)) : 0;
        if (level > 65535) {
            throw Error(
                std::format("{}: a depth of {:.6g} times {} does not fit 16 bits; lower "
                            "--depth-scale, or use .exr",
                            file.path().string(), value, depth_scale));
        }
        bytes.push_back(static_cast<int>(level) >> 8);
        bytes.push_back(static_cast<int>(level) & 255);
    }
    write_png({bytes.data(), layer.width, layer.height, 1, is_depth ? 16 : 8}, file);
}

}  // namespace

Raster make_raster(const Image& image) {
    Raster raster{image.pixels.data(),
                  image.width,
                  image.height,
                  image.format == PixelFormat::rgba_float ? SampleType::float32 : SampleType::uint8,
                  {"R", "G", "B"}};
    if (image.format != PixelFormat::rgb8) {
        raster.channels.emplace_back("A");
    }
    return raster;
}

Raster make_raster(const Layer& layer) {
    const std::vector<std::vector<std::string>> channels{{"Z"},  {"R", "G", "B"}, {"id"},
                                                         {"Y"},  {"R", "G", "B"}, {"R", "G", "B"},
                                                         {"id"}, {"id"},          {"Y"}};
    const std::vector<std::string>& names = channels[static_cast<std::size_t>(layer.kind)];
    return {layer.values.data(), layer.width, layer.height,
            names[0] == "id" ? SampleType::int32 : SampleType::float32, names};
}

FileFormat file_format_of(const std::filesystem::path& file) {
    const std::string extension = get_extension(file);
    if (extension == ".png" || (extension.empty() && is_stream(file))) {
        return FileFormat::png;
    }
    if (extension == ".jpg" || extension == ".jpeg") {
        return FileFormat::jpeg;
    }
    if (extension == ".webp") {
        return FileFormat::webp;
    }
    if (extension == ".exr") {
        return FileFormat::exr;
    }
    if (extension == ".tif" || extension == ".tiff") {
        return FileFormat::tiff;
    }
    if (extension == ".npy") {
        return FileFormat::npy;
    }
    throw Error(file.string() +
                ": unknown image format; end the name in .png, .jpg, .webp, .tif, .exr or .npy");
}

FileFormat layer_format_of(const std::filesystem::path& file, LayerKind kind) {
    const std::string extension = get_extension(file);
    const bool fits_png =
        kind == LayerKind::depth || kind == LayerKind::mask || kind == LayerKind::shadow;
    if (extension != ".exr" && extension != ".npy" && extension != ".tif" && extension != ".tiff" &&
        !(fits_png && extension == ".png")) {
        throw Error(std::format("{}: this layer's name must end in {}.tif, .exr or .npy",
                                file.string(), fits_png ? ".png, " : ""));
    }
    return file_format_of(file);
}

PixelFormat pixel_format_for(const std::filesystem::path& file, bool transparent) {
    const FileFormat format = file_format_of(file);
    if (format == FileFormat::jpeg && transparent) {
        throw Error(file.string() +
                    ": JPEG cannot hold a transparent background; use .png or .exr");
    }
    if (format == FileFormat::exr) {
        return PixelFormat::rgba_float;
    }
    return transparent ? PixelFormat::rgba8 : PixelFormat::rgb8;
}

void validate_image_size(const std::filesystem::path& file, int width, int height) {
    const FileFormat format = file_format_of(file);
    const bool is_jpeg = format == FileFormat::jpeg;
    const int max_side = is_jpeg ? 65500 : 16383;
    if ((is_jpeg || format == FileFormat::webp) && std::max(width, height) > max_side) {
        throw Error(std::format("{}: {} holds at most {} pixels a side, not {}x{}; use .png",
                                file.string(), is_jpeg ? "JPEG" : "WebP", max_side, width, height));
    }
}

void save(const Image& image, const std::filesystem::path& file) {
    check_filled(image, image.pixels.size(), file);
    validate_image_size(file, image.width, image.height);
    const FileFormat format = file_format_of(file);
    if (format != FileFormat::npy && format != FileFormat::tiff &&
        image.format != pixel_format_for(file, image.format == PixelFormat::rgba8)) {
        throw Error(file.string() +
                    ": EXR takes rgba_float pixels, PNG and JPEG take 8-bit ones; " +
                    "render in the format that pixel_format_for gives");
    }
    if (format == FileFormat::tiff) {
        write_tiff(make_raster(image), file, std::nullopt);
        return;
    }
    AtomicFile out(file);
    switch (format) {
        case FileFormat::png:
            write_png({image.pixels.data(), image.width, image.height,
                       static_cast<int>(bytes_per_pixel(image.format))},
                      out);
            break;
        case FileFormat::jpeg:
            write_jpeg(image, out);
            break;
        case FileFormat::webp:
            write_webp(image, out);
            break;
        case FileFormat::exr:
            write_exr(make_raster(image), /*as_half=*/true, out);
            break;
        default:
            write_npy(make_raster(image), out);
            break;
    }
    out.commit();
}

void Layer::attach_to(Canvas& canvas) {
    std::uint8_t* const first = values.data();
    switch (kind) {
        case LayerKind::depth:
            canvas.depth = reinterpret_cast<float*>(first);
            break;
        case LayerKind::normal:
            canvas.normal = reinterpret_cast<float*>(first);
            break;
        case LayerKind::id:
            canvas.id = reinterpret_cast<std::int32_t*>(first);
            break;
        case LayerKind::shadow:
            canvas.shadow = reinterpret_cast<float*>(first);
            break;
        case LayerKind::albedo:
            canvas.albedo = reinterpret_cast<float*>(first);
            break;
        case LayerKind::shading_normal:
            canvas.shading_normal = reinterpret_cast<float*>(first);
            break;
        default:
            throw Error(
                "a render does not fill this layer; derive it from Canvas::object and "
                "Canvas::triangle");
    }
}

void save(const Layer& layer, const std::filesystem::path& file, double depth_scale) {
    check_filled(layer, layer.values.size(), file);
    const FileFormat format = layer_format_of(file, layer.kind);
    if (format == FileFormat::tiff) {
        write_tiff(make_raster(layer), file, std::nullopt);
        return;
    }
    AtomicFile out(file);
    if (format == FileFormat::exr) {
        write_exr(make_raster(layer), /*as_half=*/false, out);
    } else if (format == FileFormat::png) {
        write_layer_png(layer, depth_scale, out);
    } else {
        write_npy(make_raster(layer), out);
    }
    out.commit();
}

void save_map(const Image& image, const std::filesystem::path& file, const MapGrid& grid) {
    save_on_grid(image, image.pixels.size(), file, grid);
}

void save_map(const Layer& layer, const std::filesystem::path& file, const MapGrid& grid) {
    save_on_grid(layer, layer.values.size(), file, grid);
}

}  // namespace sunlit
