// Each ray traverses the top-level BVH alone. Point clouds are intersected at once. Marching needs
// full packets, so the pairs of a ray and a marched object are collected and sorted by object.
#include "core/kernel/march/field_queries.hpp"

#include "core/abi/traverse_bvh.hpp"
#include "core/kernel/march/visit_surface.hpp"
#include "core/kernel/trace/point_cloud.hpp"

namespace sunlit::kernel {
namespace {

/// Rays in one object's local space. Each starts where it enters the object's box, which is
/// computed in double precision, so that a distant origin costs no accuracy.
class LocalRays {
public:
    LocalRays(const MarchedObject& object, const RayBatch& batch)
        : object_(object), batch_(batch), space_(object, {}) {}

    /// Adds ray `index` of the batch if it passes through the box before its nearest hit so far.
    void add_ray(int index) {
        if (batch_.hits == nullptr && batch_.blocked[index] != 0) {
            return;
        }
        const Ray& ray = batch_.rays[index];
        const Vec3 origin = object_.to_local.point(batch_.space.to_working(ray.origin));
        const Vec3 direction = object_.to_local.vector(to_vec3(ray.direction) * batch_.space.scale);
        double t_min = std::max(ray.t_min, 0.0f);
        double t_max =
            batch_.hits != nullptr ? std::min(ray.t_max, batch_.hits[index].distance) : ray.t_max;
        for (int axis = 0; axis < 3; ++axis) {
            const double inverse = 1 / (direction[axis] != 0 ? direction[axis] : 1e-200);
            const double t_lower = (object_.lower[axis] - origin[axis]) * inverse;
            const double t_upper = (object_.upper[axis] - origin[axis]) * inverse;
            t_min = std::max(t_min, std::min(t_lower, t_upper));
            t_max = std::min(t_max, std::max(t_lower, t_upper));
        }
        if (!(t_min < t_max)) {
            return;
        }
        const double speed = length(direction);
        for (int axis = 0; axis < 3; ++axis) {
            origins_[axis][count_] = float(origin[axis] + direction[axis] * t_min);
            directions_[axis][count_] = float(direction[axis] / speed);
        }
        lengths_[count_] = float(std::min<double>((t_max - t_min) * speed, max_extent));
        sources_[count_] = {index, t_min, speed};
        if (++count_ == capacity) {
            flush();
        }
    }

    /// Traces the rays that were added, and stores their hits.
    void flush() {
        if (count_ != 0) {
            visit_surface(object_, nullptr, [&](const MarchedSurface& surface) { trace(surface); });
        }
        count_ = 0;
    }

private:
    static constexpr int capacity = 1024;

    void trace(const MarchedSurface& surface) {
        RayQueue queue;
        for (int offset = 0; offset < count_; offset += width) {
            const Mask lanes = RayQueue::get_valid_lanes(offset, count_);
            MarchPacket m{.origin = select(lanes, Vector::load(origins_, offset), Float3{}),
                          .direction = select(lanes, Vector::load(directions_, offset), Float3{}),
                          .t = 0.0f,
                          .t_end = select(lanes, Float::load(lengths_ + offset), 0.0f),
                          .width = object_.query_footprint,
                          .state = {0.0f, 0.0f},
                          .ray_id = Int::iota() + offset};
            if (object_.range < max_extent) {
                m.t_end = min(m.t_end, space_.get_max_distance(m.origin));
            }
            queue.push(m, lanes);
            Float(infinity).store(hits_ + offset);
        }
        surface.trace(queue, RayPurpose::camera, hits_);

        int hit_rays[batch_size];
        std::size_t hit_count = 0;
        for (int ray = 0; ray < count_; ++ray) {
            if (hits_[ray] <= lengths_[ray] && batch_.hits == nullptr) {
                batch_.blocked[sources_[ray].index] = 1;
            } else if (hits_[ray] <= lengths_[ray]) {
                hits_[ray] = std::max(hits_[ray], 0.0f);
                hit_rays[hit_count++] = ray;
            }
            if (hit_count == batch_size || (hit_count != 0 && ray == count_ - 1)) {
                store_hits(surface, {hit_rays, std::exchange(hit_count, 0)});
            }
        }
    }

