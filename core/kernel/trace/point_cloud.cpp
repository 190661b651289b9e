// Camera rays and incoherent rays against points.
#include "core/kernel/trace/point_cloud.hpp"

#include "core/abi/traverse_bvh.hpp"
#include "core/kernel/march/field_queries.hpp"
#include "core/kernel/march/packet_list.hpp"
#include "core/kernel/march/ray_normals.hpp"
#include "core/kernel/trace/point_geometry.hpp"
#include "core/kernel/trace/tile_traversal.hpp"

namespace sunlit::kernel {
namespace {

/// The columns and rows of a tile that the bounding sphere of each point may cover.
SUNLIT_INLINE RayRects project_points(const TileRays& rays, const PointPacket& points) {
    const Vector to_center = points.center - Vector(rays.origin);
    const Float depth = dot(to_center, Vector(rays.forward));
    const Float scale = rays.orthographic ? Float(1.0f) : 1.0f / depth;
    const Float column = dot(to_center, Vector(rays.to_column)) * scale;
    const Float row = dot(to_center, Vector(rays.to_row)) * scale;
    // Off the view axis, perspective stretches a sphere by the secant of its angle.
    const Float stretch =
        rays.orthographic ? Float(1.0f) : length(to_center) * scale / (depth - points.radius);
    const Float extent = fma(stretch * points.radius, 1.001f / rays.pixel_size, 0.01f);
    return {rays,
            column - extent,
            column + extent,
            row - extent,
            row + extent,
            depth < (rays.orthographic ? Float(-infinity) : points.radius * 2.0f)};
}

class PointTracer final : public RayTarget {
public:
    PointTracer(const PointCloudView& cloud, const SectionPlane& section, const PacketList& packets,
                WorkCounters* counters)
        : cloud_(cloud), section_(section), packets_(packets), counters_(counters) {}

    /// Lowers `depth` wherever a point is nearer, but not before `near`, which may be null. Writes
    /// that point's index to `points`, and -1 elsewhere. Returns whether any was hit.
    bool find_nearest(const TileRays& tile, const float* near, float* depth,
                      std::int32_t* points) const {
        const TileRays rays = tile;
        for (const int packet : packets_) {
            Int(-1).store(points + packet * width);
        }
        unsigned hit_lanes = 0;
        traverse_tile(
            PointBvhView{cloud_}, rays, depth, counters_, [&](std::span<const VisibleLeaf> leaves) {
                for (const auto& [leaf, rect] : leaves) {
                    if (counters_ != nullptr) {
                        counters_->field_evaluations += leaf.count;
                    }
                    for (std::uint32_t start = 0; start < leaf.count; start += width) {
                        hit_lanes |= intersect_leaf(rays, {leaf.first + start, leaf.count - start},
                                                    rect, near, depth, points);
                    }
                }
            });
        if (hit_lanes != 0 && cloud_.has_discs) {
            replace_keys_by_depths(rays, points, depth);
        }
        return hit_lanes != 0;
    }

