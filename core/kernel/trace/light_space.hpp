// Light space, in which rays that share a direction are 2D points with a height.
#pragma once

#include <cmath>
#include <utility>

#include "core/abi/mesh_view.hpp"
#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// Ranges of (u, v), and the greatest height.
template <class T>
struct LightBounds {
    T u_min;
    T u_max;
    T v_min;
    T v_max;
    T top;

    /// Negative unless the point is within the ranges and not above `top`.
    [[nodiscard]] SUNLIT_INLINE auto get_clearance(const T& u, const T& v, const T& height) const {
        return any_sign(u - u_min, u_max - u, v - v_min, v_max - v, top - height);
    }

    /// The same for some ray within `rays`, whose `top` is their lowest height.
    [[nodiscard]] SUNLIT_INLINE auto get_clearance(const LightBounds& rays) const {
        return any_sign(rays.u_max - u_min, u_max - rays.u_min, rays.v_max - v_min,
                        v_max - rays.v_min, top - rays.top);
    }

    /// Broadcasts one lane to a `U`.
    template <class U = T>
    [[nodiscard]] SUNLIT_INLINE LightBounds<U> broadcast(std::size_t lane) const {
        return {u_min[lane], u_max[lane], v_min[lane], v_max[lane], top[lane]};
    }

    /// For array members: loads a `U` from each.
    template <class U>
    [[nodiscard]] SUNLIT_INLINE LightBounds<U> load(std::size_t offset) const {
        return {U::load(u_min + offset), U::load(u_max + offset), U::load(v_min + offset),
                U::load(v_max + offset), U::load(top + offset)};
    }
};

/// Rays, prepared for box tests.
template <class T>
struct LightRay {
    Vector point;
    /// The ray's origin on the u and v axes, signed so that it increases along the ray.
    T start_u;
    T start_v;
    /// Its coordinate across the projected height edges of a box.
    T slant;
};

/// A box projects to a hexagon, and a ray that starts beside the box may already be past it.
template <class T>
struct LightBoxes {
    LightBounds<T> bounds;
    T end_u;
    T end_v;
    T slant_min;
    T slant_max;

    /// Negative unless the ray passes through the box.
    [[nodiscard]] SUNLIT_INLINE auto get_clearance(const LightRay<T>& ray) const {
        return any_sign(end_u - ray.start_u, end_v - ray.start_v, ray.slant - slant_min,
                        slant_max - ray.slant,
                        bounds.get_clearance(ray.point.x, ray.point.y, ray.point.z));
    }

    [[nodiscard]] SUNLIT_INLINE LightBoxes<Float> broadcast(std::size_t lane) const {
        return {bounds.template broadcast<Float>(lane), end_u[lane], end_v[lane], slant_min[lane],
                slant_max[lane]};
    }

    template <class Array>
    SUNLIT_INLINE void store(LightBoxes<Array>& to, std::size_t offset) const {
        bounds.u_min.store(to.bounds.u_min + offset);
        bounds.u_max.store(to.bounds.u_max + offset);
        bounds.v_min.store(to.bounds.v_min + offset);
        bounds.v_max.store(to.bounds.v_max + offset);
        bounds.top.store(to.bounds.top + offset);
        end_u.store(to.end_u + offset);
        end_v.store(to.end_v + offset);
        slant_min.store(to.slant_min + offset);
        slant_max.store(to.slant_max + offset);
    }
};

/// A shear rather than a rotation: it takes two multiply-adds, and keeps a box's outline tight.
/// Height is the coordinate along the axis nearest to the rays' direction.
struct LightSpace {
    /// Far above any rounding error in working space.
    static constexpr float margin = 0x1p-7f;

    int u_axis;
    int v_axis;
    int height_axis = 0;
    float u_shear;
    float v_shear;
    float height_sign;
    /// 1 or -1: the sign of the direction on the u and v axes.
    float u_sign;
    float v_sign;

    explicit LightSpace(const Float3& direction) {
        for (int axis = 1; axis < 3; ++axis) {
            height_axis =
                std::abs(direction[axis]) > std::abs(direction[height_axis]) ? axis : height_axis;
        }
        u_axis = (height_axis + 1) % 3;
        v_axis = (height_axis + 2) % 3;
        u_shear = -direction[u_axis] / direction[height_axis];
        v_shear = -direction[v_axis] / direction[height_axis];
        height_sign = direction[height_axis] > 0 ? 1 : -1;
        u_sign = direction[u_axis] > 0 ? 1 : -1;
        v_sign = direction[v_axis] > 0 ? 1 : -1;
    }

