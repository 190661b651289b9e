#include "core/scene/auto_camera.hpp"

#include <algorithm>
#include <cmath>

#include "core/scene/camera.hpp"

namespace sunlit {
namespace {

/// The model fills this much of the image's width or height.
constexpr double fill_fraction = 0.9;
constexpr double automatic_sun_elevation_degrees = 50;
/// How far to the left of straight behind the camera the automatic sun stands.
constexpr double automatic_sun_turn_degrees = 58;
constexpr double max_shadow_distance_factor = 1.12;
constexpr int turntable_angle_count = 72;

struct Compass {
    Vec3 east;
    Vec3 north;
    Vec3 up;

    explicit Compass(Up axis)
        : east(get_up_frame(axis).x), north(-get_up_frame(axis).z), up(get_up_vector(axis)) {}

    /// Clockwise from north.
    [[nodiscard]] Vec3 get_direction(double azimuth_degrees, double elevation_degrees) const {
        const double azimuth = radians(azimuth_degrees);
        const double elevation = radians(elevation_degrees);
        return (north * std::cos(azimuth) + east * std::sin(azimuth)) * std::cos(elevation) +
               up * std::sin(elevation);
    }
};

/// Where the camera is, seen from its target.
struct Bearing {
    double yaw_degrees;
    double pitch_degrees;
};

/// The yaw from which the model is seen broadside. A model's front is at 0, and it is_fixed the
/// front unless the model is much thinner another way.
double find_broadside_yaw(const SupportFunction& model, const Compass& compass) {
    const auto compute_thickness = [&](double yaw) {
        const Vec3 direction = compass.get_direction(180 - yaw, 0);
        return model.support_distance(direction) + model.support_distance(-direction);
    };
    double broadside = 0;
    double min_thickness = compute_thickness(0) / 1.5;
    for (const double yaw : {-90, -60, -30, 30, 60}) {
        if (const double extent = compute_thickness(yaw); extent < min_thickness) {
            min_thickness = extent;
            broadside = yaw;
        }
    }
    return broadside;
}

/// What the camera leaves unsaid is a three-quarter view of the broad side, which the automatic sun
/// then lights. It looks further down on flat things.
Bearing choose_bearing(const SupportFunction& model, const Compass& compass, const Camera& camera) {
    const Vec3 size = model.bounds.size();
    const double across =
        std::min(std::abs(dot(size, compass.east)), std::abs(dot(size, compass.north)));
    const double flatness =
        std::clamp(1 - 2.5 * std::abs(dot(size, compass.up)) / std::max(across, 1e-300), 0.0, 1.0);
    return {camera.yaw_degrees ? *camera.yaw_degrees : find_broadside_yaw(model, compass) + 30,
            camera.pitch_degrees.value_or(24 + 16 * flatness)};
}

Bearing compute_bearing(const Compass& compass, Vec3 toward_camera) {
    const double east = dot(toward_camera, compass.east);
    const double south = -dot(toward_camera, compass.north);
    const double level = std::hypot(east, south);
    return {level > 0 ? std::atan2(east, south) / radians(1) : 0,
            std::atan2(dot(toward_camera, compass.up), level) / radians(1)};
}

void orient_view(View& view, const Compass& compass, Bearing bearing) {
    view.forward = -compass.get_direction(180 - bearing.yaw_degrees, bearing.pitch_degrees);
    view.right = compass.get_direction(90 - bearing.yaw_degrees, 0);
    view.up = cross(view.right, view.forward);
}

Vec3 compute_sun_direction(const Sun& sun, const Compass& compass, Bearing camera) {
    if (const auto* direction = std::get_if<Vec3>(&sun.direction)) {
        return normalize(*direction / std::max({std::abs(direction->x), std::abs(direction->y),
                                                std::abs(direction->z)}));
    }
    // Relief that is seen from above looks inside out unless it is lit from the top of the image.
    const double turn = camera.pitch_degrees > 75 ? 135 : automatic_sun_turn_degrees;
    const double elevation =
        std::copysign(automatic_sun_elevation_degrees, camera.pitch_degrees + 20);
    const auto& angles = std::get<SunAngles>(sun.direction);
    return compass.get_direction(angles.azimuth_degrees.value_or(180 - camera.yaw_degrees + turn),
                                 angles.elevation_degrees.value_or(elevation));
}

bool is_automatic(const Sun& sun) {
    const auto* angles = std::get_if<SunAngles>(&sun.direction);
    return angles != nullptr && !angles->azimuth_degrees && !angles->elevation_degrees;
}

/// Fits the image's four sides to the model, and to its shadow if `shadow_sun` is set.
class FrustumFit {
public:
    /// `slope` is half the image's width and height at depth 1.
    FrustumFit(const SupportFunction& model, const View& view, std::array<double, 2> slope,
               std::optional<Vec3> shadow_sun)
        : model_(model), view_(view), slope_(slope), shadow_sun_(shadow_sun) {
        const std::array<Vec3, 2> across{view.right, view.up};
        for (int axis = 0; axis < 2; ++axis) {
            const Vec3 lean = view.orthographic ? Vec3{} : view.forward * slope[axis];
            sides_[axis] = {across[axis] - lean, -across[axis] - lean};
            limits_[axis] = {compute_support(sides_[axis][0]), compute_support(sides_[axis][1])};
        }
    }

