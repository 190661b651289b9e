// The position of a scene on a map and on the Earth.
#pragma once

#include <optional>
#include <string>
#include <sunlit/math.hpp>

namespace sunlit {

/// North and east are positive.
struct Location {
    double latitude_degrees = 0;
    double longitude_degrees = 0;
};

/// Map coordinates are easting (or longitude), northing (or latitude) and height.
struct Georeference {
    /// The horizontal coordinate reference system as WKT; empty if the input names none.
    std::string crs;
    /// From scene coordinates to map coordinates.
    Transform scene_to_map;
    /// The unit of map heights. It is that of eastings too, unless those are angles.
    double metres_per_unit = 1;
    /// The center of the first georeferenced input; unset without a CRS on the Earth.
    std::optional<Location> location;
    /// True north at `location`, clockwise from the scene's north: minus the grid convergence.
    double north_degrees = 0;
    /// The rigid motion from the scene's coordinates with Z up to those with Y up.
    Transform z_up_to_y_up;
};

}  // namespace sunlit
