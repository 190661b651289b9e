// The camera, lighting and quality of an image. Whatever is unset comes from the preset.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <sunlit/buffer.hpp>
#include <sunlit/math.hpp>
#include <variant>

namespace sunlit {

/// The longest side of an image, in pixels.
inline constexpr int max_resolution = 65536;
inline constexpr int max_samples = 256;
inline constexpr int max_bounces = 64;

enum class Preset : std::uint8_t {
    /// One ray through each pixel's center, flat Lambert shading, hard shadows, no gamma.
    plain,
    /// Anti-aliasing, smooth normals, materials, sky light and a ground.
    standard,
    /// `standard` with more rays, soft shadows from the sun's disc, and indirect light.
    fine,
    /// Anti-aliased base colors, with no lighting.
    unlit,
};

/// A pinhole projection, in pixels. The center of the top left pixel is (0.5, 0.5). For an
/// orthographic camera, the focal lengths are pixels per unit of length.
struct Intrinsics {
    double focal_x = 0;
    double focal_y = 0;
    double center_x = 0;
    double center_y = 0;
};

/// With nothing set, a three-quarter view that frames the model tightly.
struct Camera {
    std::optional<Vec3> position;
    /// The point in the middle of the image.
    std::optional<Vec3> target;
    /// Around the up axis, counter-clockwise from above; at 0 the camera is south of the model.
    std::optional<double> yaw_degrees;
    /// Above the horizon; at 90 the camera looks straight down.
    std::optional<double> pitch_degrees;
    /// Magnifies the image.
    double zoom = 1;
    /// Vertical.
    double fov_degrees = 30;
    bool orthographic = false;
    /// Makes this one view of a turntable: the camera is carried this far around the up axis
    /// through its target, and automatic framing holds the model at every such angle.
    std::optional<double> turntable_degrees;

    /// Turns the camera clockwise around its view axis.
    double roll_degrees = 0;
    /// The height of the view, in the scene's units. It makes the camera orthographic.
    std::optional<double> ortho_height;
    /// Moves the view right and up without turning the camera, in widths and heights of the image.
    std::array<double, 2> lens_shift{};
    /// From the camera's axes (x right, y down, z forward) to the scene. It replaces the position,
    /// target and angles. So that views agree, the automatic sun then stays fixed in the scene, and
    /// there is no ground by default.
    std::optional<Transform> pose;
    /// Replace the field of view, zoom, `ortho_height` and lens shift.
    std::optional<Intrinsics> intrinsics;
};

struct NamedCamera {
    std::string name;
    Camera camera;
};

/// Where the light comes from: clockwise from north, and above the horizon.
/// An angle that is unset is the automatic sun's.
struct SunAngles {
    std::optional<double> azimuth_degrees;
    std::optional<double> elevation_degrees;
};

struct Sun {
    /// Angles, or a direction toward the sun. By default, over the camera's left shoulder.
    std::variant<SunAngles, Vec3> direction;
    std::optional<Color> color;
    /// The angular radius of its disc, which softens shadows; 0 to 45.
    std::optional<double> radius_degrees;
};

struct Background {
    Color color;
    bool transparent = false;
    /// Shows the environment instead of `color`.
    bool shows_environment = false;
};

/// Linear radiance in equirectangular projection. The first row is the zenith, the middle column
/// is north, and east is to its right.
struct EnvironmentImage {
    int width = 0;
    int height = 0;
    Buffer<Color> texels;
};

enum class EnvironmentPreset : std::uint8_t {
    /// Neutral soft boxes, which are arranged around the sun's azimuth.
    studio,
    /// A clear sky for the sun's elevation.
    sky,
    /// The CIE overcast sky. It hides the sun, unless `Sun::color` is set.
    overcast,
};

/// What lights the scene besides the sun.
struct Environment {
    std::variant<EnvironmentPreset, std::shared_ptr<const EnvironmentImage>> source;
    /// Around the up axis, clockwise from above.
    double rotation_degrees = 0;
};

/// A plane that cuts the scene. Closed solids are capped.
struct Section {
    /// 0, 1 or 2 for x, y or z.
    int axis = 2;
    double value = 0;
    /// Whether what lies below `value` is removed, instead of what lies above it.
    bool removes_below = false;
};

/// How a marched surface gets its normal.
enum class Normals : std::uint8_t { automatic, rays, gradient };

struct RenderOptions {
    int width = 1920;
    int height = 1080;
    Preset preset = Preset::standard;
    Camera camera;
    Sun sun;
    /// Replaces the colors and textures of every object.
    std::optional<Color> color;
    std::optional<Background> background;
    /// A floor under the model that shows nothing but its shadow.
    std::optional<bool> ground;
    bool shadows = true;
    /// Camera rays for each pixel.
    std::optional<int> samples;
    Normals normals = Normals::automatic;

    Environment environment;
    /// Of indirect diffuse light. By default `fine` has it everywhere, and `standard` in interiors.
    std::optional<int> bounces;
    /// In stops; 0 suits a sunlit exterior. When unset it is automatic, and brightens interiors.
    std::optional<double> exposure;
    /// Along the up axis. By default the ground is at the model's lowest point.
    std::optional<double> ground_height;
    /// Draws outlines and creases.
    bool edges = false;
    std::optional<Section> section;
    /// Whether the part that `section` removes still blocks light.
    bool section_shadows = false;
};

}  // namespace sunlit
