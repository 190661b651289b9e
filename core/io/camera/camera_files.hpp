// Camera poses in COLMAP models, NeRF-style transforms.json files and statistics files.
#pragma once

#include <filesystem>
#include <span>
#include <sunlit/options.hpp>
#include <vector>

namespace sunlit {

/// A camera with a pose and intrinsics, and the image that it took.
struct PosedImage {
    /// As the file gives it, with any directories and extension.
    std::filesystem::path name;
    int width = 0;
    int height = 0;
    Camera camera;
};

struct CameraSet {
    std::vector<PosedImage> images;
    /// The files that were read, and the photos that they name.
    std::vector<std::filesystem::path> sources;
};

/// `path` is a COLMAP directory or a JSON file. An image whose size is unknown gets a width and
/// height of 0, and intrinsics for a width and height of 1. Throws Error, also for lens distortion.
CameraSet read_camera_set(const std::filesystem::path& path);

/// The files that `write_camera_set` writes: `path` if it ends in .json, else a COLMAP model in it.
std::vector<std::filesystem::path> list_camera_files(const std::filesystem::path& path);

/// Every camera is a perspective one. Throws Error.
void write_camera_set(const std::filesystem::path& path, std::span<const PosedImage> images);

// The formats behind those functions.
CameraSet read_colmap_model(const std::filesystem::path& directory);
CameraSet read_camera_json(const std::filesystem::path& file);
void write_colmap_model(const std::filesystem::path& directory, std::span<const PosedImage> images);
void write_transforms_json(const std::filesystem::path& file, std::span<const PosedImage> images);

/// Throws Error unless every coefficient is 0.
void reject_distortion(std::string_view model, std::span<const double> coefficients);

}  // namespace sunlit
