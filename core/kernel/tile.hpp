// A tile of camera rays and what they hit: the data that tracing, marching and shading share.
// Everything is in the scene's working space (core/abi/working_space.hpp).
#pragma once

#include <cstdint>
#include <limits>
#include <sunlit/counters.hpp>
#include <sunlit/math.hpp>

#include "core/abi/frame_parameters.hpp"
#include "core/abi/material_view.hpp"
#include "simd/across_lanes.hpp"
#include "simd/vector3.hpp"

namespace sunlit::kernel {

using namespace simd;

inline constexpr float infinity = std::numeric_limits<float>::infinity();

SUNLIT_INLINE Vector to_vector(const Color& color) { return Float3{color.r, color.g, color.b}; }

// A packet is a block of rays four columns wide. Arrays over a tile hold its packets one after
// another, row by row, so a packet's values start at `packet * width`.
inline constexpr int packet_columns = 4;
inline constexpr int packet_rows = width / packet_columns;
inline constexpr int packets_across = tile_side / packet_columns;
inline constexpr int tile_rays = tile_side * tile_side;
inline constexpr int tile_packets = tile_rays / width;

/// Where each ray lies within a packet.
SUNLIT_INLINE Float get_lane_columns() { return to_float(Int::iota() & 3); }
SUNLIT_INLINE Float get_lane_rows() { return to_float(Int::iota() >> 2); }

/// Loading one of these into every lane is quicker than converting an int.
inline constexpr auto integers_as_floats = [] {
    std::array<float, tile_side> numbers{};
    for (int i = 0; i < tile_side; ++i) {
        numbers[i] = static_cast<float>(i);
    }
    return numbers;
}();

/// Where a packet's rays lie within the tile.
SUNLIT_INLINE Float get_packet_columns(unsigned packet) {
    return get_lane_columns() + integers_as_floats[packet % packets_across * packet_columns];
}
SUNLIT_INLINE Float get_packet_rows(unsigned packet) {
    return get_lane_rows() + integers_as_floats[packet / packets_across * packet_rows];
}

/// The index of a ray in a tile's arrays.
template <class Index>
SUNLIT_INLINE Index get_ray_index(Index column, Index row) {
    constexpr int row_bits = packet_rows - 1;
    return (row & ~row_bits) * tile_side + (column & ~3) * packet_rows + (row & row_bits) * 4 +
           (column & 3);
}

/// Ray (column, row) is at `get_origin + depth * get_direction`. Depth is measured along the view
/// axis, so directions are not of unit length in perspective. Columns and rows may be fractional.
struct TileRays {
    /// Ray (0, 0).
    Float3 origin;
    Float3 direction;
    /// What one column or row adds: to the direction in perspective, else to the origin.
    Float3 column_step;
    Float3 row_step;
    bool orthographic;
    /// The length of the longer step.
    float pixel_size;

    /// For a point `p` relative to `origin`: depth = p.forward, and (column, row) is
    /// (p.to_column, p.to_row), divided by the depth in perspective.
    Float3 forward;
    Float3 to_column;
    Float3 to_row;

    /// Rays beyond these are outside the image, and what they hit does not matter.
    int column_count;
    int row_count;

    [[nodiscard]] SUNLIT_INLINE Vector add_steps(const Float3& start, Float column,
                                                 Float row) const {
        return fma(Vector(column_step), column, fma(Vector(row_step), row, Vector(start)));
    }
    [[nodiscard]] SUNLIT_INLINE Vector get_origin(Float column, Float row) const {
        return orthographic ? add_steps(origin, column, row) : Vector(origin);
    }
    [[nodiscard]] SUNLIT_INLINE Vector get_direction(Float column, Float row) const {
        return orthographic ? Vector(direction) : add_steps(direction, column, row);
    }
    /// The distance between neighboring rays at this depth.
    [[nodiscard]] SUNLIT_INLINE Float get_footprint(Float depth) const {
        return orthographic ? Float(pixel_size) : depth * pixel_size;
    }
};

/// The rays through pixel (left, top) and onward, shifted from pixel centers by `offset`. Each
/// stands for a square of `step` pixels a side.
TileRays make_tile_rays(const FrameParameters& frame, int left, int top, Float2 offset = {},
                        int step = 1);

/// Whether a ray has a surface. Depth is infinite on a miss, and 0 for a ray that is left out.
SUNLIT_INLINE Mask is_hit(Float depth) { return (depth > 0) & (depth < infinity); }

SUNLIT_INLINE Float compute_sun_cosine(const Vector& normal, Mask hit,
                                       const Vector& sun_direction) {
    const Float cosine = dot(normal, sun_direction);
    return select(hit & (cosine > 0), cosine, Float(0));
}

/// Three values for each ray of a tile.
using ColorPlanes = float[3][tile_rays];

/// The nearest surface along each ray of a tile. Where there is none, only `depth` is defined.
struct alignas(64) GBuffer {
    float depth[tile_rays];
    /// The hit, lifted off the surface by its error, so that a shadow ray can start here.
    float position[3][tile_rays];
    /// The surface's own unit normal, turned toward the camera.
    float normal[3][tile_rays];
    /// Its cosine to the sun, or 0. Filled instead of it unless `FrameParameters::needs_normals`.
    float sunlight[tile_rays];
    /// Filled only if `FrameParameters::needs_ids`: the geometry index (see GeometryRecord), and
    /// for a mesh the index of the triangle in it.
    std::int32_t id[tile_rays];
    std::int32_t triangle[tile_rays];

    // Filled only if `FrameParameters::needs_materials`.
    /// The unit normal that light is computed with.
    float shading_normal[3][tile_rays];
    float albedo[3][tile_rays];
    float specular[tile_rays];
    float roughness[tile_rays];
    /// For each packet, the lanes for which the planes below are defined. Write them through
    /// core/kernel/shade/material.hpp.
    std::uint16_t extended_lanes[tile_packets];
    float metallic[tile_rays];
    float occlusion[tile_rays];
    float opacity[tile_rays];
    float transmission[tile_rays];
    float is_unlit[tile_rays];
    float emission[3][tile_rays];

    /// For each packet, the lanes that see a triangle's vertices in clockwise order.
    std::uint16_t clockwise_lanes[tile_packets];
};

/// Rays that share a direction. Neighbors in the arrays should be neighbors in space.
struct ShadowRays {
    /// A unit vector.
    Float3 direction;
    const float* origin[3];
    /// How much light gets through, which each occluder multiplies. Where it starts at 0 there is
    /// no ray, and the origin may hold anything.
    float* light;
    /// A multiple of `width`, and at most `tile_rays`.
    int count;
    /// Whether these are a few of many rays that gather sky light, and so may be coarser.
    bool toward_sky = false;
    /// Surfaces that stop less than this fraction of the light do not block the rays.
    float min_opacity = min_blocking_opacity;
};

/// The participating media in front of each ray's surface, such as cloud or haze.
struct alignas(64) VolumeSample {
    /// The fraction of the surface's light that gets through.
    float transmittance[tile_rays];
    /// The light that the volume itself sends to the camera.
    float light[3][tile_rays];
};

}  // namespace sunlit::kernel
