// Keeps the image of a very distant camera accurate.
#pragma once

#include <algorithm>

#include "core/abi/frame_parameters.hpp"

namespace sunlit {

/// In diagonals of the model. Beyond this, float rounding of camera-relative vertices displaces
/// them by more than perspective does.
inline constexpr double max_perspective_distance = 2048;

/// Replaces a distant camera whose field of view is narrow by an orthographic one in front of the
/// model. `bounds` is in working space. Returns what to add to that camera's depths, or 0.
inline double approach_distant_camera(kernel::CameraParameters& camera, const Bounds& bounds,
                                      int width, int height) {
    constexpr double max_field_of_view_radians = 0.02;
    const double size = length(bounds.size());
    const double depth = dot(bounds.centre() - camera.position, camera.forward);
    const double extent_pixels =
        std::max(width, height) + 2 * std::hypot(camera.center_offset[0], camera.center_offset[1]);
    const bool is_narrow =
        camera.orthographic || camera.pixel_size * extent_pixels < max_field_of_view_radians;
    if (!(is_narrow && size > 0 && depth > max_perspective_distance * size)) {
        return 0;
    }
    // Far enough back that the ground's shadows are in front of the camera too.
    const double offset = depth - 16 * size;
    camera.position = camera.position + camera.forward * offset;
    camera.pixel_size *= camera.orthographic ? 1 : depth;
    camera.orthographic = true;
    return offset;
}

}  // namespace sunlit
