#include "core/kernel/trace/single_ray.hpp"

#include "core/abi/traverse_bvh.hpp"
#include "core/kernel/trace/hit_triangles.hpp"

namespace sunlit::kernel {
namespace {

/// A ray in an instance's object space, for box tests. Its t is that of the world-space ray.
class ObjectRay {
public:
    SUNLIT_INLINE ObjectRay(const InstanceView& instance, const SingleRay& ray) : ray_(ray) {
        const Vec3 relative =
            Vec3{ray.origin[0], ray.origin[1], ray.origin[2]} - instance.get_translation();
        const Vec3 origin = instance.transform_to_object(relative);
        const Vec3 direction = instance.transform_to_object(
            Vec3{ray.shear[0], ray.shear[1], ray.shear[2]} * -ray.inverse_direction[ray.axes[2]]);
        const Float3 padding = instance.get_padding(relative);
        for (int axis = 0; axis < 3; ++axis) {
            is_negative_[axis] = std::signbit(direction[axis]);
            inverse_direction_[axis] = std::clamp(1 / direction[axis], -1e30, 1e30);
            near_origin_[axis] = origin[axis] + std::copysign(padding[axis], direction[axis]);
            far_origin_[axis] = origin[axis] - std::copysign(padding[axis], direction[axis]);
        }
    }

    [[nodiscard]] SUNLIT_INLINE SingleRay::BoxHits intersect_boxes(const bvh::Node& node) const {
        Float8 enter = ray_.t_min;
        Float8 exit = ray_.t_max;
        for (int axis = 0; axis < 3; ++axis) {
            const float* const near = (is_negative_[axis] ? node.upper : node.lower)[axis];
            const float* const far = (is_negative_[axis] ? node.lower : node.upper)[axis];
            enter =
                max(enter, (Float8::load(near) - near_origin_[axis]) * inverse_direction_[axis]);
            exit = min(exit, (Float8::load(far) - far_origin_[axis]) * inverse_direction_[axis]);
        }
        return {enter <= exit * (1 + 0x1p-20f), enter};
    }

private:
    const SingleRay& ray_;
    Float3 inverse_direction_;
    /// The origin, shifted each way by the box padding.
    Float3 near_origin_;
    Float3 far_origin_;
    bool is_negative_[3];
};

SUNLIT_INLINE bvh::ChildDistances<float> to_child_distances(const SingleRay::BoxHits& hits) {
    bvh::ChildDistances<float> children{bits(hits.mask)};
    (hits.t_enter * (1 - 0x1p-20f)).store(children.distances.data());
    return children;
}

SUNLIT_INLINE Float3 extract_lane(const Vector& v, int lane) {
    return {v.x[lane], v.y[lane], v.z[lane]};
}

}  // namespace

void intersect_instances(const MeshView& mesh, SingleRay& ray, bool any_hit) {
    const auto visit_instance = [&](bvh::NodeRef top_leaf) {
        const InstanceView* const instance = mesh.instances + top_leaf.first;
        const ObjectRay object_ray(*instance, ray);
        const auto visit_leaf = [&](bvh::NodeRef leaf) {
            const float t = reduce_min(ray.intersect_leaf(mesh, instance, leaf));
            if (!(t <= ray.t_max)) {
                return true;
            }
            ray.t_max = t;
            ray.hit_leaf = leaf;
            ray.hit_instance = instance;
            return !any_hit;
        };
        return bvh::traverse_bvh(
            instance->bvh.nodes,
            [&](const bvh::Node& node) {
                return to_child_distances(object_ray.intersect_boxes(node));
            },
            visit_leaf, ray.t_max);
    };
    bvh::traverse_bvh(
        mesh.instance_nodes,
        [&](const bvh::Node& node) { return to_child_distances(ray.intersect_boxes(node)); },
        visit_instance, ray.t_max);
}

void store_hit(const MeshView& mesh, const SingleRay& ray, const RayBatch& batch) {
    Hit& hit = batch.hits[ray.index] = Hit{};
    const InstanceView* const instance = ray.hit_instance;
    for (int start = 0; start < int(ray.hit_leaf.count); start += width) {
        const auto [edges, t] = ray.intersect_packet(mesh, instance, ray.hit_leaf, start);
        const unsigned nearest = bits(t == ray.t_max);
        if (nearest == 0) {
            continue;
        }
        const int lane = std::countr_zero(nearest);
        const auto [a, b, c] =
            load_triangles(mesh.get_bvh(instance), instance, ray.hit_leaf, start);
        const Vector normal = normalize(cross(b - a, c - a));
        const Float inverse_total = 1.0f / edges.get_total();
        const Float b1 = edges.weight[1] * inverse_total;
        const Float b2 = edges.weight[2] * inverse_total;
        // A point from the barycentrics lies on the triangle however far away the ray started. The
        // error covers that point's rounding and the next ray's test against the triangle.
        const Vector position = fma(b - a, b1, fma(c - a, b2, a));
        const Vector magnitude = max(max(abs(a), abs(b)), abs(c));
        const Float error = (magnitude.x + magnitude.y + magnitude.z) * 0x1p-20f;
        const TriangleId id = mesh.identify_triangle(instance, ray.hit_leaf, start + lane);
        hit = {.distance = static_cast<float>(ray.t_max / ray.t_scale),
               .barycentrics = {b1[lane], b2[lane]},
               .normal = extract_lane(normal, lane),
               .object = id.instance,
               .primitive = id.triangle,
               .position_error = static_cast<float>(error[lane] / batch.space.scale),
               .position = batch.space.to_scene(to_vec3(extract_lane(position, lane)))};
        if (batch.shading_normals != nullptr) {
            const LeafNormals normals(mesh, instance, ray.hit_leaf);
            Vector sum = normal * 0x1p-10f;
            for (int k = 0; k < 3; ++k) {
                const Vector vertex_normal = unpack_normals(normals.load(k, start));
                const Float weight = edges.weight[k] * inverse_total;
                sum = fma(vertex_normal, select(dot(vertex_normal, normal) < 0, -weight, weight),
                          sum);
            }
            batch.shading_normals[ray.index] = extract_lane(normalize(sum), lane);
        }
    }
}

}  // namespace sunlit::kernel
