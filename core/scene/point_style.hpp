// Options that change how the models of a scene are colored, and how its points are drawn.
#pragma once

#include <optional>
#include <sunlit/scene.hpp>

namespace sunlit {

/// Colors meshes and point clouds by their height along the up axis, on one scale for the scene.
/// Marched objects keep their colors.
void color_by_height(Scene& scene);

/// Colors point clouds in grays by their intensities. Throws Error if none has any.
void color_by_intensity(Scene& scene);

/// Colors point clouds by their ASPRS classes. Throws Error if none has any.
void color_by_classification(Scene& scene);

/// Sets, for every point cloud, whichever values are given. `radius` is in the scene's units.
void set_point_style(Scene& scene, std::optional<double> radius, std::optional<PointShape> shape);

}  // namespace sunlit
