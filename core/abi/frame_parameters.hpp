// Everything that a kernel is told about a frame. Only plain data crosses into a kernel, and all
// positions are in the scene's working space (core/abi/working_space.hpp).
#pragma once

#include <sunlit/image.hpp>
#include <sunlit/math.hpp>
#include <sunlit/options.hpp>

#include "core/abi/environment_view.hpp"
#include "core/abi/light_transport.hpp"

namespace sunlit::kernel {

/// Camera rays descend the BVH in square tiles of this side.
inline constexpr int tile_side = 64;

/// Multisampled images are made in square patches, each with one grid of sky visibility. The grid
/// is two tiles of rays across, including a margin; each of its points stands for
/// `Sampling::sky_step` pixels a side.
inline constexpr int sky_margin = 4;
inline constexpr int sky_side = 2 * tile_side - 2 * sky_margin;
inline constexpr int max_sky_step = 4;
static_assert(band_alignment % tile_side == 0 && band_alignment % (sky_side * max_sky_step) == 0);

/// The sky's directions are interleaved over squares of this many grid points a side.
inline constexpr int sky_period = 4;

struct MeshView;
struct Fields;
struct GeometryRecord;

struct CameraParameters {
    Vec3 position;
    /// Unit vectors.
    Vec3 right;
    Vec3 down;
    Vec3 forward;
    /// At depth 1 in perspective, at any depth when orthographic.
    double pixel_size = 0;
    bool orthographic = false;
    /// What a length of 1 is in the scene's own units.
    double scene_unit = 1;
    /// Added to depths in the AOV, for a camera that stands in for a more distant one.
    double depth_offset = 0;
    /// As in `View`.
    double pixel_aspect = 1;
    std::array<double, 2> center_offset{};
};

/// Light sources are already multiplied by `exposure`.
struct Lighting {
    /// Unit vectors.
    Float3 up;
    Float3 sun_direction;
    /// What a white surface reflects when it faces the sun, or the open sky.
    Color sun;
    Color sky;
    EnvironmentView environment;
    float exposure = 1;
    /// False in the `unlit` preset.
    bool is_lit = true;
    Color background;
    bool transparent = false;
    bool shows_environment = false;
    /// Whether the caller chose the background, in which case a landscape shows no sky.
    bool has_background = false;
    /// Whether the sun casts shadows.
    bool shadows = true;
    /// Multiplies every surface in the `plain` preset, and replaces its color in the others.
    bool has_color = false;
    Color color{1, 1, 1};
    /// A shadow catcher, this far along `up`.
    bool has_ground = false;
    float ground_height = 0;
};

struct SkyRay {
    Float3 direction;
    /// The environment's luminance over the direction's probability density, relative to the mean.
    float weight;
};

/// `ray_count` rays for each point of a `sky_period` square in turn.
struct SkyRays {
    const SkyRay* rays = nullptr;
    int ray_count = 0;
};

/// Where the rays of a multisampled image go.
struct Sampling {
    /// From the pixel's center, in pixels.
    const Float2* offsets = nullptr;
    int sample_count = 1;
    /// Whether only pixels that differ from their neighbors need more than the first sample.
    bool is_adaptive = false;
    /// `sun_ray_count` for each sample in turn, spread over the sun's disc.
    const Float3* sun_directions = nullptr;
    int sun_ray_count = 1;
    /// From the model, over the sphere; from the ground, over its upper half.
    SkyRays model_sky;
    SkyRays ground_sky;
    int sky_step = 1;
    /// Metals and dielectrics reflect the scene up to these roughnesses.
    float max_traced_metal_roughness = 0;
    float max_traced_dielectric_roughness = 0;
    /// For each sample, a microfacet slope for a GGX alpha of 1. Null for mirror rays only.
    const Float2* reflection_slopes = nullptr;
};

/// Triangles are removed where `sign * position[axis] > offset`.
struct SectionPlane {
    bool is_enabled = false;
    /// Whether the removed triangles still block light.
    bool casts_shadows = false;
    int axis = 0;
    float sign = 1;
    float offset = 0;
};

struct FrameParameters {
    int width = 0;
    int height = 0;
    CameraParameters camera;
    Lighting lighting;
    Sampling sampling;
    IndirectLightView indirect;
    SectionPlane section;
    /// Null when the scene has no triangles, or nothing to march.
    const MeshView* mesh = nullptr;
    const Fields* fields = nullptr;
    const GeometryRecord* geometries = nullptr;
    /// For the relief integrator: null, or 1 for each pixel of the canvas that is in shadow.
    const std::uint8_t* relief_shadows = nullptr;

    /// False for the `plain` preset.
    bool needs_materials = false;
    bool needs_ids = false;
    /// False if all that is asked of a triangle's normal is its cosine to the sun.
    bool needs_normals = true;
    bool draws_edges = false;
    Normals normals = Normals::automatic;
};

}  // namespace sunlit::kernel
