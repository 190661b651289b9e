// The boxes that hold shapes.
#pragma once

#include <sunlit/fields.hpp>

namespace sunlit {

Bounds make_centered_bounds(Vec3 center, Vec3 half_sides);
bool is_bounded(const Bounds& box);

/// Holds the whole shape. Planes make some of its sides infinite.
Bounds compute_shape_extent(const Shape& shape);

/// Holds what is worth showing of the shape: its bounded parts, without the swelling of blends. It
/// is empty if there are only planes.
Bounds compute_shape_subject(const Shape& shape);

/// `compute_shape_subject`, or failing that a box around the points that define the planes.
Bounds compute_shape_anchor(const Shape& shape);

}  // namespace sunlit
