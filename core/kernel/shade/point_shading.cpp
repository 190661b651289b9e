// Under the presets that have materials, a point cloud is shaded as the surface that it samples.
#include "core/kernel/shade/material.hpp"
#include "core/kernel/trace/point_cloud.hpp"
#include "core/kernel/trace/point_geometry.hpp"
#include "simd/sum.hpp"

namespace sunlit::kernel {
namespace {

/// A plane is fitted to this many points around each hit point, in BVH order.
constexpr int fitted_point_count = 48;

/// Weighted sums over some points, relative to a hit and in units of the radius.
enum Moment : std::uint8_t { total, x, y, z, xx, yy, zz, xy, xz, yz, moment_count };

/// Leaves partial sums in the lanes of `sums`.
SUNLIT_INLINE void sum_moments(const PointCloudView& cloud, int point, const Vector& hit,
                               Float (&sums)[moment_count]) {
    const int first =
        std::max(0, std::min(point - fitted_point_count / 2, cloud.count - fitted_point_count));
    const int end = std::min(first + fitted_point_count, cloud.count);
    const float inverse_radius = 1 / cloud.radii[point];
    std::fill_n(sums, moment_count, 0.0f);
    for (int offset = first; offset < end; offset += width) {
        const Mask lanes = Mask::from_bits(first_lanes(end - offset));
        const Vector p =
            select(lanes, (Vector::load(cloud.centers, offset) - hit) * inverse_radius, Float3{});
        const Float weight =
            select(lanes, raise_to_power(1.0f / fma(dot(p, p), 0.2f, 1.0f), 6), 0.0f);
        const Vector w = p * weight;
        const Float terms[] = {weight,    w.x,       w.y,       w.z,       w.x * p.x,
                               w.y * p.y, w.z * p.z, w.x * p.y, w.x * p.z, w.y * p.z};
        for (int i = 0; i < moment_count; ++i) {
            sums[i] = sums[i] + terms[i];
        }
    }
}

/// The unit direction of least variance of the points near each hit, on the side of `estimate`.
Vector fit_normals(const PointCloudView& cloud, Int points, Mask lanes, const Vector& hit,
                   const Vector& estimate) {
    alignas(64) float totals[moment_count][width] = {};
    for (const int lane : SetBits(bits(lanes))) {
        Float sums[moment_count];
        sum_moments(cloud, points[lane], broadcast_vector(hit, lane), sums);
        for (int i = 0; i < moment_count; ++i) {
            totals[i][lane] = reduce_sum(sums[i]);
        }
    }
    const Float inverse_total = 1.0f / max(Float::load(totals[total]), 1e-20f);
    const auto get_mean = [&](Moment moment) {
        return Float::load(totals[moment]) * inverse_total;
    };
    const auto get_covariance = [&](Moment both, Moment a, Moment b) {
        return get_mean(both) - get_mean(a) * get_mean(b);
    };
    // This preserves `estimate` where the points span no plane.
    constexpr float regularization = 0.002f;
    const Vector a(get_covariance(xx, x, x) + regularization, get_covariance(xy, x, y),
                   get_covariance(xz, x, z));
    const Vector b(a.y, get_covariance(yy, y, y) + regularization, get_covariance(yz, y, z));
    const Vector c(a.z, b.z, get_covariance(zz, z, z) + regularization);
    // Inverse iteration, by the adjugate.
    const Vector adjugate[] = {cross(b, c), cross(c, a), cross(a, b)};
    Vector normal = estimate;
    for (int i = 0; i < 3; ++i) {
        normal = normalize(
            Vector(dot(adjugate[0], normal), dot(adjugate[1], normal), dot(adjugate[2], normal)));
    }
    return normal;
}

Vector load_point_colors(const PointCloudView& cloud, Int points) {
    if (cloud.colors == nullptr) {
        return Float3{1, 1, 1};
    }
    float color[3][width];
    for (int lane = 0; lane < width; ++lane) {
        const Rgba8 stored = cloud.colors[cloud.point_indices[points[lane]]];
        for (int channel = 0; channel < 3; ++channel) {
            color[channel][lane] = cloud.srgb_to_linear[stored[channel]];
        }
    }
    return Vector::load(color, 0);
}

}  // namespace

void shade_points(const PointCloudView& cloud, Int points, Mask lanes, const Vector& view,
                  int offset, GBuffer& surfaces) {
    const PointPacket geometry(cloud, points);
    const Mask is_disc = Mask::from_bits(geometry.disc_lanes);
    const Vector outward = Vector::load(surfaces.normal, offset);
    const Vector hit =
        fma(outward, -geometry.get_clearance(), Vector::load(surfaces.position, offset));
    Vector normal = cloud.has_shading_normals
                        ? normalize(unpack_point_normals(gather(cloud.normals, points)))
                        : Vector(Float3{});
    const Mask is_unknown = lanes & ~(dot(normal, normal) > 0.5f);
    if (any(is_unknown)) {
        normal = select(is_unknown, fit_normals(cloud, points, is_unknown, hit, outward), normal);
    }
    // Near a silhouette the view does not tell which side is visible, but the hit's normal does.
    normal = face_against(normal, select(is_disc, Float3{}, normalize(view)) - outward);
    // Shadow rays start above the neighboring spheres, which would otherwise speckle the surface.
    const Float lift = fma(geometry.radius, 1.4f, -dot(hit - geometry.center, normal));
    store_masked(lanes & ~is_disc, fma(normal, lift, hit), surfaces.position, offset);
    store_masked(lanes, normal, surfaces.shading_normal, offset);
    MaterialPacket material = make_material_packet(cloud.material);
    material.albedo = product(material.albedo, load_point_colors(cloud, points));
    store_material(material, lanes, surfaces, offset);
}

}  // namespace sunlit::kernel
