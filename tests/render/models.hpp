// Meshes whose correct image is known.
#pragma once

#include <numbers>
#include <random>
#include <sunlit/sunlit.hpp>

namespace sunlit::test {

inline Vec3 make_random_point(std::mt19937& random) {
    std::uniform_real_distribution<double> spread(-1, 1);
    return {spread(random), spread(random), spread(random)};
}

inline void add_triangle(Mesh& mesh, Vec3 a, Vec3 b, Vec3 c) {
    const std::uint32_t first = mesh.positions.size();
    mesh.positions.insert(mesh.positions.end(), {to_float3(a), to_float3(b), to_float3(c)});
    mesh.triangles.push_back({first, first + 1, first + 2});
}

inline void add_rectangle(Mesh& mesh, Vec3 corner, Vec3 across, Vec3 along) {
    add_triangle(mesh, corner, corner + across, corner + across + along);
    add_triangle(mesh, corner, corner + across + along, corner + along);
}

inline void add_box(Mesh& mesh, Vec3 lower, Vec3 size) {
    const Vec3 edges[] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int axis = 0; axis < 3; ++axis) {
        add_rectangle(mesh, lower, edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
        add_rectangle(mesh, lower + edges[axis], edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
    }
}

inline Mesh make_box(Vec3 lower, Vec3 size) {
    Mesh mesh;
    add_box(mesh, lower, size);
    return mesh;
}

/// A closed unit sphere with 4 x rings x rings triangles, some of which have no area.
inline Mesh make_sphere(int rings) {
    const auto point = [&](int ring, int step) {
        const double down = std::numbers::pi * ring / rings;
        const double around = std::numbers::pi * (step % (2 * rings)) / rings;
        const double radius = ring % rings == 0 ? 0 : std::sin(down);
        return Vec3{radius * std::cos(around), std::cos(down), radius * std::sin(around)};
    };
    Mesh mesh;
    for (int ring = 0; ring < rings; ++ring) {
        for (int step = 0; step < 2 * rings; ++step) {
            add_triangle(mesh, point(ring, step), point(ring, step + 1), point(ring + 1, step + 1));
            add_triangle(mesh, point(ring, step), point(ring + 1, step + 1), point(ring + 1, step));
        }
    }
    return mesh;
}

/// Tiny, thin and large triangles around the origin, over a floor.
inline Mesh make_random_triangles(unsigned seed, int count) {
    std::mt19937 random(seed);
    Mesh mesh;
    for (int i = 0; i < count; ++i) {
        const Vec3 corner = make_random_point(random);
        const double sizes[] = {0.02, 0.1, 0.1, 0.05, i % 25 == 4 ? 0.9 : 0.2};
        const double stretch = i % 7 == 0 ? 10 : 1;
        add_triangle(mesh, corner, corner + make_random_point(random) * sizes[i % 5] * stretch,
                     corner + make_random_point(random) * sizes[i % 5]);
    }
    add_rectangle(mesh, {-3, -1, -3}, {6, 0, 0}, {0, 0, 6});
    return mesh;
}

}  // namespace sunlit::test
