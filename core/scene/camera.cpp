#include "core/scene/camera.hpp"

namespace sunlit {

void apply_projection(View& view, const RenderOptions& options) {
    const Camera& camera = options.camera;
    if (const std::optional<Intrinsics>& intrinsics = camera.intrinsics) {
        view.pixel_size = 1 / intrinsics->focal_y;
        view.pixel_aspect = intrinsics->focal_y / intrinsics->focal_x;
        view.center_offset = {intrinsics->center_x - options.width / 2.0,
                              intrinsics->center_y - options.height / 2.0};
        return;
    }
    if (camera.ortho_height) {
        view.pixel_size = *camera.ortho_height / options.height / camera.zoom;
    }
    view.center_offset = {-camera.lens_shift[0] * options.width,
                          camera.lens_shift[1] * options.height};
}

Transform get_view_pose(const View& view) {
    return {view.right, -view.up, view.forward, view.position};
}

Intrinsics get_view_intrinsics(const View& view, int width, int height) {
    return {1 / (view.pixel_size * view.pixel_aspect), 1 / view.pixel_size,
            width / 2.0 + view.center_offset[0], height / 2.0 + view.center_offset[1]};
}

CameraMatrices compute_camera_matrices(const View& view, int width, int height) {
    using Row = std::array<double, 4>;
    const auto make_row = [&](Vec3 axis) {
        return Row{axis.x, axis.y, axis.z, -dot(axis, view.position)};
    };
    const auto [focal_x, focal_y, center_x, center_y] = get_view_intrinsics(view, width, height);
    CameraMatrices matrices{
        .world_to_camera = {make_row(view.right), make_row(-view.up), make_row(view.forward),
                            Row{0, 0, 0, 1}},
        .intrinsics = {{{focal_x, 0, center_x}, {0, focal_y, center_y}, {0, 0, 1}}}};
    const Row& divisor = matrices.world_to_camera[view.orthographic ? 3 : 2];
    matrices.world_to_pixel[2] = divisor;
    for (std::size_t row = 0; row < 2; ++row) {
        for (std::size_t column = 0; column < 4; ++column) {
            matrices.world_to_pixel[row][column] =
                matrices.intrinsics[row][row] * matrices.world_to_camera[row][column] +
                matrices.intrinsics[row][2] * divisor[column];
        }
    }
    return matrices;
}

}  // namespace sunlit
