// Shadow rays against points, in light space.
#include "core/kernel/trace/point_cloud.hpp"
#include "core/kernel/trace/point_geometry.hpp"
#include "core/kernel/trace/shadow_traversal.hpp"

namespace sunlit::kernel {
namespace {

/// Points in light space, one in each lane.
struct LightSpacePoints {
    Vector center;
    Float radius_squared;
    /// How much a disc's plane descends for a unit of u, and of v.
    Float u_slope;
    Float v_slope;

    [[nodiscard]] SUNLIT_INLINE LightSpacePoints broadcast(int lane) const {
        return {broadcast_vector(center, lane), radius_squared[lane], u_slope[lane], v_slope[lane]};
    }
};

class PointOccluder {
public:
    PointOccluder(const PointCloudView& cloud, const SectionPlane& section, const LightSpace& space,
                  const Float3& direction, WorkCounters* counters)
        : cloud_(cloud),
          section_(section),
          space_(space),
          counters_(counters),
          u_cosine_(direction[space.u_axis]),
          v_cosine_(direction[space.v_axis]),
          distance_per_height_(1 / std::abs(direction[space.height_axis])) {}

    void operator()(std::span<const RayGroup> groups, LightSpaceRays& rays) const {
        for (const RayGroup& group : groups) {
            const bvh::NodeRef leaf = group.child;
            if (counters_ != nullptr) {
                counters_->field_evaluations += leaf.count;
            }
            for (int start = 0; start < int(leaf.count); start += width) {
                const PointPacket packet(cloud_, leaf.first + start);
                const LightSpacePoints points = transform_points(packet, leaf.first + start);
                const unsigned lanes = first_lanes(int(leaf.count) - start) &
                                       find_kept_points(cloud_, leaf.first + start, section_);
                occlude_group<false>(points, lanes & ~packet.disc_lanes, group, rays);
                occlude_group<true>(points, lanes & packet.disc_lanes, group, rays);
            }
        }
    }

private:
    [[nodiscard]] SUNLIT_INLINE LightSpacePoints transform_points(const PointPacket& packet,
                                                                  std::uint32_t first) const {
        LightSpacePoints points{space_.transform_point([&](int axis) {
                                    return Float::load(cloud_.centers[axis] + first);
                                }),
                                packet.radius * packet.radius, 0.0f, 0.0f};
        if (packet.disc_lanes != 0) {
            const Float normal[] = {packet.normal.x, packet.normal.y, packet.normal.z};
            const Float scale = space_.height_sign / fma(normal[space_.u_axis], -space_.u_shear,
                                                         fma(normal[space_.v_axis], -space_.v_shear,
                                                             normal[space_.height_axis]));
            points.u_slope = normal[space_.u_axis] * scale;
            points.v_slope = normal[space_.v_axis] * scale;
        }
        return points;
    }

    /// For each packet, loops over its rays or over the points in `lanes`, whichever are fewer.
    template <bool IsDisc>
    SUNLIT_INLINE void occlude_group(const LightSpacePoints& points, unsigned lanes,
                                     const RayGroup& group, LightSpaceRays& rays) const {
        for (const MaskedPacketRef ref :
             std::span(group.packet_refs, lanes != 0 ? group.packet_count : 0)) {
            const unsigned packet = ref.get_packet();
            const unsigned active = rays.get_active_lanes(ref);
            unsigned occluded = 0;
            if (std::popcount(active) <= std::popcount(lanes)) {
                for (const int ray : SetBits(active)) {
                    const unsigned hits =
                        find_hits<IsDisc>(points, rays.broadcast_ray(packet * width + ray));
                    occluded |= unsigned{(hits & lanes) != 0} << ray;
                }
            } else {
                for (const int lane : SetBits(lanes)) {
                    occluded |= find_hits<IsDisc>(points.broadcast(lane), rays.load_packet(packet));
                }
            }
            rays.active[packet] &= ~(occluded & active);
        }
    }

    template <bool IsDisc>
    [[nodiscard]] SUNLIT_INLINE unsigned find_hits(const LightSpacePoints& points,
                                                   const Vector& origin) const {
        // The axes of u and v are not perpendicular to the rays.
        const Vector to_center = points.center - origin;
        if constexpr (IsDisc) {
            const Float rise = fma(to_center.x, points.u_slope, to_center.y * points.v_slope);
            const Vector radial(fma(rise, space_.u_shear * space_.height_sign, to_center.x),
                                fma(rise, space_.v_shear * space_.height_sign, to_center.y), rise);
            return bits((dot(radial, radial) < points.radius_squared) &
                        (to_center.z + rise > 0.0f));
        }
        const Float axial = fma(to_center.x, u_cosine_, to_center.y * v_cosine_);
        const Float lateral_squared =
            fma(to_center.x, to_center.x, fma(to_center.y, to_center.y, -axial * axial));
        return bits((lateral_squared < points.radius_squared) &
                    (fma(to_center.z, distance_per_height_, axial) > 0.0f));
    }

    const PointCloudView& cloud_;
    const SectionPlane section_;
    const LightSpace space_;
    WorkCounters* const counters_;
    float u_cosine_;
    float v_cosine_;
    float distance_per_height_;
};

}  // namespace

void occlude_by_points(const PointCloudView& cloud, const SectionPlane& section,
                       const ShadowRays& rays, WorkCounters* counters) {
    const LightSpace space(rays.direction);
    traverse_shadows(PointBvhView{cloud}, space, rays, counters,
                     PointOccluder(cloud, section.casts_shadows ? SectionPlane{} : section, space,
                                   rays.direction, counters));
}

}  // namespace sunlit::kernel
