#include "core/scene/summary.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/scene/field_transform.hpp"
#include "core/scene/validate_scene.hpp"
#include "parallel/pool.hpp"

namespace sunlit {
namespace {

/// With more instances than this, a k-d tree of the vertices pays for its construction.
constexpr std::size_t max_direct_instance_count = 32;

/// Calls `visit(vertices, area_vector)` for each finite point and each triangle with some area.
template <class Visit>
void visit_primitives(const Mesh& mesh, std::size_t begin, std::size_t end, const Visit& visit) {
    for (std::size_t index = begin; index < end; ++index) {
        if (mesh.triangles.empty()) {
            if (const Vec3 point = to_vec3(mesh.positions[index]); is_finite(point)) {
                visit(std::span(&point, 1), Vec3{});
            }
            continue;
        }
        const Triangle& triangle = mesh.triangles[index];
        const std::array vertices{to_vec3(mesh.positions[triangle[0]]),
                                  to_vec3(mesh.positions[triangle[1]]),
                                  to_vec3(mesh.positions[triangle[2]])};
        const Vec3 area_vector = cross(vertices[1] - vertices[0], vertices[2] - vertices[0]) * 0.5;
        if (is_finite(area_vector) && area_vector != Vec3{}) {
            visit(std::span<const Vec3>(vertices), area_vector);
        }
    }
}

/// The bounds leave out the translation.
Summary summarize_primitives(const Mesh& mesh, const Transform& transform, std::size_t begin,
                             std::size_t end) {
    const bool is_identity = transform == Transform{.translation = transform.translation};
    const auto summarize_chunk = [&](std::size_t first, std::size_t last) {
        Summary summary;
        visit_primitives(
            mesh, begin + first, begin + last,
            [&](std::span<const Vec3> vertices, Vec3 area_vector) {
                const double area =
                    length(is_identity ? area_vector : transform.normal(area_vector));
                if (vertices.size() == 1 || area > 0) {
                    ++(vertices.size() == 1 ? summary.points : summary.triangles);
                    summary.area += area;
                    for (const Vec3& vertex : vertices) {
                        summary.bounds.grow(is_identity ? vertex : transform.vector(vertex));
                    }
                }
            });
        return summary;
    };
    Summary total;
    for (const Summary& chunk : parallel::map_chunks(end - begin, 1 << 15, summarize_chunk)) {
        add_summary(total, chunk);
    }
    return total;
}

/// An implicit k-d tree that finds the extreme vertex along a direction by branch and bound.
class ExtremeVertexTree {
public:
    ExtremeVertexTree(const Mesh& mesh, std::size_t begin, std::size_t end) {
        visit_primitives(mesh, begin, end,
                         [&](std::span<const Vec3> vertices, Vec3 /*area_vector*/) {
                             for (const Vec3& vertex : vertices) {
                                 vertices_.push_back(to_float3(vertex));
                             }
                         });
        std::ranges::sort(vertices_);
        vertices_.erase(std::ranges::unique(vertices_).begin(), vertices_.end());
        build(1, vertices_);
    }

    [[nodiscard]] Bounds compute_bounds(const Transform& transform) const {
        Bounds bounds;
        for (int axis = 0; axis < 3; ++axis) {
            const Vec3 row{transform.x[axis], transform.y[axis], transform.z[axis]};
            bounds.lower[axis] = -find_support(1, vertices_, -row, -Bounds::infinity);
            bounds.upper[axis] = find_support(1, vertices_, row, -Bounds::infinity);
        }
        return bounds;
    }

private:
    static constexpr std::size_t leaf_size = 16;

    void build(std::size_t node, std::span<Float3> vertices) {
        boxes_.resize(std::max(boxes_.size(), node + 1));
        for (const Float3& vertex : vertices) {
            boxes_[node].grow(to_vec3(vertex));
        }
        if (vertices.size() > leaf_size) {
            const Vec3 size = boxes_[node].size();
            const int axis = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
            const std::size_t half = vertices.size() / 2;
            std::ranges::nth_element(vertices, vertices.begin() + half, {},
                                     [axis](const Float3& vertex) { return vertex[axis]; });
            build(2 * node, vertices.first(half));
            build(2 * node + 1, vertices.subspan(half));
        }
    }

    [[nodiscard]] double get_upper_bound(std::size_t node, Vec3 direction) const {
        const int corner =
            (direction.x > 0 ? 1 : 0) | (direction.y > 0 ? 2 : 0) | (direction.z > 0 ? 4 : 0);
        return dot(boxes_[node].corner(corner), direction);
    }