    void store_hits(const MarchedSurface& surface, std::span<const int> rays) const {
        PointBatch points;
        points.count = int(rays.size() + width - 1) / width * width;
        for (int i = 0; i < points.count; ++i) {
            const int ray = rays[std::min<std::size_t>(i, rays.size() - 1)];
            for (int axis = 0; axis < 3; ++axis) {
                points.position[axis][i] =
                    origins_[axis][ray] + directions_[axis][ray] * hits_[ray];
            }
            points.footprint[i] = object_.query_footprint;
        }
        alignas(64) BatchVectors gradients;
        surface.compute_gradients(points, gradients);
        const Transform& to_local = object_.to_local;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const int ray = rays[i];
            const auto& [index, t_start, speed] = sources_[ray];
            Vec3 outward = normalize(Vec3{gradients[0][i], gradients[1][i], gradients[2][i]});
            if (!is_finite(outward)) {
                outward = -Vec3{directions_[0][ray], directions_[1][ray], directions_[2][ray]};
            }
            const Vec3 normal{dot(outward, to_local.x), dot(outward, to_local.y),
                              dot(outward, to_local.z)};
            const double magnitude =
                length({origins_[0][ray], origins_[1][ray], origins_[2][ray]}) + hits_[ray];
            const double local_error =
                object_.query_footprint * std::max(surface.get_clearance(), 1.0f / 64) +
                magnitude * 0x1p-19;
            store_field_hit(batch_, index, t_start + hits_[ray] / speed, normalize(normal),
                            local_error / length(normal), object_.id);
        }
    }

    struct Source {
        int index;
        /// The caller's t at the local origin, and the local length of a unit of that t.
        double t_start;
        double speed;
    };

    alignas(64) float origins_[3][capacity];
    float directions_[3][capacity];
    float lengths_[capacity];
    float hits_[capacity];
    Source sources_[capacity];
    int count_ = 0;
    const MarchedObject& object_;
    const RayBatch& batch_;
    LocalSpace space_;
};

/// Pairs of a ray and a bounded surface whose box it enters.
class CandidateList {
public:
    CandidateList(const Fields& fields, const RayBatch& batch) : fields_(fields), batch_(batch) {}

    void add_candidate(std::uint32_t surface, int ray) {
        keys_[count_] = std::uint64_t{surface} << 32 | std::uint32_t(ray);
        if (++count_ == std::size(keys_)) {
            flush();
        }
    }

    void flush() {
        std::sort(keys_, keys_ + count_);
        for (std::size_t i = 0; i < count_;) {
            const std::uint64_t surface = keys_[i] >> 32;
            LocalRays rays(fields_.surfaces[surface], batch_);
            for (; i < count_ && keys_[i] >> 32 == surface; ++i) {
                rays.add_ray(int(keys_[i] & 0xffffffff));
            }
            rays.flush();
        }
        count_ = 0;
    }

private:
    const Fields& fields_;
    const RayBatch& batch_;
    std::uint64_t keys_[4096];
    std::size_t count_ = 0;
};

/// Returns false if the ray is invalid or already blocked. Otherwise it ends at its nearest hit.
bool initialize_query(SingleRay& ray, const RayBatch& batch, int index) {
    if ((batch.hits == nullptr && batch.blocked[index] != 0) || !ray.initialize(batch, index)) {
        return false;
    }
    if (batch.hits != nullptr) {
        ray.t_max = std::min(ray.t_max, float(batch.hits[index].distance * ray.t_scale));
    }
    return true;
}

}  // namespace

void store_field_hit(const RayBatch& batch, int index, double t, Vec3 normal, double working_error,
                     std::int32_t geometry) {
    const Ray& ray = batch.rays[index];
    const Vec3 position = ray.origin + to_vec3(ray.direction) * t;
    // The caller's next ray may be rounded to floats in working space.
    const double rounding = length(batch.space.to_working(position)) * 0x1p-22;
    batch.hits[index] = {.distance = float(t),
                         .normal = to_float3(normal),
                         .object = std::uint32_t(geometry),
                         .position_error = float((working_error + rounding) / batch.space.scale),
                         .position = position};
    if (batch.shading_normals != nullptr) {
        batch.shading_normals[index] = to_float3(normal);
    }
}

void trace_field_rays(const Fields& fields, const RayBatch& batch) {
    SingleRay ray;
    CandidateList candidates(fields, batch);
    const auto select_children = [&](const bvh::Node& node) {
        return bits(ray.intersect_boxes(node).mask);
    };
    const auto visit_leaf = [&](bvh::NodeRef leaf) {
        if (const PointCloudView* const cloud = fields.find_point_cloud(leaf.first)) {
            return !trace_point_ray(*cloud, batch, ray) || batch.hits != nullptr;
        }
        candidates.add_candidate(leaf.first, ray.index);
        return true;
    };
    for (int index = 0; fields.surface_nodes != nullptr && index < batch.count; ++index) {
        if (initialize_query(ray, batch, index)) {
            bvh::traverse_bvh(fields.surface_nodes, select_children, visit_leaf);
        }
    }
    candidates.flush();
    for (const MarchedObject& object : fields.unbounded_surfaces) {
        LocalRays rays(object, batch);
        for (int index = 0; index < batch.count; ++index) {
            if (initialize_query(ray, batch, index)) {
                rays.add_ray(index);
            }
        }
        rays.flush();
    }
}

}  // namespace sunlit::kernel
