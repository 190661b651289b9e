#include "core/scene/validate_options.hpp"

#include <format>

#include "core/scene/options/option_table.hpp"

namespace sunlit {
namespace {

void validate_pose(const Transform& pose) {
    // The axes may be scaled, and rounded as files round them.
    const auto& [x, y, z, position] = pose;
    if (!is_finite(position) ||
        !(pose.determinant() > 0.9999 * length(x) * length(y) * length(z))) {
        throw Error(
            "camera.pose is not a finite rotation and translation: its axes must be perpendicular "
            "and right-handed");
    }
}

void validate_intrinsics(const Intrinsics& intrinsics) {
    const auto [focal_x, focal_y, center_x, center_y] = intrinsics;
    constexpr Range center_range{-1e6, 1e6};
    if (!positive_range.contains(focal_x) || !Range{0.01, 100}.contains(focal_y / focal_x) ||
        !center_range.contains(center_x) || !center_range.contains(center_y)) {
        throw Error(
            std::format("camera.intrinsics = {}, {}, {}, {} is invalid: the focal lengths must be "
                        "positive and within a factor of 100, and the center in {}",
                        focal_x, focal_y, center_x, center_y, center_range.to_string()));
    }
}

/// The rules that involve several options.
void validate_camera(const Camera& camera) {
    if (!angle_range.contains(camera.turntable_degrees.value_or(0))) {
        throw Error("camera.turntable_degrees is outside " + angle_range.to_string());
    }
    if (camera.pose) {
        validate_pose(*camera.pose);
    }
    if (camera.intrinsics) {
        validate_intrinsics(*camera.intrinsics);
    }
    if (!camera.position || !camera.target) {
        return;
    }
    if (*camera.position == *camera.target) {
        throw Error("camera.position and camera.target are the same point; move one of them");
    }
    if (camera.yaw_degrees || camera.pitch_degrees) {
        throw Error(
            "camera.position and camera.target already fix the direction; leave out one of them, "
            "or camera.yaw and camera.pitch");
    }
}

}  // namespace

void validate_options(const RenderOptions& options) {
    Configuration configuration{.image = options};
    for (const Option& option : get_option_table()) {
        try {
            if (option.validate && option.scope == OptionScope::image) {
                option.validate(configuration);
            }
        } catch (const Error& error) {
            throw Error(std::format("{} = {}", option.key, error.what()));
        }
    }
    validate_camera(options.camera);
}

}  // namespace sunlit
