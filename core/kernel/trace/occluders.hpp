// Triangles in light space, and their tests against shadow rays.
#pragma once

#include "core/kernel/trace/edge_test.hpp"
#include "core/kernel/trace/light_space_rays.hpp"
#include "core/kernel/trace/triangle_packet.hpp"

namespace sunlit::kernel {

/// One packet of a leaf's triangles, in light space.
struct Occluders {
    Float u[3];
    Float v[3];
    LightBounds<Float> bounds;
    Float bottom;
    /// The plane's height at the first vertex, and its slopes.
    Float height;
    Float per_u;
    Float per_v;
    /// 1 if the vertices run counter-clockwise, else -1.
    Float winding;

    /// Takes the first `count` triangles of `rows`. Returns the lanes of those that are not edge-on
    /// to the rays; the other lanes fail every test.
    SUNLIT_INLINE unsigned load(const LightSpace& space, const TriangleRows& rows, int count) {
        Vector vertex[3];
        for (int k = 0; k < 3; ++k) {
            vertex[k] = space.transform_point([&](int axis) { return rows.load(k, axis); });
            u[k] = vertex[k].x;
            v[k] = vertex[k].y;
        }
        const Vector lower = min(min(vertex[0], vertex[1]), vertex[2]);
        const Vector upper = max(max(vertex[0], vertex[1]), vertex[2]);
        // Lowering a triangle by its shear's rounding error keeps a huge one from shadowing itself,
        // while small ones still cast exact shadows on it.
        const Float error = max(-lower.z, upper.z) * 0x1p-21f;
        bottom = lower.z - error;
        height = vertex[0].z - error;

        const Vector normal = cross(vertex[1] - vertex[0], vertex[2] - vertex[0]);
        const Float scale = -1.0f / normal.z;
        per_u = normal.x * scale;
        per_v = normal.y * scale;
        winding = select(normal.z < 0, Float(-1), Float(1));
        const Mask can_occlude = (abs(normal.z) > 1e-25f) & Mask::from_bits(first_lanes(count));
        bounds = {lower.x, upper.x, lower.y, upper.y,
                  select(can_occlude, upper.z - error, Float(-infinity))};
        return bits(can_occlude);
    }

    /// Whether the ray hits the triangle's plane within its bounds. On a lit surface nearly all
    /// rays start above the nearby planes, so the edge test is seldom needed.
    [[nodiscard]] SUNLIT_INLINE unsigned test_planes(const Vector& ray) const {
        const Float plane = fma(ray.x - u[0], per_u, fma(ray.y - v[0], per_v, height));
        return not_negative(bounds.get_clearance(ray.x, ray.y, ray.z) |
                            ((plane - ray.z) & (bottom - ray.z)));
    }

    [[nodiscard]] SUNLIT_INLINE EdgeTest test_edges(const Vector& ray) const {
        return {{u[0] - ray.x, u[1] - ray.x, u[2] - ray.x},
                {v[0] - ray.y, v[1] - ray.y, v[2] - ray.y}};
    }
};

/// Culls triangles against a packet's bounds. A sliver's bounds are mostly empty, so its edges and
/// its plane are tested too.
class OccluderCuller {
public:
    SUNLIT_INLINE explicit OccluderCuller(const Occluders& t)
        : bounds_(t.bounds), bottom_(t.bottom) {
        const Float rounding =
            max(max(-t.bounds.u_min, t.bounds.u_max), max(-t.bounds.v_min, t.bounds.v_max)) *
            0x1p-20f;
        const auto make_function = [&](Float per_u, Float per_v, int vertex, Float value) {
            const Float constant = value - fma(per_u, t.u[vertex], per_v * t.v[vertex]);
            return LinearFunction{max(per_u, 0), min(per_u, 0), max(per_v, 0), min(per_v, 0),
                                  fma(abs(per_u) + abs(per_v), rounding, constant)};
        };
        for (int i = 0; i < 3; ++i) {
            const int j = (i + 1) % 3;
            inward_[i] =
                make_function((t.v[i] - t.v[j]) * t.winding, (t.u[j] - t.u[i]) * t.winding, i, 0);
        }
        plane_ = make_function(t.per_u, t.per_v, 0, fma(abs(t.height), 0x1p-22f, t.height));
    }

    [[nodiscard]] SUNLIT_INLINE unsigned may_occlude(const LightBounds<Float>& rays) const {
        return not_negative(any_sign(bounds_.get_clearance(rays), inward_[0].get_max(rays),
                                     inward_[1].get_max(rays), inward_[2].get_max(rays),
                                     (plane_.get_max(rays) - rays.top) & (bottom_ - rays.top)));
    }

    /// The same for one triangle, as a function of a block index.
    [[nodiscard]] SUNLIT_INLINE auto make_block_filter(int lane, const LightSpaceRays& rays) const {
        const auto make_max = [&](const LinearFunction& function) __attribute__((always_inline)) {
            const float per_u = function.u_rise[lane] + function.u_fall[lane];
            const float per_v = function.v_rise[lane] + function.v_fall[lane];
            const float* const u = per_u > 0 ? rays.bounds.u_max : rays.bounds.u_min;
            const float* const v = per_v > 0 ? rays.bounds.v_max : rays.bounds.v_min;
            return [=, constant = Float(function.constant[lane])](std::size_t offset)
                       __attribute__((always_inline)) {
                           return fma(Float::load(u + offset), per_u,
                                      fma(Float::load(v + offset), per_v, constant));
                       };
        };
        return [&rays, bounds = bounds_.broadcast(lane), bottom = Float(bottom_[lane]),
                a = make_max(inward_[0]), b = make_max(inward_[1]), c = make_max(inward_[2]),
                plane = make_max(plane_)](std::size_t block) __attribute__((always_inline)) {
            const LightBounds<Float> packets = rays.get_block_bounds(block);
            const std::size_t offset = block * width;
            return not_negative(any_sign(bounds.get_clearance(packets), a(offset), b(offset),
                                         c(offset),
                                         (plane(offset) - packets.top) & (bottom - packets.top)));
        };
    }

private:
    /// A linear function of u and v, with each slope split into a rising and a falling part.
    struct LinearFunction {
        Float u_rise;
        Float u_fall;
        Float v_rise;
        Float v_fall;
        Float constant;

        [[nodiscard]] SUNLIT_INLINE Float get_max(const LightBounds<Float>& r) const {
            return fma(u_rise, r.u_max,
                       fma(u_fall, r.u_min, fma(v_rise, r.v_max, fma(v_fall, r.v_min, constant))));
        }
    };

    LightBounds<Float> bounds_;
    Float bottom_;
    LinearFunction inward_[3];
    LinearFunction plane_;
};

}  // namespace sunlit::kernel