    void trace_rays(const TileRays& rays, const float* near, const float* far,
                    float* depth) const override {
        alignas(64) std::int32_t points[tile_rays];
        for (int offset = 0; offset < tile_rays; offset += width) {
            select(Float::load(near + offset) < infinity, Float::load(far + offset), 0.0f)
                .store(depth + offset);
        }
        find_nearest(rays, near, depth, points);
        for (int offset = 0; offset < tile_rays; offset += width) {
            store_masked(Int::load(points + offset) < 0, infinity, depth + offset);
        }
    }

private:
    /// Tests each packet of `rect` against those of up to `width` points that cover part of it.
    SUNLIT_INLINE unsigned intersect_leaf(const TileRays& rays, bvh::NodeRef range, RayRect rect,
                                          const float* near, float* depth,
                                          std::int32_t* points) const {
        PointPacket leaf(cloud_, range.first);
        const RayRects cover = project_points(rays, leaf);
        const unsigned visible_mask = bits(cover.has_rays()) & first_lanes(int(range.count)) &
                                      find_kept_points(cloud_, range.first, section_);
        if (visible_mask == 0) {
            return 0;
        }
        keep_in_memory(leaf);
        unsigned hit_lanes = 0;
        for (int row = rect.first_row / packet_rows; row <= rect.last_row / packet_rows; ++row) {
            const auto top = float(row * packet_rows);
            const unsigned in_row = visible_mask & bits((cover.last_row >= top) &
                                                        (cover.first_row < top + packet_rows));
            for (int column = rect.first_column / packet_columns;
                 in_row != 0 && column <= rect.last_column / packet_columns; ++column) {
                const auto left = float(column * packet_columns);
                const unsigned candidates =
                    in_row & bits((cover.last_column >= left) &
                                  (cover.first_column < left + packet_columns));
                if (candidates == 0) {
                    continue;
                }
                const int offset = (row * packets_across + column) * width;
                const Vector origin =
                    rays.get_origin(get_lane_columns() + left, get_lane_rows() + top);
                const PointRays packet(
                    rays.get_direction(get_lane_columns() + left, get_lane_rows() + top));
                const Float t_min = near == nullptr ? Float(0.0f) : Float::load(near + offset);
                Float nearest = Float::load(depth + offset);
                Int point = Int::load(points + offset);
                const auto accept = [&](int lane,
                                        const PointHits& hits) __attribute__((always_inline)) {
                    const Mask hit = (hits.t > t_min) & (hits.key < nearest);
                    nearest = select(hit, hits.key, nearest);
                    point = select(hit, Int(std::int32_t(range.first + lane)), point);
                    hit_lanes |= bits(hit);
                };
                for (const int lane : SetBits(candidates & ~leaf.disc_lanes)) {
                    accept(lane,
                           packet.intersect_sphere(broadcast_vector(leaf.center, lane) - origin,
                                                   leaf.radius[lane]));
                }
                for (const int lane : SetBits(candidates & leaf.disc_lanes)) {
                    accept(lane, packet.intersect_disc(broadcast_vector(leaf.center, lane) - origin,
                                                       leaf.radius[lane],
                                                       broadcast_vector(leaf.normal, lane)));
                }
                nearest.store(depth + offset);
                point.store(points + offset);
            }
        }
        return hit_lanes;
    }

    void replace_keys_by_depths(const TileRays& rays, const std::int32_t* points,
                                float* depth) const {
        for (const int packet : packets_) {
            const Int point = Int::load(points + packet * width);
            if (const Mask hit = point >= 0; any(hit)) {
                const PointRays packet_rays(
                    rays.get_direction(get_packet_columns(packet), get_packet_rows(packet)));
                const Float t = PointPacket(cloud_, max(point, 0))
                                    .intersect(rays.get_origin(get_packet_columns(packet),
                                                               get_packet_rows(packet)),
                                               packet_rays)
                                    .t;
                store_masked(hit & (t > 0.0f), t, depth + packet * width);
            }
        }
    }

