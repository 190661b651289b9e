// Reading meshes, point clouds, height maps and scene files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <sunlit/error.hpp>
#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

struct LoadOptions {
    WarningHandler warn;
    /// For height maps: the distance between samples, and the height of a value of 1.
    std::optional<double> cell_size;
    std::optional<double> height_scale;
    /// The coordinate reference system of an input that names none, such as "EPSG:25832".
    std::string crs;
};

/// Reads a file of any supported format, chosen by its extension. Throws Error.
Scene load(const std::filesystem::path& file, const LoadOptions& options = {});

/// One scene of the objects of `scenes`, with the up axis and options of the first. Georeferenced
/// scenes are transformed into the first one's CRS, and adjoining height maps are joined. The
/// others keep their coordinates, and are rotated if their up axis differs. Throws Error.
Scene merge_scenes(std::vector<Scene> scenes, const WarningHandler& warn = {});

/// Reads an equirectangular Radiance HDR or OpenEXR image. Throws Error.
EnvironmentImage load_environment(const std::filesystem::path& file);

/// Whether `load` knows this file's extension.
bool is_loadable(const std::filesystem::path& file);

/// The other files that `load(file)` may read: material libraries, buffers, textures and a scene
/// file's models, with their own dependencies. No texture is decoded. The list is empty for a file
/// that cannot be parsed, whose error `load` reports.
std::vector<std::filesystem::path> list_dependencies(const std::filesystem::path& file);

}  // namespace sunlit
