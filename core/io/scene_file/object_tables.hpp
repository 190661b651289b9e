// The [[object]] tables of a scene file.
#pragma once

#include <filesystem>
#include <optional>
#include <sunlit/load.hpp>

#include "core/io/scene_file/table.hpp"

namespace sunlit {

/// Backslashes are separators, unless a file has that very name.
std::filesystem::path resolve_model_path(const std::filesystem::path& directory, std::string name);

struct SceneLayout {
    /// When unset, the first mesh decides it and the others are rotated upright.
    std::optional<Up> stated_up;
    /// Replaces the up axis, and moves only the objects that have map coordinates.
    std::optional<Up> overriding_up;
    Camera camera;
};

/// The scene that `tables` describe, with default options. Paths are relative to `directory`.
Scene read_objects(std::vector<Table>& tables, const std::filesystem::path& directory,
                   const SceneLayout& layout, Preset preset, const LoadOptions& options);

}  // namespace sunlit
