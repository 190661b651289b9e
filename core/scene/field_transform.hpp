// Where fields lie in the scene.
#pragma once

#include <sunlit/scene.hpp>

namespace sunlit {

/// From a field's own coordinates to the scene's. Landscapes are turned to stand on the up axis.
Transform get_field_transform(const Field& field, const Transform& transform, Up up);

/// The box, in the scene's own space, that automatic framing should show of a field. Throws Error
/// if the field is malformed.
Bounds compute_field_bounds(const Field& field, const Transform& transform, Up up);

/// For a scene whose only objects are planes, a box around the points that define them.
Bounds compute_plane_bounds(const Scene& scene);

/// For a scene with an unbounded terrain, a position and target that look over it to the horizon.
std::optional<Camera> find_landscape_camera(const Scene& scene);

}  // namespace sunlit