    /// `coordinate(axis)` gives the points in working space; the result is (u, v, height).
    template <class Coordinate>
    [[nodiscard]] SUNLIT_INLINE Vector transform_point(const Coordinate& coordinate) const {
        const Float along = coordinate(height_axis);
        return {fma(along, u_shear, coordinate(u_axis)), fma(along, v_shear, coordinate(v_axis)),
                along * height_sign};
    }

    [[nodiscard]] SUNLIT_INLINE LightRay<Float> make_ray(const Vector& point) const {
        return {point, fma(point.z, std::abs(u_shear), point.x * u_sign),
                fma(point.z, std::abs(v_shear), point.y * v_sign),
                fma(point.x, v_shear, point.y * -u_shear)};
    }

    /// Conservative for all points as `transform_point` maps them: `bounds` because rounding is
    /// monotonic, and the rest by `margin`.
    [[nodiscard]] SUNLIT_INLINE LightBoxes<Float8> transform_boxes(const bvh::Node& node) const {
        const auto load_side = [&](bool is_upper, int axis) {
            return Float8::load((is_upper ? node.upper : node.lower)[axis]);
        };
        const auto get_extreme = [&](bool is_upper, int axis, float shear) {
            return fma(load_side(is_upper == (shear > 0), height_axis), shear,
                       load_side(is_upper, axis));
        };
        const auto get_slant = [&](bool is_upper) {
            return fma(load_side(is_upper == (v_shear > 0), u_axis), v_shear,
                       fma(load_side(is_upper == (u_shear < 0), v_axis), -u_shear,
                           is_upper ? margin : -margin));
        };
        return {{get_extreme(false, u_axis, u_shear), get_extreme(true, u_axis, u_shear),
                 get_extreme(false, v_axis, v_shear), get_extreme(true, v_axis, v_shear),
                 load_side(height_sign > 0, height_axis) * height_sign},
                fma(load_side(u_sign > 0, u_axis), u_sign, margin),
                fma(load_side(v_sign > 0, v_axis), v_sign, margin),
                get_slant(false),
                get_slant(true)};
    }

    /// The same for a node of an instance. Each bound is a linear function of object space, whose
    /// range over a box follows from the box's center and half size.
    [[nodiscard]] SUNLIT_INLINE LightBoxes<Float8> transform_boxes(
        const bvh::Node& node, const InstanceView& instance) const {
        const Vector8 lower = Vector8::load(node.lower, 0);
        const Vector8 upper = Vector8::load(node.upper, 0);
        const Vector8 center = (lower + upper) * 0.5f;
        const Vector8 half = (upper - lower) * 0.5f;
        const Quad u_row = load_quad(instance.to_world[u_axis]);
        const Quad v_row = load_quad(instance.to_world[v_axis]);
        const Quad height_row = load_quad(instance.to_world[height_axis]);
        Quad rows[2][6] = {{u_row + height_row * u_shear, v_row + height_row * v_shear,
                            height_row * height_sign, u_row * u_sign, v_row * v_sign,
                            u_row * v_shear - v_row * u_shear}};
        const float rounding = instance.magnitude * 0x1p-19f;
        for (int i = 0; i < 6; ++i) {
            rows[1][i] = simd::abs(rows[0][i]);
        }
        keep_in_memory(rows);
        const auto get_range = [&](int i, float padding) __attribute__((always_inline)) {
            const auto apply_row = [](const Quad& row, const Vector8& v,
                                      Float8 constant) __attribute__((always_inline)) {
                return fma(v.x, row[0], fma(v.y, row[1], fma(v.z, row[2], constant)));
            };
            const Float8 middle = apply_row(rows[0][i], center, rows[0][i][3]);
            const Float8 radius = apply_row(rows[1][i], half, padding);
            return std::pair(middle - radius, middle + radius);
        };
        const auto [u_min, u_max] = get_range(0, rounding);
        const auto [v_min, v_max] = get_range(1, rounding);
        const auto [slant_min, slant_max] = get_range(5, rounding + margin);
        const Float8 top =
            select(lower.x <= upper.x, get_range(2, rounding).second, Float8(-infinity));
        return {{u_min, u_max, v_min, v_max, top},
                get_range(3, rounding + margin).second,
                get_range(4, rounding + margin).second,
                slant_min,
                slant_max};
    }
};

}  // namespace sunlit::kernel
