// What the automatic camera frames and where the ground lies, when the scene's box is a bad guide.
#pragma once

#include <optional>
#include <sunlit/scene.hpp>

namespace sunlit {

struct Subject {
    /// Set if the scene's box is much larger only because of strays or a huge floor.
    std::optional<Bounds> bounds;
    /// Along the up axis. Set if the ground belongs above the lowest point: strays lie below the
    /// subject, or most separate objects stand at one level and a few have basements.
    std::optional<double> ground_height;
};

/// `scene_bounds` holds the whole scene, which must be valid. Only a sample of the primitives is
/// read, unless that suggests strays or basements.
Subject find_subject(const Scene& scene, const Bounds& scene_bounds);

}  // namespace sunlit
