// Triangle meshes and point clouds, as plain data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <sunlit/buffer.hpp>
#include <sunlit/material.hpp>
#include <sunlit/math.hpp>
#include <vector>

namespace sunlit {

/// The most triangles, vertices or points that a scene may hold.
inline constexpr std::size_t max_primitives = 2'000'000'000;

/// Three indices.
using Triangle = std::array<std::uint32_t, 3>;
/// Marks a corner that has no normal or texture coordinate, or a triangle with no material.
inline constexpr std::uint32_t no_index = 0xffffffff;

/// A named piece of a model: an OBJ group, a glTF node, a 3MF item or a scene file's object.
/// Its address is its identity, so several objects or triangle ranges may share one.
struct Part {
    std::string name;
    std::shared_ptr<const Part> parent;
};

/// The triangles from `first_triangle` up to the next range, or to the end of the mesh.
struct PartRange {
    std::shared_ptr<const Part> part;
    std::uint32_t first_triangle = 0;
};

/// How the points of a cloud are drawn.
enum class PointShape : std::uint8_t {
    /// Discs where the points have normals or sample a surface, and spheres elsewhere. Spheres
    /// throughout if `Mesh::point_radius` is set.
    automatic,
    sphere,
    /// Oriented by the points' normals, or else by a plane fitted to their neighbors.
    disc,
};

/// Triangles or, when there are none, a point cloud. Only `positions` is required.
/// Triangles with no area, or with a corner that is not finite, are not drawn.
struct Mesh {
    /// Names the mesh in messages.
    std::string name;
    /// Added to every position, so that georeferenced models keep their precision in floats.
    Vec3 origin;
    Buffer<Float3> positions;
    Buffer<Triangle> triangles;

    /// One for each position, unless `normal_indices` has an entry for each triangle.
    Buffer<Float3> normals;
    Buffer<Triangle> normal_indices;
    /// One for each position, unless `uv_indices` has an entry for each triangle.
    Buffer<Float2> uvs;
    Buffer<Triangle> uv_indices;
    /// One for each position.
    Buffer<Rgba8> colors;

    std::vector<Material> materials;
    /// One for each triangle. When empty, every triangle has the first material, if there is one.
    Buffer<std::uint32_t> material_indices;
    /// One for each material, or empty.
    std::vector<std::string> material_names;

    /// The size of a point cloud's points; 0 takes it from their spacing.
    double point_radius = 0;

    /// In rising order from triangle 0. When empty, the mesh is one part.
    std::vector<PartRange> parts;

    PointShape point_shape = PointShape::automatic;
    // Attributes of a point cloud. Each is empty, or has one entry for each position.
    /// Minimum radii, such as those of Gaussian splats. A `point_radius` above 0 replaces them.
    Buffer<float> point_radii;
    /// The strength of each lidar return. Only the relative values matter.
    Buffer<std::uint16_t> intensities;
    /// ASPRS class codes, as in LAS: 2 is ground and 6 is building.
    Buffer<std::uint8_t> classifications;

    /// One for each position, or none; see `UvMapping::uses_secondary_uvs`.
    Buffer<Float2> secondary_uvs;
    /// Whether triangles without normals are shaded flat. Otherwise their normals are smoothed.
    bool is_flat_shaded = false;
};

}  // namespace sunlit
