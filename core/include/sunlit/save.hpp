// Writing images and layers to files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <sunlit/image.hpp>

namespace sunlit {

enum class FileFormat : std::uint8_t { png, jpeg, exr, npy, webp, tiff };

/// The format that a file's extension names. Standard output ("-"), and a device or pipe with no
/// extension, get PNG. Throws Error on any other name.
FileFormat file_format_of(const std::filesystem::path& file);

/// The pixels to render for `file`. Throws Error if its format cannot be transparent but must be.
PixelFormat pixel_format_for(const std::filesystem::path& file, bool transparent);

/// Writes `image` atomically. PNG and WebP take `rgb8` or `rgba8`, JPEG `rgb8`, EXR `rgba_float`
/// and NumPy's .npy and TIFF any of them. Throws Error.
void save(const Image& image, const std::filesystem::path& file);

/// The layers of a Canvas. A batch derives the last three from `Canvas::object` and `triangle`: the
/// ids that `inspect_models` lists, and 1 where the model is.
enum class LayerKind : std::uint8_t {
    depth,
    normal,
    id,
    shadow,
    albedo,
    shading_normal,
    object,
    material,
    mask
};

/// Memory for one layer of an image.
struct Layer {
    int width = 0;
    int height = 0;
    LayerKind kind = LayerKind::depth;
    /// Floats, but for `id`, `object` and `material`, which hold 32-bit integers.
    Buffer<std::uint8_t> values;

    Layer(int columns, int rows, LayerKind layer_kind)
        : width(columns), height(rows), kind(layer_kind), values(row_bytes() * rows) {}

    static constexpr std::size_t channels(LayerKind of) {
        using enum LayerKind;
        return of == normal || of == albedo || of == shading_normal ? 3 : 1;
    }
    [[nodiscard]] std::size_t row_bytes() const { return channels(kind) * sizeof(float) * width; }

    /// Makes a render into `canvas` fill this layer. Throws Error for a derived one.
    void attach_to(Canvas& canvas);
};

/// Throws Error unless `file` ends in .exr, .npy or .tif, or in .png for a kind that PNG can hold.
FileFormat layer_format_of(const std::filesystem::path& file, LayerKind kind = LayerKind::normal);

/// Writes `layer` atomically. EXR and NumPy lose no precision. PNG holds `mask` and `shadow` in 8
/// bits, and `depth` times `depth_scale` in 16, with 0 on a miss. Throws Error.
void save(const Layer& layer, const std::filesystem::path& file, double depth_scale = 1000);

}  // namespace sunlit
