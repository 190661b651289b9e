#include "core/render/relief.hpp"

#include <cmath>

#include "core/render/relief_shadows.hpp"

namespace sunlit {
namespace {

bool are_pixels_samples(const kernel::FrameParameters& frame, const kernel::MarchedObject& object,
                        const kernel::HeightMapView& map) {
    constexpr double tolerance_cells = 0.05;
    const kernel::CameraParameters& camera = frame.camera;
    const auto is_on_sample = [&](int column, int row) {
        const double right = column + 0.5 - frame.width / 2.0 - camera.center_offset[0];
        const double down = row + 0.5 - frame.height / 2.0 - camera.center_offset[1];
        const Vec3 point = object.to_local.point(
            camera.position + (camera.right * (right * camera.pixel_aspect) + camera.down * down) *
                                  camera.pixel_size);
        return point.y > map.height && std::abs(point.x - column) < tolerance_cells &&
               std::abs(point.z - row) < tolerance_cells;
    };
    return camera.orthographic && frame.width == map.column_count &&
           frame.height == map.row_count &&
           length(normalize(object.to_local.vector(camera.forward)) - Vec3{0, -1, 0}) < 1e-9 &&
           is_on_sample(0, 0) && is_on_sample(frame.width - 1, 0) &&
           is_on_sample(0, frame.height - 1);
}

}  // namespace

bool is_relief_frame(const kernel::FrameParameters& frame, const RenderOptions& options) {
    const kernel::Fields* const fields = frame.fields;
    if (frame.mesh != nullptr || fields == nullptr || fields->surfaces.size() != 1 ||
        !fields->point_clouds.empty() || !fields->unbounded_surfaces.empty() ||
        !fields->clouds.empty()) {
        return false;
    }
    const kernel::MarchedObject& object = fields->surfaces.front();
    const auto* const map = std::get_if<kernel::HeightMapView>(&object.kind);
    const bool needs_rays = options.samples != 1 || options.preset == Preset::fine ||
                            options.sun.radius_degrees || options.bounces || options.edges ||
                            frame.lighting.has_ground || frame.lighting.shows_environment;
    return map != nullptr && !object.material && !needs_rays &&
           are_pixels_samples(frame, object, *map);
}

Buffer<std::uint8_t> compute_relief_shadows(const kernel::FrameParameters& frame,
                                            const Canvas& canvas) {
    if (!frame.lighting.shadows || !frame.lighting.is_lit) {
        return {};
    }
    const kernel::MarchedObject& object = frame.fields->surfaces.front();
    return sweep_shadows(std::get<kernel::HeightMapView>(object.kind),
                         object.to_local.vector(to_vec3(frame.lighting.sun_direction)),
                         canvas.first_row, canvas.rows);
}

}  // namespace sunlit
