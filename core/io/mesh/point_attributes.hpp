// Processing that the readers of point clouds share.
#pragma once

#include <limits>
#include <span>
#include <sunlit/error.hpp>
#include <sunlit/mesh.hpp>

#include "core/io/file/input_file.hpp"

namespace sunlit {

/// The scalar attributes of a point as its file gives them; NaN where it gives none.
struct PointAttributes {
    float intensity = std::numeric_limits<float>::quiet_NaN();
    float classification = std::numeric_limits<float>::quiet_NaN();
    /// 0 for a Gaussian splat that is too transparent to draw.
    float radius = std::numeric_limits<float>::quiet_NaN();
};

/// Stores the attributes that some point has, and removes the points whose radius is 0, unless all
/// are. Does nothing unless `mesh` is a point cloud with one position for each entry.
void store_point_attributes(std::span<const PointAttributes> attributes, Mesh& mesh);

/// Scanners store a pulse with no return as (0, 0, 0). Removes such points, with a warning, if they
/// lie outside the bounds of the others and are either repeated or distant.
void remove_invalid_returns(Mesh& cloud, const InputFile& source, const WarningHandler& warn);

}  // namespace sunlit
