#include "apps/perf/benchmark/scenes.hpp"

#include <cmath>

namespace sunlit::bench {
namespace {

/// A torus knot that winds twice around the Y axis.
Vec3 evaluate_knot(double angle) {
    const double radius = 2 + 0.8 * std::cos(3 * angle);
    return {radius * std::cos(2 * angle), 1.5 + std::sin(3 * angle), radius * std::sin(2 * angle)};
}

void add_ring(Mesh& mesh, double knot_angle, std::uint32_t ring_size) {
    const Vec3 center = evaluate_knot(knot_angle);
    const Vec3 tangent = normalize(evaluate_knot(knot_angle + 1e-3) - center);
    const Vec3 normal = normalize(cross(tangent, {0, 1, 0}));
    const Vec3 binormal = cross(normal, tangent);
    const double ripple = 0.04 * std::sin(90 * knot_angle);
    for (std::uint32_t vertex = 0; vertex < ring_size; ++vertex) {
        const double ring_angle = radians(360.0 * vertex / ring_size);
        const double radius = 0.4 + ripple * std::sin(6 * ring_angle);
        mesh.positions.push_back(to_float3(
            center + (normal * std::cos(ring_angle) + binormal * std::sin(ring_angle)) * radius));
    }
}

void add_quad(Mesh& mesh, const std::array<std::uint32_t, 4>& vertices) {
    mesh.triangles.push_back({vertices[0], vertices[1], vertices[2]});
    mesh.triangles.push_back({vertices[0], vertices[2], vertices[3]});
}

Scene make_field_scene(Field field) { return {.objects = {{.geometry = std::move(field)}}}; }

}  // namespace

Scene make_knot_scene(int triangle_count) {
    const auto ring_size = static_cast<std::uint32_t>(std::sqrt(triangle_count / 25.0));
    const std::uint32_t ring_count = triangle_count / (2 * ring_size);
    Mesh mesh{.name = "knot"};
    for (std::uint32_t ring = 0; ring < ring_count; ++ring) {
        add_ring(mesh, radians(360.0 * ring / ring_count), ring_size);
        const std::uint32_t offset = ring * ring_size;
        const std::uint32_t next_offset = (ring + 1) % ring_count * ring_size;
        for (std::uint32_t vertex = 0; vertex < ring_size; ++vertex) {
            const std::uint32_t next = (vertex + 1) % ring_size;
            add_quad(mesh,
                     {offset + vertex, next_offset + vertex, next_offset + next, offset + next});
        }
    }
    const std::uint32_t plate = ring_count * ring_size;
    for (const Float3& vertex : {Float3{-4, 0, -4}, {-4, 0, 4}, {4, 0, 4}, {4, 0, -4}}) {
        mesh.positions.push_back(vertex);
    }
    add_quad(mesh, {plate, plate + 1, plate + 2, plate + 3});
    return scene_of(std::move(mesh));
}

Scene make_terrain_scene() { return make_field_scene(Terrain{}); }

Scene make_fractal_scene() { return make_field_scene(Shape{.form = Mandelbulb{}}); }

}  // namespace sunlit::bench
