// Rays and their hits, as plain data.
#pragma once

#include <cstdint>
#include <limits>
#include <sunlit/math.hpp>
#include <sunlit/mesh.hpp>

namespace sunlit {

/// The points `origin + t * direction` for t between `t_min` and `t_max`, in the scene's
/// coordinates. A ray that is not finite, or has a zero direction, hits nothing.
struct Ray {
    Vec3 origin;
    /// Need not be of unit length.
    Float3 direction{};
    /// At least 0. To leave a surface, use `Hit::spawn_ray` instead of an epsilon here.
    float t_min = 0;
    float t_max = std::numeric_limits<float>::infinity();
};

struct Hit {
    /// The ray's t; infinite on a miss.
    float distance = std::numeric_limits<float>::infinity();
    /// The same number as in `Canvas::id`: counted through the scene's meshes in order. It
    /// saturates at `no_index - 1`, and is `no_index` on a miss.
    std::uint32_t triangle = no_index;
    /// The weights of the triangle's second and third vertices.
    Float2 barycentrics{};
    /// Of unit length, on the side from which the vertices run counter-clockwise.
    Float3 normal{};
    /// The index in `Scene::objects`; `no_index` on a miss.
    std::uint32_t object = no_index;
    /// The index in that object's `Mesh::triangles`; `no_index` if the hit is not on a triangle.
    std::uint32_t primitive = no_index;
    /// A bound on the distance from `position` to the surface that other rays see.
    float position_error = 0;
    Vec3 position;

    /// A ray that leaves the surface on the side of `direction`, and cannot hit it at its origin.
    [[nodiscard]] constexpr Ray spawn_ray(const Float3& direction) const {
        const Vec3 offset = to_vec3(normal) * position_error;
        return {dot(offset, to_vec3(direction)) < 0 ? position - offset : position + offset,
                direction};
    }
};

}  // namespace sunlit
