// The discs and spheres of a point cloud, and their intersection with rays.
#pragma once

#include "core/abi/field_views.hpp"
#include "core/abi/packed_normal.hpp"
#include "core/kernel/march/lane_math.hpp"

namespace sunlit::kernel {

/// Overlapping discs of one surface lie at slightly different heights. Secondary rays start this
/// many radii above a disc, so that its neighbors do not occlude them.
inline constexpr float disc_clearance = 1;

/// The BVH interface of the traversals.
struct PointBvhView {
    const PointCloudView& cloud;

    [[nodiscard]] const bvh::Node& get_node(std::uint32_t index) const {
        return cloud.nodes[index];
    }
    SUNLIT_INLINE void prefetch(bvh::NodeRef child) const {
        const auto* const node =
            reinterpret_cast<const float*>(cloud.nodes + (child.count == 0 ? child.first : 0));
        for (int line = 0; line < 4; ++line) {
            const float* const leaf = line < 3 ? cloud.centers[line] : cloud.radii;
            __builtin_prefetch(child.count == 0 ? node + 16 * line : leaf + child.first);
        }
        if (cloud.has_discs && child.count != 0) {
            __builtin_prefetch(cloud.normals + child.first);
        }
    }
};

/// Not of unit length; zero for a point without a normal.
SUNLIT_INLINE Vector unpack_point_normals(Int packed) {
    return {to_float(unpack_normal(packed, 0)), to_float(unpack_normal(packed, 1)),
            to_float(unpack_normal(packed, 2))};
}

struct PointHits {
    /// NaN on a miss.
    Float t;
    /// Hits are compared by this. On a disc it exceeds `t` by up to a radius toward the rim, so
    /// that where discs overlap, the one whose center is nearest to the hit wins.
    Float key;
};

/// Ray directions, which need not be of unit length.
struct PointRays {
    Vector direction;
    Float inverse_speed_squared;

    SUNLIT_INLINE explicit PointRays(const Vector& value)
        : direction(value), inverse_speed_squared(1.0f / dot(value, value)) {}

    /// `to_center` runs from the ray's origin to the point.
    [[nodiscard]] SUNLIT_INLINE PointHits intersect_sphere(const Vector& to_center,
                                                           Float radius) const {
        const Float middle = dot(to_center, direction) * inverse_speed_squared;
        const Vector lateral = fma(direction, -middle, to_center);
        const Float t =
            middle - sqrt((radius * radius - dot(lateral, lateral)) * inverse_speed_squared);
        return {t, t};
    }

    [[nodiscard]] SUNLIT_INLINE PointHits intersect_disc(const Vector& to_center, Float radius,
                                                         const Vector& normal) const {
        const Float t = dot(to_center, normal) / dot(direction, normal);
        const Vector radial = fma(direction, -t, to_center);
        const Float distance_squared = dot(radial, radial);
        const Float hit =
            select(distance_squared < radius * radius, t, std::numeric_limits<float>::quiet_NaN());
        return {hit, fma(distance_squared, sqrt(inverse_speed_squared) / radius, hit)};
    }
};

/// One point in each lane.
struct PointPacket {
    Vector center;
    Float radius;
    /// Defined in the lanes of `disc_lanes`.
    Vector normal;
    unsigned disc_lanes = 0;

    /// The points from `first` on, in BVH order.
    SUNLIT_INLINE PointPacket(const PointCloudView& cloud, std::uint32_t first)
        : center(Vector::load(cloud.centers, first)),
          radius(Float::load(cloud.radii + first)),
          normal(Float3{}) {
        if (cloud.has_discs) {
            set_normals(Int::load(cloud.normals + first));
        }
    }
    SUNLIT_INLINE PointPacket(const PointCloudView& cloud, Int points)
        : center(gather_vectors(cloud.centers, points)),
          radius(gather(cloud.radii, points)),
          normal(Float3{}) {
        if (cloud.has_discs) {
            set_normals(gather(cloud.normals, points));
        }
    }

    [[nodiscard]] SUNLIT_INLINE PointHits intersect(const Vector& origin,
                                                    const PointRays& rays) const {
        const PointHits sphere = rays.intersect_sphere(center - origin, radius);
        if (disc_lanes == 0) {
            return sphere;
        }
        const PointHits disc = rays.intersect_disc(center - origin, radius, normal);
        const Mask is_disc = Mask::from_bits(disc_lanes);
        return {select(is_disc, disc.t, sphere.t), select(is_disc, disc.key, sphere.key)};
    }

    /// The unit normal at a hit, on the side that a ray along `direction` sees.
    [[nodiscard]] SUNLIT_INLINE Vector get_hit_normal(const Vector& position,
                                                      const Vector& direction) const {
        return normalize(select(Mask::from_bits(disc_lanes), face_against(normal, direction),
                                position - center));
    }

    /// How far from a hit a secondary ray must start, besides rounding errors.
    [[nodiscard]] SUNLIT_INLINE Float get_clearance() const {
        return select(Mask::from_bits(disc_lanes), radius * disc_clearance, 0.0f);
    }

private:
    SUNLIT_INLINE void set_normals(Int packed) {
        normal = unpack_point_normals(packed);
        disc_lanes = bits(~(packed == PointCloudView::no_normal));
    }
};

/// The lanes of the `width` points from `first` on whose centers the section keeps.
SUNLIT_INLINE unsigned find_kept_points(const PointCloudView& cloud, std::uint32_t first,
                                        const SectionPlane& section) {
    return section.is_enabled
               ? bits(Float::load(cloud.centers[section.axis] + first) * section.sign <=
                      section.offset)
               : all_lanes;
}

SUNLIT_INLINE Vector broadcast_vector(const Vector& vectors, int lane) {
    return {vectors.x[lane], vectors.y[lane], vectors.z[lane]};
}

}  // namespace sunlit::kernel
