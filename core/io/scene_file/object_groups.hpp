// Positioning the objects of a scene file, some of which have map coordinates.
#pragma once

#include <sunlit/load.hpp>
#include <vector>

namespace sunlit {

/// The objects of one [[object]] table.
struct ObjectGroup {
    /// As it was loaded.
    Scene model;
    /// From the table's `scale`, `rotate` and `translate`.
    Transform transform;
    /// Rotates a mesh without map coordinates upright.
    Transform up_rotation;
    bool is_raster = false;
};

/// Georeferenced groups lie at their map positions, and their transforms apply after that. But
/// unless `options` has a CRS, a file may be written for rasters that start at the origin: a raster
/// with a translation does, and with Z up so does the first one if the camera and the other objects
/// are all nearer to the origin than to the map.
Scene assemble_groups(std::vector<ObjectGroup> groups, Up up, const Camera& camera,
                      const LoadOptions& options);

}  // namespace sunlit
