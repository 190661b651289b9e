// Carrying rays into an object's local space, and clipping them to its box.
#pragma once

#include "core/kernel/march/marched_surface.hpp"

namespace sunlit::kernel {

class LocalSpace {
public:
    LocalSpace(const MarchedObject& object, const CameraParameters& camera)
        : object_(object),
          axes_{to_float3(object.to_local.x), to_float3(object.to_local.y),
                to_float3(object.to_local.z)},
          translation_(to_float3(object.to_local.translation)),
          eye_(to_float3(object.to_local.point(camera.position))) {
        const double scale = std::min(length(object.to_local.vector(camera.right)),
                                      length(object.to_local.vector(camera.down)));
        pixel_width = camera.orthographic ? float(camera.pixel_size * scale) : 0;
        pixel_spread = camera.orthographic ? 0 : float(camera.pixel_size);
    }

    /// A pixel's footprint at the camera, and what each unit of distance adds to it.
    float pixel_width;
    float pixel_spread;

    [[nodiscard]] SUNLIT_INLINE Float get_footprint(const Vector& local) const {
        return fma(length(local - Vector(eye_)), pixel_spread, pixel_width);
    }
    [[nodiscard]] SUNLIT_INLINE Vector point_to_local(const Vector& p) const {
        return fma(Vector(axes_[0]), p.x,
                   fma(Vector(axes_[1]), p.y, fma(Vector(axes_[2]), p.z, Vector(translation_))));
    }
    [[nodiscard]] Vec3 vector_to_local(const Float3& v) const {
        return object_.to_local.vector(to_vec3(v));
    }
    /// Not of unit length.
    [[nodiscard]] SUNLIT_INLINE Vector normal_to_working(const Vector& n) const {
        return {dot(n, Vector(axes_[0])), dot(n, Vector(axes_[1])), dot(n, Vector(axes_[2]))};
    }

    /// The same rays at the same depths. Only their origins and directions are carried over.
    [[nodiscard]] TileRays tile_to_local(TileRays rays) const {
        rays.origin = to_float3(object_.to_local.point(to_vec3(rays.origin)));
        for (Float3* v : {&rays.direction, &rays.column_step, &rays.row_step}) {
            *v = to_float3(vector_to_local(*v));
        }
        return rays;
    }

    /// No part of the object is followed further than this from `origin`.
    [[nodiscard]] SUNLIT_INLINE Float get_max_distance(const Vector& origin) const {
        const Vector below = Vector(object_.lower) - origin;
        const Vector above = origin - Vector(object_.upper);
        const Vector outside = max(max(below, above), Vector(0.0f, 0.0f, 0.0f));
        return min(length(max(abs(below), abs(above))),
                   fma(outside.x + outside.y + outside.z, 8.0f, object_.range));
    }

    /// Narrows `t` and `t_end` to the object's box, grown by `margin`, and to its range.
    /// Returns the lanes that have some way left to go.
    SUNLIT_INLINE Mask clip(MarchPacket& m, Float margin) const {
        const auto slab = [&](int axis, Float origin, Float direction) {
            const Float inverse = 1.0f / make_nonzero(direction);
            const Float a = (object_.lower[axis] - margin - origin) * inverse;
            const Float b = (object_.upper[axis] + margin - origin) * inverse;
            m.t = max(m.t, min(a, b));
            m.t_end = min(m.t_end, max(a, b));
        };
        slab(0, m.origin.x, m.direction.x);
        slab(1, m.origin.y, m.direction.y);
        slab(2, m.origin.z, m.direction.z);
        if (object_.range < max_extent) {
            m.t_end = min(m.t_end, get_max_distance(m.origin) + margin);
        }
        return m.t < m.t_end;
    }

private:
    const MarchedObject& object_;
    Float3 axes_[3];
    Float3 translation_;
    Float3 eye_;
};

/// Starts rays of a tile from depth 0, and returns the t that one unit of depth stands for.
SUNLIT_INLINE Float initialize_ray(MarchPacket& m, const TileRays& rays, Float column, Float row) {
    const Vector direction = rays.get_direction(column, row);
    const Float speed = length(direction);
    m.origin = rays.get_origin(column, row);
    m.direction = direction * (1.0f / speed);
    m.t = 0.0f;
    m.t_end = max_extent;
    m.state[0] = m.state[1] = 0.0f;
    return speed;
}

}  // namespace sunlit::kernel
