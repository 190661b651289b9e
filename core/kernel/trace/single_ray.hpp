// One incoherent ray, and its tests against a node's boxes and a leaf's triangles.
#pragma once

#include <cmath>

#include "core/kernel/trace/mesh_rays.hpp"

namespace sunlit::kernel {

struct SingleRay {
    Quad origin;
    Quad inverse_direction;
    /// Keeps a ray that runs exactly along a box's far face inside the box.
    Quad exit_margin;
    /// For each axis, the offsets among a node's floats of the entry and exit faces.
    IntQuad near_faces;
    IntQuad far_faces;
    /// The direction's longest axis comes last in `axes`; `shear` maps the direction to that axis.
    Quad shear;
    std::array<std::uint8_t, 4> axes;
    float t_min;
    float t_max;
    /// The leaf of the nearest hit so far, with a count of 0 if there is none, and its instance.
    bvh::NodeRef hit_leaf;
    const InstanceView* hit_instance;
    /// Converts the caller's t to a working one.
    double t_scale;
    /// In the RayBatch.
    int index;

    /// Returns false if the ray can hit nothing. The direction is scaled so that its longest
    /// component is 1 or -1.
    SUNLIT_INLINE bool initialize(const RayBatch& batch, int ray_index) {
        index = ray_index;
        hit_leaf = {0, 0};
        hit_instance = nullptr;
        const Ray& ray = batch.rays[ray_index];
        const Vec3 from = batch.space.to_working(ray.origin);
        origin = Quad{float(from.x), float(from.y), float(from.z)};
        const Quad direction{ray.direction[0], ray.direction[1], ray.direction[2]};
        const IntQuad signs = std::bit_cast<IntQuad>(direction) >> 31;
        const Quad size = simd::abs(direction);
        const float longest = max_xyz(size)[0];
        const Quad inverse_size = simd::min(make_quad(1e30f), longest / size);
        inverse_direction = signs != 0 ? -inverse_size : inverse_size;
        exit_margin = inverse_size * 1e-12f;
        const IntQuad lower_faces = IntQuad{0, 1, 2} * bvh::node_width;
        near_faces = lower_faces + (signs & 3 * bvh::node_width);
        far_faces = lower_faces + (~signs & 3 * bvh::node_width);

        const int main_axis = int{size[0] != longest} << int{size[1] != longest};
        static constexpr std::array<std::uint8_t, 4> cycles[] = {{1, 2, 0}, {2, 0, 1}, {0, 1, 2}};
        axes = cycles[main_axis];
        shear = direction * (-1 / ray.direction[main_axis]);

        t_scale = batch.space.scale * longest;
        t_min = std::max(0.0f, static_cast<float>(ray.t_min * t_scale));
        t_max = std::min(static_cast<float>(ray.t_max * t_scale), bvh::empty_bound);
        const float magnitude = std::abs(origin[0]) + std::abs(origin[1]) + std::abs(origin[2]);
        return magnitude < 1e15f && size[0] + size[1] + size[2] < infinity && longest > 1e-37f &&
               ray.t_min <= ray.t_max && t_max > 0;
    }

    struct BoxHits {
        Mask8 mask;
        Float8 t_enter;
    };

    [[nodiscard]] SUNLIT_INLINE BoxHits intersect_boxes(const bvh::Node& node) const {
        const auto* const faces = reinterpret_cast<const float*>(&node);
        Float8 enter = t_min;
        Float8 exit = t_max;
        for (int axis = 0; axis < 3; ++axis) {
            const std::uint32_t near = near_faces[axis];
            const std::uint32_t far = far_faces[axis];
            enter =
                max(enter, (Float8::load(faces + near) - origin[axis]) * inverse_direction[axis]);
            exit = min(exit, fma(Float8::load(faces + far) - origin[axis], inverse_direction[axis],
                                 exit_margin[axis]));
        }
        // Rounding can put the exit just before the entry of a flat box.
        return {enter <= exit * (1 + 0x1p-20f), enter};
    }

    struct PacketHits {
        EdgeTest edges;
        /// Infinite on a miss.
        Float t;
    };

    [[nodiscard]] SUNLIT_INLINE PacketHits intersect_packet(const MeshView& mesh,
                                                            const InstanceView* instance,
                                                            bvh::NodeRef leaf, int start) const {
        const TriangleRows rows(mesh.get_bvh(instance), instance, leaf, start);
        Float x[3];
        Float y[3];
        Float z[3];
        for (int k = 0; k < 3; ++k) {
            const auto load_relative = [&](int axis) { return rows.load(k, axis) - origin[axis]; };
            z[k] = load_relative(axes[2]);
            x[k] = fma(z[k], shear[axes[0]], load_relative(axes[0]));
            y[k] = fma(z[k], shear[axes[1]], load_relative(axes[1]));
        }
        const EdgeTest edges(x, y);
        const Float t = edges.interpolate(z) * inverse_direction[axes[2]];
        Mask hit = edges.is_inside() & (t > t_min) & (Int::iota() < Int(leaf.count - start));
        if (mesh.materials.has_filter) [[unlikely]] {
            hit = Mask::from_bits(filter_leaf_hits(mesh, instance, leaf, Int::iota() + start,
                                                   EdgeTest(edges), bits(hit & (t <= t_max))));
        }
        return {edges, select(hit, t, Float(infinity))};
    }

    /// The t of a leaf's hits, folded into one packet; infinite on a miss.
    [[nodiscard]] SUNLIT_INLINE Float intersect_leaf(const MeshView& mesh,
                                                     const InstanceView* instance,
                                                     bvh::NodeRef leaf) const {
        const Float t = intersect_packet(mesh, instance, leaf, 0).t;
        return width < bvh::max_leaf_size && leaf.count > width
                   ? min(t, intersect_packet(mesh, instance, leaf, width).t)
                   : t;
    }
};

/// Replaces the ray's hit with a nearer one on an instance, or with `any_hit` the first one found.
void intersect_instances(const MeshView& mesh, SingleRay& ray, bool any_hit);

/// Writes the ray's entries of `batch.hits` and `batch.shading_normals`.
void store_hit(const MeshView& mesh, const SingleRay& ray, const RayBatch& batch);

}  // namespace sunlit::kernel
