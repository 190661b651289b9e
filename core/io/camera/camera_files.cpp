#include "core/io/camera/camera_files.hpp"

#include <algorithm>
#include <format>

#include "core/base/error_context.hpp"
#include "core/base/text.hpp"
#include "core/scene/options/configuration.hpp"
#include "core/scene/validate_options.hpp"

namespace sunlit {

void reject_distortion(std::string_view model, std::span<const double> coefficients) {
    const bool is_perspective = !model.contains("FISHEYE") && !model.contains("EQUIRECT");
    if (!is_perspective ||
        std::ranges::any_of(coefficients, [](double value) { return value != 0; })) {
        throw Error(std::format(
            "the {} camera has lens distortion, which sunlit does not apply; undistort the "
            "model first, as colmap image_undistorter does",
            make_printable(model)));
    }
}

CameraSet read_camera_set(const std::filesystem::path& path) {
    std::error_code ignored;
    const bool is_directory = std::filesystem::is_directory(path, ignored);
    const std::string extension = get_extension(path);
    CameraSet cameras = is_directory || extension == ".txt" || extension == ".bin"
                            ? read_colmap_model(is_directory ? path : path.parent_path())
                            : read_camera_json(path);
    if (cameras.images.empty() || cameras.images.size() > max_frame_count) {
        throw Error(std::format("{}: it has {} poses; expected 1 to {}", path.string(),
                                cameras.images.size(), max_frame_count));
    }
    for (const PosedImage& image : cameras.images) {
        with_error_context(
            std::format("{}: {}", path.string(), make_printable(image.name.string())), [&] {
                const bool has_size = image.width != 0 || image.height != 0;
                validate_options({.width = has_size ? image.width : 1,
                                  .height = has_size ? image.height : 1,
                                  .camera = image.camera});
            });
    }
    return cameras;
}

std::vector<std::filesystem::path> list_camera_files(const std::filesystem::path& path) {
    if (get_extension(path) == ".json") {
        return {path};
    }
    return {path / "cameras.txt", path / "images.txt", path / "points3D.txt"};
}

void write_camera_set(const std::filesystem::path& path, std::span<const PosedImage> images) {
    (get_extension(path) == ".json" ? write_transforms_json : write_colmap_model)(path, images);
}

}  // namespace sunlit
