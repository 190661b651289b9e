// Turning a tree of shapes into the steps that the kernels run.
#pragma once

#include <optional>
#include <sunlit/fields.hpp>
#include <vector>

#include "core/abi/field_views.hpp"

namespace sunlit {

struct ShapeComponent {
    const Shape* shape;
    /// The color that it inherits.
    std::optional<Color> color;
};

/// The parts of a shape's outer unions that have no blend. Each is marched alone, within its own
/// box, so a ray pays only for the parts that it comes near.
std::vector<ShapeComponent> split_components(const Shape& shape);

/// The steps for a component, in a space where a point p of its own is at (p - origin) * scale.
/// They point at the component's custom functions.
std::vector<kernel::ShapeInstruction> compile_shape(const ShapeComponent& component, Vec3 origin,
                                                    double scale);

}  // namespace sunlit