    [[nodiscard]] double find_support(std::size_t node, std::span<const Float3> vertices,
                                      Vec3 direction, double best) const {
        if (vertices.size() <= leaf_size) {
            for (const Float3& vertex : vertices) {
                best = std::max(best, dot(to_vec3(vertex), direction));
            }
            return best;
        }
        const std::array halves{vertices.first(vertices.size() / 2),
                                vertices.subspan(vertices.size() / 2)};
        const std::array limits{get_upper_bound(2 * node, direction),
                                get_upper_bound(2 * node + 1, direction)};
        const int first = limits[0] < limits[1] ? 1 : 0;
        for (const int child : {first, 1 - first}) {
            if (limits[child] > best) {
                best = find_support(2 * node + child, halves[child], direction, best);
            }
        }
        return best;
    }

    std::vector<Float3> vertices_;
    std::vector<Bounds> boxes_;
};

/// The factor by which a transform multiplies every area, if it is a similarity to float precision.
std::optional<double> get_area_scale(const Transform& t) {
    const double scale = (dot(t.x, t.x) + dot(t.y, t.y) + dot(t.z, t.z)) / 3;
    const double deviation =
        std::max({std::abs(dot(t.x, t.x) - scale), std::abs(dot(t.y, t.y) - scale),
                  std::abs(dot(t.x, t.y)), std::abs(dot(t.x, t.z)), std::abs(dot(t.y, t.z))});
    return deviation < 1e-6 * scale ? std::optional(scale) : std::nullopt;
}

/// `indices` are those of the ranges that cover the same primitives of `mesh`.
void summarize_instances(const Mesh& mesh, std::span<const ObjectRange> ranges,
                         std::span<const std::size_t> indices, std::span<Summary> summaries) {
    const auto [first_object, begin, end] = ranges[indices[0]];
    std::optional<ExtremeVertexTree> tree;
    Summary local;
    if (indices.size() > max_direct_instance_count) {
        tree.emplace(mesh, begin, end);
        local = summarize_primitives(mesh, {}, begin, end);
    }
    parallel::for_each(indices.size(), [&](std::size_t instance) {
        const Transform& transform = ranges[indices[instance]].object->transform;
        Summary& summary = summaries[indices[instance]];
        if (const std::optional<double> scale = get_area_scale(transform); tree && scale) {
            summary = {local.triangles, local.points, local.area * *scale,
                       tree->compute_bounds(transform)};
        } else {
            summary = summarize_primitives(mesh, transform, begin, end);
        }
        const Vec3 origin = transform.point(mesh.origin);
        summary.bounds = {summary.bounds.lower + origin, summary.bounds.upper + origin};
    });
}

}  // namespace

void add_summary(Summary& total, const Summary& addend) {
    total.triangles += addend.triangles;
    total.points += addend.points;
    total.area += addend.area;
    total.bounds.grow(addend.bounds);
}

std::vector<Summary> summarize_ranges(std::span<const ObjectRange> ranges, Up up) {
    std::vector<Summary> summaries(ranges.size());
    std::map<std::tuple<const Mesh*, std::size_t, std::size_t>, std::size_t> group_indices;
    std::vector<std::vector<std::size_t>> groups;
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        const auto& [object, begin, end] = ranges[index];
        if (const Mesh* const mesh = get_mesh(*object)) {
            const auto entry = group_indices.try_emplace({mesh, begin, end}, groups.size()).first;
            groups.resize(group_indices.size());
            groups[entry->second].push_back(index);
        } else {
            summaries[index].bounds =
                compute_field_bounds(std::get<Field>(object->geometry), object->transform, up);
        }
    }
    parallel::for_each(groups.size(), [&](std::size_t group) {
        summarize_instances(*get_mesh(*ranges[groups[group][0]].object), ranges, groups[group],
                            summaries);
    });
    return summaries;
}

Scene scene_of(Mesh mesh, Up up) {
    return {.objects = {{.geometry = std::make_shared<const Mesh>(std::move(mesh))}}, .up = up};
}

Summary summarize(const Scene& scene) {
    validate_objects(scene);
    std::vector<ObjectRange> ranges;
    for (const Object& object : scene.objects) {
        const Mesh* const mesh = get_mesh(object);
        ranges.push_back({&object, 0, mesh != nullptr ? count_primitives(*mesh) : 0});
    }
    Summary total;
    for (const Summary& summary : summarize_ranges(ranges, scene.up)) {
        add_summary(total, summary);
    }
    return total;
}

}  // namespace sunlit
