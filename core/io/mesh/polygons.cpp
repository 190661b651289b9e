#include "core/io/mesh/polygons.hpp"

#include <format>

#include "core/io/mesh/ear_clipping.hpp"

namespace sunlit {
namespace {

std::uint32_t get_fan_vertex(std::span<const Triangle> fan, std::size_t vertex) {
    return vertex < 2 ? fan[0][vertex] : fan[vertex - 2][2];
}

Vec3 compute_area_vector(const Mesh& mesh, const Triangle& triangle) {
    const Vec3 a = to_vec3(mesh.positions[triangle[0]]);
    return cross(to_vec3(mesh.positions[triangle[1]]) - a,
                 to_vec3(mesh.positions[triangle[2]]) - a);
}

/// The polygon's normal if some triangle of its fan faces the other way.
std::optional<Vec3> compute_normal_if_concave(const Mesh& mesh, std::span<const Triangle> fan) {
    if (fan.size() == 2 &&
        dot(compute_area_vector(mesh, fan[0]), compute_area_vector(mesh, fan[1])) >= 0) {
        return std::nullopt;
    }
    Vec3 normal;
    for (const Triangle& triangle : fan) {
        normal = normal + compute_area_vector(mesh, triangle);
    }
    const auto is_folded = [&](const Triangle& t) {
        return dot(compute_area_vector(mesh, t), normal) < 0;
    };
    if (is_finite(normal) && std::any_of(fan.begin(), fan.end(), is_folded)) {
        return normal;
    }
    return std::nullopt;
}

/// Drops the axis nearest to `normal`, which rounds nothing, and makes the winding
/// counterclockwise.
std::vector<Float2> project_polygon(const Mesh& mesh, std::span<const Triangle> fan, Vec3 normal) {
    int dropped = 0;
    for (int axis = 1; axis < 3; ++axis) {
        dropped = std::abs(normal[axis]) > std::abs(normal[dropped]) ? axis : dropped;
    }
    const int u = (dropped + (normal[dropped] > 0 ? 1 : 2)) % 3;
    const int v = 3 - dropped - u;
    std::vector<Float2> outline(fan.size() + 2);
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Float3& position = mesh.positions[get_fan_vertex(fan, i)];
        outline[i] = {position[u], position[v]};
    }
    return outline;
}

/// `triangulation` indexes the polygon's outline.
void replace_fan(Buffer<Triangle>& indices, std::size_t first,
                 std::vector<Triangle> triangulation) {
    if (indices.empty()) {
        return;
    }
    for (Triangle& triangle : triangulation) {
        for (std::uint32_t& vertex : triangle) {
            vertex = get_fan_vertex({&indices[first], triangulation.size()}, vertex);
        }
    }
    std::copy(triangulation.begin(), triangulation.end(), &indices[first]);
}

}  // namespace

void append_strips(std::span<const std::uint32_t> indices, Buffer<Triangle>& triangles) {
    std::size_t length = 0;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        length = indices[i] == no_index ? 0 : length + 1;
        if (length >= 3) {
            const std::size_t swap = 1 - length % 2;
            triangles.push_back({indices[i - 2 + swap], indices[i - 1 - swap], indices[i]});
        }
    }
}

void triangulate_polygons(const InputFile& source, std::span<const PolygonRun> runs,
                          std::size_t offset, Mesh& mesh) {
    for (const PolygonRun& run : runs) {
        for (std::size_t polygon = 0; polygon < run.count; ++polygon) {
            const std::size_t first =
                offset + run.first_triangle + polygon * (run.vertex_count - 2);
            const std::span<const Triangle> fan(&mesh.triangles[first], run.vertex_count - 2);
            const std::optional<Vec3> normal = compute_normal_if_concave(mesh, fan);
            if (!normal) {
                continue;
            }
            const auto triangulation = clip_ears(project_polygon(mesh, fan, *normal));
            if (!triangulation) {
                source.fail(
                    std::format("a face of {} vertices has too many self-intersections to "
                                "triangulate; export it as triangles",
                                run.vertex_count));
            }
            for (auto* indices : {&mesh.triangles, &mesh.normal_indices, &mesh.uv_indices}) {
                replace_fan(*indices, first, *triangulation);
            }
        }
    }
}

}  // namespace sunlit
