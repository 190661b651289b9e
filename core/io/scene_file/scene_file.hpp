// Scene files: objects, camera and sun in TOML. docs/scene-files.md lists the keys.
#pragma once

#include <filesystem>
#include <sunlit/load.hpp>
#include <sunlit/settings.hpp>

#include "core/io/scene_file/table.hpp"

namespace sunlit {

/// A parsed scene file, whose models are not yet loaded.
struct SceneFile {
    Settings settings;
    std::vector<Table> objects;
};

// These throw an Error that names the file and the line.

SceneFile parse_scene_file(const std::filesystem::path& file);

/// A scene file without objects, in which `version` is optional.
Settings read_settings_file(const std::filesystem::path& file);

Scene load_scene_file(const std::filesystem::path& file, const LoadOptions& options);

/// The `file` of each object with its dependencies, and the files that the options name.
std::vector<std::filesystem::path> list_scene_file_dependencies(const std::filesystem::path& file);

}  // namespace sunlit