    /// The target that puts the model in the middle of the image.
    [[nodiscard]] Vec3 compute_centered_target() const {
        return model_.bounds.centre() + view_.right * ((limits_[0][0] - limits_[0][1]) / 2) +
               view_.up * ((limits_[1][0] - limits_[1][1]) / 2);
    }

    /// How far from `target` a perspective camera must stand to see everything. An orthographic
    /// one shows what a perspective one would show at the target.
    [[nodiscard]] double compute_min_distance(Vec3 target) const {
        const Vec3 offset = target - model_.bounds.centre();
        const double size = length(model_.bounds.size());
        double distance = size > 0 ? 1e-3 * size : 1;
        if (!view_.orthographic) {
            distance += std::max(0.0, compute_support(-view_.forward) + dot(offset, view_.forward));
        }
        for (int axis = 0; axis < 2; ++axis) {
            for (int side = 0; side < 2; ++side) {
                distance =
                    std::max(distance, (limits_[axis][side] - dot(offset, sides_[axis][side])) /
                                           slope_[axis]);
            }
        }
        return distance;
    }

private:
    [[nodiscard]] double compute_support(Vec3 direction) const {
        const double unshadowed = model_.support_distance(direction);
        if (!shadow_sun_) {
            return unshadowed;
        }
        // A point's shadow is a linear function of the point, so it is one more support query.
        const Vec3 up = get_up_vector(model_.up);
        const double run = dot(direction, *shadow_sun_) / dot(up, *shadow_sun_);
        return std::max(unshadowed, model_.support_distance(direction - up * run) -
                                        run * std::abs(dot(model_.bounds.size(), up)) / 2);
    }

    const SupportFunction& model_;
    View view_;
    std::array<double, 2> slope_;
    std::optional<Vec3> shadow_sun_;
    /// Outward normals of the image's sides, and the model's support distance along each.
    std::array<std::array<Vec3, 2>, 2> sides_;
    std::array<std::array<double, 2>, 2> limits_;
};

class Framer {
public:
    Framer(const SupportFunction& model, const RenderOptions& options, bool with_ground)
        : model_(model),
          options_(options),
          camera_(options.camera),
          compass_(model.up),
          half_height_(std::tan(radians(camera_.fov_degrees) / 2)),
          frames_shadow_(with_ground && options.shadows && is_automatic(options.sun)) {}

    [[nodiscard]] View compute_view() const {
        Pose pose = camera_.position ? compute_pose_from_position() : compute_automatic_pose();
        pose.bearing.yaw_degrees += camera_.turntable_degrees.value_or(0);
        View view = make_view(pose.bearing);
        view.target = pose.target;
        view.pixel_size = 2 * half_height_ / options_.height / camera_.zoom;
        if (camera_.orthographic) {
            view.pixel_size *= pose.distance;
        }
        if (camera_.orthographic && !camera_.position) {
            pose.distance =
                length(pose.target - model_.bounds.centre()) + length(model_.bounds.size());
        }
        const bool is_fixed = camera_.position && camera_.turntable_degrees.value_or(0) == 0;
        view.position = is_fixed ? *camera_.position : view.target - view.forward * pose.distance;
        return view;
    }

