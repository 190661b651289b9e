// From camera and sun options to a view: automatic framing and the automatic sun.
#pragma once

#include <functional>
#include <sunlit/render.hpp>

namespace sunlit {

/// What framing needs to know about a model, in the scene's own space.
struct SupportFunction {
    Bounds bounds;
    Up up = Up::y;
    /// The largest `dot(direction, point - bounds.centre())` over the model, or slightly more.
    std::function<double(Vec3 direction)> support_distance;
};

SupportFunction make_box_support_function(const Bounds& box, Up up);

Vec3 get_up_vector(Up up);

/// `with_ground` leaves some room for the automatic sun's shadow. The options must have passed
/// `validate_options`.
View compute_view(const SupportFunction& model, RenderOptions options, bool with_ground);

}  // namespace sunlit
