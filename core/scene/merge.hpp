// Moving scenes between coordinate systems, and concatenating them.
#pragma once

#include <sunlit/scene.hpp>
#include <vector>

namespace sunlit {

/// The rotation that keeps an object upright, and its north, when the up axis changes.
constexpr Transform get_up_rotation(Up from, Up to) {
    return get_up_frame(to) * invert_transform(get_up_frame(from));
}

/// Applies `transform` to every object, and makes `up` the up axis. The georeference follows.
void transform_scene(Scene& scene, const Transform& transform, Up up);

/// The objects and sources of `scenes`, which must not be empty, with the up axis and options of
/// the first and the first georeference. A scene with another up axis is rotated upright.
Scene concatenate_scenes(std::vector<Scene> scenes);

}  // namespace sunlit