    const PointCloudView& cloud_;
    SectionPlane section_;
    const PacketList& packets_;
    WorkCounters* counters_;
};

}  // namespace

void intersect_points(const FrameParameters& frame, const PointCloudView& cloud,
                      const TileRays& rays, RayRect rect, GBuffer& surfaces,
                      WorkCounters* counters) {
    const bool uses_ray_normals = frame.normals == Normals::rays;
    const PacketList packets(uses_ray_normals ? full_tile : rect);
    const PointTracer tracer(cloud, frame.section, packets, counters);
    alignas(64) std::int32_t points[tile_rays];
    if (!tracer.find_nearest(rays, nullptr, surfaces.depth, points)) {
        return;
    }
    alignas(64) TileVectors ray_normals;
    if (uses_ray_normals) {
        alignas(64) float depth[tile_rays];
        for (int offset = 0; offset < tile_rays; offset += width) {
            select(Int::load(points + offset) < 0, infinity, Float::load(surfaces.depth + offset))
                .store(depth + offset);
        }
        compute_ray_normals(tracer, rays, depth, ray_normals);
    }
    for (const int packet : packets) {
        const int offset = packet * width;
        const Mask hit = Int::load(points + offset) >= 0;
        if (!any(hit)) {
            continue;
        }
        const Int point = max(Int::load(points + offset), 0);
        const PointPacket geometry(cloud, point);
        const Vector origin = rays.get_origin(get_packet_columns(packet), get_packet_rows(packet));
        const Vector direction =
            rays.get_direction(get_packet_columns(packet), get_packet_rows(packet));
        const Float depth = Float::load(surfaces.depth + offset);
        const Vector position = fma(direction, depth, origin);
        const Vector outward = geometry.get_hit_normal(position, direction);
        const Vector normal =
            uses_ray_normals ? face_against(normalize(Vector::load(ray_normals, offset)), direction)
                             : outward;
        const Float lift = compute_hit_error(origin, depth) + geometry.get_clearance();
        store_masked(hit, fma(outward, lift, position), surfaces.position, offset);
        store_masked(hit, normal, surfaces.normal, offset);
        if (frame.needs_ids) {
            select(hit, Int(cloud.id), Int::load(surfaces.id + offset)).store(surfaces.id + offset);
        }
        if (frame.needs_materials) {
            shade_points(cloud, point, hit, direction, offset, surfaces);
            store_masked(uses_ray_normals ? hit : Mask::from_bits(0), normal,
                         surfaces.shading_normal, offset);
        }
    }
}

bool trace_point_ray(const PointCloudView& cloud, const RayBatch& batch, SingleRay& ray) {
    const Vec3 exact_origin = batch.space.to_working(batch.rays[ray.index].origin);
    const Vec3 direction =
        to_vec3(batch.rays[ray.index].direction) * (batch.space.scale / ray.t_scale);
    const PointRays rays(to_float3(direction));
    float nearest_key = infinity;
    double nearest_t = 0;
    std::int32_t nearest_point = -1;

    const auto select_children = [&](const bvh::Node& node) {
        const auto [mask, t_enter] = ray.intersect_boxes(node);
        bvh::ChildDistances<float> children{bits(mask)};
        t_enter.store(children.distances.data());
        return children;
    };
    const auto visit_leaf = [&](bvh::NodeRef leaf) {
        // From beside the leaf, so that a distant origin costs no accuracy.
        const Vec3 first_center{cloud.centers[0][leaf.first], cloud.centers[1][leaf.first],
                                cloud.centers[2][leaf.first]};
        const double t_base =
            dot(first_center - exact_origin, direction) * rays.inverse_speed_squared[0];
        const Vector origin(to_float3(exact_origin + direction * t_base));
        for (std::uint32_t start = 0; start < leaf.count; start += width) {
            const PointHits hits = PointPacket(cloud, leaf.first + start).intersect(origin, rays);
            const Mask hit =
                (hits.t > float(ray.t_min - t_base)) & (hits.t <= float(ray.t_max - t_base));
            for (const int lane : SetBits(bits(hit) & first_lanes(int(leaf.count - start)))) {
                if (const auto key = float(t_base + hits.key[lane]); key < nearest_key) {
                    nearest_key = key;
                    nearest_t = t_base + hits.t[lane];
                    nearest_point = std::int32_t(leaf.first + start + lane);
                }
            }
        }
        return batch.hits != nullptr || nearest_point < 0;
    };
    bvh::traverse_bvh(cloud.nodes, select_children, visit_leaf, nearest_key);
    if (nearest_point < 0) {
        return false;
    }
    ray.t_max = float(nearest_t);
    if (batch.hits == nullptr) {
        batch.blocked[ray.index] = 1;
        return true;
    }
    const PointPacket point(cloud, Int(nearest_point));
    const Vec3 position = exact_origin + direction * nearest_t;
    const Vector normal = point.get_hit_normal(to_float3(position), rays.direction);
    store_field_hit(
        batch, ray.index, nearest_t / ray.t_scale, {normal.x[0], normal.y[0], normal.z[0]},
        point.get_clearance()[0] + (length(position) + point.radius[0]) * 0x1p-20, cloud.id);
    return true;
}

}  // namespace sunlit::kernel
