// Loading files under layers of settings: the path from inputs to a scene that is ready to prepare.
#pragma once

#include "core/scene/options/configuration.hpp"
#include "core/scene/parts/part_index.hpp"

namespace sunlit {

struct SceneRequest {
    /// Several are merged.
    std::vector<std::filesystem::path> files;
    /// They override the settings of the scene files among `files`.
    std::vector<Settings> layers;
    LoadOptions load;
    /// Receives what is worth saying and is no fault. May be empty.
    WarningHandler note;
    bool needs_part_index = false;
};

struct ConfiguredScene {
    Scene scene;
    Configuration configuration;
    /// Null unless it was requested.
    std::shared_ptr<const PartIndex> part_index;
};

/// Throws Error.
ConfiguredScene load_configured_scene(SceneRequest request);

}  // namespace sunlit
