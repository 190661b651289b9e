#include "core/kernel/tile.hpp"

#include <algorithm>

namespace sunlit::kernel {

TileRays make_tile_rays(const FrameParameters& frame, int left, int top, Float2 offset, int step) {
    CameraParameters camera = frame.camera;
    camera.pixel_size *= step;
    const double column =
        (left - frame.width / 2.0 - camera.center_offset[0]) / step + 0.5 + offset[0];
    const double row =
        (top - frame.height / 2.0 - camera.center_offset[1]) / step + 0.5 + offset[1];
    const Vec3 right = camera.right * camera.pixel_aspect;
    const Vec3 corner = (right * column + camera.down * row) * camera.pixel_size;
    const Vec3 shear = camera.orthographic ? Vec3{} : camera.forward;
    return {
        .origin = to_float3(camera.orthographic ? camera.position + corner : camera.position),
        .direction = to_float3(camera.orthographic ? camera.forward : camera.forward + corner),
        .column_step = to_float3(right * camera.pixel_size),
        .row_step = to_float3(camera.down * camera.pixel_size),
        .orthographic = camera.orthographic,
        .pixel_size = static_cast<float>(camera.pixel_size * std::max(camera.pixel_aspect, 1.0)),
        .forward = to_float3(camera.forward),
        .to_column =
            to_float3(camera.right / (camera.pixel_size * camera.pixel_aspect) - shear * column),
        .to_row = to_float3(camera.down / camera.pixel_size - shear * row),
        .column_count = std::clamp((frame.width - left + step - 1) / step, 1, tile_side),
        .row_count = std::clamp((frame.height - top + step - 1) / step, 1, tile_side)};
}

}  // namespace sunlit::kernel
