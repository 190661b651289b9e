// A scene's triangles, as kernels see them: one BVH of flattened meshes, and a top-level BVH of
// instances that share bottom-level BVHs (BLASes).
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <sunlit/math.hpp>

#include "core/abi/material_view.hpp"
#include "core/abi/triangle_bvh_view.hpp"

namespace sunlit {

class VertexNormalCache;

namespace kernel {

/// A camera hit stores its instance in 24 bits.
inline constexpr std::size_t max_instance_count = 16'000'000;

/// Kernels identify what a ray hit by a geometry index: first the scene's MeshInstances, then its
/// other objects, each in scene order. This holds the public numbers of one.
struct GeometryRecord {
    /// The `Canvas::id` of its first triangle, or of itself if it has none.
    std::uint64_t first_id;
    /// The index in `Scene::objects`.
    std::uint32_t object_index;
    bool has_triangles;
    /// Whether its transform reverses the winding.
    bool is_mirrored;
};

struct TriangleId {
    /// The index of the MeshInstance, which is also its geometry index.
    std::uint32_t instance;
    /// The index in that instance's mesh.
    std::uint32_t triangle;

    friend auto operator<=>(const TriangleId&, const TriangleId&) = default;
};

/// The primitives of a BVH from `first_primitive` up to the next range belong to `instance`.
struct InstanceRange {
    std::uint32_t first_primitive;
    std::uint32_t instance;
};

inline TriangleId identify_primitive(std::span<const InstanceRange> ranges,
                                     std::uint32_t primitive) {
    const InstanceRange& range = std::ranges::upper_bound(ranges.subspan(1), primitive, {},
                                                          &InstanceRange::first_primitive)[-1];
    return {range.instance, primitive - range.first_primitive};
}

/// A transformed BLAS. Its boxes are tested in its own (object) space. Its triangles are
/// transformed to the scene's working (world) space and tested there, so that all kinds of ray see
/// the same vertices, exactly as in a flattened mesh.
struct InstanceView {
    bvh::TriangleBvhView bvh;
    /// The rows of the affine transform, and the rounding error of its translation column.
    float to_world[3][4];
    Float3 translation_error;
    /// A bound on the terms of any transformed coordinate, which scales their rounding error.
    float magnitude;
    /// The rows of the inverse of the linear part.
    Float3 to_object[3];
    /// Times a world-space magnitude, the object-space box padding that covers its rounding error.
    Float3 padding_scale;
    /// See TriangleId.
    std::uint32_t instance_index;
    /// The index in `MeshView::normals`.
    std::uint32_t bvh_index;

    [[nodiscard]] Vec3 get_translation() const {
        return {to_world[0][3], to_world[1][3], to_world[2][3]};
    }
    [[nodiscard]] Vec3 transform_to_object(Vec3 vector) const {
        return {dot(to_vec3(to_object[0]), vector), dot(to_vec3(to_object[1]), vector),
                dot(to_vec3(to_object[2]), vector)};
    }
    /// The box padding for rays from `origin`, which is in world space, minus the translation.
    [[nodiscard]] Float3 get_padding(Vec3 origin) const {
        return to_float3(
            to_vec3(padding_scale) *
            (std::max({std::abs(origin.x), std::abs(origin.y), std::abs(origin.z)}) + magnitude));
    }
    /// Returns c such that `dot(c, p)` is `dot(covector, to_world * p)`, without the translation.
    [[nodiscard]] Vec3 pull_back(Vec3 covector) const {
        const auto get_row = [&](int i) {
            return Vec3{to_world[i][0], to_world[i][1], to_world[i][2]};
        };
        return get_row(0) * covector.x + get_row(1) * covector.y + get_row(2) * covector.z;
    }
};

enum class LeafState : std::uint8_t { missing, being_written, ready };

/// The vertex normals of one BVH, in its space, packed as in core/abi/packed_normal.hpp.
struct NormalsView {
    /// A leaf of n triangles is three rows of n, starting at three times its first index.
    const std::int32_t* rows = nullptr;
    /// At each leaf's first index. Unless that is `ready`, call `compute_rows`.
    const std::atomic<LeafState>* states = nullptr;
    VertexNormalCache* cache = nullptr;
    void (*compute_rows)(VertexNormalCache& cache, bvh::NodeRef leaf, std::int32_t* rows) = nullptr;
};

/// Functions that take an `instance` pointer use null for the flattened BVH.
struct MeshView {
    bvh::TriangleBvhView flattened;
    std::span<const InstanceRange> flattened_ranges;
    /// Null if there are no instances. A leaf's `first` is an index in `instances`.
    const bvh::Node* instance_nodes = nullptr;
    const InstanceView* instances = nullptr;
    const GeometryRecord* geometries = nullptr;

    /// For the flattened BVH and then each BLAS. Null unless shading normals are needed.
    const NormalsView* normals = nullptr;
    MaterialView materials;

    [[nodiscard]] const bvh::TriangleBvhView& get_bvh(const InstanceView* instance) const {
        return instance == nullptr ? flattened : instance->bvh;
    }
    [[nodiscard]] TriangleId identify_triangle(const InstanceView* instance, bvh::NodeRef leaf,
                                               int triangle) const {
        const std::uint32_t primitive = get_bvh(instance).get_primitive_index(leaf, triangle);
        return instance == nullptr ? identify_primitive(flattened_ranges, primitive)
                                   : TriangleId{instance->instance_index, primitive};
    }
};

}  // namespace kernel
}  // namespace sunlit
