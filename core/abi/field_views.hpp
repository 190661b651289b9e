// The marched objects as the kernels see them: plain data that points into a FieldSet.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <sunlit/fields.hpp>
#include <sunlit/mesh.hpp>
#include <variant>

#include "core/abi/mesh_view.hpp"
#include "core/abi/packed_normal.hpp"

namespace sunlit::kernel {

/// Stands for infinity where products and differences must stay finite.
inline constexpr float max_extent = 1e15f;

/// One instruction of a stack machine: a shape pushes its distance, an operation merges the top
/// two.
struct ShapeInstruction {
    enum class Code : std::uint8_t {
        sphere,
        box,
        torus,
        plane,
        mandelbulb,
        menger_sponge,
        custom,
        unite,
        intersect,
        subtract,
    };
    Code code = Code::sphere;
    Float3 center{};
    /// Half the sides of a box or of a custom shape's bounds; a torus's axis; a plane's normal.
    Float3 vector{};
    /// A sphere's or ring's radius; a fractal's scale; one unit of a custom shape's own lengths.
    float size = 0;
    /// A box's rounding; a tube's radius; an operation's blend.
    float rounding = 0;
    int power = 0;
    int iterations = 0;
    std::optional<Color> color;

    const BatchFunction* function = nullptr;
    /// `center` in the function's own coordinates.
    Float3 function_center{};
    float max_gradient = 1;
};

struct ShapeView {
    std::span<const ShapeInstruction> instructions;
};

/// A plane on its own, which needs no marching.
struct PlaneView {
    ShapeInstruction plane;
};

/// A sphere on its own, likewise.
struct SphereView {
    ShapeInstruction sphere;
};

/// In units of the feature size.
struct TerrainView {
    std::int32_t seed = 0;
    int octaves = 0;
    float height = 0;
    float roughness = 0;
    float ridges = 0;
    float water_level = -max_extent;
    float visibility = 0;
    Palette palette = Palette::alpine;
};

/// In units of cells, with y = (value - base_value) * value_scale.
struct HeightMapView {
    const float* values = nullptr;
    int column_count = 0;
    int row_count = 0;
    float base_value = 0;
    float value_scale = 0;
    /// The y of the highest sample.
    float height = 0;
    Palette palette = Palette::atlas;
    /// The palette runs from 0 to 1 as `y * palette_scale + palette_offset`.
    float palette_scale = 0;
    float palette_offset = 0;
    /// Null, or an image over the palette, whose (u, v) is `(x, z) * drape_scale + drape_offset`.
    const TextureRecord* drape = nullptr;
    Float2 drape_scale{};
    Float2 drape_offset{};

    /// The pyramid. Entry (i, j) of the level with a stride of s cells bounds the window of 2s by
    /// 2s cells from (i * s, j * s). Windows overlap, so that one entry covers any box of side s.
    /// An entry holds the highest y in its upper 16 bits, and minus the lowest in the others, both
    /// in `height_step`s.
    const std::int32_t* pyramid = nullptr;
    int pyramid_pitch = 0;
    float height_step = 0;

    /// Level n has a stride of 2^n cells.
    static constexpr int top_level = 17;
    static constexpr int height_step_count = 32767;
    /// The levels lie one under another, so that each lane can find its own by arithmetic:
    /// level n starts on row `row_count - floor(2 * row_count / stride) + level_row_gap * n`.
    static constexpr int level_row_gap = 2;
};

/// In units of half the ellipsoid's shortest width, from its center.
struct CloudView {
    Float3 radii{};
    std::int32_t seed = 0;
    /// The core's optical depth over a unit of length.
    float extinction = 0;
    float billows = 0;
    Color color;
    /// Above 0 for a cloud that is drawn as a solid.
    float threshold = 0;
};

/// In working space and in BVH order; see core/accel/point_cloud/point_bvh.hpp.
struct PointCloudView {
    static constexpr std::int32_t no_normal = pack_normal(512, 512, 512);

    const bvh::Node* nodes = nullptr;
    std::array<const float*, 3> centers{};
    const float* radii = nullptr;
    /// Packed, with either sign. Null unless one of the next two is set.
    const std::int32_t* normals = nullptr;
    /// Whether the points that have a normal are discs. All others are spheres.
    bool has_discs = false;
    /// Whether `normals` are accurate enough to shade with. Otherwise a plane is fitted at each
    /// hit.
    bool has_shading_normals = false;
    int count = 0;
    std::int32_t id = 0;

    /// Each point's index in `colors`, which multiply the material's color and may be null.
    const std::uint32_t* point_indices = nullptr;
    const Rgba8* colors = nullptr;
    /// The linear value of each sRGB byte.
    const float* srgb_to_linear = nullptr;
    MaterialSample material{};
};

/// Each object is marched in a local space of its own, described with its kind.
struct MarchedObject {
    std::variant<ShapeView, PlaneView, SphereView, TerrainView, HeightMapView, CloudView> kind;
    /// From the working space.
    Transform to_local;
    /// The local box that holds the object; its sides may be `max_extent`.
    Float3 lower{};
    Float3 upper{};
    /// Queries have no pixels; they omit the detail that is smaller than this local length.
    float query_footprint = 0x1p-12f;
    /// How far a ray that starts in the box is followed.
    float range = max_extent;
    std::int32_t id = 0;
    /// Replaces the object's own colors.
    std::optional<MaterialSample> material;
};

struct Fields {
    /// A top-level BVH whose leaves are the `surfaces` and then the `point_clouds`; null if there
    /// are none.
    const bvh::Node* surface_nodes = nullptr;
    std::span<const MarchedObject> surfaces;
    std::span<const PointCloudView> point_clouds;
    /// Planes and terrain, which no box holds.
    std::span<const MarchedObject> unbounded_surfaces;
    /// A top-level BVH of the volumes; null if there are none.
    const bvh::Node* cloud_nodes = nullptr;
    std::span<const MarchedObject> clouds;
    /// The terrain whose haze fills the air, if there is one.
    const MarchedObject* haze_terrain = nullptr;

    /// Null if that leaf of `surface_nodes` is one of the `surfaces`.
    [[nodiscard]] const PointCloudView* find_point_cloud(std::uint32_t leaf) const {
        return leaf < surfaces.size() ? nullptr : &point_clouds[leaf - surfaces.size()];
    }
};

}  // namespace sunlit::kernel
