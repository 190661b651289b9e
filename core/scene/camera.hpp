// A view as the poses, intrinsics and matrices of computer vision.
#pragma once

#include <array>
#include <sunlit/render.hpp>

namespace sunlit {

/// Lists of rows, with OpenCV's axes: x right, y down and z forward. Pixel centers are at halves.
struct CameraMatrices {
    std::array<std::array<double, 4>, 4> world_to_camera;
    std::array<std::array<double, 3>, 3> intrinsics;
    std::array<std::array<double, 4>, 3> world_to_pixel;
};

/// Sets the view's projection from the camera's intrinsics, or adjusts it by `ortho_height` and the
/// lens shift.
void apply_projection(View& view, const RenderOptions& options);

Transform get_view_pose(const View& view);
Intrinsics get_view_intrinsics(const View& view, int width, int height);

CameraMatrices compute_camera_matrices(const View& view, int width, int height);

}  // namespace sunlit