    [[nodiscard]] View compute_posed_view(const Transform& pose) const {
        View view = make_view(choose_bearing(model_, compass_, {}));
        view.position = pose.translation;
        view.forward = normalize(pose.z);
        view.right = normalize(cross(pose.y, pose.z));
        view.up = cross(view.right, view.forward);
        const double distance = std::max(dot(model_.bounds.centre() - view.position, view.forward),
                                         length(model_.bounds.size()) / 2);
        view.target = view.position + view.forward * distance;
        view.pixel_size = 2 * half_height_ / options_.height / camera_.zoom *
                          (camera_.orthographic ? distance : 1);
        return view;
    }

private:
    struct Pose {
        Bearing bearing;
        Vec3 target;
        double distance;
    };

    [[nodiscard]] View make_view(Bearing bearing) const {
        View view{.sun_direction = compute_sun_direction(options_.sun, compass_, bearing),
                  .orthographic = camera_.orthographic};
        orient_view(view, compass_, bearing);
        if (const double roll = radians(camera_.roll_degrees); roll != 0) {
            view.right = view.right * std::cos(roll) - view.up * std::sin(roll);
            view.up = cross(view.right, view.forward);
        }
        return view;
    }

    [[nodiscard]] Bearing override_bearing(Bearing bearing) const {
        return {camera_.yaw_degrees.value_or(bearing.yaw_degrees),
                camera_.pitch_degrees.value_or(bearing.pitch_degrees)};
    }

    [[nodiscard]] Pose compute_pose_from_position() const {
        const Vec3 position = camera_.position.value();
        const Vec3 away = position - camera_.target.value_or(model_.bounds.centre());
        const Bearing bearing = override_bearing(compute_bearing(compass_, away));
        const double distance = length(away) > 0 ? length(away) : length(model_.bounds.size()) / 2;
        return {bearing, camera_.target.value_or(position + make_view(bearing).forward * distance),
                distance};
    }

    [[nodiscard]] FrustumFit make_fit(Bearing bearing, bool includes_shadow = false) const {
        const View view = make_view(bearing);
        const double slope = half_height_ * fill_fraction;
        return {model_,
                view,
                {slope * options_.width / options_.height, slope},
                includes_shadow ? std::optional(view.sun_direction) : std::nullopt};
    }

    /// The camera backs away for the shadow only so far, since the model is the subject.
    [[nodiscard]] double compute_distance(Bearing bearing, Vec3 target) const {
        const double distance = make_fit(bearing).compute_min_distance(target);
        if (!frames_shadow_ || bearing.pitch_degrees <= 0) {
            return distance;
        }
        return std::min(max_shadow_distance_factor * distance,
                        make_fit(bearing, true).compute_min_distance(target));
    }

    [[nodiscard]] Pose compute_automatic_pose() const {
        const Bearing bearing = choose_bearing(model_, compass_, camera_);
        if (!camera_.turntable_degrees) {
            const Vec3 target =
                camera_.target.value_or(make_fit(bearing).compute_centered_target());
            return {bearing, target, compute_distance(bearing, target)};
        }
        Pose pose{bearing, camera_.target.value_or(model_.bounds.centre()), 0};
        for (int i = 0; i < turntable_angle_count; ++i) {
            const Bearing rotated{bearing.yaw_degrees + 360.0 * i / turntable_angle_count,
                                  bearing.pitch_degrees};
            pose.distance = std::max(pose.distance, compute_distance(rotated, pose.target));
        }
        return pose;
    }

    const SupportFunction& model_;
    const RenderOptions& options_;
    const Camera& camera_;
    Compass compass_;
    double half_height_;
    bool frames_shadow_;
};

}  // namespace

SupportFunction make_box_support_function(const Bounds& box, Up up) {
    return {box, up, [size = box.size()](Vec3 direction) {
                return dot(size,
                           {std::abs(direction.x), std::abs(direction.y), std::abs(direction.z)}) /
                       2;
            }};
}

Vec3 get_up_vector(Up up) { return get_up_frame(up).y; }

View compute_view(const SupportFunction& model, RenderOptions options, bool with_ground) {
    options.camera.orthographic |= options.camera.ortho_height.has_value();
    const Framer framer(model, options, with_ground);
    View view = options.camera.pose ? framer.compute_posed_view(*options.camera.pose)
                                    : framer.compute_view();
    apply_projection(view, options);
    return view;
}

}  // namespace sunlit
